"""The fish dialect, for versions 3.4 and later. Its other half is hooks.fish."""

import os
import re
from collections.abc import Mapping

from nyashell.shell.dialect import Dialect

_HOOKS = os.path.join(os.path.dirname(__file__), "hooks.fish")
_NAMED_KEYS = {"up": "\x1b[A", "down": "\x1b[B", "right": "\x1b[C", "left": "\x1b[D", "escape": "\x1b"}


class Fish(Dialect):
    name = "fish"

    def startup(
        self, nonce: str, login: bool, environment: Mapping[str, str]
    ) -> tuple[list[str], dict[str, str]]:
        # The hidden editor must neither wait for the terminal's answers nor mark a prompt nobody sees.
        arguments = ["--features=no-query-term,no-mark-prompt", "--init-command=source $NYASHELL_HOOKS"]
        added = {"NYASHELL_HOOKS": _HOOKS, "NYASHELL_NONCE": nonce}
        return [*arguments, *(["--login"] if login else [])], {**environment, **added}

    def request(self, operation: str, argument: bytes = b"") -> bytes:
        if operation == "abbreviate":
            return self.request("load", argument) + b"\x1e3" + self.request("take")
        return super().request(operation, argument) + b"\x1e4" * (operation == "eof")

    def parse_history(self, listing: str) -> list[str]:
        return [entry for entry in super().parse_history(listing)[::-1] if not entry.startswith(" ")]

    def parse_completions(self, line: str, listing: str) -> tuple[int, list[str]]:
        word, *candidates = listing.split("\0")
        return len(line) - len(word), list(dict.fromkeys(filter(None, candidates)))

    def parse_widgets(self, listing: str) -> dict[bytes, str]:
        fields = listing.split("\0")
        bindings = zip(fields[::2], fields[1::2], strict=False)
        return {os.fsencode(_key_bytes(keys)): code for keys, code in bindings}


def _key_bytes(keys: str) -> str:
    """fish 3 gives the bytes themselves; fish 4 gives names such as ``ctrl-x,alt-c``."""
    if not keys.isprintable():
        return keys
    sequence = ""
    for key in keys.split(","):
        modifiers, name = re.split(r"(?=[^-]*.$)", key or ",", maxsplit=1)
        name = _NAMED_KEYS.get(name, name)
        if "ctrl-" in modifiers and len(name) == 1:
            name = chr(ord(name) & 0x1F)
        elif modifiers.replace("alt-", "") or not (len(name) == 1 or name.startswith("\x1b")):
            return ""
        sequence += "\x1b" * ("alt-" in modifiers) + name
    return sequence
