"""Edits JSON that may hold comments and trailing commas, leaving every other character as it is."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

Location = Sequence[str | int]

_MAX_DEPTH = 100
_TOKEN = re.compile(r'\s+|(//[^\r\n]*|/\*.*?\*/)|("(?:[^"\\]|\\.)*+"|[\w.+-]+|.)', re.DOTALL)


class JsoncError(Exception):
    pass


@dataclass
class _Node:
    start: int
    end: int
    value: Any
    entry: int = 0  # where its key starts, or else the value
    comma: int | None = None  # the one that follows it
    children: dict[str | int, "_Node"] = field(default_factory=dict)


class _Parser:
    def __init__(self, text: str) -> None:
        self._text = text
        self._tokens: Iterator[re.Match[str]] = (
            token for token in _TOKEN.finditer(text, text.startswith("\ufeff")) if token[2]
        )
        self._advance()

    def document(self) -> _Node:
        root = self._value(0)
        if self._word:
            raise self._error("there is text after the end")
        return root

    def _advance(self) -> None:
        token = next(self._tokens, None)
        self._word, self._at = (token[2], token.start()) if token else ("", len(self._text))

    def _error(self, problem: str) -> JsoncError:
        return JsoncError(f"line {self._text.count(chr(10), 0, self._at) + 1}: {problem}")

    def _value(self, depth: int) -> _Node:
        if depth > _MAX_DEPTH:
            raise self._error(f"it is nested more than {_MAX_DEPTH} deep")
        try:
            node = (
                self._container(depth)
                if self._word in ("{", "[")
                else _Node(self._at, self._at + len(self._word), json.loads(self._word))
            )
        except ValueError:
            raise self._error("this is not valid JSON") from None
        self._advance()
        return node

    def _container(self, depth: int) -> _Node:
        node, closer = _Node(self._at, 0, None), "}" if self._word == "{" else "]"
        self._advance()
        while self._word != closer:
            entry = self._at
            key = self._key(node, depth) if closer == "}" else len(node.children)
            child = node.children[key] = self._value(depth + 1)
            child.entry = entry
            if self._word == ",":
                child.comma = self._at
                self._advance()
            elif self._word != closer:
                raise self._error(f"a comma or {closer} is missing")
        values = {key: child.value for key, child in node.children.items()}
        node.end, node.value = self._at + 1, values if closer == "}" else list(values.values())
        return node

    def _key(self, parent: _Node, depth: int) -> str:
        key = self._value(depth + 1).value
        if not isinstance(key, str) or self._word != ":":
            raise self._error("this is not valid JSON")
        if key in parent.children:
            raise self._error(f"the key {json.dumps(key)} is there twice")
        self._advance()
        return key


def _find(text: str, location: Location) -> _Node:
    node = _Parser(text).document()
    for step in location:
        node = node.children[step]
    return node


def read(text: str) -> Any:
    return _find(text, ()).value


def replace(text: str, location: Location, value: Any) -> str:
    node = _find(text, location)
    return text[: node.start] + json.dumps(value, ensure_ascii=False) + text[node.end :]


def append(text: str, location: Location, value: Any, key: str | None = None) -> str:
    """Add a last entry to the array, or with a key to the object, in the layout around it."""
    parent = _find(text, location)
    last = next(reversed(parent.children.values()), None)
    at = len(text[: parent.end - 1].rstrip())
    entry = "" if key is None else json.dumps(key) + ": "
    if last and "\n" not in text[parent.start : parent.end]:
        entry = " " + entry + json.dumps(value, ensure_ascii=False)
    else:
        newline = "\r\n" if "\r\n" in text else "\n"
        unit = found[1] if (found := re.search(r'\n([ \t]+)"', text)) else "  "
        outer = _indent_at(text, parent.start)
        entry = "\n" + entry + json.dumps(value, ensure_ascii=False, indent=unit)
        entry = entry.replace("\n", newline + outer + unit)
        if at == parent.start + 1 and "\n" not in text[at : parent.end]:
            entry += newline + outer
    if last and last.comma is None:
        return text[: last.end] + "," + text[last.end : at] + entry + text[at:]
    return text[:at] + entry + "," * bool(last) + text[at:]


def remove(text: str, location: Location) -> str:
    """The reverse of ``append``. Comments around the entry stay."""
    parent = _find(text, location[:-1])
    node = parent.children.pop(location[-1])
    before = text[: node.entry]
    after = text[node.end :] if node.comma is None else text[node.end : node.comma] + text[node.comma + 1 :]
    after_comment = "//" in before.rstrip().rpartition("\n")[2] and "\n" in before[len(before.rstrip()) :]
    if not after_comment or re.match(r"[ \t]*\r?\n", after):  # else what follows would join the comment
        before = before.rstrip()
    last = next(reversed(parent.children.values()), None)
    if last and last.comma is not None and node.comma is None:
        before = before[: last.comma] + before[last.comma + 1 :]
    if len(before) == parent.start + 1 and after.lstrip()[0] in "]}":
        after = after.lstrip()
    return before + after


def _indent_at(text: str, position: int) -> str:
    line = text[text.rfind("\n", 0, position) + 1 : position]
    return line[: len(line) - len(line.lstrip(" \t"))]
