"""Chooses the lines of some output that matter most, and says what it left out."""

import functools
import heapq
import itertools
import math
import operator
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from nyashell.keywords import Search, searcher

MAX_LINE_LENGTH = 500
_LAST_LINES = 10  # kept however alike they are
_ALIKE = 3  # lines of one shape that are shown before the rest are folded
_NOTE_BYTES = 48

_ERROR = 15.0
_WEIGHTS = {
    word: weight
    for weight, words in {
        40.0: "fatal,panic,panicked,traceback,segfault,segmentation fault,core dumped,out of memory,oom,"
        "killed,critical,emerg,caused by,abort,aborted,aborting,no space left,corrupt,corrupted,deadlock",
        _ERROR: "error,exception,err,fail,fails,failed,failure,denied,refused,not found,no such,cannot,can't,"
        "could not,couldn't,unable to,timed out,undefined,invalid,unexpected,exceeded,unreachable,missing,"
        "mismatch,forbidden,unauthorized,assert,assertion,conflict,fehler,erreur,错误,失败,异常,エラー,失敗",
        2.0: "warn,warning",
    }.items()
    for word in words.split(",")
}
_PART_OF_A_NAME = re.compile(r"[a-z0-9_/-]|\.[a-z]")  # as in src/error.c
# Where a number decides whether a line is bad news. Each starts with a literal, which keeps it quick.
_NUMBERS = (
    (re.compile(r" 0 (?:error|fail|warning)\w*"), " none"),
    (re.compile(r"errors?\W{1,3}(?:0|null|nil|none)\b"), "none"),
    (re.compile(r"fail\w*\W{1,3}0\b"), "none"),
    (re.compile(r'" 5\d\d '), '" error '),
    (re.compile(r"status\W{1,3}5\d\d\b"), "status error"),
    (re.compile(r"exit\w*(?: with)? (?:code|status)\W{1,2}[1-9]"), "exit error "),
)
_VARYING = b"0123456789abcdef"  # counters, times, addresses and hashes


def excerpt(lines: Sequence[str], limit: int, max_bytes: int | None = None) -> str:
    """At most ``limit`` lines. If some must go, the rest are numbered and the gaps are described."""
    max_bytes = limit * MAX_LINE_LENGTH if max_bytes is None else max_bytes
    if len(lines) <= limit:
        whole = "\n".join(_fold_repeats(lines))
        if len(whole.encode(errors="replace")) > max_bytes:
            whole = "\n".join(map(_clip, whole.split("\n")))
        if len(whole.encode(errors="replace")) <= max_bytes:
            return whole
    return _Selection(_without_keys(lines), limit, max_bytes).render() if lines else ""


def _fold_repeats(lines: Iterable[str]) -> Iterator[str]:
    for line, run in itertools.groupby(lines):
        count = len(list(run))
        yield from [line] * count if count <= _ALIKE else [line, f"[the same line {count:,} times in all]"]


def _without_keys(lines: Sequence[str]) -> Sequence[str]:
    """The redactor knows a private key by its first line, which a selection could leave out."""
    cleaned = list(lines)
    for start in [index for index, line in enumerate(lines) if "PRIVATE KEY" in line and "-BEGIN " in line]:
        for index in range(start + 1, min(start + 120, len(lines))):
            if "-----" in lines[index]:
                break
            cleaned[index] = re.sub(r"[A-Za-z0-9+/]{16,}=*", "[part of a key]", lines[index])
    return cleaned


class _Selection:
    def __init__(self, lines: Sequence[str], limit: int, max_bytes: int) -> None:
        self._lines = lines
        self._limit, self._max_bytes = limit, max_bytes
        self._kept: dict[int, str] = {}
        self._rows, self._bytes = 1, _NOTE_BYTES
        text = "\n".join([line.replace("\n", " ") for line in lines]).lower()
        for pattern, meaning in _NUMBERS:
            text = pattern.sub(meaning, text)
        encoded = text.encode(errors="replace")
        self._lowered = encoded.decode().split("\n")
        self._shapes = encoded.translate(None, _VARYING).split(b"\n")
        self._counts = Counter(self._shapes)

    def render(self) -> str:
        ranked, count = self._ranked(), len(self._lines)
        troubles = [index for index, weight in ranked if weight >= _ERROR]
        self._keep([count - 1, *troubles[:3], 0], 1.0)
        self._keep(self._varied(range(count - 1, -1, -1), _LAST_LINES), 0.3)
        self._keep(self._varied(range(count), 0), 0.4)
        self._keep((index + step for index in troubles[:3] for step in (1, -1, 2, 3, -2, 4, 5)), 0.55)
        self._keep((index for index, _ in ranked), 0.9)
        self._keep(self._varied(range(count - 1, -1, -1), _LAST_LINES), 1.0)
        rows, previous = [], -1
        for index in [*sorted(self._kept), count]:
            if index > previous + 1:
                rows.append(self._gap(previous + 1, index))
            if index < count:
                rows.append(self._kept[index])
            previous = index
        return "\n".join(rows)

    def _ranked(self) -> list[tuple[int, float]]:
        """The first line of each shape and how alarming it is, the most telling first."""
        first = dict(zip(reversed(self._shapes), range(len(self._shapes) - 1, -1, -1), strict=True))
        spread = Counter(b" ".join([shape[:MAX_LINE_LENGTH] for shape in first]).split())
        novelty = {word: 1 / count for word, count in spread.items()}.__getitem__
        is_common = {word for word, count in spread.items() if count > len(first) / 50 + 2}.__contains__
        scored = []
        for shape, index in first.items():
            words = shape[:MAX_LINE_LENGTH].split()
            weight = max(_troubles(self._lowered[index]), default=(0.0, 0))[0]
            score = (weight + min(sum(map(novelty, words)), 8)) / (1 + math.log10(self._counts[shape]))
            scored.append((-score, index, weight, b" ".join(filter(is_common, words))))
        # Lines that differ only in their rare words, such as a file's name, are a family and share a score.
        places: dict[tuple[float, bytes], int] = {}
        shared = []
        for score, index, weight, family in sorted(scored, key=operator.itemgetter(0)):
            place = places[weight, family] = places.get((weight, family), 0) + 1
            shared.append((score / place, index, weight))
        return [(index, weight) for _, index, weight in heapq.nsmallest(self._limit, shared)]

    def _varied(self, indexes: range, exempt: int) -> Iterator[int]:
        seen: Counter[bytes] = Counter()
        for place, index in enumerate(indexes[: 20 * self._limit]):
            shape = self._shapes[index]
            seen[shape] += 1
            if place < exempt or seen[shape] <= _ALIKE or self._counts[shape] <= 3 * _ALIKE:
                yield index

    def _keep(self, indexes: Iterable[int], share: float) -> None:
        """Add lines until that share of the room is used. The notes for the gaps take room too."""
        for index in indexes:
            if index in self._kept or not 0 <= index < len(self._lines):
                continue
            row = f"{index + 1}| {_clip(self._lines[index])}"
            notes = 1 - sum(i in self._kept or not 0 <= i < len(self._lines) for i in (index - 1, index + 1))
            rows = self._rows + 1 + notes
            size = self._bytes + len(row.encode(errors="replace")) + 1 + notes * _NOTE_BYTES
            if rows > max(self._limit * share, min(self._limit, 2)) or size > self._max_bytes * share:
                return
            self._kept[index], self._rows, self._bytes = row, rows, size

    def _gap(self, start: int, end: int) -> str:
        note = f"line {end} left out" if end == start + 1 else f"lines {start + 1}-{end} left out"
        shape, count = Counter(self._shapes[start:end]).most_common(1)[0]
        examples = [index for index in self._kept if self._shapes[index] == shape]
        if count > 1 and examples:
            note += f"; {count:,} like line {min(examples, key=lambda index: abs(index - start)) + 1}"
        return f"[{note}]"


@functools.cache
def _finder() -> Search:
    return searcher(_WEIGHTS)


def _troubles(lowered: str) -> list[tuple[float, int]]:
    """The weight and place of each word of bad news. Some may end a longer word, as in ValueError."""
    found = []
    for _, start, end in _finder()(lowered):
        word = lowered[start:end]
        starts_well = word in ("error", "exception") or not (start and lowered[start - 1].isalnum())
        if not word.isascii() or (starts_well and not _PART_OF_A_NAME.match(lowered, end)):
            found.append((_WEIGHTS[word], start))
    return found


def _clip(line: str) -> str:
    """The start of a long line, with its first trouble or else its end."""
    if len(line) <= MAX_LINE_LENGTH:
        return line
    half = MAX_LINE_LENGTH // 2
    trouble = next(
        (
            at
            for weight, at in _troubles(line.lower().encode(errors="replace").decode())
            if at > half and weight >= _ERROR
        ),
        len(line),
    )
    start = max(min(trouble - half // 3, len(line) - half), half)
    # At the edges of words, because the redactor would not know half a secret, or one without its name.
    head = re.sub(r"[^\s,\u2e80-\uffff]+$", "", line[:half])
    rest = re.sub(r"^[^,\s\u2e80-\uffff]*(?:\s+[^\s,]{12,})?", "", line[start : start + half])
    if start + half < len(line):
        rest = re.sub(r"[^\s,\u2e80-\uffff]+$", "", rest) + "[…]"
    return f"{head}[{len(line) - len(head) - len(rest):,} characters left out]{rest}"
