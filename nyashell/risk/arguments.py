"""Sorts a command's arguments into flags and operands, however they were bundled or ordered."""

from collections.abc import Container, Sequence
from dataclasses import dataclass, field

from nyashell.risk.words import Word

_SWITCHED_OFF = frozenset({"false", "none", "no", "0"})


@dataclass(slots=True)
class Arguments:
    #: -rf gives -r and -f; -o yaml gives -o and -o=yaml.
    flags: set[str] = field(default_factory=set)
    operands: list[Word] = field(default_factory=list)
    texts: list[str] = field(default_factory=list)  # of the operands
    values: dict[str, list[Word]] = field(default_factory=dict)
    #: The indexes of operands that follow a flag, and so could be its value.
    doubtful: set[int] = field(default_factory=set)
    #: The words after the last operand that was asked for, as they stand.
    rest: Sequence[Word] = ()

    def values_of(self, flags: Sequence[str]) -> list[Word]:
        return [value for flag in flags for value in self.values.get(flag, ())]

    def at(self, places: Sequence[str]) -> list[Word]:
        """A place is a flag, a prefix such as of=, or some operands: first, second, last, later, all."""
        found: list[Word] = []
        for place in places:
            if place in _PLACES:
                found += self.operands[_PLACES[place]]
            elif place.endswith("="):
                found += [_tail(word, len(place)) for word in self.operands if word.text.startswith(place)]
            else:
                found += self.values.get(place, ())
        return found


_PLACES = {
    "first": slice(1),
    "second": slice(1, 2),
    "last": slice(-1, None),
    "later": slice(1, None),
    "all": slice(None),
}


def split_arguments(
    words: Sequence[Word],
    valued: Container[str],
    *,
    leading: Container[str] | None = None,
    bundles: bool = True,
    own_operands: int | None = None,
) -> Arguments:
    """``valued`` names the flags that take a value; before the first operand, ``leading`` does if given.

    What follows ``own_operands`` operands is left whole.
    """
    found = Arguments()
    flags_ended = after_flag = False
    index, count = 0, len(words)
    while index < count:
        word = words[index]
        text = word.text
        index += 1
        if flags_ended or text[:1] != "-" or text == "-":
            if len(found.texts) == own_operands:
                found.rest = words[index - 1 :]
                break
            if after_flag:
                found.doubtful.add(len(found.texts))
            found.operands.append(word)
            found.texts.append(text)
            after_flag = False
            continue
        if text == "--":
            found.flags.add(text)
            flags_ended, after_flag = True, False
            continue
        takes_value = valued if leading is None or found.texts else leading
        flag, value = _read_flag(word, takes_value, bundles, found.flags)
        if value is None and flag in takes_value and index < count:
            value, index = words[index], index + 1
        after_flag = value is None
        if value is not None:
            found.values.setdefault(flag, []).append(value)
            found.flags.add(f"{flag}={value.text.lower()}")
    return found


def _read_flag(word: Word, valued: Container[str], bundles: bool, flags: set[str]) -> tuple[str, Word | None]:
    name, equals, value = word.text.partition("=")
    if name.startswith("--") or name in valued or not bundles:
        start = len(name) + 1
        name = name if bundles else "-" + name.lstrip("-")
        if not (value in _SWITCHED_OFF and "dry" in name):
            flags.add(name)
        return name, _tail(word, start) if equals else None
    for position, letter in enumerate(name[1:], start=2):
        flags.add(flag := "-" + letter)
        if flag in valued:
            return flag, _tail(word, position) if position < len(word.text) else None
    return name, None


def _tail(word: Word, start: int) -> Word:
    return Word(word.text[start:], word.raw, word.computed, word.pattern[start:])
