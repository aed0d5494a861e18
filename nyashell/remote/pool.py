"""One reused connection for each host, reached from the event loop."""

import asyncio
import concurrent.futures
import contextlib
import threading
from collections.abc import Callable, Mapping
from typing import TypeVar

from nyashell.remote.connection import Connection
from nyashell.remote.prompter import Ask

T = TypeVar("T")


async def in_thread(call: Callable[[], T]) -> T:
    """Not asyncio.to_thread: its workers are joined at exit, and a stalled host must not hold that up."""
    result: concurrent.futures.Future[T] = concurrent.futures.Future()

    def work() -> None:
        if result.set_running_or_notify_cancel():
            try:
                result.set_result(call())
            except BaseException as error:
                result.set_exception(error)

    threading.Thread(target=work, daemon=True).start()
    return await asyncio.wrap_future(result)


class Pool:
    def __init__(self) -> None:
        self._connections: dict[str, Connection] = {}

    async def connect(
        self, name: str, config: str, environment: Mapping[str, str], ask: Ask | None
    ) -> Connection:
        if (connection := self._connections.get(name)) and connection.is_open:
            return connection
        loop = asyncio.get_running_loop()
        fresh = Connection(name)
        questions: list[concurrent.futures.Future[str | None]] = []
        abandoned = False

        async def put(question: str, echo: bool) -> str | None:
            return await ask(question, echo) if ask and not abandoned else None

        def prompter(question: str, echo: bool) -> str | None:
            questions.append(asyncio.run_coroutine_threadsafe(put(question, echo), loop))
            with contextlib.suppress(concurrent.futures.CancelledError):
                return questions[-1].result()
            return None

        try:
            await in_thread(lambda: fresh.open(config, environment, prompter))
        except asyncio.CancelledError:
            abandoned = True
            fresh.close()
            for question in questions:
                question.cancel()
            raise
        self._connections[name] = fresh
        return fresh

    def close(self) -> None:
        while self._connections:
            self._connections.popitem()[1].close()
