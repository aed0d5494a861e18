"""One reused connection for each host, reached from the event loop. paramiko loads at the first."""

import asyncio
import concurrent.futures
import importlib
import os
import threading
from collections.abc import Awaitable, Callable, Mapping
from typing import TYPE_CHECKING, TypeVar

from nyashell.remote.prompter import Ask

if TYPE_CHECKING:
    from nyashell.remote.connection import Connection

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


async def _own_variables() -> Mapping[str, str]:
    return dict(os.environ)


class Pool:
    def __init__(self) -> None:
        #: Set by a face that has a user to ask.
        self.ask: Ask | None = None
        #: Set by a face that has a live shell, where SSH_AUTH_SOCK may have been exported since.
        self.variables: Callable[[], Awaitable[Mapping[str, str]]] = _own_variables
        self.questions_asked = 0
        self._connections: dict[str, Connection] = {}

    async def connect(self, name: str, config: str, *, quietly: bool = False) -> "Connection":
        """With ``quietly``, a host that needs an answer from the user is refused."""
        if (connection := self._connections.get(name)) and connection.is_open:
            return connection
        loop, environment = asyncio.get_running_loop(), await self.variables()
        module = await in_thread(lambda: importlib.import_module("nyashell.remote.connection"))
        fresh: Connection = module.Connection(name)
        caller, asking = asyncio.current_task(), None if quietly else self.ask
        question: concurrent.futures.Future[str | None] | None = None

        async def put(text: str, echo: bool) -> str | None:
            if not asking or fresh.is_closed:
                return None
            self.questions_asked += 1
            try:
                return await asking(text, echo)
            except asyncio.CancelledError:
                if (
                    caller and not fresh.is_closed
                ):  # Ctrl-C at the question stops whatever wanted the connection
                    caller.cancel()
                raise

        def prompter(text: str, echo: bool) -> str | None:
            nonlocal question
            question = asyncio.run_coroutine_threadsafe(put(text, echo), loop)
            return question.result()

        try:
            await in_thread(lambda: fresh.open(config, environment, prompter))
        except asyncio.CancelledError:
            fresh.close()
            if question:
                question.cancel()
            raise
        self._connections[name] = fresh
        return fresh

    def close(self) -> None:
        while self._connections:
            self._connections.popitem()[1].close()


#: Connections belong to the process: a shell, a mention and a run all share them.
POOL = Pool()
