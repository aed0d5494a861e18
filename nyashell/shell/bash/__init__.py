"""The bash dialect. Its other half is hooks.bash."""

import os
import re
import shlex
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
        commands, _, macros = (_bindings(part) for part in f"\n{listing}".partition("\nmacros"))
        widgets = {keys: _macro_code(text, commands) for keys, text in macros.items()} | commands
        return {os.fsencode(keys): code for keys, code in widgets.items() if code}


def _bindings(listing: str) -> dict[str, str]:
    found = re.findall(r'(?m)^"((?:\\.|[^"\\])+)":? "(.*)"$', listing)
    return {_unescape(keys): _unescape(text) for keys, text in found}


def _macro_code(text: str, commands: dict[str, str]) -> str:
    """Code with the effect of a readline macro, for the kinds of macro that people use."""
    typed = text.rstrip("\r\n")
    if typed.isprintable():
        code = f"READLINE_LINE+={shlex.quote(typed)}"
    elif expanded := re.search("`([^`]+)`\x1b\x05", text):  # as fzf changes directory
        code = f"__nyashell_code=$({expanded[1]}) && [[ $__nyashell_code ]] && READLINE_LINE=$__nyashell_code"
    else:
        return next((code for keys, code in commands.items() if text.startswith(keys)), "")
    entered = " && __nyashell_entered=1" if {"\r", "\n"} & set(text) else ""
    return f"{code} && READLINE_POINT=${{#READLINE_LINE}}{entered}"


def _unescape(text: str) -> str:
    def character(found: re.Match[str]) -> str:
        if found[1]:
            return chr(ord(found[1][-1].upper()) ^ 0x40)
        return "\x1b" if found[2] in ("e", "M-") else found[2]

    return re.sub(r"\\C-(\\\\|.)|\\(M-|.)", character, text)
