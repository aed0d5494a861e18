"""The one live shell: runs lines and steps in it, and asks it about itself."""

import asyncio
import contextlib
import logging
import os
import termios
import time
from collections.abc import AsyncIterator, Callable, Iterator
from dataclasses import dataclass

from nyashell.shell.blocks import Block, BlockLog
from nyashell.shell.drawing import without_titles
from nyashell.shell.marks import Mark
from nyashell.shell.protocol import Phase, ShellProtocol
from nyashell.shell.transport import Transport

REQUEST_TIMEOUT = 10.0
_INTERRUPT_GRACE = 1.0
_log = logging.getLogger(__name__)


class ShellExitedError(Exception):
    def __str__(self) -> str:
        return "the shell has exited"


@dataclass
class StepScope:
    """The directory and exports that one run's steps pass to each other."""

    script: bytes = b""
    directory: str = ""


class LiveShell:
    #: For a shell on another machine: the name and system of that, and the local shell that opened it.
    host = ""
    system = ""
    origin: "LiveShell | None" = None

    def __init__(self, transport: Transport, protocol: ShellProtocol) -> None:
        self.transport = transport
        self.state = protocol
        self.blocks = BlockLog()
        self.exited = False
        self.prompts = 0  # how many the shell has shown
        self.cut_short = False  # Ctrl-C went to the shell itself, which has not been idle since
        self.last_heard = 0.0  # when the latest request began or mark came
        #: Gets everything the user should see, except the output of a step.
        self.on_output: Callable[[bytes], None] = lambda data: None
        #: Each is given the block of a typed command, once it has finished.
        self.after_block: list[Callable[[Block], None]] = []
        self._watchers: list[Callable[[], None]] = []
        self._changed = asyncio.Event()
        self._turn = asyncio.Lock()
        self._block: Block | None = None
        self._step: tuple[Block, StepScope, Callable[[], None]] | None = None
        self._in_step = False
        self._capturing = False
        self._history_number = 0  # before the running command
        self._reply: bytes | None = None
        self._requests: set[asyncio.Task[bytes | None]] = set()
        transport.open(self._receive, self._closed)

    @property
    def wants_keys(self) -> bool:
        return self.state.phase is Phase.RUNNING

    @property
    def busy(self) -> bool:
        return self._turn.locked() or self.state.phase is not Phase.IDLE

    @property
    def running_block(self) -> Block | None:
        """The typed command that has not finished yet."""
        return self._block

    @contextlib.contextmanager
    def watched_by(self, watcher: Callable[[], None]) -> Iterator[None]:
        """``watcher`` is called whenever ``state`` may have changed, and when the shell exits."""
        self._watchers.append(watcher)
        try:
            yield
        finally:
            self._watchers.remove(watcher)

    async def until_idle(self) -> None:
        await self._until(lambda: self.state.phase is Phase.IDLE)

    async def until_busy(self) -> None:
        await self._until(lambda: self.busy)

    def wake_fence(self) -> None:
        """Ctrl-C discards output, maybe a fence's mark, and fish's fence reads on. A NUL makes it speak."""
        local = self.transport.local
        with contextlib.suppress(OSError, termios.error):
            if self.wants_keys and self.state.dialect.name == "fish" and local and local.is_editing():
                self.transport.write(b"\0")

    def give_up(self, reason: str) -> None:
        """Treat the shell as a plain one until its hooks are heard from again."""
        _log.debug("giving up in phase %s: %s", self.state.phase.name, reason)
        self.state.give_up(reason)
        self._announce()

    async def run(self, line: str) -> None:
        """Run a line as if typed, and return at the next prompt."""
        async with self._idle_turn():
            self._capturing = True
            if self._block and self.state.continuing:
                self._block.command += "\n" + line
            else:
                self._history_number = self.state.history_number
                self._block = Block(line, self.state.directory) if line.strip() else None
            await self._send_until_prompt(self._keys("submit", line) + self.state.dialect.accept_key)

    async def interrupt(self) -> None:
        """Ctrl-C at the prompt: status 130, and an unfinished command is dropped."""
        async with self._idle_turn():
            self._block = None
            keys, prompts = self._keys("interrupt"), self.prompts
            self.transport.write(keys)
            while self.prompts == prompts:
                try:
                    async with asyncio.timeout(_INTERRUPT_GRACE):
                        await self._until(lambda: self.prompts > prompts)
                except TimeoutError:
                    # zsh overlooks a signal that comes just before it starts to wait for a key.
                    if keys == b"\x03" and self.state.phase is Phase.IDLE:
                        self.transport.write(keys)

    async def end_input(self) -> None:
        """Ctrl-D at the prompt. The shell decides whether that ends it."""
        async with self._idle_turn():
            await self._send_until_prompt(self._keys("eof"))

    async def run_widget(self, code: str, before: str, after: str) -> None:
        """Run a key binding of the user's on a line split at the cursor. ``state`` then offers the result."""
        async with self._idle_turn():
            keys = self._keys("widget", "\x1f".join((code, before, after)))
            await self._send_until_prompt(keys + self.state.dialect.widget_accept)

    async def run_step(self, block: Block, scope: StepScope, on_progress: Callable[[], None]) -> None:
        """Run ``block.command`` in a subshell and fill the block in. Cancelling stops the command."""
        async with self._idle_turn():
            prompts, dialect = self.prompts, self.state.dialect
            self._step = (block, scope, on_progress)
            keys = dialect.request("carry", scope.script) + self._keys("step", block.command)
            try:
                await self._send_until_prompt(keys + dialect.accept_key)
            except asyncio.CancelledError:
                await self._stop_step(prompts)
                raise
            finally:
                self._step, self._in_step = None, False

    async def query(self, operation: str, argument: str = "") -> str | None:
        """One request to the hook script. None if the shell was interrupted before it answered."""
        # Shielded: once sent, a request must be seen through, or its reply would answer the next one.
        reply = await asyncio.shield(self._start_query(operation, argument))
        if self.exited:
            raise ShellExitedError
        return None if reply is None else os.fsdecode(reply)

    def _start_query(self, operation: str, argument: str) -> asyncio.Task[bytes | None]:
        task = asyncio.create_task(self._query(operation, argument))
        self._requests.add(task)
        task.add_done_callback(self._requests.discard)
        return task

    async def _query(self, operation: str, argument: str) -> bytes | None:
        with contextlib.suppress(ShellExitedError):
            async with self._idle_turn():
                self._reply, prompts = None, self.prompts
                self.transport.write(self._keys(operation, argument))
                give_up = asyncio.get_running_loop().call_later(
                    REQUEST_TIMEOUT, self.transport.write, b"\x03"
                )
                try:
                    await self._until(lambda: self._reply is not None or self.prompts > prompts)
                finally:
                    give_up.cancel()
                return self._reply
        return None

    async def _stop_step(self, prompts: int) -> None:
        await self._until(lambda: self._in_step or self.prompts > prompts)
        if self._in_step:
            self.transport.write(b"\x03")
        while self.prompts == prompts:
            try:
                async with asyncio.timeout(_INTERRUPT_GRACE):
                    await self._until(lambda: self.prompts > prompts)
            except TimeoutError:
                self.transport.kill_foreground()

    def _keys(self, operation: str, argument: str = "") -> bytes:
        _log.debug("request %s, %d characters", operation, len(argument))
        return self.state.request(operation, os.fsencode(argument))

    @contextlib.asynccontextmanager
    async def _idle_turn(self) -> AsyncIterator[None]:
        async with self._turn:
            await self.until_idle()
            self.last_heard = time.monotonic()
            self._changed.set()
            yield

    async def _send_until_prompt(self, keys: bytes) -> None:
        prompts = self.prompts
        self.transport.write(keys)
        await self._until(lambda: self.prompts > prompts)

    async def _until(self, condition: Callable[[], bool]) -> None:
        while True:
            if self.exited:
                raise ShellExitedError
            if condition():
                return
            self._changed.clear()
            await self._changed.wait()

    def _receive(self, data: bytes) -> None:
        pieces = self.state.feed(data)
        self.transport.write(self.state.take_outgoing())
        for piece in pieces:
            if isinstance(piece, Mark):
                self._note(piece)
            elif self._step and self._in_step:
                block, _, on_progress = self._step
                block.output.add(piece)
                on_progress()
            elif self._step:
                # The unseen prompts around a step bring titles and signs for a missing newline.
                if lines := without_titles(piece[: piece.rfind(b"\n") + 1]):
                    self.on_output(lines)
            else:
                self.on_output(piece)
                if self._block and self._capturing:
                    self._block.output.add(piece)
        if self.state.prompt_is_stale:
            self.state.prompt_is_stale = False
            self._start_query("redraw", "")
        if any(isinstance(piece, Mark) for piece in pieces):
            self.last_heard = time.monotonic()
            self._announce()

    def _note(self, mark: Mark) -> None:
        _log.debug("mark %s", mark.kind)
        match mark.kind:
            case "reply":
                self._reply, self.cut_short = b"\0".join(mark.fields), False
            case "unsaved" if self._block:
                self._block.kept_out = True
            case "end":
                self._capturing = False
            case "ready":
                self.prompts += 1
                self.cut_short = False
        match mark.kind:
            case "done" | "ready" if self._block and (mark.kind == "done" or not self.state.continuing):
                # A prompt with no "done" before it: the shell threw the line away, with no status.
                self._block.finish(int(mark.fields[0]) if mark.kind == "done" else None)
                self._block.kept_out |= self._was_kept_out(self._block.command)
                self.blocks.add(self._block)
                for callback in self.after_block:
                    callback(self._block)
                self._block = None
        if self._step:
            self._note_step(mark, *self._step[:2])

    def _was_kept_out(self, command: str) -> bool:
        """A line that only repeats the last entry adds none, yet is in the history."""
        state = self.state
        return state.history_number == self._history_number and state.latest_entry.split() != command.split()

    def _note_step(self, mark: Mark, block: Block, scope: StepScope) -> None:
        match mark.kind:
            case "start":
                self._in_step = True
            case "carry":
                scope.script = mark.fields[0]
            case "moved":
                scope.directory = os.fsdecode(mark.fields[0])
            case "stepped" | "done" if self._in_step:
                block.finish(int(mark.fields[0]) if mark.kind == "stepped" else None)
                self._in_step = False

    def _closed(self) -> None:
        self.exited = True
        self._announce()

    def _announce(self) -> None:
        self._changed.set()
        for watcher in list(self._watchers):
            watcher()
