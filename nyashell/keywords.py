"""Finds many fixed strings in one pass.

Two libraries, because ahocorasick-rs has no wheels for Python 3.15, and daachorse has none for ARM Linux.
"""

import sys
from collections.abc import Callable, Iterable

#: From text to each match's index among the words, its start and its end.
Search = Callable[[str], list[tuple[int, int, int]]]


def searcher(words: Iterable[str], *, overlapping: bool = False) -> Search:
    """Unless ``overlapping``, the leftmost match wins, and of those the longest."""
    if not (listed := list(words)):
        return lambda text: []
    return _build(listed, overlapping)


if sys.version_info < (3, 15):
    from ahocorasick_rs import AhoCorasick, Implementation, MatchKind

    _MANY_CHARACTERS = 5000  # a large set gets the automaton that is quickest to build

    def _build(words: list[str], overlapping: bool) -> Search:
        kind = MatchKind.Standard if overlapping else MatchKind.LeftmostLongest
        form = Implementation.NoncontiguousNFA if sum(map(len, words)) > _MANY_CHARACTERS else None
        automaton = AhoCorasick(words, kind, False, form)
        return lambda text: automaton.find_matches_as_indexes(text, overlapping)

else:
    from daachorse import MATCH_KIND_LEFTMOST_LONGEST, MATCH_KIND_STANDARD, CharwiseDoubleArrayAhoCorasick

    def _build(words: list[str], overlapping: bool) -> Search:
        kind = MATCH_KIND_STANDARD if overlapping else MATCH_KIND_LEFTMOST_LONGEST
        automaton = CharwiseDoubleArrayAhoCorasick(words, kind)
        find = automaton.find_overlapping if overlapping else automaton.find
        return lambda text: [(index, start, end) for start, end, index in find(text)]
