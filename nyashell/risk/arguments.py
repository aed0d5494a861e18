"""Sorts a command's arguments into flags and operands, however they were bundled or ordered."""

from collections.abc import Container, Sequence
from typing import NamedTuple


class Arguments(NamedTuple):
    flags: set[str]  # -rf gives -rf, -r and -f
    operands: list[str]
    values: dict[str, list[str]]
    first_operand: int  # its index among the arguments


def split_arguments(words: Sequence[str], valued: Container[str], *, in_order: bool = False) -> Arguments:
    """``valued`` names the flags that take a value. With ``in_order``, flags end at the first operand."""
    flags: set[str] = set()
    operands: list[str] = []
    values: dict[str, list[str]] = {}
    index, first = 0, len(words)
    while index < len(words):
        word = words[index]
        is_operand = not word.startswith("-") or word == "-"
        if word == "--" or (is_operand and in_order):
            index += word == "--"
            return Arguments(flags, operands + list(words[index:]), values, min(first, index))
        index += 1
        if is_operand:
            first = min(first, index - 1)
            operands.append(word)
            continue
        flag, value = _read_flag(word, valued, flags)
        if value is None and flag in valued and index < len(words):
            value, index = words[index], index + 1
        if value is not None:
            values.setdefault(flag, []).append(value)
    return Arguments(flags, operands, values, first)


def _read_flag(word: str, valued: Container[str], flags: set[str]) -> tuple[str, str | None]:
    name, equals, value = word.partition("=")
    flags.add(name)
    if word.startswith("--") or name in valued:
        return name, value if equals else None
    for position, letter in enumerate(name[1:], start=2):
        flags.add(flag := "-" + letter)
        if flag in valued:
            return flag, word[position:] or None
    return name, None
