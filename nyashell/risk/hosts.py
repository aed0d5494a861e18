"""The hosts that a command's arguments name."""

import re
from collections.abc import Sequence

from nyashell.risk.words import Word

UNKNOWN = "?"
_URL = r"(?i)(?<![\w+.-])(?!file:|s3:|gs:)[a-z][\w+.-]{0,20}://([^\s/?#\\]*)"
_REMOTE_PATH = r"((?:[^\s/:@]+@)?(?:\[[^\]]+\]|[^\s/:]+)):(?!//)"
_HOST = r"(?:[^/]*@)?(\[[^\]]+\]|[^/:?#]*)"
_RECORD_TYPES = "(?i)a|aaaa|any|axfr|caa|cname|dnskey|ds|in|mx|ns|ptr|soa|srv|txt"


def named_hosts(words: Sequence[Word], addresses: Sequence[Word], paths: Sequence[Word]) -> tuple[str, ...]:
    """URLs among the ``words``, the ``addresses`` themselves, and the HOST of each HOST:PATH in ``paths``."""
    found = [authority for word in words if "://" in word.text for authority in re.findall(_URL, word.text)]
    found += [word.text for word in words if re.match(r"[\w.-]+@[\w.-]+:", word.text)]
    found += [remote[1] for word in paths if (remote := re.match(_REMOTE_PATH, word.text))]
    found += [UNKNOWN for word in paths if word.computed and word.text[0] in "$`"]
    found += [word.text for word in addresses if "://" not in word.text and _could_be_host(word.text)]
    return tuple(dict.fromkeys(filter(None, map(_host, found))))


def _could_be_host(text: str) -> bool:
    return (
        not (text.isdigit() and len(text) <= 5) and text[:1] != "+" and not re.fullmatch(_RECORD_TYPES, text)
    )


def _host(address: str) -> str:
    found = re.match(_HOST, address)
    host = found[1].strip("[]").lower() if found else ""
    return UNKNOWN if re.search(r"[$`{?]", host) or address == UNKNOWN else host
