"""OpenAI's Responses API, with nothing stored on its side."""

from collections.abc import AsyncIterator
from typing import Any

from openai import AsyncOpenAI, AsyncStream

from nyashell.events import Usage
from nyashell.models.adapters import Request
from nyashell.models.adapters.faults import CUT_OFF, TOKEN_LIMIT, failure_in_stream
from nyashell.models.adapters.sdk import SdkAdapter
from nyashell.models.task import Message, ModelError, OnPart, Part, Result, Task, ToolCall

_MODELS_WITHOUT_REASONING = ("gpt-3", "gpt-4", "chatgpt")


class ResponsesAdapter(SdkAdapter):
    client_type = AsyncOpenAI
    stream_type = AsyncStream[Any]

    def encode(self, model: str, task: Task) -> Request:
        body: dict[str, Any] = {
            "model": model,
            "instructions": task.system,
            "input": [item for message in task.messages for item in _encode(message)],
            "store": False,
            "stream": True,
            "temperature": task.parameters.temperature,
            "max_output_tokens": task.parameters.max_output_tokens,
            "prompt_cache_key": task.metadata.get("conversation"),
        }
        if not model.startswith(_MODELS_WITHOUT_REASONING):
            effort = task.parameters.reasoning_effort
            body["reasoning"] = {"summary": "auto"} | ({"effort": effort} if effort else {})
        if task.tools:
            body["tools"] = [{"type": "function", "strict": False, **vars(tool)} for tool in task.tools]
        return Request("/responses", {name: value for name, value in body.items() if value is not None})

    async def send(self, request: Request, on_part: OnPart) -> Result:
        async with self._events(request) as events:
            result = await _read(events, on_part)
        # llama.cpp calls an answer completed even when it ran into the limit.
        if 0 < request.body.get("max_output_tokens", 0) <= result.usage.output_tokens:
            raise ModelError(TOKEN_LIMIT, "limit")
        return result


def _encode(message: Message) -> list[dict[str, Any]]:
    if message.role == "tool":
        return [{"type": "function_call_output", "call_id": message.call_id, "output": message.content}]
    text = [{"type": "message", "role": message.role, "content": message.content}] if message.content else []
    calls = [
        {"type": "function_call", "call_id": call.id, "name": call.name, "arguments": call.arguments}
        for call in message.tool_calls
    ]
    return message.replay or text + calls


async def _read(stream: AsyncIterator[dict[str, Any]], on_part: OnPart) -> Result:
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
                if reason == "max_output_tokens":
                    raise ModelError(TOKEN_LIMIT, "limit")
                raise ModelError(f"stopped early: {reason}")
            case "response.failed" | "error":
                raise failure_in_stream(event.get("response", {}).get("error") or event)
    if usage is None:
        raise ModelError(CUT_OFF)
    calls = tuple(
        ToolCall(item["call_id"], item["name"], item["arguments"])
        for item in items
        if item["type"] == "function_call"
    )
    message = Message("assistant", "".join(text), calls, replay=items)
    return Result(message, Usage(usage.get("input_tokens") or 0, usage.get("output_tokens") or 0))
