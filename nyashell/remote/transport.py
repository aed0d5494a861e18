"""A remote shell's terminal, over an SSH channel."""

import asyncio
import contextlib
import os
import queue
import threading
from collections.abc import Callable

import paramiko

_READ_BYTES = 1 << 18


class ChannelTransport:
    local = None

    def __init__(self, channel: paramiko.Channel) -> None:
        self._channel = channel
        self._loop = asyncio.get_running_loop()
        # Sending blocks while the link is stalled or changing keys, so a thread does it.
        self._outbox: queue.SimpleQueue[Callable[[], object] | None] = queue.SimpleQueue()
        self._open = False

    def open(self, on_data: Callable[[bytes], None], on_closed: Callable[[], None]) -> None:
        self._on_data, self._on_closed, self._open = on_data, on_closed, True
        self._fd = self._channel.fileno()
        self._loop.add_reader(self._fd, self._read)
        threading.Thread(target=self._send_all, daemon=True).start()

    def write(self, data: bytes) -> None:
        if data:
            self._outbox.put(lambda: self._channel.sendall(data))

    def later(self, send: Callable[[], object]) -> None:
        """Anything else that sends, in its turn."""
        self._outbox.put(send)

    def resize(self, size: os.terminal_size) -> None:
        self._outbox.put(lambda: self._channel.resize_pty(size.columns, size.lines))

    def kill_foreground(self) -> None:
        self.write(b"\x1c")

    def close(self) -> None:
        if self._open:
            self._open = False
            self._loop.remove_reader(self._fd)
            self._on_closed()
            self._outbox.put(self._channel.close)
            self._outbox.put(None)

    def _read(self) -> None:
        if self._channel.recv_ready():
            with contextlib.suppress(OSError, EOFError):  # recv also sends a window update
                self._on_data(self._channel.recv(_READ_BYTES))
        elif self._channel.eof_received or self._channel.closed:
            self.close()

    def _send_all(self) -> None:
        while send := self._outbox.get():
            with contextlib.suppress(OSError, EOFError, paramiko.SSHException):  # the reader reports the end
                send()
