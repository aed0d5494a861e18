"""Turns terminal output into the lines a person saw."""

import re

ESCAPE_SEQUENCE = re.compile(
    r"\x1b(?:\[[0-?]*[ -/]*[@-~]|[\]P^_X][^\a\x1b]*(?:\a|\x1b\\)?|[ -/]*[0-~])",
)
_FULL_SCREEN = re.compile(r"\x1b\[\?(?:1049|1047|47)h.*?(?:\x1b\[\?(?:1049|1047|47)l|\Z)", re.DOTALL)
_ERASE_LINE = re.compile(r"\x1b\[[012]?K")
_FIRST_COLUMN = re.compile(r"\x1b\[[01]?G")
_OTHER_CONTROLS = re.compile(r"[\x01-\x07\x0b\x0c\x0e-\x1f\x7f-\x9f]")
_MOVES = re.compile(r"([\r\b\0])")  # NUL stands for "erase the rest of the line"


def render_lines(data: bytes) -> list[str]:
    """Colours go, redrawn lines keep their last frame, and full-screen programs are skipped."""
    text = data.decode(errors="replace").replace("\r\n", "\n").replace("\0", "")
    if "\x1b" in text:
        text = _FULL_SCREEN.sub("", text)
        text = ESCAPE_SEQUENCE.sub("", _ERASE_LINE.sub("\0", _FIRST_COLUMN.sub("\r", text)))
    text = _OTHER_CONTROLS.sub("", text)
    lines = text.split("\n")
    if _MOVES.search(text):
        lines = [_overprint(line) for line in lines]
    while lines and not lines[-1]:
        lines.pop()
    return lines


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
