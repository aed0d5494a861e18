"""Tells, quickly enough for every prompt, whether a command went wrong."""

import re

from nyashell.shell.blocks import Block

_STOPPED_BY_THE_USER = {130, 141, 146, 147, 148}  # Ctrl-C, a closed pipe or pager, Ctrl-Z
_NO_IS_AN_ANSWER = re.compile(
    r"(?:[;&|(\n]|^)\s*(?:(?:\w+=\S*|sudo|command|time|xargs|git)\s+)*(?:\S*/)?"
    r"(?:[efpz]?grep|rg|ag|ack|diff|cmp|test|\[\[?|which|pidof|!)\s[^;&|\n]*$"
)
_SHOWS_OLD_TEXT = re.compile(r"\s*(?:[efz]?grep|rg|ag|man|less|history|git (?:log|diff|show|grep|blame))\b")
_QUOTED = re.compile(r"'[^']*'|\"[^\"]*\"|\d?>&\d|\\.")
_ERROR_LINE = re.compile(
    r"Traceback \(most recent|Exception in thread|Segmentation fault|npm (?:ERR!|error)"
    r"|\w+(?:Error|Exception): "
    r"|(?:\S+: )?(?:[Ee]rror|[Ff]atal|panic)(?:\[\w+\])?: |(?:[\d\[\]:.,TZ+/ -]*)(?:ERROR|FATAL|CRITICAL)\b"
    r"|.*: (?:command not found|Permission denied|No space left on device)$"
)
_READ_BYTES = 2048


def went_wrong(block: Block) -> bool:
    if block.status in _STOPPED_BY_THE_USER or block.status is None:
        return False
    if block.status == 1 and _NO_IS_AN_ANSWER.search(_QUOTED.sub("_", block.command)[-500:]):
        return printed_an_error(block)
    if block.status:
        # A program that catches Ctrl-C picks its own status, but the terminal has echoed the key.
        return not any("^C" in line for line in block.output.last_lines(3, _READ_BYTES))
    return printed_an_error(block)


def printed_an_error(block: Block) -> bool:
    if not block.output.size or _SHOWS_OLD_TEXT.match(block.command):
        return False
    return any(_ERROR_LINE.match(line) for line in block.output.last_lines(20, _READ_BYTES))
