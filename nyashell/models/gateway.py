"""The one way out to a model. Redaction and retries happen here, so no caller can forget them."""

import asyncio
import importlib
from collections.abc import Callable
from dataclasses import replace
from typing import Protocol

from nyashell.models.routing import Provider, Route
from nyashell.models.task import ModelError, OnPart, Part, Result, Task
from nyashell.privacy.redactor import Redactor

MAX_RETRY_WAIT = 30.0
_FIRST_RETRY_WAIT = 0.5
_ADAPTER_MODULES = {
    "openai": "openai_responses",
    "anthropic": "anthropic_messages",
    "openai_compatible": "openai_chat",
    "gemini": "openai_chat",
}


class Adapter(Protocol):
    async def complete(self, model: str, task: Task, on_part: OnPart) -> Result:
        """Raises ModelError unless the model finished its turn."""

    async def close(self) -> None: ...


class Gateway:
    def __init__(self, redactor: Redactor) -> None:
        self._redactor = redactor
        self._adapters: dict[Provider, asyncio.Future[Adapter]] = {}
        self.last_sent: tuple[Route, Task] | None = None

    async def connect(self, provider: Provider) -> Adapter:
        """Load the SDK in a worker thread. Calling this early hides the import behind typing."""
        if provider not in self._adapters:
            self._adapters[provider] = asyncio.ensure_future(asyncio.to_thread(_create_adapter, provider))
        return await asyncio.shield(self._adapters[provider])

    async def complete(
        self, route: Route, task: Task, on_part: OnPart, on_retry: Callable[[str], None], *, redact: bool
    ) -> Result:
        provider = route.provider
        self._redactor.learn(provider.api_key)
        if redact:
            task = self._redacted(task)
        adapter = await self.connect(provider)
        self.last_sent = (route, task)
        answering = False

        def pass_on(part: Part) -> None:
            nonlocal answering
            if part.content:
                answering |= part.channel == "text"
                on_part(part)

        attempt = 0
        while True:
            try:
                return await adapter.complete(route.model, task, pass_on)
            except ModelError as error:
                problem = f"{route}: {self._redactor.redact(str(error))}"
                if answering or not error.transient or attempt == provider.retries:
                    raise ModelError(problem) from None
                wait = min(error.retry_after or _FIRST_RETRY_WAIT * 2**attempt, MAX_RETRY_WAIT)
            attempt += 1
            on_retry(f"{problem}; retry {attempt}/{provider.retries} in {wait:g}s")
            await asyncio.sleep(wait)

    async def close(self) -> None:
        for adapter in self._adapters.values():
            if adapter.done() and not adapter.exception():
                await adapter.result().close()

    def _redacted(self, task: Task) -> Task:
        def clean(text: str) -> str:
            # A byte that was not UTF-8 cannot be written as JSON.
            return self._redactor.redact(text).encode(errors="replace").decode()

        messages = [replace(message, content=clean(message.content)) for message in task.messages]
        return replace(task, system=clean(task.system), messages=messages)


def _create_adapter(provider: Provider) -> Adapter:
    try:
        module = importlib.import_module(f"nyashell.models.adapters.{_ADAPTER_MODULES[provider.type]}")
        adapter: Adapter = module.create(provider)
    except Exception as error:  # a broken install, or a proxy or certificate variable that is wrong
        raise ModelError(f"{provider.name}: cannot set up the connection: {error}") from None
    return adapter
