"""Lends this session's terminal to a call from an MCP client or from another session's agent."""

import asyncio
import contextlib
import time
from collections.abc import Awaitable, Callable
from typing import TypeVar

from nyashell.control.visit import Guest, Visit
from nyashell.events import Event, Notice, Step
from nyashell.repl.attendant import Attendant
from nyashell.repl.host import Host
from nyashell.repl.run_view import RunView
from nyashell.repl.view import EventView
from nyashell.tools.approval import Decision, NobodyToAskError, Request
from nyashell.tools.outcome import NotRunError

T = TypeVar("T")

#: How long a call waits for the prompt, and how long a pause in typing must be.
_PATIENCE = 2.0
_LULL = 1.0


async def welcome(host: Host, pid: int) -> Visit:
    assistance = await host.load_assistance()
    user = _Visited(host, assistance.view)
    return Visit(assistance.context, user, user.show)


class _Visited(Attendant, Guest):
    def __init__(self, host: Host, view: EventView) -> None:
        super().__init__(host.shell, host.keyboard, host.editor, view)
        self._host = host
        self._steps = RunView(host.screen)
        self._holding = self._introduced = False

    def show(self, event: Event) -> None:
        """A call that never needed the terminal leaves no trace on it."""
        if isinstance(event, Notice):
            self._host.notice(event.message)
        elif isinstance(event, Step) and (self._holding or (self._introduced and event.is_over)):
            self._introduced = not event.is_over
            self._editor.above(lambda: self._steps(event))

    async def approve(self, request: Request) -> Decision:
        """A pane that nobody is viewing tells the user that a question waits."""
        for listener in self._host.guard.on_question:
            listener(True)
        try:
            return await super().approve(request)
        finally:
            for listener in self._host.guard.on_question:
                listener(False)

    async def with_terminal(self, work: Callable[[], Awaitable[T]]) -> T:
        results: list[T] = []

        async def keep_result() -> None:
            results.append(await work())

        async with contextlib.AsyncExitStack() as borrowed:
            try:
                async with asyncio.timeout(_PATIENCE):
                    await self._pause_in_typing()
                    await borrowed.enter_async_context(self._host.borrow_terminal())
            except TimeoutError:
                raise NobodyToAskError(
                    f"the terminal of {self._host.name} is busy. Try again when it is at its prompt, use "
                    "another session, or ask the user to run it"
                ) from None
            self._screen.fresh_line()
            self._screen.print(self._screen.paint(f"from {self.caller}, outside this session:", "accent"))
            self._holding = self._introduced = True
            try:
                await self.attend(keep_result())
            finally:
                self._holding = False
                self._screen.show_live([])
        if not results:
            raise NotRunError("stopped", "the user pressed Ctrl-C")
        return results[0]

    async def _pause_in_typing(self) -> None:
        while (
            self._editor.buffer.text and (left := self._keyboard.last_key_time + _LULL - time.monotonic()) > 0
        ):
            await asyncio.sleep(left)
