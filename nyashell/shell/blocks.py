"""Commands with their output, kept as bounded raw bytes until someone wants text."""

import functools
import itertools
import time
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field

from nyashell.shell.transcript import render_lines

HEAD_BYTES = 1 << 20
TAIL_BYTES = 11 << 20
SEARCHED_BYTES = 64 << 20  # of what is lost; beyond that, the speed of the relay matters more
SESSION_BYTES = 24 << 20
SESSION_BLOCKS = 500
_CHUNK_BYTES = 1 << 16
_ALARMS = (b"fatal", b"panic", b"error", b"exception", b"failed")
_RESCUED_LINES = 400
_TRIES_PER_CHUNK = 20


@functools.cache
def _alarm_finder() -> Callable[[str], object]:
    """Passes over harmless output several times faster than ``bytes.find``."""
    from nyashell.keywords import searcher

    return searcher(spelling.decode() for word in _ALARMS for spelling in (word[1:], word[1:].upper()))


class Capture:
    """The start and the end of some output, and how much was lost between them."""

    def __init__(self) -> None:
        self._head = bytearray()
        self._tail: deque[bytearray] = deque()
        self.size = 0
        self.lost = 0
        self._rescued: dict[bytes, bytes] = {}  # error lines from the lost part, by their shape

    def add(self, data: bytes) -> None:
        if len(self._head) < HEAD_BYTES:
            self._head += data
        elif self._tail and len(self._tail[-1]) < _CHUNK_BYTES:
            self._tail[-1] += data
        else:
            self._tail.append(bytearray(data))
        self.size += len(data)
        while self.size > HEAD_BYTES + TAIL_BYTES and self._tail:
            dropped = self._tail.popleft()
            self.size -= len(dropped)
            self.lost += len(dropped)
            if len(self._rescued) < _RESCUED_LINES and self.lost < SEARCHED_BYTES:
                chunk = bytes(dropped + self._tail[0][:500] if self._tail else dropped)
                if _alarm_finder()(chunk.decode("latin-1")):
                    self._rescue(chunk)

    def _rescue(self, chunk: bytes) -> None:
        lowered = chunk.lower()
        for word in _ALARMS:
            end = 0
            for _ in range(_TRIES_PER_CHUNK):
                if (found := lowered.find(word, end)) < 0 or (end := chunk.find(b"\n", found)) < 0:
                    break
                if (start := chunk.rfind(b"\n", 0, found) + 1) and end - start < 1000:
                    shape = lowered[start:end].translate(None, b"0123456789abcdef")
                    self._rescued.setdefault(shape, chunk[start : end + 1])

    def lines(self) -> list[str]:
        if not self.lost:
            return render_lines(b"".join([self._head, *self._tail]))
        # Whole lines only: the redactor would not know half a secret.
        head, tail = bytes(self._head).rpartition(b"\n")[0], b"".join(self._tail)
        note = f"[{self.lost:,} bytes of output were not kept]"
        rescued = render_lines(b"".join(self._rescued.values()))
        if rescued:
            rescued = ["[error lines from among them:]", *rescued, "[end of the part not kept]"]
        return [*render_lines(head), note, *rescued, *render_lines(tail[tail.find(b"\n", 0, 4096) + 1 :])]

    def last_lines(self, count: int, within: int = _CHUNK_BYTES) -> list[str]:
        """Costs the same however long the output is."""
        recent = [self._head, *reversed(list(itertools.islice(reversed(self._tail), 2)))][-2:]
        data = b"".join(part[-within:] for part in recent)[-within:]
        return render_lines(data)[-count:] if count else []


@dataclass(eq=False)
class Block:
    command: str
    directory: str
    number: int = 0
    output: Capture = field(default_factory=Capture)
    status: int | None = None  # None while running, or if the shell never said
    duration: float = 0.0
    started: float = field(default_factory=time.monotonic)
    kept_out: bool = False  # the shell left it out of its history, so it is never stored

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

    def numbered(self, number: int) -> Block | None:
        return next((block for block in self.recent if block.number == number), None)

    def add(self, block: Block) -> None:
        self._count += 1
        block.number = self._count
        self.recent.append(block)
        self._size += block.output.size
        while self._size > SESSION_BYTES or len(self.recent) > SESSION_BLOCKS:
            self._size -= self.recent.popleft().output.size
