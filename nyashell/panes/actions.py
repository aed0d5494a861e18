"""What a caller can do with a pane that its scope has given it. Every call blocks."""

import contextlib
import os
import re
import sys
import time
from collections.abc import Sequence
from typing import Any

from nyashell.panes.calls import call
from nyashell.panes.scope import Scope
from nyashell.panes.service import automation_problem
from nyashell.sessions.registry import SessionError, SessionRecord

Reply = dict[str, Any]
_MARGIN = 10.0  # beyond a time-out, for the pane to say that it has passed
_CLOSE_PATIENCE = 3.0


def require_enabled(scope: Scope) -> None:
    """The session's settings decide, not those that the caller's variables point at."""
    if scope.session:
        call(scope.session, "admit")
    elif problem := automation_problem():
        raise SessionError(problem)


def create(scope: Scope, *arguments: Any, **named: Any) -> SessionRecord:
    """See ``making.create``, which is slower to import."""
    from nyashell.panes import making

    return making.create(scope, *arguments, **named)


def describe(session: SessionRecord) -> Reply:
    reply: Reply = call(session, "describe")
    return reply


def describe_all(panes: Sequence[SessionRecord]) -> list[Reply]:
    found = []
    for pane in panes:
        with contextlib.suppress(SessionError):  # it is closing
            found.append(describe(pane))
    return found


def run(pane: SessionRecord, command: str) -> str:
    return str(call(pane, "pane.run", command=command))


def cancel(pane: SessionRecord, task_id: str) -> None:
    """Interrupts the command, or withdraws it if its question still waits."""
    call(pane, "pane.cancel", task_id=task_id)


def pane_of_task(scope: Scope, task_id: str) -> SessionRecord:
    for pane in scope.panes():
        if pane.pane == task_id.rpartition(".")[0]:
            return pane
    raise SessionError(f"this project has no task {task_id[:60]!r}; a task goes when its pane closes")


def wait(pane: SessionRecord, task_id: str, timeout: float | None) -> Reply:
    """``state`` is still running or asking if the time ran out."""
    patience = None if timeout is None else timeout + _MARGIN
    reply: Reply = call(pane, "pane.wait", patience, task_id=task_id, timeout=timeout)
    return reply


def wait_for_output(pane: SessionRecord, pattern: re.Pattern[str], timeout: float | None) -> Reply:
    """Searches what the pane has printed since its latest command began. ``match`` is None on time-out.

    The search runs here, so that a slow pattern cannot hold up the pane.
    """
    deadline, seen = None if timeout is None else time.monotonic() + timeout, -1
    while True:
        left = None if deadline is None else max(deadline - time.monotonic(), 0)
        reply = call(pane, "pane.output", None if left is None else left + _MARGIN, seen=seen, timeout=left)
        text, seen = reply["text"], reply["seen"]
        if found := pattern.search(text):
            start = text.rfind("\n", 0, found.start()) + 1
            line = text[start : found.end()] + text[found.end() :].partition("\n")[0]
            return {"pane_id": pane.pane, "match": found[0], "line": line, "state": reply["state"]}
        if left == 0:
            return {"pane_id": pane.pane, "match": None, "line": None, "state": reply["state"]}
        time.sleep(0.02)  # a flood of output is searched in batches


def read(pane: SessionRecord, lines: int = 0) -> str:
    return str(call(pane, "pane.read", lines=lines))


def send(pane: SessionRecord, text: str = "", keys: Sequence[str] = (), *, prose: bool = False) -> None:
    """``prose`` is a message for a coding agent: pasted, and not rated as a command."""
    call(pane, "pane.send", text=text, keys=list(keys), prose=prose)


def focus(scope: Scope, pane: SessionRecord) -> str:
    """Says when the user sees it: now, or later if their terminal is in use."""
    if not (scope.session and scope.session.pane) and _has_the_terminal():
        import subprocess

        from nyashell.panes import tmux

        if subprocess.call(tmux.viewer_command(pane)):
            raise SessionError(f"tmux could not show {pane.name}")
        os.write(1, tmux.ERASE_FAREWELL)
        return "now"
    return ask_to_show(scope, pane)


def ask_to_show(scope: Scope, pane: SessionRecord) -> str:
    if not scope.session:
        raise SessionError(f"there is no terminal to show it on; the user can type :panes {pane.pane}")
    return str(call(scope.session, "show", pane_id=pane.pane))


def close(pane: SessionRecord) -> None:
    from nyashell.panes import tmux

    with contextlib.suppress(SessionError):  # a pane that hangs must close too
        call(pane, "pane.closing", 1.0)
    tmux.run(pane.home, "kill-session", "-t", tmux.target(pane.pane))
    deadline = time.monotonic() + _CLOSE_PATIENCE
    while pane.id in (left.id for left in Scope(pane.kept_project, pane.home).panes()):
        if time.monotonic() > deadline:
            raise SessionError(f"{pane.name} has lost its terminal, but has not ended yet")
        time.sleep(0.005)


def _has_the_terminal() -> bool:
    try:
        return sys.stdout.isatty() and os.tcgetpgrp(0) == os.getpgrp()
    except OSError:
        return False
