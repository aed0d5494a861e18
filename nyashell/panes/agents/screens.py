"""Guesses from the end of an agent's screen. A guess is never that the work is done."""

import re

from nyashell.panes.agents.kinds import Kind
from nyashell.panes.agents.status import Status

TAIL_LINES = 20
_LINE_LENGTH = 300
_FOOTER_LINES = 3
_FLAGS = re.IGNORECASE | re.MULTILINE
#: How a dialog ends, in any agent. An answer that quotes these has the agent's input box below it.
_FOOTER = re.compile(
    r"enter (to )?(confirm|continue|select)|enter to \w+ . esc to"
    r"|([\[(]y(es)?/n(o)?[\])]|(pass(word|phrase)|api key|token|code)[^\n]{0,40}[:>])\W{0,4}\Z",
    _FLAGS,
)
_ANY_AGENT = (
    r"^[ │┃]*[\u276f\u203a●▶] ?\d\. ",
    r"do you trust\b",
    r"trust this (folder|directory|workspace)",
)


def open_dialog(screen: str) -> str:
    """The line that shows a dialog to be open, or nothing."""
    footer = "\n".join(_tail(screen)[-_FOOTER_LINES:])
    return _line_of(found) if (found := _FOOTER.search(footer)) else ""


def infer(kind: Kind, screen: str) -> Status:
    tail = "\n".join(_tail(screen))
    found = re.search("|".join((*kind.blocked, *_ANY_AGENT)), tail, _FLAGS)
    if reason := _line_of(found) if found else open_dialog(screen):
        return Status("blocked", "inferred", reason)
    working = any(re.search(pattern, tail, _FLAGS) for pattern in kind.working)
    return Status("working" if working else "idle", "inferred")


def _tail(screen: str) -> list[str]:
    return [line[:_LINE_LENGTH].rstrip() for line in screen.splitlines() if line.strip()][-TAIL_LINES:]


def _line_of(found: re.Match[str]) -> str:
    start = found.string.rfind("\n", 0, found.start()) + 1
    return found.string[start:].partition("\n")[0].strip(" │┃")
