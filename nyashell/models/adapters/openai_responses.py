"""OpenAI's Responses API, with nothing stored on its side."""

from typing import Any

from openai import AsyncOpenAI, AsyncStream

from nyashell.events import Usage
from nyashell.models.adapters.sdk import CUT_OFF, TOKEN_LIMIT, client_options, translated_errors
from nyashell.models.routing import Provider
from nyashell.models.task import Message, ModelError, OnPart, Part, Result, Task, ToolCall

_MODELS_WITHOUT_REASONING = ("gpt-3", "gpt-4", "chatgpt")


def create(provider: Provider) -> "ResponsesAdapter":
    return ResponsesAdapter(provider)


class ResponsesAdapter:
    def __init__(self, provider: Provider) -> None:
        self._provider = provider
        self._client = AsyncOpenAI(**client_options(provider))

    async def complete(self, model: str, task: Task, on_part: OnPart) -> Result:
        request: dict[str, Any] = {
            "model": model,
            "instructions": task.system,
            "input": [item for message in task.messages for item in _encode(message)],
            "store": False,
            "stream": True,
        }
        if not model.startswith(_MODELS_WITHOUT_REASONING):
            request["reasoning"] = {"summary": "auto"}
        if task.tools:
            request["tools"] = [{"type": "function", "strict": False, **vars(tool)} for tool in task.tools]
        with translated_errors(self._provider):
            stream = await self._client.post(
                "/responses", body=request, cast_to=object, stream=True, stream_cls=AsyncStream[Any]
            )
            async with stream:
                return await _read(stream, on_part)

    async def close(self) -> None:
        await self._client.close()


def _encode(message: Message) -> list[dict[str, Any]]:
    if message.role == "tool":
        return [{"type": "function_call_output", "call_id": message.call_id, "output": message.content}]
    return message.replay or [{"type": "message", "role": message.role, "content": message.content}]


async def _read(stream: AsyncStream[Any], on_part: OnPart) -> Result:
    text: list[str] = []
    items: list[dict[str, Any]] = []
    usage = None
    async for event in stream:
        match event.get("type"):
            case "response.output_text.delta" | "response.refusal.delta":
                text.append(event["delta"])
                on_part(Part("text", event["delta"]))
            case "response.reasoning_summary_text.delta" | "response.reasoning_text.delta":
                on_part(Part("reasoning", event["delta"]))
            case "response.reasoning_summary_part.done":
                on_part(Part("reasoning", "\n\n"))
            case "response.output_item.done":
                items.append(event["item"])
            case "response.completed":
                usage = event["response"].get("usage") or {}
            case "response.incomplete":
                reason = (event["response"].get("incomplete_details") or {}).get("reason")
                raise ModelError(TOKEN_LIMIT if reason == "max_output_tokens" else f"stopped early: {reason}")
            case "response.failed" | "error":
                error = event.get("response", {}).get("error") or event
                raise ModelError(f"the server failed: {error.get('message')}", transient=True)
    if usage is None:
        raise ModelError(CUT_OFF)
    calls = tuple(
        ToolCall(item["call_id"], item["name"], item["arguments"])
        for item in items
        if item["type"] == "function_call"
    )
    message = Message("assistant", "".join(text), calls, replay=items)
    return Result(message, Usage(usage.get("input_tokens") or 0, usage.get("output_tokens") or 0))
