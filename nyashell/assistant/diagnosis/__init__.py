"""Explains common failures without a model. It says nothing rather than guess. The kinds are in kinds/."""

import functools
import itertools
import re
import shlex
import tomllib
from collections.abc import Iterator, Mapping, Sequence
from importlib import resources
from typing import NamedTuple

from nyashell.assistant.diagnosis import examine
from nyashell.assistant.diagnosis.failure import Failure, Finding

__all__ = ["EXAMINED_LINES", "Failure", "Finding", "diagnose", "kinds"]

EXAMINED_LINES = 60
_LINE_LENGTH = 1000
_QUOTES = str.maketrans("\u2018\u2019", "''")
_ERROR = re.compile(r"(?i)error\b|exception\b|\b(?:fatal|panic|fail(?:ed|ure)?|denied|cannot)\b")
_ASIDE = re.compile(r"(?i)\W*(?:\w+: )?warn(?:ing)?\b|[<>+] ")  # a warning, a diff or a trace
# What programs print after the line that matters: stack frames, advice and summaries.
_EPILOGUE = re.compile(
    r"\s|$|\^|[}\]]|Node\.js v|Require stack:|- /|(?:hint|note|Hint|Note|help): "
    r"|g?make(?:\[\d+\])?: (?:\*\*\*|Leav)|Emitted 'error' event|fish:$|\S+ \(line \d+\):$"
    r"|npm (?:ERR!|error)|(?:Try|See|Run) ['\"`]|(?:BEGIN failed--)?compilation (?:terminated|aborted)"
    r"|fatal: Could not read from remote|Please make sure you have|and the repository exists"
    r"|error: failed to push some refs|rsync(?: error|: connection unexp)|scp: Connection closed"
    r"|tar: (?:Error is not recoverable|Exiting with failure|Child returned)|tar \(child\): Error is not"
    r"|collect2: error|exit status \d|error Command failed|curl failed to verify|\[?\d+\]?\+? +Exit \d"
)


class Kind(NamedTuple):
    name: str
    examples: Sequence[Mapping[str, object]]
    output: Sequence[str] = ()  # one of these matches a line
    also: str = ""  # and this matches somewhere in the output
    command: str = ""
    status: Sequence[int] = ()
    last: bool = False  # such lines also turn up in passing, so it must be the last thing said
    cause: str = ""  # {name} is a group of one of the patterns
    fix: str = ""  # the same, quoted; {command} is the failed command
    examine: str = ""  # or a function in examine.py that looks further


@functools.cache
def kinds() -> list[Kind]:
    files = sorted(resources.files(__name__).joinpath("kinds").iterdir(), key=lambda file: file.name)
    return [Kind(**entry) for file in files for entry in tomllib.loads(file.read_text("utf-8"))["kind"]]


def diagnose(failure: Failure) -> Finding | None:
    lines = [line[:_LINE_LENGTH].translate(_QUOTES).rstrip() for line in failure.lines[-EXAMINED_LINES:]]
    failure = failure._replace(lines=lines)
    for kind, groups in _matches(failure):
        finding = (
            getattr(examine, kind.examine)(failure, **groups)
            if kind.examine and _can_examine(kind, failure)
            else None
        )
        if finding or kind.cause:
            return (finding or _fill(kind, groups, failure))._replace(kind=kind.name)
    return None


def _can_examine(kind: Kind, failure: Failure) -> bool:
    return not failure.is_remote or kind.examine in ("unknown_program", "suggested_word")


def _matches(failure: Failure) -> Iterator[tuple[Kind, dict[str, str]]]:
    """From the last line up, as far as the first error that no kind explains."""
    text = "\n".join(failure.lines)
    possible = []
    for kind in kinds():
        if kind.status and failure.status not in kind.status:
            continue
        command, also = re.search(kind.command, failure.command), re.search(f"(?m){kind.also}", text)
        if command and also:
            possible.append((kind, command.groupdict("") | also.groupdict("")))
    yield from ((kind, groups) for kind, groups in possible if not kind.output)
    is_last = True
    for line, below in reversed(list(itertools.pairwise([*failure.lines, ""]))):
        if _ASIDE.match(line) or re.fullmatch(r" *\^[~^]*", below):  # the latter is quoted source
            continue
        for kind, groups in possible:
            for pattern in kind.output if is_last or not kind.last else ():
                if found := re.search(pattern, line):
                    yield kind, groups | found.groupdict("")
        if not _EPILOGUE.match(line):
            if _ERROR.search(line):
                return
            is_last = False


def _fill(kind: Kind, groups: dict[str, str], failure: Failure) -> Finding:
    words = {name: shlex.quote(value) for name, value in groups.items()} | {"command": failure.command}
    # A word from the output must not turn into an option.
    is_safe = all(value and value[0] != "-" for name, value in groups.items() if f"{{{name}}}" in kind.fix)
    return Finding(kind.cause.format_map(groups), kind.fix.format_map(words) if is_safe else "")
