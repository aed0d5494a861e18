"""What differs between bash and other shells, as seen from outside the hook script."""

import os
import re
from collections.abc import Mapping
from typing import Protocol


class Dialect(Protocol):
    name: str
    #: Makes the shell's hidden editor accept its buffer.
    accept_key: bytes
    #: The last thing the hidden editor prints after it accepts a line.
    echo_end: bytes
    #: What the hidden editor prints while it only waits.
    editor_noise: re.Pattern[bytes]

    def startup(
        self, nonce: str, login: bool, environment: Mapping[str, str]
    ) -> tuple[list[str], dict[str, str]]:
        """The arguments and environment that start the shell with our hooks."""

    def request(self, operation: str, argument: bytes = b"") -> bytes:
        """The keys that make the idle shell carry out one operation of the hook script."""

    def parse_history(self, listing: str) -> list[str]:
        """The entries in a reply to ``history``, oldest first."""

    def parse_completions(self, line: str, listing: str) -> tuple[int, list[str]]:
        """Where the word under completion starts, and its candidates, from a reply to ``candidates``."""


def dialect_for(shell_path: str) -> Dialect | None:
    if os.path.basename(shell_path).startswith("bash"):
        from nyashell.shell.bash import Bash

        return Bash()
    return None
