"""Splits terminal output into plain bytes and the marks that our hooks write.

A mark is ``ESC ] 7717 ; NONCE ; KIND ; FIELDS NONCE ST``, with NUL between fields. The nonce is random
for each session, so output that imitates a mark passes through unchanged. bash sends its output a line
at a time: it may close a mark with BEL LF instead of ST, and a newline in a field may come as NONCE GS.
"""

import re

MAX_MARK_BYTES = 16 << 20


class Mark:
    """Not a NamedTuple or a dataclass: the first prompt would wait for their imports."""

    def __init__(self, kind: str, fields: tuple[bytes, ...]) -> None:
        self.kind, self.fields = kind, fields


class MarkParser:
    def __init__(self, nonce: str) -> None:
        self._opening = f"\x1b]7717;{nonce};".encode()
        self._closing = re.compile(nonce.encode() + rb"(?:\x1b\\|\a\r*\n)")
        self._newline = nonce.encode() + b"\x1d"
        self._held = bytearray()
        self._searched = 0

    def feed(self, data: bytes) -> list[bytes | Mark]:
        if not self._held and b"\x1b" not in data:
            return [data]
        held = self._held
        held += data
        pieces: list[bytes | Mark] = []
        while (start := held.find(self._opening)) >= 0:
            if start:
                pieces.append(bytes(held[:start]))
                del held[:start]
            end = self._closing.search(held, max(self._searched, len(self._opening)))
            if not end:
                self._searched = len(held) - len(self._opening)
                if len(held) > MAX_MARK_BYTES:
                    pieces.append(bytes(held))
                    held.clear()
                    self._searched = 0
                return pieces
            # The terminal driver turned each LF into CR LF.
            body = bytes(held[len(self._opening) : end.start()]).replace(b"\r\n", b"\n")
            body = body.replace(self._newline, b"\n")
            kind, _, fields = body.partition(b";")
            pieces.append(Mark(kind.decode("latin-1"), tuple(fields.split(b"\0"))))
            del held[: end.end()]
            self._searched = 0
        plain = self._start_of_partial_opening()
        if plain:
            pieces.append(bytes(held[:plain]))
            del held[:plain]
        return pieces

    def _start_of_partial_opening(self) -> int:
        escape = self._held.rfind(b"\x1b", -len(self._opening))
        if escape >= 0 and self._opening.startswith(self._held[escape:]):
            return escape
        return len(self._held)
