"""The zsh dialect. Its other half is hooks.zsh."""

import os
import re
from collections.abc import Mapping

from nyashell.shell.dialect import Dialect, split_inserted

# These move through zsh's own editor state, which lasts for no more than one key here.
_EDITOR_WIDGETS = re.compile(r"-line-or-|history-.*search-(up|down|back|for)|autosuggest|edit-command-line")


class Zsh(Dialect):
    name = "zsh"
    unmarked_prompt = re.compile(rb"(?s)(?:\x1b\[\d*m\x0f?){3}\x1b\[J.+|\x1b\[K\x1b\[\d+C[^\n]+\x1b\[\d+D")

    def startup(
        self, nonce: str, login: bool, environment: Mapping[str, str]
    ) -> tuple[list[str], dict[str, str]]:
        added = {"ZDOTDIR": os.path.dirname(__file__), "NYASHELL_NONCE": nonce}
        if "ZDOTDIR" in environment:
            added["NYASHELL_ZDOTDIR"] = environment["ZDOTDIR"]
        return ["--login"] if login else [], {**environment, **added}

    def request(self, operation: str, argument: bytes = b"") -> bytes:
        # A widget cannot leave status 130 behind.
        return b"\x03" if operation == "interrupt" else super().request(operation, argument)

    def parse_completions(self, line: str, listing: str) -> tuple[int, list[str]]:
        start, candidates = split_inserted(line, listing, "<>;|&(")
        return start, list(dict.fromkeys(candidates))

    def parse_widgets(self, listing: str) -> dict[bytes, str]:
        fields = listing.split("\0")
        bindings = zip(fields[::2], fields[1::2], strict=False)
        return {os.fsencode(keys): name for keys, name in bindings if not _EDITOR_WIDGETS.search(name)}
