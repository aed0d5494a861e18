"""What rules can say, and when one fits. docs/risk.md explains the fields to users."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from nyashell.risk import paths
from nyashell.risk.arguments import Arguments
from nyashell.risk.verdict import Level, Verdict
from nyashell.risk.words import Word

_PATH_KINDS: dict[str, Callable[[str], bool]] = {
    "disk": paths.is_disk,
    "vital": paths.is_vital,
    "system file": paths.is_system_file,
}
_MAX_NOUNS = 5
CHOICES = {
    "level": ("low", "medium", "high", "critical"),
    "operand": tuple(_PATH_KINDS),
    "stake": ("deleted", "changed", "uncommitted", "untracked", "cluster"),
    "inner": (
        "command",
        "script",
        "shell",
        "xargs",
        "find",
        "subcommand",
        "module",
        "sql",
        "redis",
        "mongo",
        "sed",
        "awk",
    ),
}


class Choice(NamedTuple):
    """One word of a subcommand pattern, such as list|describe-*|*:info."""

    exact: frozenset[str]
    prefixes: tuple[str, ...]
    suffixes: tuple[str, ...]

    @classmethod
    def among(cls, options: Iterable[str]) -> "Choice":
        exact = frozenset(options)
        return cls(
            exact,
            tuple(option[:-1] for option in exact if option.endswith("*")),
            tuple(option[1:] for option in exact if option.startswith("*") and option != "*"),
        )

    def takes(self, word: str) -> bool:
        return word in self.exact or word.startswith(self.prefixes) or word.endswith(self.suffixes)


class Call(NamedTuple):
    """One use of a program."""

    words: Sequence[Word]  # after its name
    arguments: Arguments
    input: str | None  # standard input, as far as the line spells it out; None if it is the terminal
    directory: str | None
    verbs: Choice  # every word that one of its rules has after **


@dataclass(frozen=True)
class Rule:
    """Fits when every condition that it states holds. A list means any of its entries."""

    level: str
    reason: str
    examples: Sequence[str] = ()

    #: Leading operands. * is any word, ** any nouns before the first verb, ... any words, $ the end.
    subcommands: Sequence[str] = ()
    flags: Sequence[str] = ()
    and_flags: Sequence[str] = ()
    unless_flags: Sequence[str] = ()
    only_flags: Sequence[str] = ()
    operand: str = ""  # some operand is this kind of path
    fed: bool = False  # something is piped or redirected in
    min_operands: int = 0
    max_operands: int | None = None
    text: str = ""  # a regular expression, sought in the arguments, one a line, and in known input
    unless_text: str = ""

    destructive: bool = False
    network: bool = False
    sensitive: bool = False
    runs_code: bool = False
    writes: bool = False
    classified: bool = True
    safer: str = ""
    rewrite: Sequence[str] = ()  # a regular expression and its replacement, which give the safer command
    stake: str = ""

    #: The language of something in the arguments that is rated too. Without it the rule does not fit.
    inner: str = ""
    inner_flags: Sequence[str] = ()  # it is the value of one of these,
    inner_at: int | None = None  # or starts at this operand,
    inner_input: bool = False  # or is the standard input
    valued_flags: Sequence[str] = ()  # further ones, needed to find that operand
    elsewhere: bool = False  # it runs on another machine or in a container

    @cached_property
    def verdict(self) -> Verdict:
        return Verdict(
            Level.named(self.level),
            self.reason,
            self.classified,
            self.destructive,
            self.network,
            self.sensitive,
            self.safer,
            self.runs_code,
            self.writes,
        )

    @cached_property
    def patterns(self) -> list[list[Choice | str]]:
        return [
            [word if word in ("**", "...", "$") else Choice.among(word.split("|")) for word in entry.split()]
            for entry in self.subcommands
        ]

    def fits(self, call: Call) -> int | None:
        """How many operands make up the subcommand; None if the rule does not fit."""
        arguments = call.arguments
        flags, count = arguments.flags, len(arguments.texts) + bool(arguments.rest)
        if (
            (self.flags and flags.isdisjoint(self.flags))
            or (self.and_flags and flags.isdisjoint(self.and_flags))
            or (self.unless_flags and not flags.isdisjoint(self.unless_flags))
            or (self.only_flags and not all("=" in flag for flag in flags.difference(self.only_flags)))
            or (self.fed and call.input is None)
            or count < self.min_operands
            or (self.max_operands is not None and count > self.max_operands)
        ):
            return None
        taken: int | None = 0
        for pattern in self.patterns:
            if (taken := self._match(pattern, 0, call)) is not None:
                break
        if taken is None or (self.operand and not self._names_path(call)):
            return None
        if self.text or self.unless_text:
            text = "\n".join([*(word.text for word in call.words), call.input or ""])
            if not re.search(self.text, text) or (self.unless_text and re.search(self.unless_text, text)):
                return None
        return taken

    def _names_path(self, call: Call) -> bool:
        is_kind = _PATH_KINDS[self.operand]
        return any(is_kind(paths.resolve(word.pattern, call.directory)) for word in call.arguments.operands)

    def _match(self, pattern: Sequence[Choice | str], index: int, call: Call) -> int | None:
        texts = call.arguments.texts
        for position, part in enumerate(pattern):
            if not isinstance(part, str):
                if index >= len(texts) or not part.takes(texts[index]):
                    return None
                index += 1
            elif part == "$":
                return index if index == len(texts) else None
            else:
                return self._match_later(pattern[position + 1 :], index, call, stops_at_verb=part == "**")
        return index

    def _match_later(
        self, pattern: Sequence[Choice | str], start: int, call: Call, *, stops_at_verb: bool
    ) -> int | None:
        texts = call.arguments.texts
        for index in range(start, min(len(texts), start + _MAX_NOUNS + 1) if stops_at_verb else len(texts)):
            if self.level == "low" and index in call.arguments.doubtful:
                continue  # a flag's value proves nothing
            if (taken := self._match(pattern, index, call)) is not None:
                return taken
            if stops_at_verb and call.verbs.takes(texts[index]):
                break
        return None


@dataclass(frozen=True)
class Tool:
    """Programs that share rules. A place is a flag, a prefix like of=, first, second, last, later or all."""

    names: Sequence[str]
    rule: Sequence[Rule] = ()
    valued_flags: Sequence[str] = ()
    leading_flags: Sequence[str] = ()  # these take a value only before the first operand
    whole_flags: bool = False  # -name is one flag, the same as --name
    abbreviates: bool = False  # --rec means --recursive
    own_operands: int | None = None  # later words belong to the command or script that it runs
    nouns: Sequence[str] = ()  # verbs that are nouns when another verb follows
    passes_help: bool = False  # --help after a subcommand does not stop it
    network: bool = False
    downloads: bool = False  # its output may come from the network
    interprets: bool = False  # runs its input, if no operand names a script
    outputs: Sequence[str] = ()  # the places of files that it writes
    hosts: Sequence[str] = ()  # the places of host names
    remote_paths: bool = False  # operands may be HOST:PATH
    unread: Sequence[str] = ()  # the places of words that are not files whose contents it reveals
