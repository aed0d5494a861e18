"""Replaces secrets and names with stable placeholders, and turns those back."""

import fnmatch
import itertools
import operator
import re
import secrets
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence

from nyashell.keywords import Search, searcher
from nyashell.privacy import placeholders
from nyashell.privacy.named_secrets import is_distinctive, is_secret
from nyashell.privacy.names import find_names, is_private_host
from nyashell.privacy.patterns import find_secrets
from nyashell.privacy.placeholders import PLACEHOLDER
from nyashell.privacy.quoting import quote_after
from nyashell.privacy.rules import Span

_SHORTEST_KNOWN_SECRET = 6
_WORDY = re.compile("[A-Za-z0-9]")


class _Known:
    """Values to hide wherever they appear, even with nothing around them that tells."""

    def __init__(self, *, whole_words: bool) -> None:
        self._whole_words = whole_words
        self._kinds: dict[str, str] = {}
        self._search: tuple[Search, list[str]] = (searcher([]), [])

    def add(self, value: str, kind: str) -> None:
        self._kinds.setdefault(value, kind)

    def find(self, text: str) -> Iterator[Span]:
        search, kinds = self._search
        if len(kinds) < len(self._kinds):
            known = self._kinds.copy()  # another thread may be adding to it
            search, kinds = self._search = searcher(known), list(known.values())
        for index, start, end in search(text):
            if not (self._whole_words and _WORDY.search(text[start - 1 : start] + text[end : end + 1])):
                yield start, end, kinds[index]


class Redactor:
    def __init__(self) -> None:
        self._placeholders: dict[tuple[str, bool], str] = {}
        self._values: dict[str, str] = {}
        # From a random start, so that one in a resumed conversation does not stand for another value.
        self._numbers = itertools.count(secrets.randbits(24))
        self._secrets, self._hosts = _Known(whole_words=False), _Known(whole_words=True)
        self._seen_variables: set[tuple[str, str]] = set()
        self._own_patterns: list[re.Pattern[str]] = []
        self._exceptions: re.Pattern[str] | None = None

    def configure(self, patterns: Sequence[str], exceptions: Sequence[str]) -> None:
        """The user's own expressions to hide, and values to leave, in which * is a wildcard."""
        self._own_patterns = [re.compile(pattern, re.MULTILINE) for pattern in patterns]
        either = "|".join(map(fnmatch.translate, exceptions))
        self._exceptions = re.compile(either, re.IGNORECASE) if exceptions else None

    def learn_variables(self, variables: Mapping[str, str]) -> None:
        """From now on, hide the values of secret-looking variables wherever they appear."""
        for name, value in variables.items() - self._seen_variables:
            value = _encodable(value).strip()
            if is_secret(name, value):
                for part in (
                    value,
                    *(line for line in value.splitlines() if len(line) >= 16 and line[0] != "-"),
                ):
                    self.learn(part)
            elif "://" in value:
                self.mask_secrets(value)
            elif name in ("HOSTNAME", "HOST", "hostname") and is_private_host(value):
                self._hosts.add(value, "HOST")
        self._seen_variables = set(variables.items())

    def learn(self, secret: str) -> None:
        if len(secret) >= _SHORTEST_KNOWN_SECRET and secret not in ("REDACTED", *placeholders.SECRET_KINDS):
            self._secrets.add(_encodable(secret), "SECRET")

    def mask_secrets(self, text: str) -> str:
        """For what stays on this machine, where hosts and addresses may be read."""
        return self._hide([_encodable(text)], self._find_secrets, self._secrets)[0]

    def redact(self, text: str) -> str:
        """For what leaves this machine."""
        return self.redact_together([text])[0]

    def redact_together(self, texts: Iterable[str]) -> list[str]:
        """What one text shows to be a secret or a host is hidden in them all."""
        masked = self._hide(list(map(_encodable, texts)), self._find_secrets, self._secrets)
        return self._hide(masked, find_names, self._hosts)

    def reveal_names(self, text: str) -> str:
        """Hosts and addresses come back. Secrets do not."""
        return PLACEHOLDER.sub(
            lambda found: found[0] if placeholders.is_for_secret(found) else self._value(found), text
        )

    def restore(self, text: str) -> str:
        return PLACEHOLDER.sub(self._value, text)

    def restore_command(self, command: str) -> str:
        """Like ``restore``, with each value quoted as its place in the command requires."""
        return PLACEHOLDER.sub(
            lambda found: quote_after(command[: found.start()], self._value(found)), command
        )

    def holds_secret(self, text: str) -> bool:
        """Whether restoring it would bring in a secret."""
        return any(map(placeholders.is_for_secret, PLACEHOLDER.finditer(text)))

    def _value(self, found: re.Match[str]) -> str:
        return self._values.get(placeholders.as_issued(found), found[0])

    def _find_secrets(self, text: str) -> Iterator[Span]:
        yield from find_secrets(text)
        for pattern in self._own_patterns:
            for found in pattern.finditer(text):
                yield *found.span(found.lastindex or 0), "SECRET"

    def _hide(self, texts: list[str], find: Callable[[str], Iterable[Span]], known: _Known) -> list[str]:
        found = [list(find(text)) for text in texts]
        for text, spans in zip(texts, found, strict=True):
            for value, kind in {text[start:end]: kind for start, end, kind in spans if kind != "IP"}.items():
                telling = kind in placeholders.NAME_KINDS or is_distinctive(value)
                if telling and not has_placeholder(value):
                    known.add(value, kind)
        return [
            self._replace(text, [*spans, *known.find(text)]) for text, spans in zip(texts, found, strict=True)
        ]

    def _replace(self, text: str, spans: list[Span]) -> str:
        pieces: list[str] = []
        position = 0
        for start, end, kind in _merged(spans):
            pieces += text[position:start], self._stand_in(kind, text[start:end])
            position = end
        return "".join([*pieces, text[position:]])

    def _stand_in(self, kind: str, value: str) -> str:
        if not value or (self._exceptions and self._exceptions.match(value)):
            return value
        key = (value, kind in placeholders.NAME_KINDS)
        if key not in self._placeholders:
            if has_placeholder(value):  # hidden before, in whole or in part
                return value if key[1] else re.sub(_AROUND_PLACEHOLDERS, self._hide_rest, value)
            placeholder = placeholders.spell(kind, next(self._numbers))
            self._values[placeholder], self._placeholders[key] = value, placeholder
        return self._placeholders[key]

    def _hide_rest(self, found: re.Match[str]) -> str:
        return self._stand_in("SECRET", found["rest"]) if found["rest"] else found[0]


_AROUND_PLACEHOLDERS = re.compile(rf"{PLACEHOLDER.pattern}|(?P<rest>(?:(?!REDACTED)\S){{6,}})")


def has_placeholder(text: str) -> bool:
    return "redacted" in text.lower() and bool(PLACEHOLDER.search(text))


def _merged(spans: list[Span]) -> Iterator[Span]:
    """In order, with those that overlap joined."""
    spans.sort(key=operator.itemgetter(0))
    first, last, first_kind = 0, 0, ""
    for start, end, kind in spans:
        if start >= last:
            if first_kind:
                yield first, last, first_kind
            first, first_kind = start, kind
        last = max(last, end)
    if first_kind:
        yield first, last, first_kind


def _encodable(text: str) -> str:
    """A byte that was not UTF-8 can be neither sent as JSON nor stored."""
    return text.encode(errors="replace").decode()
