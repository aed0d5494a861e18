"""Tells the files that the agent writes from those that a project's own build writes."""

import re
from typing import NamedTuple

from nyashell.risk.verdict import Verdict
from nyashell.tools.judge import judge

# Cutting inside a quote or a loop only makes a piece unclassified, which counts as writing.
_BETWEEN_COMMANDS = re.compile(r"[;|\n`]|\$\(|(?<![<>])&")
_REDIRECTED = re.compile(r">(?!&|\s*/dev/null\b)")
_MOST_PIECES = 50


class Authorship(NamedTuple):
    writes: bool
    #: It does so before it runs project code, as in `echo ... >Makefile && make`.
    writes_first: bool


async def authorship(command: str, verdict: Verdict) -> Authorship:
    pieces = [piece for piece in _BETWEEN_COMMANDS.split(command) if piece.strip()]
    if not (verdict.writes and verdict.runs_code) or len(pieces) > _MOST_PIECES:
        return Authorship(verdict.writes, verdict.writes and verdict.runs_code)
    wrote = first = False
    for piece in pieces:
        part = await judge(None, piece)
        first |= wrote and (part.runs_code or not part.classified)
        wrote |= not part.classified or (
            part.writes and (not part.runs_code or bool(_REDIRECTED.search(piece)))
        )
    return Authorship(wrote, first)
