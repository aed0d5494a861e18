"""Makes a pane. What it starts with travels in a private file, never on tmux's command line."""

import contextlib
import json
import os
import re
import sys
import time
from collections.abc import Mapping

from nyashell.panes import tmux
from nyashell.panes.calls import TimedOutError, call
from nyashell.panes.scope import Scope
from nyashell.panes.service import automation_problem, pane_setup
from nyashell.sessions.registry import SessionError, SessionRecord, private_root
from nyashell.shell.process import inherited_environment

MAX_PANES = 32
_START_PATIENCE = 30.0
#: These describe the caller's own terminal or process, not the work.
_NOT_PASSED_ON = re.compile(
    r"TERM|TERM_PROGRAM(_VERSION)?|TERMCAP|TMUX(_PANE)?|STY|COLUMNS|LINES|SHLVL|OLDPWD|_|(GPG|SSH)_TTY"
    r"|CLAUDECODE|CLAUDE_CODE_(ENTRYPOINT|SESSION_ID|SSE_PORT)|CODEX_(THREAD_ID|SANDBOX.*)"
)


def create(
    scope: Scope,
    directory: str | None = None,
    environment: Mapping[str, str] | None = None,
    name: str = "",
    pane_id: str = "",
    inherited: Mapping[str, str] | None = None,
) -> SessionRecord:
    """Returns once the pane is at an idle prompt. ``environment`` is added to ``inherited``, by
    default this process's variables."""
    tmux.program()
    if not scope.session and (problem := automation_problem()):
        raise SessionError(problem)
    setup = call(scope.session, "admit") if scope.session else pane_setup()
    if name and not re.fullmatch(r"[\w-]{1,32}", name):
        raise SessionError("a name is up to 32 letters, digits, - and _")
    if len(panes := scope.panes()) >= MAX_PANES:
        raise SessionError(f"a project may have {MAX_PANES} panes; close one first")
    if any(name in (pane.name, pane.pane) for pane in panes):
        raise SessionError(f"this project already has a pane called {name}")
    directory = directory or (scope.session.directory if scope.session else scope.project)
    if not (os.path.isdir(directory) and os.access(directory, os.X_OK)):
        raise SessionError(f"{directory} is not a folder that can be entered")
    inherited = inherited or inherited_environment()
    passed = {key: text for key, text in inherited.items() if not _NOT_PASSED_ON.fullmatch(key)}
    # The session has the last word on where the settings are, so that no caller can start an unguarded pane.
    variables = setup["defaults"] | passed | dict(environment or {}) | setup["fixed"]
    pane_id = pane_id or f"pane-{os.urandom(3).hex()}"
    start = {
        "pane": pane_id,
        "name": name or pane_id,
        "project": scope.project,
        "directory": os.path.abspath(directory),
        "shell": setup["shell"],
        "environment": {key: text for key, text in variables.items() if text is not None},
    }
    path = os.path.join(private_root(), f"start-{os.urandom(8).hex()}")
    try:
        with open(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "w") as file:
            json.dump(start, file)
        tmux.start(scope.home, pane_id, [sys.executable, "-P", "-m", "nyashell.launch.pane", path])
        return _when_idle(scope, pane_id)
    except OSError as error:
        raise SessionError(f"cannot start a pane: {error}") from None
    finally:
        with contextlib.suppress(OSError):
            os.unlink(path)


def _when_idle(scope: Scope, pane_id: str) -> SessionRecord:
    deadline = time.monotonic() + _START_PATIENCE
    checked = time.monotonic()
    try:
        while (now := time.monotonic()) < deadline:
            for pane in scope.panes():
                if pane.pane == pane_id and os.path.exists(pane.socket_path):
                    with contextlib.suppress(SessionError):
                        call(pane, "pane.ready", deadline - now)
                        return pane
            if now > checked + 0.5:
                checked = now
                if not tmux.is_open(scope.home, pane_id):
                    raise SessionError("the pane's shell ended as it started; check your start-up files")
            time.sleep(0.01)
        screen = tmux.run(scope.home, "capture-pane", "-p", "-t", tmux.target(pane_id))
        last = screen.rstrip().rpartition("\n")[2]
        raise TimedOutError(f"the pane reached no prompt in {_START_PATIENCE:.0f} s; it last showed {last!r}")
    except BaseException:
        with contextlib.suppress(SessionError):
            tmux.run(scope.home, "kill-session", "-t", tmux.target(pane_id))
        raise
