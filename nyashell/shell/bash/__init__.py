"""The bash dialect. Its other half is hooks.bash."""

import os
import re
from collections.abc import Mapping

from nyashell.shell.dialect import Dialect, split_inserted

_HOOKS = os.path.join(os.path.dirname(__file__), "hooks.bash")

# Readline commands cannot be called from a function, so their keys go between a load and a take.
_READLINE_COMMANDS = {"expand": b"\x1e3", "candidates": b"\x1e4", "complete": b"\x1e5"}


class Bash(Dialect):
    name = "bash"
    widget_accept = Dialect.accept_key
    echo_end = b"\x1b[?2004l\r"

    def startup(
        self, nonce: str, login: bool, environment: Mapping[str, str]
    ) -> tuple[list[str], dict[str, str]]:
        # POSIX mode reads only $ENV, in login shells too; the hooks leave it and read the usual files.
        added = {"ENV": "$NYASHELL_HOOKS", "NYASHELL_HOOKS": _HOOKS, "NYASHELL_NONCE": nonce}
        if "ENV" in environment:
            added["NYASHELL_ENV"] = environment["ENV"]
        return ["--posix", *(["--login"] if login else [])], {**environment, **added}

    def request(self, operation: str, argument: bytes = b"") -> bytes:
        if operation in _READLINE_COMMANDS:
            return self.request("load", argument) + _READLINE_COMMANDS[operation] + self.request("take")
        if operation == "eof":
            return self.request("submit") + b"\x04"
        return super().request(operation, argument)

    def parse_history(self, listing: str) -> list[str]:
        return re.split(r"\n *\d+[* ] (?:\x1f|\?\?)", "\n" + listing.removesuffix("\n"))[1:]

    def parse_completions(self, line: str, listing: str) -> tuple[int, list[str]]:
        return split_inserted(line, listing, "=:<>;|&(")

    def parse_widgets(self, listing: str) -> dict[bytes, str]:
        bindings = re.findall(r'(?m)^"((?:\\.|[^"\\])+)":? "(.*)"$', listing)
        return {os.fsencode(_unescape(keys)): _unescape(code) for keys, code in bindings}


def _unescape(text: str) -> str:
    def character(found: re.Match[str]) -> str:
        if found[1]:
            return chr(ord(found[1][-1].upper()) ^ 0x40)
        return "\x1b" if found[2] in ("e", "M-") else found[2]

    return re.sub(r"\\C-(\\\\|.)|\\(M-|.)", character, text)
