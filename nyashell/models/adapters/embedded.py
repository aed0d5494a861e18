"""The embedded model: Chat Completions over a private socket, to a server started on demand."""

import asyncio

from nyashell.models.adapters import Request
from nyashell.models.adapters.openai_chat import ChatAdapter
from nyashell.models.catalogue import Listed
from nyashell.models.embedded import Server, model_id
from nyashell.models.providers import Provider
from nyashell.models.task import OnPart, Result, Task

# A small model strays when it samples freely, and can repeat itself until its window is full.
_DEFAULTS = {"temperature": 0.2, "max_tokens": 1024}


class EmbeddedAdapter(ChatAdapter):
    def __init__(self, provider: Provider) -> None:
        assert provider.local
        self._server = Server(provider.local)
        self._listed = Listed(model_id(provider.local.file or ""), provider.local.context_window, 0, 0)
        super().__init__(provider, self._server.socket)

    def encode(self, model: str, task: Task) -> Request:
        request = super().encode(model, task)
        return request._replace(body=_DEFAULTS | request.body)

    async def send(self, request: Request, on_part: OnPart) -> Result:
        with self._server.in_use():
            await asyncio.to_thread(self._server.ensure_running)
            return await super().send(request, on_part)

    async def list_models(self) -> list[Listed]:
        return [self._listed]
