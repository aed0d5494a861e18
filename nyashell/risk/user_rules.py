"""The user's own rules, from rules/*.toml in the config folder."""

import os
import re
from dataclasses import MISSING, fields
from functools import lru_cache
from typing import Any

from nyashell.config import paths
from nyashell.config.text import read_user_file
from nyashell.risk.rule import CHOICES, Rule, Tool
from nyashell.risk.rulebook import BUILT_IN, RuleBook, read_tool


def load_rules() -> tuple[RuleBook, tuple[str, ...]]:
    """The rule book, and a message for each file that was left out. Files are read again when they change."""
    try:
        with os.scandir(os.path.join(paths.config_folder(), "rules")) as entries:
            files = [entry for entry in entries if entry.name.lower().endswith(".toml") and entry.is_file()]
            stamps = sorted((file.path, file.stat().st_mtime_ns, file.stat().st_size) for file in files)
    except (FileNotFoundError, NotADirectoryError):
        return BUILT_IN, ()
    except OSError as error:
        return BUILT_IN, (f"your rules are ignored: {error}",)
    return _read(tuple(stamps))


@lru_cache(maxsize=1)
def _read(stamps: tuple[tuple[str, int, int], ...]) -> tuple[RuleBook, tuple[str, ...]]:
    import tomllib

    tools: list[Tool] = []
    problems = []
    for path, *_ in stamps:
        try:
            tools += checked_tools(tomllib.loads(read_user_file(path)))
        except (OSError, ValueError, RecursionError) as error:
            problems.append(f"{path} is ignored: {error}")
    return RuleBook(tools), tuple(problems)


def checked_tools(document: dict[str, Any]) -> list[Tool]:
    if document.pop("version", 1) != 1:
        raise ValueError("version must be 1")
    tables = _tables(document, "tool", "[[tool]]")
    if unknown := document.keys() - {"tool"}:
        raise ValueError(f"unknown key {min(unknown)}; rules stand under [[tool]] and [[tool.rule]]")
    for table in tables:
        _check(table, Tool)
        for rule in _tables(table, "rule", "[[tool.rule]]"):
            _check(rule, Rule)
            _check_patterns(rule)
    return [read_tool(table) for table in tables]


def _tables(parent: dict[str, Any], key: str, heading: str) -> list[dict[str, Any]]:
    tables = parent.get(key, [])
    if not isinstance(tables, list) or not all(isinstance(table, dict) for table in tables):
        raise ValueError(f"write each {key} under a {heading} heading")
    return tables


def _check(table: dict[str, Any], shape: type[Tool | Rule]) -> None:
    known = {field.name: field for field in fields(shape)}
    if unknown := table.keys() - known.keys():
        raise ValueError(f"unknown key {min(unknown)} in a {shape.__name__.lower()}")
    for name, field in known.items():
        value = table.get(name)
        if value is None and field.default is MISSING:
            raise ValueError(f"a {shape.__name__.lower()} has no {name}")
        if value is None or name == "rule":
            continue
        if name in CHOICES:
            table[name] = str(value).lower()
            if table[name] not in CHOICES[name]:
                raise ValueError(f"{name} must be one of {', '.join(CHOICES[name])}")
        elif name == "names" or isinstance(field.default, tuple):
            table[name] = value = [value] if isinstance(value, str) else value
            if not isinstance(value, list) or not all(
                isinstance(item, str) and item.strip() for item in value
            ):
                raise ValueError(f"{name} must be a list of strings, none of them empty")
        else:
            wanted = (
                str if field.default is MISSING else int if field.default is None else type(field.default)
            )
            if type(value) is not wanted:
                described = {str: "a string", int: "a whole number", bool: "true or false"}[wanted]
                raise ValueError(f"{name} must be {described}")


def _check_patterns(rule: dict[str, Any]) -> None:
    if len(rewrite := rule.get("rewrite", ["", ""])) != 2:
        raise ValueError("rewrite must hold a regular expression and its replacement")
    if any(entry.split()[-1] in ("**", "...") for entry in rule.get("subcommands", ())):
        raise ValueError("in subcommands, a word must follow ** and ...")
    try:
        re.compile(rule.get("text", ""))
        re.compile(rule.get("unless_text", ""))
        re.sub(rewrite[0], rewrite[1], "")
    except (re.error, IndexError) as error:
        raise ValueError(f"bad regular expression: {error}") from None
