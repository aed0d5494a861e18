"""Tells the hidden editor's drawing from real output, such as a background job's, that lands in it."""

import re

# Cursor moves, erasing, modes, and the marks that the shell or a plugin writes around a prompt.
_EDITOR_SEQUENCE = re.compile(
    rb"\x1b(?:\[[<=>?][\d;]*[a-z]|\[[\d;]*(?:[A-KZ]| q)|[=>M]|\](?:133|7);[^\a\x1b]*(?:\a|\x1b\\))"
)
_TITLE = re.compile(rb"\x1b(?:\][012];|k)[^\a\x1b]*(?:\a|\x1b\\)")
_COLOUR = re.compile(rb"\x1b\[[\d;:]*m|\x1b\(B|[\a\x0f]")
_EDITORS_NEWLINE = re.compile(rb"(?m)^\r+\r\n")
_LONGEST_LINE = 4096
_SURELY_A_PIECE = 20


def without_titles(data: bytes) -> bytes:
    return _TITLE.sub(b"", data)


def is_only_titles(data: bytes) -> bool:
    return data.startswith((b"\x1b]", b"\x1bk")) and not without_titles(data)


def without_noise(data: bytes) -> bytes:
    """For output that comes while the editor draws no text."""
    data = _EDITORS_NEWLINE.sub(b"", _EDITOR_SEQUENCE.sub(b"", data))
    if _COLOUR.sub(b"", _TITLE.sub(b"", data)).strip(b"\r "):
        return data
    return b"".join(_TITLE.findall(data))


class Drawing:
    """The editor is drawing ``text``. Whole lines that are no part of it are someone else's."""

    def __init__(self, text: bytes = b"") -> None:
        # Control characters are drawn in too many ways to recognise.
        self._legible = (
            len(text) < _LONGEST_LINE and "".join(text.decode(errors="surrogateescape").split()).isprintable()
        )
        self._lines = [b"".join(line.split()) for line in text.splitlines()] if self._legible else []
        self._text = text
        self._partial = b""

    def foreign(self, data: bytes) -> bytes:
        *rows, partial = (self._partial + data).split(b"\r\n")
        self._partial = partial[-_LONGEST_LINE:]
        found = b"".join(_TITLE.findall(data))
        for row in rows if self._legible else ():
            # The editor ends each drawing by moving the cursor.
            row = re.split(rb"[\r\x08]", _EDITOR_SEQUENCE.sub(b"\r", _TITLE.sub(b"", row)))[-1]
            row = row.removeprefix(self._text)
            # What bash says about a trial expansion, it will say again when the line runs.
            if not row.lstrip(b"-").startswith(b"bash: ") and not self._is_own(
                b"".join(_COLOUR.sub(b"", row).split())
            ):
                found += row + b"\r\n"
        return found

    def _is_own(self, row: bytes) -> bool:
        long = len(row) >= _SURELY_A_PIECE
        return not row or any(row in line if long else line.endswith(row) for line in self._lines)
