"""Secrets that no rule names: a generated word is hidden unless its shape or place makes it an identifier."""

import re
import string
from collections.abc import Container, Iterator

from nyashell.privacy.named_secrets import snake_case
from nyashell.privacy.rules import Span, outline
from nyashell.privacy.shapes import PUBLIC_KEY, SECRET_WORD, Role, password_oddness, role_of, shape_of

_LONG_WORD = re.compile(b"x" * 20 + b"x*")
_CLASSES = {"a": string.ascii_lowercase, "A": string.ascii_uppercase, "0": string.digits}
_CLASSES |= {"!": "!#%^*_+@$~-", ".": "./\\"}
_CLASS_TABLE = bytes(
    ord(next((name for name, members in _CLASSES.items() if chr(code) in members), " "))
    for code in range(256)
)
# In those classes: no part of a path, in both cases, and with a digit, a sign or two capitals inside.
_SHORT_WORD = re.compile(
    rb" (?=[^ .]{8})(?=[a0!]*+A)(?=[A0!]*+a)(?=[aA]*+[0!]|A*+a++A++a++A)[^ .]{8,64}+(?!\.?[^ .])"
)
_ENOUGH = 256  # of a word, to judge it
_REACH = 48  # of a label
_LINK = " \t\"'`\\:=>([{,"
_IN_URL = re.compile(r"://[^\s\"']*\Z")
_PATH_PART = re.compile("[^/]{20,}")
_FILE_ENDING = re.compile(r"\.(?:[a-z][a-z\d]{0,4}|service|socket|sqlite3?|parquet)\b")
_SECOND_HALF = re.compile(r"\.(?=[a-zA-Z]*\d)[a-zA-Z\d]{16,}")
_TAIL = re.compile(rf"(?:{_SECOND_HALF.pattern}|=*\s+[\w+/=]{{1,31}}(?=\s+-----END [A-Z ]*PRIVATE))?=*")
_LINE_END = re.compile(r"""["']?[,;]?\r?$""", re.MULTILINE)
_SETTING = re.compile(r"""[\s-]*+(?:\w++ (?![:=]))?["']?[\w.-]++["']? ?[:=] ?["']?""")
_NAME_END = re.compile(r'"?: |[(>]|=[^=\s]')
_RECORD = re.compile(r'\d:\d\d:\d|\S\t|\b1\d{9}|level=|\{"|^\u2026')
_COMMAND = re.compile(r"(?:[$#%] |COMMAND=|CMD \()[a-z./~]")
_AFTER_NOUN = re.compile("(?<=[a-z][ :])")
_SECRET_LEAD = re.compile(
    r"(?:(?:token|secret|password|credential|licen[sc]e|key)s?(?:_[a-z\d]+){0,2}"
    r"|(?:^|_)(?:login|o?auth|api|[cx]srf|crumb|[tka]))$"
)


def find_nameless(text: str, hidden: Container[tuple[int, int]]) -> Iterator[Span]:
    words = outline(text, b"+/_-")
    for found in _LONG_WORD.finditer(words):
        start, end = span = found.span()
        if span in hidden:
            continue
        if _is_secret(text, words, start, end):
            yield start, _TAIL.match(text, end).end(), "SECRET"  # type: ignore[union-attr]
        elif "/" in text[start:end] and _IN_URL.search(text, max(start - 100, 0), start + 2):
            for part in _PATH_PART.finditer(text, start, end):
                if shape_of(part[0][:_ENOUGH]) != "hash" and _is_secret(text, words, *part.span()):
                    yield *part.span(), "SECRET"
    for found in _SHORT_WORD.finditer(b" " + text.encode("ascii", "replace").translate(_CLASS_TABLE)):
        start, end = found.start(), found.end() - 1
        if (start, end) not in hidden and _is_password(text, words, start, end):
            yield start, end, "SECRET"


def _is_secret(text: str, words: bytes, start: int, end: int) -> bool:
    label = _label(text, words, start)
    if label == "identifier" or not (shape := shape_of(text[start:end][:_ENOUGH])):
        return False
    if shape != "key" and _FILE_ENDING.match(text, end):
        return False
    if label == "thing":
        return shape == "key" or (shape == "token" and _is_argument(text, start))
    return shape != "hash" or label == "variable" or _is_introduced(text, start, end)


def _is_password(text: str, words: bytes, start: int, end: int) -> bool:
    if (odd := password_oddness(text[start:end])) < 0.4 or _NAME_END.match(text, end):
        return False
    label = _label(text, words, start)
    if label == "identifier" or (label == "thing" and not _is_argument(text, start)):
        return False
    if label == "option" or SECRET_WORD.search(text, max(start - _REACH, 0), start):
        return True
    line = _lines_before(text, start)[-1]
    return odd > 0.5 and (not _is_record(line) or bool(SECRET_WORD.search(line)))


def _is_record(line: str) -> bool:
    """In a log's record, a generated word is nearly always an identifier."""
    return bool(_RECORD.search(line)) and not _COMMAND.search(line)


def _is_argument(text: str, start: int) -> bool:
    """As in "tool run WORD" or "user:WORD", where the noun before it is no label."""
    return bool(_AFTER_NOUN.match(text, start)) and not _is_record(_lines_before(text, start)[-1])


def _lines_before(text: str, start: int) -> list[str]:
    """The last is this place's own. One that is cut short starts with an ellipsis."""
    return (text[:start] if start <= 160 else "\u2026" + text[start - 160 : start]).split("\n")


def _label(text: str, words: bytes, start: int) -> Role:
    """Of the word before this place, on its line."""
    first = start - _REACH if start > _REACH else 0
    end = first + len(text[first:start].rstrip(_LINK))
    return role_of(text[words.rfind(b" ", first, end) + 1 or first : end])


def _is_introduced(text: str, start: int, end: int) -> bool:
    """Whether a hash is half a token or a setting's whole value, or the words before call it a secret."""
    if _SECOND_HALF.match(text, end):
        return True
    *above, line = _lines_before(text, start)
    if _LINE_END.match(text, end):
        if _SETTING.fullmatch(line):
            return True
        if not line.strip():  # under a heading
            line = next(filter(None, map(str.strip, reversed(above))), "")
            if line.endswith(":") and re.search("(?i)password|token|secret", line):
                return True
    if not SECRET_WORD.search(line := line[-_REACH:]):
        return False
    name = snake_case(" ".join("x" if "/" in word else word for word in line.split()))
    return bool(_SECRET_LEAD.search(name)) and not PUBLIC_KEY.search(name)
