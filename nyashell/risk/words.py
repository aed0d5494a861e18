"""Turns a word as typed into the words that a program would get, as far as text alone can tell."""

import re
from collections.abc import Callable
from typing import NamedTuple

#: A variable's value, or None if it is not known. SEPARATOR stands between the items of "$@".
Lookup = Callable[[str], str | None]
SEPARATOR = "\0"

_MAX_BRACE_WORDS = 256
_MAX_BRACE_LENGTH = 2000
_MAX_VALUE_LENGTH = 4096
_SPECIAL = re.compile(r"""[\\'"$`]""")
_VARIABLE = (
    r"\$(?P<name>[A-Za-z_]\w*|[\d@*])|\$\{(?P<braced>\w+|[@*])(?::?(?P<op>[-?])(?P<other>[\w /.~-]*))?\}"
)
_PIECE = re.compile(
    r"""\\(?P<escaped>.)|\$'(?P<ansi>(?:\\.|[^'\\])*+)'|'(?P<single>[^']*)'"""
    rf"""|\$?"(?P<double>(?:\\.|[^"\\])*+)"|{_VARIABLE}|(?P<bare>[^\\'"$`]+|.)""",
    re.DOTALL,
)
_QUOTED_PIECE = re.compile(rf"""\\(?P<escaped>[$`"\\\n])|{_VARIABLE}|(?P<opaque>\$[({{\[#?$!-]|`)""")
_BRACES = r"""(?s)((?:[^\\'"${`]|\\.|'[^']*'|"[^"]*"|\$\{[^}]*\}|\$\w+)*+)\{([^{}'",]*,[^{}'"]*)\}(.*)"""


class Word(NamedTuple):
    text: str  # quotes removed; what cannot be expanded is left as written
    raw: str
    computed: bool
    pattern: str  # the text as a glob, in which quoted characters match only themselves


def literal(text: str) -> Word:
    return Word(text, text, False, text)


def unquote(raw: str) -> Word:
    return _Expansion(None, False).word(raw) if _SPECIAL.search(raw) else Word(raw, raw, False, raw)


def expand(word: Word, lookup: Lookup, *, splits: bool) -> list[Word]:
    """Braces and variables. ``splits`` is for shells that split an unquoted value at spaces."""
    if not word.computed and "{" not in word.raw:
        return [word]
    known = re.sub(r"\$\(pwd\)|`pwd`", "${PWD}", word.raw)
    if "$(" in known or "`" in known:
        return [word]
    words: list[Word] = []
    for raw in _expand_braces(known):
        whole = _Expansion(lookup, splits).word(raw)
        for text, pattern in zip(whole.text.split(SEPARATOR), whole.pattern.split(SEPARATOR), strict=True):
            if text or (raw.strip("\"'") != "$@" and ('"' in raw or "'" in raw)):
                words.append(Word(text, "" if words else word.raw, whole.computed, pattern))
    return words


def _expand_braces(raw: str) -> list[str]:
    finished: list[str] = []
    waiting = [raw]
    while waiting:
        current = waiting.pop()
        room = len(current) < _MAX_BRACE_LENGTH and len(finished) + len(waiting) < _MAX_BRACE_WORDS
        if room and "," in current and (found := re.fullmatch(_BRACES, current)):
            waiting += [found[1] + choice + found[3] for choice in reversed(found[2].split(","))]
        else:
            finished.append(current)
    return finished


def _inert(text: str) -> str:
    return re.sub(r"[*?\[]", r"[\g<0>]", text)


class _Expansion:
    def __init__(self, lookup: Lookup | None, splits: bool) -> None:
        self._lookup = lookup
        self._splits = splits
        self._computed = False

    def word(self, raw: str) -> Word:
        texts, patterns = [], []
        for piece in _PIECE.finditer(raw):
            kind = piece.lastgroup or ""
            if kind == "bare":
                text = pattern = piece[0]
                self._computed |= text == "`" or (text == "$" and piece.end() < len(raw))
            elif kind in ("escaped", "ansi", "single", "double"):
                text = self._quoted(kind, piece[kind])
                pattern = _inert(text)
            else:
                text = self._variable(piece)
                text = re.sub(r"\s+", SEPARATOR, text) if self._splits else text
                pattern = text if self._splits else _inert(text)
            texts.append(text)
            patterns.append(pattern)
        pattern = "".join(patterns)
        if pattern.startswith("~") and not raw.startswith("~"):
            pattern = "./" + pattern
        return Word("".join(texts), raw, self._computed, pattern)

    def _quoted(self, kind: str, inner: str) -> str:
        if kind == "double":
            return _QUOTED_PIECE.sub(self._within_quotes, inner) if _SPECIAL.search(inner) else inner
        if kind == "ansi":
            # Python warns about escapes that it does not know, so their backslashes are doubled.
            known = re.sub(r"""\\([^abfnrtvxuU0-7'"\\])|(\\.)""", _protect_escape, inner, flags=re.DOTALL)
            text = known.encode("latin-1", "backslashreplace").decode("unicode_escape", "replace")
            return text.partition("\0")[0]
        return "" if kind == "escaped" and inner == "\n" else inner

    def _within_quotes(self, piece: re.Match[str]) -> str:
        if piece.lastgroup == "escaped":
            return piece["escaped"].strip("\n")
        if piece.lastgroup == "opaque":
            self._computed = True
            return piece[0]
        return self._variable(piece)

    def _variable(self, piece: re.Match[str]) -> str:
        value = self._lookup(piece["name"] or piece["braced"]) if self._lookup else None
        if value == "" and piece["op"]:
            value = piece["other"] if piece["op"] == "-" else None  # ${x:?} stops the command
        if value is None or len(value) > _MAX_VALUE_LENGTH:
            self._computed = True
            return piece[0]
        return value


def _protect_escape(found: re.Match[str]) -> str:
    return found[2] or "\\\\" + found[1]
