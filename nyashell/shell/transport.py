"""Carries bytes to and from a shell's terminal, wherever that is."""

import asyncio
import contextlib
import os
from collections.abc import Callable
from typing import Protocol

from nyashell.shell.local import LocalShell

_READ_BATCH_BYTES = 16_000  # more would stall the command while the screen catches up
_LAST_WORDS_BYTES = 1 << 18


class Transport(Protocol):
    @property
    def local(self) -> LocalShell | None:
        """None if the shell is on another machine."""

    def open(self, on_data: Callable[[bytes], None], on_closed: Callable[[], None]) -> None: ...

    def write(self, data: bytes) -> None:
        """Never blocks and never drops bytes."""

    def resize(self, size: os.terminal_size) -> None: ...

    def kill_foreground(self) -> None:
        """The last resort for a step that ignores Ctrl-C."""

    def close(self) -> None: ...


class LocalTransport:
    def __init__(self, shell: LocalShell) -> None:
        self.local = self._shell = shell
        self._loop = asyncio.get_running_loop()
        self._unsent = bytearray()
        self._open = False

    def open(self, on_data: Callable[[bytes], None], on_closed: Callable[[], None]) -> None:
        self._on_data, self._on_closed, self._open = on_data, on_closed, True
        os.set_blocking(self._shell.fd, False)
        self._loop.add_reader(self._shell.fd, self._read)

    def write(self, data: bytes) -> None:
        if self._open and data:
            self._unsent += data
            self._flush()

    def resize(self, size: os.terminal_size) -> None:
        self._shell.resize(size)

    def kill_foreground(self) -> None:
        with contextlib.suppress(OSError):  # it may have ended just now, or belong to root
            self._shell.kill_foreground()

    def close(self) -> None:
        if self._open:
            self._open = False
            with contextlib.suppress(OSError):  # the terminal that would show them may be gone
                self._read(_LAST_WORDS_BYTES)
            self._loop.remove_reader(self._shell.fd)
            self._loop.remove_writer(self._shell.fd)
            self._on_closed()

    def _read(self, enough: int = _READ_BATCH_BYTES) -> None:
        # A terminal gives at most 4 KiB a read; gathering several saves passes through the loop.
        chunks, size, ended = [], 0, False
        while size < enough and not ended:
            try:
                chunk = os.read(self._shell.fd, _READ_BATCH_BYTES)
            except BlockingIOError:
                break
            except OSError:  # Linux reports the end of a terminal as EIO
                chunk = b""
            chunks.append(chunk)
            size += len(chunk)
            ended = not chunk
        if size:
            self._on_data(b"".join(chunks))
        if ended:
            self.close()

    def _flush(self) -> None:
        try:
            del self._unsent[: os.write(self._shell.fd, self._unsent)]
        except BlockingIOError:
            pass
        except OSError:
            self._unsent.clear()  # the shell is gone, and the next read will say so
        if self._unsent:
            self._loop.add_writer(self._shell.fd, self._flush)
        else:
            self._loop.remove_writer(self._shell.fd)
