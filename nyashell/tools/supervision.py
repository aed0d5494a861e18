"""Watches one running command: its clock, whether it waits for input, and the keys meant for it."""

import asyncio
import re
import time
from collections.abc import Callable

from nyashell.shell.blocks import Block, Capture
from nyashell.shell.transcript import render_lines
from nyashell.tools.approval import User
from nyashell.tools.outcome import Outcome
from nyashell.tools.target import Execution, Target, TargetError

_TICK = 0.05
_QUIET = 0.1
#: With nobody to answer, how long a command may wait: after a prompt, and with none in sight.
_HOPELESS_AFTER = (1.0, 10.0)
_TAIL_BYTES = 2048
_QUESTION = re.compile(r"(?:[?:>\])]|\?.*)\s*$")
_SECRET_PROMPT = re.compile(r"(?i)pass(?:word|phrase|code)|secret|token|\bpin\b|\bkey\b.*:")
_OPENS_SCREEN, _CLOSES_SCREEN = b"\x1b[?1049h", b"\x1b[?1049l"
_SHORTEST_SECRET = 3


class _TappedCapture(Capture):
    def __init__(self, tap: Callable[[bytes], None]) -> None:
        super().__init__()
        self._tap = tap

    def add(self, data: bytes) -> None:
        super().add(data)
        self._tap(data)


class Supervision:
    def __init__(self, target: Target, command: str, background: bool, user: User) -> None:
        self._target = target
        self._user = User() if background else user
        self._block = Block(command, target.directory, output=_TappedCapture(self._on_output))
        self._execution = Execution(self._block, background, lambda: None)
        self._tail = b""
        self._last_output = time.monotonic()
        self._fresh = False
        self._full_screen = False
        self._takes_keys = False
        self._surely_waiting = False
        self._secret_keys = b""
        self.unsent = b""
        self.wants_secret = False
        #: While the command waits for input, the line that asks for it.
        self.prompt: str | None = None

    async def run(self, limit: float, on_change: Callable[[], None]) -> Outcome:
        """Cancelling stops the command. Only exit status 0 with all its output is a success."""
        running = asyncio.create_task(self._target.run(self._execution))
        with self._user.typing_into(self):
            try:
                cut_short = await self._watch(running, limit, on_change)
            finally:
                running.cancel()
                await asyncio.wait([running])
                if self._full_screen:
                    self._user.show_screen(_CLOSES_SCREEN)
        outcome = cut_short or self._ending(running.exception())
        output = self._block.output
        lines = await asyncio.to_thread(output.lines) if output.size > 1 << 16 else output.lines()
        return outcome._replace(text=self._scrubbed("\n".join(lines)))

    def last_lines(self, count: int) -> tuple[str, ...]:
        return tuple(map(self._scrubbed, self._block.output.last_lines(count)))

    def type(self, keys: bytes) -> None:
        """Keys wait until the command asks: before that, the terminal would echo a password."""
        self.unsent += keys
        if self.unsent and self._takes_keys and self._execution.send_keys:
            keys, self.unsent = self.unsent, b""
            self._execution.send_keys(keys)
            if self.wants_secret:
                self._secret_keys += keys
            if not self._full_screen and keys.endswith((b"\r", b"\n")):
                self._takes_keys = self.wants_secret = False
                self._last_output = time.monotonic()

    async def _watch(
        self, running: asyncio.Task[None], limit: float, on_change: Callable[[], None]
    ) -> Outcome | None:
        spent = waited = 0.0
        while True:
            before, prompt = time.monotonic(), self.prompt
            if (await asyncio.wait([running], timeout=_TICK))[0]:
                return None
            self._look()
            self.type(b"")
            passed = time.monotonic() - before
            waited = waited + passed if self.prompt is not None and self._surely_waiting else 0.0
            if self.prompt is None or not self._user.present:
                spent += passed
            if not self._user.present and waited > min(_HOPELESS_AFTER[not self.prompt], limit / 2):
                return Outcome("failed", "stopped: it waited for input, and nobody could answer")
            if spent > limit:
                cause = "" if self.prompt is None else "; it seemed to wait for input"
                return Outcome("timed out", f"stopped after {limit:g}s{cause}")
            if (self._fresh or prompt != self.prompt) and not (self._full_screen and self._user.present):
                self._fresh = False
                on_change()

    def _look(self) -> None:
        if not self._full_screen and time.monotonic() - self._last_output < _QUIET:
            return  # an echo of the user's typing must not start the clock again
        state, lines = self._execution.input_state(), render_lines(self._tail)
        last = lines[-1] if lines else ""
        unfinished = "" if self._tail.endswith(b"\n") else last
        asks = bool(_QUESTION.search(unfinished))
        hidden = state.canonical and not state.echo
        # A program that polls is not seen reading, but it has changed the terminal's mode to ask.
        menu = not state.canonical and (asks or any("?" in line for line in lines[-12:]))
        # Only this is reason to stop a command early: under sudo, a progress bar can look like a menu.
        self._surely_waiting = bool(state.reading or hidden or self._full_screen)
        waiting = self._surely_waiting or menu or (state.reading is None and asks)
        self.prompt = self._scrubbed(unfinished) if waiting else None
        self._takes_keys = bool(waiting or not state.canonical or _QUESTION.search(last))
        self.wants_secret = self._takes_keys and (hidden or bool(_SECRET_PROMPT.search(unfinished)))

    def _on_output(self, data: bytes) -> None:
        self._tail = (self._tail + data[-_TAIL_BYTES:])[-_TAIL_BYTES:]
        self._last_output, self._fresh = time.monotonic(), True
        if b"\n" in data and not self._full_screen:
            self.prompt, self._takes_keys = None, False
        # The mode tells an editor from a file that merely holds the sequence.
        if not self._full_screen and _OPENS_SCREEN in data and not self._execution.input_state().canonical:
            self._full_screen, data = True, data[data.index(_OPENS_SCREEN) :]
        if self._full_screen:
            shown, closed, _ = data.partition(_CLOSES_SCREEN)
            self._full_screen = not closed
            self._user.show_screen(shown + closed)

    def _ending(self, error: BaseException | None) -> Outcome:
        if error and not isinstance(error, TargetError):
            raise error
        status, lost = self._block.status, self._block.output.lost
        if error or status is None:
            return Outcome("failed", "exit status unknown" + (f": {error}" if error else ""))
        detail = f"exit status {status}" + (f", but {lost:,} bytes of output were lost" if lost else "")
        return Outcome("failed" if status or lost else "completed", detail, exit_status=status)

    def _scrubbed(self, text: str) -> str:
        """In case the program, or the terminal, repeats a password."""
        for keys in self._secret_keys.splitlines():
            for secret in render_lines(keys.replace(b"\x7f", b"\b\x1b[K").rpartition(b"\x15")[2]):
                if len(secret) >= _SHORTEST_SECRET:
                    text = text.replace(secret, "[typed by the user]")
        return text
