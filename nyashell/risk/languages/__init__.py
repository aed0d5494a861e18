"""Small languages that programs take in their arguments.

Each reader yields verdicts, and as plain strings any shell commands that the text would run.
"""

from collections.abc import Callable, Iterator
from importlib import import_module

from nyashell.risk.verdict import Verdict

Findings = Iterator[Verdict | str]


def read(language: str, text: str) -> Findings:
    # Imported when needed: their patterns take longer to compile than a first command may wait.
    reader: Callable[[str], Findings] = import_module(f"{__name__}.{language}").read
    return reader(text)
