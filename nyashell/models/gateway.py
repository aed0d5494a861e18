"""The one way out to a model. Redaction and retries happen here, so no caller can forget them."""

import time
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, NamedTuple

from nyashell.models.adapters import Adapter, Request
from nyashell.models.amendments import Amendment, amend
from nyashell.models.border import Inbound, Outbound
from nyashell.models.catalogue import Listed
from nyashell.models.connection import Connection, Notify
from nyashell.models.providers import Provider
from nyashell.models.routing import Route
from nyashell.models.task import ModelError, OnPart, Parameters, Result, Task
from nyashell.privacy.redactor import Redactor


class Sent(NamedTuple):
    model: str
    url: str
    body: dict[str, Any]


class Gateway:
    def __init__(self, redactor: Redactor) -> None:
        self._redactor = redactor
        self._outbound = Outbound(redactor)
        self._connections: dict[Provider, Connection] = {}
        self._amendments: dict[tuple[str, str], dict[str, Amendment]] = {}
        #: What a key's command runs with.
        self.variables: Mapping[str, str] = {}
        self.sent: Sent | None = None

    async def connect(self, provider: Provider) -> None:
        """Calling this early hides the SDK's import behind typing."""
        await self._connection(provider).open(self.variables)

    async def complete(
        self, route: Route, task: Task, on_part: OnPart, notify: Notify, *, redact: bool, patient: bool = True
    ) -> Result:
        connection, inbound = self._connection(route.provider), Inbound(self._redactor, on_part)
        given = {name: value for name, value in vars(task.parameters).items() if value is not None}
        parameters = Parameters(**route.options.model_dump(include=set(vars(task.parameters))) | given)

        async def attempt() -> Result:
            adapter = await connection.open(self.variables)
            safe = await self._outbound.prepare(task, str(route), redact=redact)
            request = adapter.encode(route.model, replace(safe, parameters=parameters))
            try:
                return await self._send(adapter, route, request, inbound, notify)
            except ModelError as error:
                error.answered = inbound.answering
                if error.fault == "limit":
                    error.args = (f'{error}; raise max_output_tokens under [models."{route}"]',)
                raise
            finally:
                inbound.flush()

        result = await connection.persist(str(route), attempt, notify, patient=patient)
        message = replace(inbound.whole(result.message), author=str(route))
        return Result(message, result.usage, route.provider.name, route.model, time.time_ns() // 1_000_000)

    async def list_models(self, provider: Provider, notify: Notify) -> list[Listed]:
        connection = self._connection(provider)

        async def attempt() -> list[Listed]:
            return await (await connection.open(self.variables)).list_models()

        return await connection.persist(provider.name, attempt, notify)

    async def close(self) -> None:
        for connection in self._connections.values():
            await connection.close()

    def _connection(self, provider: Provider) -> Connection:
        if provider not in self._connections:
            self._connections[provider] = Connection(provider, self._redactor)
        return self._connections[provider]

    async def _send(
        self, adapter: Adapter, route: Route, request: Request, inbound: Inbound, notify: Notify
    ) -> Result:
        """What a server objects to is amended at once, and for the rest of the session."""
        amendments = self._amendments.setdefault((route.provider.base_url, route.model), {})
        body = request.body | route.options.extra_body
        for known in amendments.values():
            body = known.apply(body)
        tried: dict[str, Amendment] = {}
        while True:
            self.sent = Sent(str(route), route.provider.address + request.path, body)
            try:
                result = await adapter.send(
                    Request(request.path, body, route.options.starts_thinking), inbound
                )
            except ModelError as error:
                # llama.cpp and some proxies refuse a parameter with a 500.
                objects = error.fault == "request" or (error.fault == "passing" and "upport" in error.body)
                amendment = amend(body, error.body) if objects else None
                if not amendment or amendment.name in tried or amendment.apply(body) == body:
                    raise
                body, tried[amendment.name] = amendment.apply(body), amendment
            else:
                amendments |= tried
                for notice in filter(None, (amendment.notice for amendment in tried.values())):
                    notify(f"{route}: {notice}")
                return result
