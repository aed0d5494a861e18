"""Writes to the user's terminal, inline. Light enough to import before the first prompt."""

import os
import re
import select

_ATTRIBUTES = {"bold": "1", "dim": "2"}
_COLOURS = {
    "accent": "36",
    "good": "32",
    "bad": "31",
    "low": "32",
    "medium": "33",
    "high": "1;31",
    "critical": "1;7;31",
}
# Controls, bytes that were not UTF-8, and characters that hide or reorder text.
_UNSEEN = (
    r"[\x00-\x08\x0b-\x1f\x7f-\x9f\xad\u061c\u200b\u200e\u200f\u2028-\u202e\u2060-\u206f\ufeff"
    r"\ud800-\udfff\U000e0000-\U000e007f]"
)


def visible(text: str) -> str:
    """Text from a program or a model, with whatever could drive the terminal spelled out."""
    return re.sub(_UNSEEN, lambda found: ascii(found[0])[1:-1], text)


class Screen:
    def __init__(self, fd: int = 1) -> None:
        self.fd = fd
        self.is_terminal = os.isatty(fd)
        self.colour = self.is_terminal and not os.environ.get("NO_COLOR")
        self._at_line_start = True
        self._live_rows = 0
        self.writes = 0

    @property
    def size(self) -> os.terminal_size:
        columns, lines = os.get_terminal_size(self.fd) if self.is_terminal else (0, 0)
        return os.terminal_size((columns or 80, lines or 24))

    def paint(self, text: str, style: str) -> str:
        """Makes the text safe, then styles it."""
        code = _ATTRIBUTES.get(style) or _COLOURS.get(style)
        text = visible(text)
        return f"\x1b[{code}m{text}\x1b[0m" if self.colour and code and text else text

    def write(self, data: bytes) -> None:
        """Bytes exactly as given."""
        if data:
            self._send(self._erase_live() + data)
            self.writes += 1
            self._at_line_start = data.endswith(b"\n")

    def signal(self, sequence: bytes) -> None:
        """A sequence that prints nothing and leaves the cursor where it is."""
        self._send(sequence)

    def print(self, text: str = "", end: str = "\n") -> None:
        """Our own text, already painted."""
        text += end
        self.write((text.replace("\n", "\r\n") if self.is_terminal else text).encode(errors="replace"))

    def notice(self, message: str) -> None:
        self.fresh_line()
        self.print(self.paint(f"nyashell: {message}", "medium"))

    def fresh_line(self) -> None:
        """Move to the start of an empty line, without asking the terminal where the cursor is."""
        if not self._at_line_start:
            # A full row of spaces wraps only if the cursor was not in the first column.
            self.write(b" " * self.size.columns + b"\r\x1b[K" if self.is_terminal else b"\n")
            self._at_line_start = True

    def assume_line_start(self) -> None:
        """For after the editor, which writes on its own and ends on a new line."""
        self._at_line_start = True

    def show_live(self, rows: list[str]) -> None:
        """Draw rows that the next call or any other output replaces. They never reach scrollback."""
        if not self.is_terminal:
            return
        self.fresh_line()
        rows = rows[-max(self.size.lines - 1, 1) :]
        # With wrapping off each row takes one line, so erasing needs no arithmetic on widths.
        drawing = "\x1b[?7l" + "\r\n".join(rows) + "\x1b[?7h" if rows else ""
        self._send(self._erase_live() + drawing.encode(errors="replace"))
        self._live_rows = len(rows)

    def _erase_live(self) -> bytes:
        rows, self._live_rows = self._live_rows, 0
        # Row by row: tmux copies the screen to scrollback if it is erased from the top corner.
        return b"\r\x1b[K" + b"\x1b[A\x1b[K" * (rows - 1) if rows else b""

    def _send(self, data: bytes) -> None:
        while data:
            try:
                data = data[os.write(self.fd, data) :]
            except BlockingIOError:  # another program left the terminal non-blocking
                select.select([], [self.fd], [])
