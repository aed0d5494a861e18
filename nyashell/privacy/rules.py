"""Finds values in text in one pass: a rule's expression is tried only where one of its triggers stands."""

import functools
import re
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from nyashell.keywords import searcher

Span = tuple[int, int, str]  # start, end, kind
_Matcher = Callable[[str, int], re.Match[str] | None]
_Check = Callable[[re.Match[str]], bool]


class Rule(NamedTuple):
    kind: str
    triggers: str  # in lower case, parted by |
    expression: str  # matched where the trigger starts; the last group that took part is the value
    example: str  # «» surround the value; each example runs as a test
    accepts: _Check | None = None


class Finder:
    def __init__(self, rules: Sequence[Rule]) -> None:
        by_trigger: dict[str, list[Rule]] = {}
        for rule in rules:
            for trigger in rule.triggers.split("|"):
                by_trigger.setdefault(trigger, []).append(rule)
        self._triggers = searcher(by_trigger, overlapping=True)
        self._rules = list(by_trigger.values())
        self._matchers = functools.cache(self._compile)

    def _compile(self, trigger: int) -> list[tuple[_Matcher, _Check | None, str]]:
        """Only when first triggered: compiling them all would delay the first question."""
        return [
            (re.compile(rule.expression, re.ASCII | re.IGNORECASE).match, rule.accepts, rule.kind)
            for rule in self._rules[trigger]
        ]

    def find(self, text: str) -> Iterator[Span]:
        taken_from = taken_to = 0
        for index, position, _ in self._triggers(lowered(text)):
            if taken_from <= position < taken_to:
                continue
            for match, accepts, kind in self._matchers(index):
                if (found := match(text, position)) and (not accepts or accepts(found)):
                    taken_from, taken_to = found.span(found.lastindex or 0)
                    yield taken_from, taken_to, kind
                    break


def lowered(text: str) -> str:
    """In lower case, with every character where it was."""
    return text.replace("\u0130", "I").lower()  # the one letter whose lower case is longer


@functools.cache
def _outline_table(characters: bytes) -> bytes:
    return bytes(120 if bytes([code]).isalnum() or code in characters else 32 for code in range(256))


def outline(text: str, characters: bytes) -> bytes:
    """An x for each letter, digit or one of ``characters``, a space for the rest. Far faster to search."""
    return text.encode("ascii", "replace").translate(_outline_table(characters))


def before(found: re.Match[str], length: int) -> str:
    return found.string[max(found.start() - length, 0) : found.start()]


def value_of(found: re.Match[str]) -> str:
    return found[found.lastindex or 0]
