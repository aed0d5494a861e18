"""Commands with their output, kept as bounded raw bytes until someone wants text."""

import time
from collections import deque
from dataclasses import dataclass, field

from nyashell.shell.transcript import render_lines

HEAD_BYTES = 1 << 20
TAIL_BYTES = 11 << 20
SESSION_BYTES = 24 << 20
SESSION_BLOCKS = 500
_CHUNK_BYTES = 1 << 16


class Capture:
    """The start and the end of some output, and how much was lost between them."""

    def __init__(self) -> None:
        self._head = bytearray()
        self._tail: deque[bytearray] = deque()
        self.size = 0
        self.lost = 0

    def add(self, data: bytes) -> None:
        if len(self._head) < HEAD_BYTES:
            self._head += data
        elif self._tail and len(self._tail[-1]) < _CHUNK_BYTES:
            self._tail[-1] += data
        else:
            self._tail.append(bytearray(data))
        self.size += len(data)
        while self.size > HEAD_BYTES + TAIL_BYTES and self._tail:
            dropped = len(self._tail.popleft())
            self.size -= dropped
            self.lost += dropped

    def lines(self) -> list[str]:
        gap = f"\n[{self.lost:,} bytes of output were not kept]\n".encode() if self.lost else b""
        return render_lines(b"".join([self._head, gap, *self._tail]))

    def last_lines(self, count: int) -> list[str]:
        """Costs the same however long the output is."""
        recent = [self._head[-_CHUNK_BYTES:], *list(self._tail)[-2:]][-2:]
        return render_lines(b"".join(recent)[-_CHUNK_BYTES:])[-count:] if count else []


@dataclass(eq=False)
class Block:
    command: str
    directory: str
    number: int = 0
    output: Capture = field(default_factory=Capture)
    status: int | None = None  # None while running, or if the shell never said
    duration: float = 0.0
    started: float = field(default_factory=time.monotonic)

    @property
    def is_private(self) -> bool:
        """A leading space is the shell's own way to say "keep this out of the record"."""
        return self.command.startswith(" ")

    def finish(self, status: int | None) -> None:
        self.status, self.duration = status, time.monotonic() - self.started


class BlockLog:
    """The session's recent blocks, oldest first."""

    def __init__(self) -> None:
        self.recent: deque[Block] = deque()
        self._count = 0
        self._size = 0

    def add(self, block: Block) -> None:
        self._count += 1
        block.number = self._count
        self.recent.append(block)
        self._size += block.output.size
        while self._size > SESSION_BYTES or len(self.recent) > SESSION_BLOCKS:
            self._size -= self.recent.popleft().output.size
