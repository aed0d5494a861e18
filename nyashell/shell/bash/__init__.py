"""The bash dialect. Its other half is hooks.bash."""

import os
import re
from collections.abc import Mapping

_HOOKS = os.path.join(os.path.dirname(__file__), "hooks.bash")

# hooks.bash binds these.
_REQUEST, _ACCEPT, _EXPAND_HISTORY, _LIST_COMPLETIONS, _COMPLETE = (
    b"\x1b[7717;%d~" % number for number in range(1, 6)
)
# Readline commands cannot be called from a function, so their keys go between a load and a take.
_READLINE_COMMANDS = {"expand": _EXPAND_HISTORY, "candidates": _LIST_COMPLETIONS, "complete": _COMPLETE}


class Bash:
    name = "bash"
    accept_key = _ACCEPT
    echo_end = b"\x1b[?2004l\r"
    editor_noise = re.compile(rb"\x1b\[\?2004[hl]\r?|\r\x1b\[K\r?|\x1b\[\?1034h")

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
        # Only printable ASCII crosses the terminal driver; printf %b restores the rest.
        escaped = argument.replace(b"\0", b"").decode("latin-1").encode("unicode_escape")
        return b"%b%b %b\x1f" % (_REQUEST, operation.encode(), escaped)

    def parse_history(self, listing: str) -> list[str]:
        return re.split(r"\n *\d+[* ] (?:\x1f|\?\?)", "\n" + listing.removesuffix("\n"))[1:]

    def parse_completions(self, line: str, listing: str) -> tuple[int, list[str]]:
        if listing == line:
            return len(line), []
        kept = line[: len(os.path.commonprefix([line, listing]))]
        words = re.finditer(r"\\.|([\s=:<>;|&(])", kept)
        start = max((found.end() for found in words if found[1]), default=0)
        return start, re.findall(r"""(?:\\.|"[^"]*"|'[^']*'|\S)+""", listing[start:])
