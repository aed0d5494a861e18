"""Explains common failures without a model. It says nothing rather than guess."""

import os
import re
import shlex
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple

from rapidfuzz import process
from rapidfuzz.distance import OSA

_QUOTES = "'\"`\u2018\u2019"
# Among equally close names, the one that people type every day is the one they meant.
_EVERYDAY = re.compile("git|ls|cd|cat|grep|make|docker|kubectl|python3?|ssh|sudo|vim|npm|echo|less|curl")


class Failure(NamedTuple):
    command: str
    directory: str
    lines: Sequence[str]
    commands: Sequence[str]  # every name the shell can run
    variables: Mapping[str, str]

    def path(self, name: str) -> str:
        return os.path.join(self.directory, name)

    def replacing(self, wrong: str, right: str) -> str:
        """The command with one word changed; empty if that word is not in it."""
        home = self.variables.get("HOME", "")
        if home and wrong not in self.command:
            wrong, right = (path.replace(home, "~", 1) for path in (wrong, right))
        quoted = re.sub(r"([^\w@%+=:,./~-])", r"\\\1", right)
        word = rf"""(?<![^\s;|&(<>=])(["']?){re.escape(wrong)}\1(?![^\s;|&)<>])"""
        fixed, changes = re.subn(word, lambda found: quoted, self.command, count=1)
        return fixed if changes else ""


class Finding(NamedTuple):
    cause: str
    fix: str = ""


def diagnose(failure: Failure) -> Finding | None:
    for line in reversed(failure.lines):
        for pattern, explain in _KINDS:
            if (found := pattern.search(line)) and (finding := explain(failure, found[1].strip(_QUOTES))):
                return finding
    return None


def _closest(word: str, names: Iterable[str]) -> str | None:
    matches = process.extract(
        word, set(names) - {word}, scorer=OSA.distance, score_cutoff=1 if len(word) < 6 else 2, limit=None
    )
    ranked = sorted(
        (distance, sorted(name) != sorted(word), not _EVERYDAY.fullmatch(name), name)
        for name, distance, _ in matches
    )
    return ranked[0][-1] if ranked else None


def _unknown_program(failure: Failure, name: str) -> Finding:
    if os.path.isfile(failure.path(name)) and os.access(failure.path(name), os.X_OK):
        return Finding(
            f"`{name}` is in this directory, which is not on PATH.", failure.replacing(name, f"./{name}")
        )
    if meant := _closest(name, failure.commands):
        return Finding(
            f"There is no command `{name}`. Did you mean `{meant}`?", failure.replacing(name, meant)
        )
    return Finding(f"There is no command `{name}`: it is not installed, or its folder is not on PATH.")


def _permission_denied(failure: Failure, name: str) -> Finding | None:
    path, quoted = failure.path(name), shlex.quote(name)
    was_run = re.search(rf"(?:^|[;|&(])\s*{re.escape(name)}(?!\S)", failure.command)
    if was_run and os.path.isfile(path) and not os.access(path, os.X_OK):
        return Finding(
            f"Permission denied: `{name}` is not executable.", f"chmod +x {quoted} && {failure.command}"
        )
    if name not in failure.command and not os.path.lexists(path):
        return None
    while not os.path.lexists(failure.path(name)):
        name = os.path.dirname(name) or "."
        if name in (".", "/"):
            break
    return Finding(
        f"Permission denied: your user lacks the access that this needs to `{name}`. See who has it.",
        f"ls -ld {shlex.quote(name)}",
    )


def _missing_file(failure: Failure, name: str) -> Finding | None:
    if os.path.lexists(failure.path(name)):
        return None  # something that it needs is missing, such as a script's interpreter
    folder, missing, rest = *os.path.split(name.rstrip("/")), ""
    while folder and not os.path.lexists(failure.path(folder)):
        (folder, missing), rest = os.path.split(folder), f"/{missing}{rest}"
    try:
        neighbours = os.listdir(failure.path(folder))
    except OSError:
        return None
    cause = f"`{os.path.join(folder, missing)}` does not exist."
    same_letters = (entry for entry in neighbours if entry.lower() == missing.lower())
    if meant := next(same_letters, None) or _closest(missing, neighbours):
        path = os.path.join(folder, meant) + rest
        if fix := failure.replacing(name, path):
            return Finding(f"{cause} Did you mean `{path}`?", fix)
    return Finding(f"{cause} See what is there.", f"ls -la {shlex.quote(folder or '.')}")


def _about_path(message: str) -> list[re.Pattern[str]]:
    quoted = f"[{_QUOTES}]([^{_QUOTES}]+)[{_QUOTES}]"
    shapes = (
        rf"{quoted}[^:]*: (?:\[Errno \d+\] )?{message}",
        rf"{message}: {quoted}",
        rf": ([^:]+): {message}",
    )
    return [re.compile(shape) for shape in shapes]


_KINDS: list[tuple[re.Pattern[str], Callable[[Failure, str], Finding | None]]] = [
    (re.compile(r"([^\s:]+): (?:command )?not found$"), _unknown_program),
    (
        re.compile(r"(?:command not found: |Unknown command: |^Command )(\S+)(?:$| not found)"),
        _unknown_program,
    ),
    *((pattern, _permission_denied) for pattern in _about_path("Permission denied")),
    *((pattern, _missing_file) for pattern in _about_path("No such file or directory")),
]
