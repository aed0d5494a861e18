"""Large results, kept in memory in pages for the one run or connection that asked."""

import secrets

from nyashell.tools.catalogue import ToolError

PAGE_BYTES = 64 << 10
#: Beyond this, the oldest results are dropped.
KEPT_BYTES = 48 << 20


class Pages:
    def __init__(self) -> None:
        self._outputs: dict[str, list[bytes]] = {}
        self._last_read: dict[str, int] = {}

    def first(self, text: str) -> str:
        """The text itself if it fits; otherwise its first page."""
        data = text.encode(errors="replace")
        if len(data) <= PAGE_BYTES:
            return data.decode()
        identity = secrets.token_hex(4)
        self._outputs[identity] = _split(data)
        while len(self._outputs) > 1 and sum(map(len, self._outputs.values())) * PAGE_BYTES > KEPT_BYTES:
            del self._outputs[next(iter(self._outputs))]
        return self.read(identity, 1)

    def read(self, identity: str, number: int) -> str:
        identity = identity or next(reversed(self._outputs), "")
        if identity not in self._outputs:
            raise ToolError("there is no such paged output; pages last only for this run or connection")
        pages, number = self._outputs[identity], number or self._last_read[identity] + 1
        if number > len(pages):
            raise ToolError(f"that output has only {len(pages)} pages")
        self._last_read[identity] = number
        more = "; read_output_page gives the others" if number < len(pages) else ""
        return f"[page {number} of {len(pages)}, output_id {identity}{more}]\n{pages[number - 1].decode()}"


def _split(data: bytes) -> list[bytes]:
    """At the end of a line where one is near, and never inside a character."""
    pages, start = [], 0
    while len(data) - start > PAGE_BYTES:
        limit = start + PAGE_BYTES
        end = data.rfind(b"\n", limit - 4096, limit) + 1 or limit
        while data[end] & 0xC0 == 0x80:
            end -= 1
        pages.append(data[start:end])
        start = end
    return [*pages, data[start:]]
