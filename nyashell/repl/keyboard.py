"""The one reader of the user's keys. They wait here, in order, until their owner takes them."""

import asyncio
import contextlib
import os
import time
from collections.abc import Callable, Iterator

ENTER = (b"\r", b"\n", b"\r\n")


class Keyboard:
    def __init__(self, fd: int, on_closed: Callable[[], None]) -> None:
        """The terminal must already be in raw mode."""
        self.fd = fd
        self.pending = bytearray()
        self.last_key_time = 0.0
        #: Called at each Ctrl-C, whoever owns the keys.
        self.on_interrupt: list[Callable[[], None]] = []
        self._on_closed = on_closed
        self._owner: Callable[[], None] | None = None
        self._drop_enter_until = 0.0
        self._loop = asyncio.get_running_loop()
        self._loop.add_reader(fd, self._read)

    @contextlib.contextmanager
    def owned_by(self, owner: Callable[[], None]) -> Iterator[None]:
        """``owner`` is called whenever keys are waiting."""
        previous, self._owner = self._owner, owner
        self.wake()
        try:
            yield
        finally:
            self._owner = previous
            self.wake()

    @contextlib.contextmanager
    def paused(self) -> Iterator[None]:
        """Another program reads the terminal meanwhile."""
        self._loop.remove_reader(self.fd)
        try:
            yield
        finally:
            self._loop.add_reader(self.fd, self._read)

    def wake(self) -> None:
        if self.pending:
            self._loop.call_soon(self._notify)

    def take(self, count: int | None = None) -> bytes:
        keys = bytes(self.pending[:count])
        del self.pending[:count]
        return keys

    def put_back(self, keys: bytes) -> None:
        """These were typed before whatever is waiting."""
        self.pending[:0] = keys

    async def read(self, timeout: float | None = None) -> bytes:
        """The waiting keys or else the next ones; nothing if the time runs out."""
        arrived = asyncio.Event()
        with self.owned_by(arrived.set), contextlib.suppress(TimeoutError):
            async with asyncio.timeout(timeout):
                await arrived.wait()
        return self.take()

    def drop_next_enter(self, within: float) -> None:
        self._drop_enter_until = time.monotonic() + within

    def _read(self) -> None:
        try:
            keys = os.read(self.fd, 1 << 16)
        except BlockingIOError:
            return
        except OSError:
            keys = b""
        if not keys:
            self._loop.remove_reader(self.fd)
            self._on_closed()
            return
        self.last_key_time = time.monotonic()
        for listener in self.on_interrupt if b"\x03" in keys else ():
            listener()
        if not (keys in ENTER and self.last_key_time < self._drop_enter_until):
            self.pending += keys
        self._drop_enter_until = 0.0
        self._notify()

    def _notify(self) -> None:
        if self._owner and self.pending:
            self._owner()
