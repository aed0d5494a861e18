"""What differs between the shells, as seen from outside their hook scripts."""

import importlib
import os
import re
from abc import ABC, abstractmethod
from collections.abc import Mapping

NAMES = ("bash", "zsh", "fish")
#: Every hook script binds these. They hold no ESC, which vi mode and fish 4 would interpret.
REQUEST_KEY, ACCEPT_KEY = b"\x1e1", b"\x1e2"


class Dialect(ABC):
    name: str
    #: Makes the shell's hidden editor accept its buffer.
    accept_key = ACCEPT_KEY
    #: What follows a ``widget`` request. Empty where the widget runs at once, and would read it as keys.
    widget_accept = b""
    #: The last thing the hidden editor prints after it accepts a line, if no mark says so.
    echo_end = b""
    #: The hidden editor drawing a prompt that has lost its marks.
    unmarked_prompt: re.Pattern[bytes] | None = None

    @abstractmethod
    def startup(
        self, nonce: str, login: bool, environment: Mapping[str, str]
    ) -> tuple[list[str], dict[str, str]]:
        """The arguments and environment that start the shell with our hooks."""

    def request(self, operation: str, argument: bytes = b"") -> bytes:
        """The keys that make the idle shell carry out one operation of the hook script."""
        # Only printable ASCII crosses the terminal driver; printf %b restores the rest.
        escaped = argument.replace(b"\0", b"").decode("latin-1").encode("unicode_escape")
        return b"%b%b %b\0" % (REQUEST_KEY, operation.encode(), escaped)

    def parse_history(self, listing: str) -> list[str]:
        """The entries in a reply to ``history``, oldest first."""
        return [entry for entry in listing.split("\0") if entry]

    @abstractmethod
    def parse_completions(self, line: str, listing: str) -> tuple[int, list[str]]:
        """Where the word under completion starts, and its candidates, from a reply to ``candidates``."""

    @abstractmethod
    def parse_widgets(self, listing: str) -> dict[bytes, str]:
        """The keys that run code of the user's own, each with the argument for ``widget``."""


def split_inserted(line: str, listing: str, breaks: str) -> tuple[int, list[str]]:
    """For a ``listing`` that is the line with every candidate inserted in place of its last word."""
    if listing == line:
        return len(line), []
    kept = line[: len(os.path.commonprefix([line, listing]))]
    words = re.finditer(rf"\\.|([\s{breaks}])", kept)
    start = max((found.end() for found in words if found[1]), default=0)
    return start, re.findall(r"""(?:\\.|"[^"]*"|'[^']*'|\S)+""", listing[start:])


def dialect_for(shell_path: str) -> Dialect | None:
    for name in NAMES:
        if os.path.basename(shell_path).startswith(name):
            dialect: Dialect = getattr(importlib.import_module(f"nyashell.shell.{name}"), name.title())()
            return dialect
    return None
