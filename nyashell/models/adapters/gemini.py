"""Gemini, through Google's Chat Completions endpoint."""

from typing import Any

from nyashell.models.adapters import Request
from nyashell.models.adapters.openai_chat import ChatAdapter
from nyashell.models.catalogue import Listed
from nyashell.models.task import Task, ToolCall

_UNSIGNED = {"google": {"thought_signature": "skip_thought_signature_validator"}}


class GeminiAdapter(ChatAdapter):
    def encode(self, model: str, task: Task) -> Request:
        request = super().encode(model, task)
        if not task.parameters.reasoning_effort:  # Google refuses the two together
            request.body["extra_body"] = {"google": {"thinking_config": {"include_thoughts": True}}}
        return request

    async def list_models(self) -> list[Listed]:
        return [model._replace(id=model.id.removeprefix("models/")) for model in await super().list_models()]

    def _encode_call(self, call: ToolCall) -> dict[str, Any]:
        return super()._encode_call(call) | {"extra_content": _UNSIGNED}
