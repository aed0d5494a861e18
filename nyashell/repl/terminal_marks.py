"""The standard marks by which a terminal finds prompts and output (OSC 133) and the directory (OSC 7)."""

import os
from urllib.parse import quote

PROMPT_START = b"\x1b]133;A\a"
PROMPT_END = b"\x1b]133;B\a"
OUTPUT_START = b"\x1b]133;C\a"


def command_end(status: int | None) -> bytes:
    return b"\x1b]133;D\a" if status is None else b"\x1b]133;D;%d\a" % status


def directory(path: str) -> bytes:
    return f"\x1b]7;file://{quote(os.uname().nodename)}{quote(os.fsencode(path))}\a".encode()
