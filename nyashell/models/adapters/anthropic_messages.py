"""Anthropic's Messages API."""

import json
import re
from collections.abc import AsyncIterator, Sequence
from typing import Any

from anthropic import AsyncAnthropic, AsyncStream

from nyashell.events import Usage
from nyashell.models.adapters import Request
from nyashell.models.adapters.faults import CUT_OFF, TOKEN_LIMIT, TOO_LONG
from nyashell.models.adapters.sdk import SdkAdapter
from nyashell.models.task import Message, ModelError, OnPart, Part, Result, Task, ToolCall

_MAX_TOKENS = 16_000
_MODELS_WITHOUT_ADAPTIVE_THINKING = re.compile(r"claude-(?:3|[a-z]+-4(?:-[0-5]\b|-\d{8}|$))")
_THINKING_BUDGETS = {"minimal": 1024, "low": 2048, "medium": 6000}
_LARGEST_BUDGET = 12_000
_INPUT_COUNTS = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")
_DELTA_FIELDS = ("text", "thinking", "signature", "partial_json")


class MessagesAdapter(SdkAdapter):
    client_type = AsyncAnthropic
    stream_type = AsyncStream[Any]
    models_path = "/v1/models"
    page_parameter = "after_id"

    def encode(self, model: str, task: Task) -> Request:
        limit = task.parameters.max_output_tokens or _MAX_TOKENS
        body: dict[str, Any] = {
            "model": model,
            "system": task.system,
            "messages": _encode(task.messages),
            "max_tokens": limit,
            "cache_control": {"type": "ephemeral"},
            "stream": True,
            **_thinking(model, task.parameters.reasoning_effort, limit),
        }
        if task.parameters.temperature is not None and "thinking" not in body:  # the two do not go together
            body["temperature"] = task.parameters.temperature
        if task.tools:
            body["tools"] = [
                {"name": tool.name, "description": tool.description, "input_schema": tool.parameters}
                for tool in task.tools
            ]
        return Request("/v1/messages", body)

    async def send(self, request: Request, on_part: OnPart) -> Result:
        async with self._events(request) as events:
            return await _read(events, on_part)


def _thinking(model: str, effort: str | None, limit: int) -> dict[str, Any]:
    if effort == "none":
        return {}
    if not _MODELS_WITHOUT_ADAPTIVE_THINKING.match(model):
        level = {"output_config": {"effort": effort.replace("minimal", "low")}} if effort else {}
        return {"thinking": {"type": "adaptive", "display": "summarized"}, **level}
    budget = min(_THINKING_BUDGETS.get(effort, _LARGEST_BUDGET), limit * 3 // 4) if effort else 0
    return {"thinking": {"type": "enabled", "budget_tokens": budget}} if budget >= 1024 else {}


def _encode(messages: Sequence[Message]) -> list[dict[str, Any]]:
    """Neighbours with one role are joined: all results of a turn's calls must share a message."""
    turns: list[dict[str, Any]] = []
    for message in messages:
        if message.role == "tool":
            blocks = [{"type": "tool_result", "tool_use_id": message.call_id, "content": message.content}]
        else:
            blocks = message.replay or [
                *([{"type": "text", "text": message.content}] if message.content.strip() else []),
                *(
                    {"type": "tool_use", "id": call.id, "name": call.name, "input": call.parsed()}
                    for call in message.tool_calls
                ),
            ]
        role = "assistant" if message.role == "assistant" else "user"
        if not turns or turns[-1]["role"] != role:
            turns.append({"role": role, "content": []})
        turns[-1]["content"] += blocks
    return turns


async def _read(stream: AsyncIterator[dict[str, Any]], on_part: OnPart) -> Result:
    blocks: dict[int, dict[str, Any]] = {}
    counts: dict[str, Any] = {}
    stop_reason = None
    async for event in stream:
        match event.get("type"):
            case "message_start":
                counts |= event["message"].get("usage") or {}
            case "content_block_start":
                blocks[event["index"]] = event["content_block"]
            case "content_block_delta":
                block, delta = blocks[event["index"]], event["delta"]
                for field in filter(delta.get, _DELTA_FIELDS):
                    block[field] = (block.get(field) or "") + delta[field]
                on_part(Part("text", delta.get("text", "")))
                on_part(Part("reasoning", delta.get("thinking", "")))
            case "message_delta":
                counts |= {name: count for name, count in (event.get("usage") or {}).items() if count}
                stop_reason = event["delta"].get("stop_reason")
    if stop_reason == "max_tokens":
        raise ModelError(TOKEN_LIMIT, "limit")
    if stop_reason == "model_context_window_exceeded":
        raise ModelError(TOO_LONG, "overflow")
    if stop_reason not in ("end_turn", "tool_use", "stop_sequence"):
        raise ModelError(f"stopped early: {stop_reason}" if stop_reason else CUT_OFF)
    content = [block for block in blocks.values() if block.get("text") != ""]  # empty text is refused
    calls = tuple(_finish_call(block) for block in content if block["type"] == "tool_use")
    text = "".join(block.get("text", "") for block in content)
    usage = Usage(sum(counts.get(name) or 0 for name in _INPUT_COUNTS), counts.get("output_tokens") or 0)
    return Result(Message("assistant", text, calls, replay=content), usage)


def _finish_call(block: dict[str, Any]) -> ToolCall:
    arguments = block.pop("partial_json", "") or json.dumps(block.get("input") or {})
    call = ToolCall(block["id"], block["name"], arguments)
    block["input"] = call.parsed()
    return call
