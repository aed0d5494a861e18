"""What a running session offers to the modules in ``features/``."""

import asyncio
import contextlib
import importlib
import logging
import os
import random
from collections.abc import AsyncIterator, Callable, Coroutine
from typing import TYPE_CHECKING, Any

from nyashell.repl.editor import Editor
from nyashell.repl.guard import Guard
from nyashell.repl.keyboard import Keyboard
from nyashell.repl.screen import Screen
from nyashell.shell.live import LiveShell, ShellExitedError

if TYPE_CHECKING:
    from nyashell.repl.assistance import Assistance

_NAMES = ("mochi", "miso", "tofu", "yuzu", "nori", "kuro", "momo", "sora", "tama", "hana", "kiki", "maru")


class Host:
    def __init__(self, shell: LiveShell, keyboard: Keyboard, screen: Screen) -> None:
        self.name = f"{random.choice(_NAMES)}{os.getpid() % 100:02}"
        self.shell = shell
        self.keyboard = keyboard
        self.screen = screen
        self.editor = Editor(keyboard, screen)
        self.guard = Guard(shell, keyboard, screen, shell.host)
        self.assistance: Assistance | None = None  # None until something needs the engine
        #: Called each time the shell has given the terminal back, just before the editor opens.
        self.before_prompt: list[Callable[[], None]] = []
        #: Unwound when the session ends, after its background tasks are cancelled.
        self.cleanup = contextlib.AsyncExitStack()
        self._tasks: set[asyncio.Task[None]] = set()
        self._borrowers: list[tuple[asyncio.Event, asyncio.Event]] = []
        self._lendable = False

    async def load_assistance(self) -> "Assistance":
        if not self.assistance:
            module = await asyncio.to_thread(importlib.import_module, "nyashell.repl.assistance")
            self.assistance = self.assistance or module.Assistance(
                self.name, self.shell, self.keyboard, self.editor
            )
        return self.assistance

    def start(self, work: Coroutine[Any, Any, None]) -> None:
        """Run beside the prompt until the session ends. A failure becomes a notice."""
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._ended)

    def notice(self, message: str) -> None:
        self.editor.above(lambda: self.screen.notice(message))

    @contextlib.asynccontextmanager
    async def borrow_terminal(self) -> AsyncIterator[None]:
        """Wait until the user is at the prompt, and hold the screen, the keyboard and the idle shell.

        The line being typed is put aside and comes back afterwards. Borrowers take turns.
        """
        lent, returned = turn = asyncio.Event(), asyncio.Event()
        self._borrowers.append(turn)
        try:
            if self._lendable:
                self.editor.set_aside()
            await lent.wait()
            yield
        finally:
            self._borrowers.remove(turn)
            returned.set()

    @contextlib.asynccontextmanager
    async def at_prompt(self) -> AsyncIterator[None]:
        """Wraps the session's own use of the editor: borrowers go first, and may interrupt it."""
        lendable = not self.shell.state.continuing
        while lendable and self._borrowers:
            lent, returned = self._borrowers[0]
            lent.set()
            await returned.wait()
        self._lendable = lendable
        try:
            yield
        finally:
            self._lendable = False

    async def close(self) -> None:
        for task in self._tasks:
            task.cancel()
        await self.cleanup.aclose()
        if self.assistance:
            await self.assistance.context.close()

    def _ended(self, task: asyncio.Task[None]) -> None:
        self._tasks.discard(task)
        if not task.cancelled() and (error := task.exception()) and not isinstance(error, ShellExitedError):
            logging.getLogger(__name__).debug("a background task failed", exc_info=error)
            self.notice(f"{type(error).__name__}: {error}")
