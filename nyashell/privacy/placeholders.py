"""The words that stand for hidden values."""

import re

NAME_KINDS = ("HOST", "IP", "EMAIL")
SECRET_KINDS = ("SECRET", "PASSWORD", "TOKEN", "KEY")
# Models change the case of a host, and escape underscores in Markdown.
PLACEHOLDER = re.compile(rf"(?i)REDACTED\\?_({'|'.join(NAME_KINDS + SECRET_KINDS)})\\?_([\da-f]{{6}})")
_UNFINISHED = re.compile(
    r"(?i)(?:\bR(?:E(?:D(?:A(?:C(?:TE?)?)?)?)?)?|(?-i:R[EDACT]{0,6})|REDACTED[\w\\]{0,17})\Z"
)


def spell(kind: str, number: int) -> str:
    return f"REDACTED_{kind}_{number % (1 << 24):06x}"


def as_issued(found: re.Match[str]) -> str:
    return spell(found[1].upper(), int(found[2], 16))


def is_for_secret(found: re.Match[str]) -> bool:
    return found[1].upper() in SECRET_KINDS


def split_unfinished(text: str) -> tuple[str, str]:
    """The text of a stream so far, and its end if that may yet become a placeholder."""
    whole = max((found.end() for found in PLACEHOLDER.finditer(text)), default=0)
    found = _UNFINISHED.search(text, max(whole, len(text) - 26))
    return (text[: found.start()], found[0]) if found else (text, "")
