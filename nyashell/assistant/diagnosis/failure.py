"""What diagnosis is given, and what it gives back."""

import os
import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple


class Failure(NamedTuple):
    command: str
    status: int
    directory: str
    lines: Sequence[str]
    commands: Sequence[str] = ()  # every name the shell can run
    variables: Mapping[str, str] = {}
    is_remote: bool = False  # so this machine's files say nothing about it

    def path(self, name: str) -> str:
        return os.path.join(self.directory, name)

    def replacing(self, wrong: str, right: str) -> str:
        """The command with one word changed; empty if that word is not in it."""
        home = self.variables.get("HOME", "")
        if home and wrong.startswith(home) and wrong not in self.command:
            wrong, right = (path.replace(home, "~", 1) for path in (wrong, right))
        quoted = re.sub(r"([^\w@%+=:,./~-])", r"\\\1", right)
        word = rf"""(?<![^\s;|&(<>=])(["']?){re.escape(wrong)}\1(?![^\s;|&)<>])"""
        fixed, changes = re.subn(word, lambda found: quoted, self.command, count=1)
        return fixed if changes else ""


class Finding(NamedTuple):
    cause: str
    fix: str = ""
    kind: str = ""
