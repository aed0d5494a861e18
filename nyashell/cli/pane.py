"""``nyashell +pane``."""

import contextlib
import json
import os
import re
from argparse import Namespace
from collections.abc import Iterator
from typing import Any

from nyashell.cli.status import CommandError, Status
from nyashell.panes import actions, tmux
from nyashell.panes.calls import TimedOutError
from nyashell.panes.scope import Scope, caller_scope
from nyashell.sessions.registry import SessionError, SessionRecord


def emit(fields: dict[str, Any]) -> None:
    print(json.dumps(fields), flush=True)


def seconds(milliseconds: int) -> float | None:
    return milliseconds / 1000 or None


@contextlib.contextmanager
def reported() -> Iterator[None]:
    try:
        yield
    except TimedOutError as error:
        raise CommandError(str(error), Status.TIMED_OUT) from None
    except SessionError as error:
        raise CommandError(str(error)) from None


def main(arguments: Namespace) -> int:
    with reported():
        tmux.program()
        actions.require_enabled(scope := caller_scope())
        assert scope.session
        match arguments.action:
            case "current":
                emit(actions.describe(scope.session))
            case "list":
                for description in actions.describe_all(scope.panes()):
                    emit(description)
            case "split":
                _split(scope, arguments)
            case "wait":
                _wait(scope, arguments)
            case _:
                _act_on(scope, scope.pane(arguments.pane), arguments)
    return Status.DONE


def _act_on(scope: Scope, pane: SessionRecord, arguments: Namespace) -> None:
    named = {"pane_id": pane.pane}
    match arguments.action:
        case "get":
            emit(actions.describe(pane))
        case "run":
            emit({"task_id": actions.run(pane, arguments.line)})
        case "wait-output":
            emit(found := actions.wait_for_output(pane, _pattern(arguments), seconds(arguments.timeout)))
            if found["match"] is None:
                raise TimedOutError(f"{pane.name} has not printed that yet")
        case "read":
            emit(named | {"text": actions.read(pane, arguments.lines)})
        case "send":
            if not (arguments.text or arguments.key):
                raise CommandError("give --text, --key or both", Status.USAGE)
            actions.send(pane, arguments.text, arguments.key)
            emit(named)
        case "focus":
            emit(named | {"shown": actions.focus(scope, pane)})
        case "close":
            actions.close(pane)
            emit(named)


def _split(scope: Scope, arguments: Namespace) -> None:
    if not all(re.match(r"[^=]+=", setting) for setting in arguments.env):
        raise CommandError("--env takes NAME=VALUE", Status.USAGE)
    variables = dict(setting.split("=", 1) for setting in arguments.env)
    directory = arguments.directory
    with contextlib.suppress(FileNotFoundError):  # the caller's own has been deleted
        directory = directory or os.getcwd()
    pane = actions.create(scope, directory, variables, arguments.name or "")
    emit({"pane_id": pane.pane})
    if arguments.focus:
        actions.focus(scope, pane)


def _wait(scope: Scope, arguments: Namespace) -> None:
    pane = actions.pane_of_task(scope, arguments.task)
    emit(task := actions.wait(pane, arguments.task, seconds(arguments.timeout)))
    if task["state"] in ("running", "asking"):
        raise TimedOutError(f"{task['detail']}; wait for it again")
    if task["state"] != "finished":
        raise SessionError(task["detail"])


def _pattern(arguments: Namespace) -> re.Pattern[str]:
    if bool(arguments.text) == bool(arguments.regex):
        raise CommandError("give either --text or --regex", Status.USAGE)
    try:
        return re.compile(arguments.regex or re.escape(arguments.text), re.MULTILINE)
    except (re.error, OverflowError, RecursionError) as error:
        raise CommandError(f"--regex: {error}", Status.USAGE) from None
