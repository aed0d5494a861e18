"""Loads the rules in rules/*.toml and finds the one that fits a command."""

import re
import tomllib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from functools import cache
from pathlib import Path

from nyashell.risk import paths
from nyashell.risk.arguments import Arguments
from nyashell.risk.verdict import Level, Verdict

_OPERAND_KINDS: dict[str, Callable[[str], bool]] = {
    "disk": lambda operand: paths.is_disk(operand.removeprefix("of=")),
    "vital": paths.is_vital,
}


@dataclass(frozen=True)
class Rule:
    """Fits when every condition that it states holds. A list means any of its entries."""

    programs: Sequence[str]
    level: str
    reason: str
    examples: Sequence[str]
    subcommands: Sequence[str] = ()  # the leading operands, as glob patterns
    flags: Sequence[str] = ()
    unless_flags: Sequence[str] = ()
    operand: str = ""  # one of _OPERAND_KINDS
    text: str = ""  # a regular expression, sought in the arguments and in known input
    unless_text: str = ""
    max_operands: int | None = None
    destructive: bool = False
    network: bool = False
    sensitive: bool = False
    safer: str = ""

    def fits(self, arguments: Arguments, text: str) -> bool:
        operands = arguments.operands
        return bool(
            (not self.flags or not arguments.flags.isdisjoint(self.flags))
            and arguments.flags.isdisjoint(self.unless_flags)
            and (self.max_operands is None or len(operands) <= self.max_operands)
            and (not self.subcommands or any(_leads(words, operands) for words in self.subcommands))
            and (not self.operand or any(map(_OPERAND_KINDS[self.operand], operands)))
            and (not self.text or re.search(self.text, text))
            and not (self.unless_text and re.search(self.unless_text, text))
        )

    def verdict(self) -> Verdict:
        level = Level.named(self.level)
        return Verdict(level, self.reason, True, self.destructive, self.network, self.sensitive, self.safer)


def _leads(subcommand: str, operands: list[str]) -> bool:
    patterns = subcommand.split()
    return len(patterns) <= len(operands) and all(map(fnmatchcase, operands, patterns))


@dataclass
class RuleBook:
    rules: list[Rule] = field(default_factory=list)
    by_program: dict[str, list[Rule]] = field(default_factory=dict)
    valued_flags: dict[str, list[str]] = field(default_factory=dict)

    def find(self, program: str, arguments: Arguments, text: str) -> Rule | None:
        """The first rule that fits, so each file lists a program's worst forms first."""
        return next((rule for rule in self.by_program.get(program, ()) if rule.fits(arguments, text)), None)


@cache
def rule_book() -> RuleBook:
    book = RuleBook()
    for path in sorted(Path(__file__).with_name("rules").glob("*.toml")):
        data = tomllib.loads(path.read_text(encoding="utf-8"))
        for programs, flags in data.get("valued_flags", {}).items():
            book.valued_flags.update(dict.fromkeys(programs.split(), flags.split()))
        book.rules += [Rule(**entry) for entry in data.get("rule", ())]
    for rule in book.rules:
        for program in rule.programs:
            book.by_program.setdefault(program, []).append(rule)
    return book
