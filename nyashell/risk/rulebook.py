"""Finds a program's rules. Only the parts of rules/*.toml that name it are ever parsed."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import fields, replace
from functools import cache, cached_property
from typing import Any

from nyashell.risk.arguments import Arguments, split_arguments
from nyashell.risk.rule import Call, Choice, Rule, Tool
from nyashell.risk.words import Word

RULES_FOLDER = os.path.join(os.path.dirname(__file__), "rules")
_TOOL_HEADING = "[[tool]]\nnames = ["


class Program:
    """Everything that the tools which name one program say about it."""

    def __init__(self, tools: Sequence[Tool]) -> None:
        self.tool = tools[0] if len(tools) == 1 else _merge(tools)
        self.valued = frozenset(self.tool.valued_flags)
        self.inner_rules = [rule for rule in self.tool.rule if rule.inner]
        self._by_first: dict[str, list[Rule]] = {}
        self._verbs = Choice.among(
            option
            for rule in self.tool.rule
            for entry in rule.subcommands
            if entry.startswith("** ")
            for option in entry.split()[1].split("|")
        )

    def split(self, words: Sequence[Word], own_operands: int | None, more: Sequence[str] = ()) -> Arguments:
        """``more`` are further flags that take a value."""
        tool, valued = self.tool, self.valued.union(more) if more else self.valued
        leading = valued.union(tool.leading_flags) if tool.leading_flags else None
        return split_arguments(
            words, valued, leading=leading, bundles=not tool.whole_flags, own_operands=own_operands
        )

    def call(self, words: Sequence[Word], known_input: str | None, directory: str | None) -> Call:
        tool = self.tool
        arguments = self.split(words, tool.own_operands)
        if tool.abbreviates:
            self._complete_flags(arguments)
        for index, text in enumerate(arguments.texts if tool.nouns else ()):
            if text in tool.nouns and any(map(self._verbs.takes, arguments.texts[index + 1 : index + 4])):
                arguments.texts[index] += "/"  # no longer a verb
        return Call(words, arguments, known_input, directory, self._verbs)

    def fitting(self, call: Call) -> Iterator[tuple[Rule, int]]:
        """The rules that fit, in order, each with the number of operands in its subcommand."""
        texts = call.arguments.texts
        first = texts[0] if texts else ""
        if (rules := self._by_first.get(first)) is None:
            rules = [rule for rule in self.tool.rule if _could_start(rule, first)]
            if first in self._first_words:
                self._by_first[first] = rules
        for rule in rules:
            if (taken := rule.fits(call)) is not None:
                yield rule, taken

    @cached_property
    def _first_words(self) -> set[str]:
        entries = (entry for rule in self.tool.rule for entry in rule.subcommands)
        return {"", *(option for entry in entries for option in entry.split()[0].split("|"))}

    @cached_property
    def _long_flags(self) -> set[str]:
        named = [flag for rule in self.tool.rule for flag in (*rule.flags, *rule.unless_flags)]
        return {flag for flag in (*named, *self.tool.outputs) if flag.startswith("--")}

    def _complete_flags(self, arguments: Arguments) -> None:
        for given in [flag for flag in arguments.flags if flag[:2] == "--" and flag[2:]]:
            if given not in self._long_flags:
                for flag in self._long_flags:
                    if flag.startswith(given):
                        arguments.flags.add(flag)
                        arguments.values.setdefault(flag, arguments.values.get(given, []))


def _could_start(rule: Rule, first: str) -> bool:
    return not rule.subcommands or any(
        isinstance(pattern[0], str) or pattern[0].takes(first) for pattern in rule.patterns
    )


def _merge(tools: Sequence[Tool]) -> Tool:
    merged: dict[str, Any] = {}
    for field in fields(Tool):
        values = [value for tool in tools if (value := getattr(tool, field.name)) is not field.default]
        if values:
            is_list = isinstance(field.default, tuple)
            merged[field.name] = [item for value in values for item in value] if is_list else values[0]
    return replace(tools[0], **merged)


def read_tool(table: dict[str, Any]) -> Tool:
    return replace(Tool(**table), rule=[Rule(**rule) for rule in table.get("rule", ())])


@cache
def _index() -> dict[str, list[str]]:
    """Each program's name, and the text of the tools that name it."""
    index: dict[str, list[str]] = {}
    for name in sorted(os.listdir(RULES_FOLDER)):
        with open(os.path.join(RULES_FOLDER, name), encoding="utf-8") as file:
            for section in file.read().split(_TOOL_HEADING)[1:]:
                for program in section[: section.index("]\n")].split('"')[1::2]:
                    index.setdefault(program, []).append(section)
    return index


@cache
def _parsed(section: str) -> Tool:
    import tomllib

    return read_tool(tomllib.loads(_TOOL_HEADING + section)["tool"][0])


def built_in_names() -> list[str]:
    return list(_index())


class RuleBook:
    def __init__(self, own_tools: Sequence[Tool] = ()) -> None:
        """``own_tools`` are the user's."""
        self._own: dict[str, list[Tool]] = {}
        for tool in own_tools:
            for name in tool.names:
                self._own.setdefault(name, []).append(tool)
        self._programs: dict[tuple[str, bool], Program] = {}

    def program(self, name: str, *, own: bool = False) -> Program | None:
        """With ``own``, the user's rules come before the built-in ones."""
        if program := self._programs.get((name, own)):
            return program
        if name not in (self._own if own else _index()):
            return None
        tools = [*(self._own[name] if own else ()), *map(_parsed, _index().get(name, ()))]
        program = self._programs[name, own] = Program(tools)
        return program


BUILT_IN = RuleBook()
