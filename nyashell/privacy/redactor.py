"""Replaces secrets with stable placeholders, and turns those back."""

import re
import secrets
from collections.abc import Mapping

from nyashell.privacy.patterns import PATTERNS, SECRET_NAME

_PLACEHOLDER = re.compile(r"REDACTED_[A-Z]+_[0-9a-f]{6}")
_SECRET_VARIABLE = re.compile(rf"(?i){SECRET_NAME}(?:_|$)")
# A variable's name or a file's path only says where the secret is, and diagnosis needs that.
_POINTER = re.compile(r"\$[{(]?[A-Za-z_][\w ]*[})]?|(?:~|\.{0,2})(?:/[a-z_.][\w.-]*)+")
_NO_VALUE = re.compile(r"(?i)true|false|null|none|\*+|command|permission|invalid|expired|missing|required")
_SHORTEST_KNOWN_SECRET = 6


class Redactor:
    def __init__(self) -> None:
        self._placeholders: dict[str, str] = {}
        self._values: dict[str, str] = {}
        self._known: set[str] = set()

    def learn_variables(self, variables: Mapping[str, str]) -> None:
        """From now on, hide the values of secret-looking variables wherever they appear."""
        for name, value in variables.items():
            if _SECRET_VARIABLE.search(name) and _is_secret_value(value):
                self.learn(value)

    def learn(self, secret: str) -> None:
        if len(secret) >= _SHORTEST_KNOWN_SECRET:
            self._known.add(secret)

    def redact(self, text: str) -> str:
        for secret in sorted(self._known, key=len, reverse=True):
            if secret in text:
                text = text.replace(secret, self._placeholder("SECRET", secret))
        for pattern in PATTERNS:
            pieces, position = [], 0
            for found in pattern.expression.finditer(text):
                if _is_secret_value(found["value"]):
                    pieces += [text[position : found.start("value")]]
                    pieces += [self._placeholder(pattern.kind, self.restore(found["value"]))]
                    position = found.end("value")
            text = "".join([*pieces, text[position:]])
        return text

    def restore(self, text: str) -> str:
        return _PLACEHOLDER.sub(lambda found: self._values.get(found[0], found[0]), text)

    def _placeholder(self, kind: str, value: str) -> str:
        if value not in self._placeholders:
            # Random, so that one in a resumed conversation cannot stand for a different secret.
            placeholder = f"REDACTED_{kind}_{secrets.token_hex(3)}"
            self._placeholders[value], self._values[placeholder] = placeholder, value
        return self._placeholders[value]


def has_placeholder(text: str) -> bool:
    return bool(_PLACEHOLDER.search(text))


def _is_secret_value(value: str) -> bool:
    return not any(shape.fullmatch(value) for shape in (_PLACEHOLDER, _POINTER, _NO_VALUE))
