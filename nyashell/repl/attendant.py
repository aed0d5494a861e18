"""Minds the keyboard while the engine works: Ctrl-C, Ctrl-O, approvals, and keys for a running step."""

import asyncio
import time
from collections.abc import Coroutine
from typing import Any

from nyashell.repl.editor import Editor, Signal
from nyashell.repl.keyboard import Keyboard
from nyashell.repl.question import BURST_GAP, Question, keep_commands
from nyashell.repl.view import EventView
from nyashell.risk.verdict import Verdict
from nyashell.shell.live import LiveShell
from nyashell.tools.approval import Decision


class Attendant:
    def __init__(self, shell: LiveShell, keyboard: Keyboard, editor: Editor, view: EventView) -> None:
        self._shell = shell
        self._keyboard = keyboard
        self._editor = editor
        self._view = view
        self._stray = b""
        self._may_hold_answers = False
        self._work: asyncio.Task[None] | None = None

    async def attend(self, work: Coroutine[Any, Any, None]) -> None:
        """Returns when the work ends or the user stops it. Other keys are kept for the prompt."""
        self._work = asyncio.create_task(work)
        self._stray, self._may_hold_answers = b"", False
        try:
            with self._keyboard.owned_by(self._on_keys):
                await asyncio.wait([self._work])
        finally:
            self._work.cancel()
        stray = self._take_stray()
        if self._may_hold_answers:
            stray = await keep_commands(self._shell, self._editor.screen, stray)
        self._keyboard.put_back(stray)
        if not self._work.cancelled():
            self._work.result()

    async def approve(self, command: str, verdict: Verdict) -> Decision:
        self._may_hold_answers = True
        self._stray = self._take_stray() + self._keyboard.take()
        typing = bool(self._stray) and time.monotonic() - self._keyboard.last_key_time < BURST_GAP
        answer = await Question(self._keyboard, self._editor.screen).ask(
            verdict, typing=typing, unprompted=True, indent="  "
        )
        if answer == "interrupt":
            raise asyncio.CancelledError
        if answer == "edit":
            edited = await self._editor.read(b"  $ ", command)
            if not isinstance(edited, Signal) and edited.strip():
                return Decision("edited", edited)
        return Decision("approved" if answer == "yes" else "refused")

    def _take_stray(self) -> bytes:
        stray, self._stray = self._stray + self._shell.state.take_typeahead(), b""
        return stray

    def _on_keys(self) -> None:
        assert self._work
        _, interrupted, keys = self._keyboard.take().rpartition(b"\x03")
        if interrupted:
            self._stray = b""
            if not self._work.cancelling():
                self._work.cancel()
        if self._shell.wants_keys and not interrupted:
            self._may_hold_answers = True
            self._shell.transport.write(keys)
            return
        for _ in range(keys.count(b"\x0f")):
            self._view.toggle_reasoning()
        self._stray = self._take_stray() + keys.replace(b"\x0f", b"")
