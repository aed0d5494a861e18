"""Chat Completions, as OpenAI-compatible servers speak it."""

import json
import re
import secrets
from typing import Any

from openai import AsyncOpenAI, AsyncStream

from nyashell.events import Usage
from nyashell.models.adapters import Request
from nyashell.models.adapters.faults import CUT_OFF, TOKEN_LIMIT
from nyashell.models.adapters.sdk import SdkAdapter
from nyashell.models.adapters.think_tags import ThinkTags
from nyashell.models.task import Message, ModelError, OnPart, Part, Result, Task, ToolCall

_REASONING_FIELDS = ("reasoning_content", "reasoning")
_BAD_ENDINGS = {
    "": CUT_OFF,
    "content_filter": "the provider filtered the answer",
    "error": "the server failed in mid-answer",
    "insufficient_system_resource": "the server ran out of resources in mid-answer",
}
_LONE_CLOSING_TAG = re.compile(r"(?m)^</think>$")


class ChatAdapter(SdkAdapter):
    client_type = AsyncOpenAI
    stream_type = AsyncStream[Any]

    def encode(self, model: str, task: Task) -> Request:
        body: dict[str, Any] = {
            "model": model,
            "messages": [{"role": "system", "content": task.system}, *map(self._encode, task.messages)],
            "stream": True,
            "stream_options": {"include_usage": True},
            "temperature": task.parameters.temperature,
            "max_tokens": task.parameters.max_output_tokens,
            "reasoning_effort": task.parameters.reasoning_effort,
        }
        if task.tools:
            body["tools"] = [{"type": "function", "function": vars(tool)} for tool in task.tools]
            body["parallel_tool_calls"] = False  # a small model can otherwise write calls without end
        if model.startswith("anthropic/"):  # behind a router, these cache only when asked to
            body["cache_control"] = {"type": "ephemeral"}
        return Request(
            "/chat/completions", {name: value for name, value in body.items() if value is not None}
        )

    async def send(self, request: Request, on_part: OnPart) -> Result:
        reply = _Reply(on_part, ThinkTags(opened=request.starts_thinking))
        async with self._events(request) as chunks:
            async for chunk in chunks:
                reply.add(chunk)
        return reply.result()

    def _encode(self, message: Message) -> dict[str, Any]:
        if message.role == "tool":
            return {"role": "tool", "tool_call_id": message.call_id, "content": message.content}
        calls = {"tool_calls": list(map(self._encode_call, message.tool_calls))} if message.tool_calls else {}
        return {"role": message.role, "content": message.content, **(message.replay or calls)}

    def _encode_call(self, call: ToolCall) -> dict[str, Any]:
        """One that another model made."""
        return {
            "id": call.id,
            "type": "function",
            "function": {"name": call.name, "arguments": call.arguments},
        }


class _Reply:
    def __init__(self, on_part: OnPart, tags: ThinkTags) -> None:
        self._on_part = on_part
        self._tags = tags
        self._written: list[str] = []  # with any inline reasoning
        self._text: list[str] = []
        self._reasoning: dict[str, list[str]] = {}
        self._details: list[dict[str, Any]] = []
        self._calls: list[dict[str, Any]] = []
        self._call_at: dict[object, dict[str, Any]] = {}
        self._finish_reason = ""
        self._usage = Usage()

    def add(self, chunk: dict[str, Any]) -> None:
        if usage := chunk.get("usage"):
            self._usage = Usage(usage.get("prompt_tokens") or 0, usage.get("completion_tokens") or 0)
        for choice in chunk.get("choices") or ():
            delta = choice.get("delta") or {}
            if field := next((name for name in _REASONING_FIELDS if delta.get(name) is not None), None):
                self._reasoning.setdefault(field, []).append(delta[field])
                self._on_part(Part("reasoning", delta[field]))
            for detail in delta.get("reasoning_details") or ():
                self._add_detail(detail)
            self._add_content(delta.get("content") or delta.get("refusal") or "")
            for piece in delta.get("tool_calls") or ():
                self._add_call(piece)
            self._finish_reason = choice.get("finish_reason") or self._finish_reason

    def _add_content(self, content: str | list[dict[str, Any]]) -> None:
        if isinstance(content, str):
            self._written.append(content)
            self._pass_on(self._tags.feed(content))
            return
        for part in content:  # Mistral's reasoning models
            self._add_content(part.get("text") or "")
            for thought in part.get("thinking") or ():
                self._on_part(Part("reasoning", thought.get("text") or ""))

    def _pass_on(self, parts: list[Part]) -> None:
        for part in parts:
            if part.channel == "text":
                self._text.append(part.content)
            self._on_part(part)

    def _add_detail(self, piece: dict[str, Any]) -> None:
        """OpenRouter streams each signed block in pieces, and wants it back whole."""
        last = self._details[-1] if self._details else {}
        if (
            "data" in piece
            or any(last.get(name) != piece.get(name) for name in ("type", "index"))
            or not last
        ):
            self._details.append(piece)
            return
        for name, value in piece.items():
            if value:
                last[name] = (last.get(name) or "") + value if name in ("text", "summary") else value

    def _add_call(self, piece: dict[str, Any]) -> None:
        # Gemini leaves the index out or gives each call the same one; only a new id tells them apart.
        function, call = piece.get("function") or {}, self._call_at.get(piece.get("index"))
        if not call or (
            function.get("name")
            and call["function"]["name"]
            and piece.get("id") != call["id"]
            and (piece.get("id") or "index" not in piece)
        ):
            call = {
                "id": f"call_{secrets.token_hex(6)}",
                "type": "function",
                "function": {"name": "", "arguments": ""},
            }
            self._calls.append(call)
            self._call_at[piece.get("index")] = call
        call.update({name: piece[name] for name in ("id", "extra_content") if piece.get(name)})
        arguments = function.get("arguments") or ""
        call["function"]["name"] = function.get("name") or call["function"]["name"]
        call["function"]["arguments"] += arguments if isinstance(arguments, str) else json.dumps(arguments)

    def result(self) -> Result:
        self._pass_on(self._tags.finish())
        if self._finish_reason in ("length", "model_length"):
            raise ModelError(TOKEN_LIMIT, "limit")
        if self._finish_reason in _BAD_ENDINGS:
            raise ModelError(_BAD_ENDINGS[self._finish_reason])
        # What precedes a lone closing tag was reasoning, and must not become a card.
        text = _LONE_CLOSING_TAG.split("".join(self._text), maxsplit=1)[-1]
        calls = tuple(ToolCall(call["id"], **call["function"]) for call in self._calls)
        return Result(
            Message("assistant", text, calls, replay=self._replay() if calls else None), self._usage
        )

    def _replay(self) -> dict[str, Any]:
        for call in self._calls:  # servers parse these again, and refuse a history that is not JSON
            call["function"]["arguments"] = json.dumps(
                ToolCall(call["id"], **call["function"]).parsed(), ensure_ascii=False
            )
        replay: dict[str, Any] = {"content": "".join(self._written), "tool_calls": self._calls}
        replay |= {name: "".join(text) for name, text in self._reasoning.items()}
        return replay | ({"reasoning_details": self._details} if self._details else {})
