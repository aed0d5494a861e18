"""Turns terminal output into the lines a person saw."""

import re

ESCAPE_SEQUENCE = re.compile(
    r"\x1b(?:\[[0-?]*[ -/]*[@-~]|[\]P^_Xk][^\a\x1b\n]*(?:\a|\x1b\\)?|[ -/]*[0-~])",
)
_FULL_SCREEN = re.compile(r"\x1b\[\?(?:1049|1047|47)h.*?(?:\x1b\[\?(?:1049|1047|47)l|\Z)", re.DOTALL)
_ERASE_WHOLE_LINE = re.compile(r"\x1b\[[12]K")
_ERASE_LINE = re.compile(r"\x1b\[0?K")
_FIRST_COLUMN = re.compile(r"\x1b\[[01]?G")
_RIGHT = re.compile(r"\x1b\[\d*C")
_ROW_MOVE = re.compile(r"\x1b\[(\d{0,4})([ABEFJ])")
_OTHER_CONTROLS = re.compile(r"[\x01-\x07\x0b\x0c\x0e-\x1f\x7f-\x9f]")
_PLAIN_BYTES = bytes([9, 10, *range(32, 127)])
_MOVES = re.compile(r"([\r\b\0])")  # NUL stands for "erase the rest of the line"


def render_lines(data: bytes) -> list[str]:
    """Colours go, redrawn lines keep their last frame, and full-screen programs are skipped."""
    data = data.replace(b"\r\n", b"\n").replace(b"\0", b"")
    text = data.decode(errors="replace")
    if "\x1b" in text:
        text = _ERASE_LINE.sub("\0", _ERASE_WHOLE_LINE.sub("\r\0", _FULL_SCREEN.sub("", text)))
        text = ESCAPE_SEQUENCE.sub("", _follow_rows(_RIGHT.sub(" ", _FIRST_COLUMN.sub("\r", text))))
    if data.translate(None, _PLAIN_BYTES):
        text = _OTHER_CONTROLS.sub("", text)
    lines = text.split("\n")
    if any(move in text for move in "\r\b\0"):
        lines = [_overprint(line) if _MOVES.search(line) else line for line in lines]
    while lines and not lines[-1]:
        lines.pop()
    return lines


def _follow_rows(text: str) -> str:
    """Progress displays of several lines go up to redraw. Each row gathers what was written on it."""
    parts = _ROW_MOVE.split(text)
    if len(parts) == 1:
        return text
    rows: list[list[str]] = [[]]
    row = 0
    for written, count, move in zip(parts[::3], [*parts[1::3], ""], [*parts[2::3], ""], strict=True):
        first, *others = written.split("\n")
        rows[row].append(first)
        for line in others:
            row += 1
            if row == len(rows):
                rows.append([line])
            else:
                rows[row].append(f"\r{line}")
        if move == "J" and count in ("", "0"):
            rows[row].append("\0")
            del rows[row + 1 :]
        elif move and move != "J":
            distance = int(count or 1) * (-1 if move in "AF" else 1)
            row = min(max(row + distance, 0), len(rows) - 1)
            rows[row].append("\r")
    return "\n".join(map("".join, rows))


def _overprint(line: str) -> str:
    cells: list[str] = []
    column = 0
    for piece in _MOVES.split(line):
        if piece == "\r":
            column = 0
        elif piece == "\b":
            column = max(column - 1, 0)
        elif piece == "\0":
            del cells[column:]
        else:
            cells[column : column + len(piece)] = piece
            column += len(piece)
    return "".join(cells)
