"""Chat Completions, as OpenAI-compatible servers speak it."""

from typing import Any

from openai import AsyncOpenAI, AsyncStream

from nyashell.events import Usage
from nyashell.models.adapters.sdk import CUT_OFF, TOKEN_LIMIT, client_options, translated_errors
from nyashell.models.adapters.think_tags import ThinkTags
from nyashell.models.routing import Provider
from nyashell.models.task import Message, ModelError, OnPart, Part, Result, Task, ToolCall

_REASONING_FIELDS = ("reasoning_content", "reasoning")


def create(provider: Provider) -> "ChatAdapter":
    return ChatAdapter(provider)


class ChatAdapter:
    def __init__(self, provider: Provider) -> None:
        self._provider = provider
        self._client = AsyncOpenAI(**client_options(provider))

    async def complete(self, model: str, task: Task, on_part: OnPart) -> Result:
        request: dict[str, Any] = {
            "model": model,
            "messages": [{"role": "system", "content": task.system}, *map(_encode, task.messages)],
            "stream": True,
            "stream_options": {"include_usage": True},
        }
        if task.tools:
            request["tools"] = [{"type": "function", "function": vars(tool)} for tool in task.tools]
            request["parallel_tool_calls"] = False  # a small model can otherwise write calls without end
        turn = _Turn(on_part)
        with translated_errors(self._provider):
            # Plain dictionaries: compatible servers add fields, and the SDK's types are slow to build.
            stream = await self._client.post(
                "/chat/completions", body=request, cast_to=object, stream=True, stream_cls=AsyncStream[Any]
            )
            async with stream:
                async for chunk in stream:
                    turn.add(chunk)
        return turn.result()

    async def close(self) -> None:
        await self._client.close()


def _encode(message: Message) -> dict[str, Any]:
    if message.role == "tool":
        return {"role": "tool", "tool_call_id": message.call_id, "content": message.content}
    return {"role": message.role, "content": message.content, **(message.replay or {})}


class _Turn:
    def __init__(self, on_part: OnPart) -> None:
        self._on_part = on_part
        self._tags = ThinkTags()
        self._text: list[str] = []
        self._reasoning: dict[str, list[str]] = {}
        self._calls: dict[object, dict[str, Any]] = {}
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
            self._pass_on(self._tags.feed(delta.get("content") or ""))
            for piece in delta.get("tool_calls") or ():
                self._add_call(piece)
            self._finish_reason = choice.get("finish_reason") or self._finish_reason

    def _pass_on(self, parts: list[Part]) -> None:
        for part in parts:
            if part.channel == "text":
                self._text.append(part.content)
            self._on_part(part)

    def _add_call(self, piece: dict[str, Any]) -> None:
        # Gemini leaves the index out, and tells calls apart by id alone.
        key = piece.get("index", piece.get("id") or next(reversed(self._calls), 0))
        blank = {
            "id": f"call_{len(self._calls)}",
            "type": "function",
            "function": {"name": "", "arguments": ""},
        }
        call = self._calls.setdefault(key, blank)
        call.update({name: piece[name] for name in ("id", "extra_content") if piece.get(name)})
        function = piece.get("function") or {}
        call["function"]["name"] = function.get("name") or call["function"]["name"]
        call["function"]["arguments"] += function.get("arguments") or ""

    def result(self) -> Result:
        self._pass_on(self._tags.finish())
        problem = {"": CUT_OFF, "length": TOKEN_LIMIT, "content_filter": "the provider filtered the answer"}
        if self._finish_reason in problem:
            raise ModelError(problem[self._finish_reason])
        calls = list(self._calls.values())
        replay = {"tool_calls": calls} | {name: "".join(text) for name, text in self._reasoning.items()}
        tool_calls = tuple(ToolCall(call["id"], **call["function"]) for call in calls)
        message = Message("assistant", "".join(self._text), tool_calls, replay=replay if calls else None)
        return Result(message, self._usage)
