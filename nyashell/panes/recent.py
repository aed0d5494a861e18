"""What a pane has printed since its latest command began, background jobs included."""

import asyncio

from nyashell.shell.transcript import render_lines

_KEPT_BYTES = 4 << 20
_OVERLAP_BYTES = 8 << 10


class RecentOutput:
    def __init__(self) -> None:
        self.total = 0  # bytes ever printed: a reader's place is counted in these
        self._kept = bytearray()
        self._grown = asyncio.Event()

    def add(self, data: bytes) -> None:
        self._kept += data
        self.total += len(data)
        if len(self._kept) > _KEPT_BYTES:
            del self._kept[: self._kept.find(b"\n", len(self._kept) - _KEPT_BYTES) + 1 or len(data)]
        self._grown.set()

    def restart(self) -> None:
        self._kept.clear()

    @property
    def last_line(self) -> str:
        return "".join(render_lines(bytes(self._kept[-_OVERLAP_BYTES:]).rpartition(b"\n")[2]))

    def has_mode(self, number: int) -> bool:
        """Whether the running program has switched on that private mode of the terminal."""
        return self._kept.rfind(b"\x1b[?%dh" % number) > self._kept.rfind(b"\x1b[?%dl" % number)

    async def beyond(self, seen: int) -> None:
        while self.total <= seen:
            self._grown.clear()
            await self._grown.wait()

    def since(self, seen: int) -> bytes:
        """From the start of a line somewhat before ``seen``, so that no match is cut in two."""
        start = max(len(self._kept) - (self.total - seen) - _OVERLAP_BYTES, 0)
        return bytes(self._kept[self._kept.rfind(b"\n", 0, start) + 1 :])
