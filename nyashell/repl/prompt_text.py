"""Splits the shell's prompt into what is printed as it is and what the editor redraws."""

import re
from functools import lru_cache
from itertools import takewhile
from typing import NamedTuple

from prompt_toolkit.formatted_text import ANSI, StyleAndTextTuples, fragment_list_width, to_formatted_text
from prompt_toolkit.utils import get_cwidth

from nyashell.shell.transcript import ESCAPE_SEQUENCE

# Padding, readline's brackets, and the shift that ends every colour reset under tmux and screen.
_UNPRINTED = re.compile("[\x00-\x02\x0e\x0f]")


class PromptText(NamedTuple):
    upper_lines: bytes
    last_line: StyleAndTextTuples
    last_sequences: bytes  # titles and marks that end the last line


@lru_cache(maxsize=8)
def split_prompt(prompt: bytes) -> PromptText:
    """As in readline, only the last line takes part in editing."""
    upper, newline, last = prompt.rpartition(b"\n")
    text = _UNPRINTED.sub("", last.decode(errors="replace").rpartition("\r")[2])
    # ANSI() would print the brackets between two sequences that touch.
    parsed = to_formatted_text(ANSI(ESCAPE_SEQUENCE.sub(_zero_width, text).replace("\x02\x01", "")))
    fragments = _without_tabs(parsed)
    ending = takewhile(lambda part: "ZeroWidth" in part[0] or part[1] == " ", reversed(fragments))
    sequences = "".join(part[1] for part in reversed(list(ending)) if "ZeroWidth" in part[0])
    return PromptText(upper + newline, fragments, sequences.encode())


@lru_cache(maxsize=8)
def count_rows(lines: bytes, columns: int) -> int:
    """How far down the screen these whole lines move the cursor."""
    text = lines.decode(errors="replace")
    rows = -sum(int(count or 1) for count in re.findall(r"\x1b\[(\d*)A", text))
    for line in text.split("\n")[:-1]:
        overprinted = re.split(r"\r|\x1b\[\d*[uGD]|\x1b8", line)
        width = max(get_cwidth(ESCAPE_SEQUENCE.sub("", part)) for part in overprinted)
        rows += max(width - 1, 0) // columns + 1
    return max(rows, 0)


def _without_tabs(characters: StyleAndTextTuples) -> StyleAndTextTuples:
    spaced: StyleAndTextTuples = []
    for style, text, *_ in characters:
        spaced.append((style, " " * (8 - fragment_list_width(spaced) % 8) if text == "\t" else text))
    return spaced


def _zero_width(sequence: re.Match[str]) -> str:
    # ANSI() understands colours and skips other CSI sequences, but would print a title or a link as text.
    if sequence[0].startswith("\x1b[?"):
        return ""
    return sequence[0] if sequence[0].startswith("\x1b[") else f"\x01{sequence[0]}\x02"
