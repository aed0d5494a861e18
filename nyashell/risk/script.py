"""What shell text is read into, and a rough reading for text that the grammar rejects."""

import re
from dataclasses import dataclass, field
from enum import IntEnum

from nyashell.risk.words import Word, unquote

_ROUGH_TOKEN = (
    r"""(?P<end>[;&|()`\n]|\$\(|(?<!\S)[{}](?![^\s;]))|(?P<redirect>\d*[<>][<>|&]*)|(?P<comment>#.*)"""
    r"""|(?:\\(?s:.)|'[^']*'|"(?:\\.|[^"\\`$]|\$(?!\())*+"|\$(?!\()|[^\s;&|()<>`$])++"""
)


class Reach(IntEnum):
    """When a command runs."""

    ALWAYS = 0
    CHAINED = 1  # after && or ||
    BRANCH = 2  # within if, case, a loop or a subshell


@dataclass(slots=True)
class Command:
    reach: Reach = Reach.ALWAYS
    subshell: int = 0  # an index into Script.parents
    case: tuple[Word, list[Word]] | None = None  # the subject and patterns of the arm that holds it
    upstream: "Command | None" = None  # whose output is piped in
    words: list[Word] = field(default_factory=list)
    redirects: list[tuple[bool, Word]] = field(default_factory=list)  # whether it writes, and where
    stdin: str | None = None  # a here-document or here-string
    loop: tuple[str, list[Word]] | None = None  # in place of words: a for loop's variable and values
    nested: str = ""  # in place of words: a substitution that needs a parse of its own
    carries_download: bool = False  # set by the engine: its output comes from the network


@dataclass(slots=True)
class Script:
    commands: list[Command] = field(default_factory=list)
    parents: list[int] = field(default_factory=lambda: [0])
    defines_function: bool = False
    self_spawning: bool = False  # defines a function that pipes into or backgrounds itself
    understood: bool = True


def read_roughly(text: str) -> list[Command]:
    """A broken tree may have lost a command, so whatever stands between separators counts as one."""
    commands, operator = [Command(Reach.BRANCH)], ""
    for token in re.finditer(_ROUGH_TOKEN, text):
        if token.lastgroup == "end":
            commands.append(Command(Reach.BRANCH, upstream=commands[-1] if token[0] == "|" else None))
        elif token.lastgroup is None and operator:
            commands[-1].redirects.append((">" in operator, unquote(token[0])))
        elif token.lastgroup is None:
            commands[-1].words.append(unquote(token[0]))
        operator = token["redirect"] or ""
    return commands
