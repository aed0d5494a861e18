"""Chooses the lines of some output that matter most, and says what it left out."""

import re
from collections.abc import Sequence

MAX_LINE_LENGTH = 500
_ERROR = re.compile(r"error|fatal|fail|panic|exception|traceback|denied|refused|not found|cannot")


def excerpt(lines: Sequence[str], limit: int) -> str:
    """At most ``limit`` lines: the start, the end, and distinct error lines from between them."""
    kept = set(range(len(lines))) if len(lines) <= limit else _choose(lines, limit)
    shown, previous = [], -1
    for index in [*sorted(kept), len(lines)]:
        if index > previous + 1:
            shown.append(f"[lines {previous + 2}-{index} left out]")
        if index < len(lines):
            shown.append(_clip(lines[index]))
        previous = index
    return "\n".join(shown)


def _choose(lines: Sequence[str], limit: int) -> set[int]:
    head = limit // 8
    errors: dict[str, int] = {}
    for index, line in enumerate(lines):
        if _ERROR.search(line.lower()):
            errors.setdefault(re.sub(r"\d+", "", line), index)
    kept = set(range(head)) | set(list(errors.values())[: limit // 3])
    return kept | set(range(len(lines) - (limit - len(kept)), len(lines)))


def _clip(line: str) -> str:
    if len(line) <= MAX_LINE_LENGTH:
        return line
    # At a word's edge, because the redactor would not know half a secret.
    kept = re.sub(r"[\w+/=.-]{1,200}$", "", line[:MAX_LINE_LENGTH])
    return f"{kept} [{len(line) - len(kept):,} characters left out]"
