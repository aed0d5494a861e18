"""Anthropic's Messages API."""

import json
import re
from collections.abc import Sequence
from typing import Any

from anthropic import AsyncAnthropic, AsyncStream

from nyashell.events import Usage
from nyashell.models.adapters.sdk import CUT_OFF, TOKEN_LIMIT, client_options, translated_errors
from nyashell.models.routing import Provider
from nyashell.models.task import Message, ModelError, OnPart, Part, Result, Task, ToolCall

_MAX_TOKENS = 16_000
_MODELS_WITHOUT_ADAPTIVE_THINKING = re.compile(r"claude-(?:3|[a-z]+-4(?:-[0-5]\b|-\d{8}|$))")
_INPUT_COUNTS = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")
_DELTA_FIELDS = ("text", "thinking", "signature", "partial_json")


def create(provider: Provider) -> "MessagesAdapter":
    return MessagesAdapter(provider)


class MessagesAdapter:
    def __init__(self, provider: Provider) -> None:
        self._provider = provider
        self._client = AsyncAnthropic(**client_options(provider))

    async def complete(self, model: str, task: Task, on_part: OnPart) -> Result:
        request: dict[str, Any] = {
            "model": model,
            "system": task.system,
            "messages": _encode(task.messages),
            "max_tokens": _MAX_TOKENS,
            "cache_control": {"type": "ephemeral"},
            "stream": True,
        }
        if not _MODELS_WITHOUT_ADAPTIVE_THINKING.match(model):
            request["thinking"] = {"type": "adaptive", "display": "summarized"}
        if task.tools:
            request["tools"] = [
                {"name": tool.name, "description": tool.description, "input_schema": tool.parameters}
                for tool in task.tools
            ]
        with translated_errors(self._provider):
            stream = await self._client.post(
                "/v1/messages", body=request, cast_to=object, stream=True, stream_cls=AsyncStream[Any]
            )
            async with stream:
                return await _read(stream, on_part)

    async def close(self) -> None:
        await self._client.close()


def _encode(messages: Sequence[Message]) -> list[dict[str, Any]]:
    """Neighbours with one role are joined: all results of a turn's calls must share a message."""
    turns: list[dict[str, Any]] = []
    for message in messages:
        if message.role == "tool":
            blocks = [{"type": "tool_result", "tool_use_id": message.call_id, "content": message.content}]
        else:
            blocks = message.replay or [{"type": "text", "text": message.content}]
        role = "assistant" if message.role == "assistant" else "user"
        if not turns or turns[-1]["role"] != role:
            turns.append({"role": role, "content": []})
        turns[-1]["content"] += blocks
    return turns


async def _read(stream: AsyncStream[Any], on_part: OnPart) -> Result:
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
    if stop_reason not in ("end_turn", "tool_use", "stop_sequence"):
        problem = {None: CUT_OFF, "max_tokens": TOKEN_LIMIT}
        raise ModelError(problem.get(stop_reason, f"stopped early: {stop_reason}"))
    content = [block for block in blocks.values() if block.get("text") != ""]  # empty text is refused
    calls = tuple(_finish_call(block) for block in content if block["type"] == "tool_use")
    text = "".join(block.get("text", "") for block in content)
    usage = Usage(sum(counts.get(name) or 0 for name in _INPUT_COUNTS), counts.get("output_tokens") or 0)
    return Result(Message("assistant", text, calls, replay=content), usage)


def _finish_call(block: dict[str, Any]) -> ToolCall:
    arguments = block.pop("partial_json", "") or json.dumps(block.get("input") or {})
    block["input"] = json.loads(arguments)
    return ToolCall(block["id"], block["name"], arguments)
