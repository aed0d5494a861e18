"""nyashell +agent: delegates to coding agents. What an action alone needs is imported there."""

import argparse
import os
import sys
from collections import Counter
from typing import Any

from nyashell.cli.pane import emit, reported, seconds
from nyashell.cli.status import CommandError, Status
from nyashell.panes.calls import call
from nyashell.panes.scope import Scope, caller_scope, outside_scope
from nyashell.sessions.registry import enclosing_session

_SAVED = ("history", "resume", "archive", "unarchive", "delete")
_SUBTASK_STATES = ("pending", "working", "blocked", "done")
_STDIN_BYTES = 1 << 20


def main(arguments: argparse.Namespace) -> int:
    with reported():
        if arguments.action == "report":
            _report(arguments)
        elif arguments.action in _SAVED:
            _saved(arguments)
        else:
            return _live(arguments)
    return Status.DONE


def _report(arguments: argparse.Namespace) -> None:
    if not 0 <= (arguments.percent or 0) <= 100:
        raise CommandError("--percent is from 0 to 100", Status.USAGE)
    subtasks = []
    for given in arguments.subtask:
        state, _, title = given.partition(":")
        known = title and state.lower() in _SUBTASK_STATES
        subtasks.append([title, state.lower()] if known else [given, "pending"])
    details = {"message": arguments.message, "percent": arguments.percent, "subtasks": subtasks}
    session = caller_scope().session
    assert session
    emit(call(session, "agent.report", state=arguments.state, notify=not arguments.no_notify, **details))


def _live(arguments: argparse.Namespace) -> Status:
    from nyashell.panes import actions
    from nyashell.panes.agents import delegation
    from nyashell.panes.agents.kinds import AgentError, kind_named
    from nyashell.panes.agents.roster import next_after

    actions.require_enabled(scope := caller_scope())
    named = getattr(arguments, "agent", None)
    session = scope.session if named is None else delegation.session_of(scope, named)
    assert session
    match arguments.action:
        case "start":
            try:
                kind = kind_named(arguments.provider)
            except AgentError as error:
                raise CommandError(str(error), Status.USAGE) from None
            directory = os.path.abspath(arguments.cwd or ".")
            started = delegation.start(
                scope, kind, _prompt(arguments), directory, arguments.model, arguments.name
            )
            _show(scope, started, arguments.focus)
        case "list":
            for agent in delegation.agents(scope):
                emit(agent)
        case "get":
            emit(delegation.get(session))
        case "prompt":
            try:
                emit(delegation.prompt(session, _prompt(arguments) or ""))
            except delegation.BlockedError as error:
                raise CommandError(str(error), Status.BLOCKED) from None
        case "read":
            emit(delegation.read(session, arguments.lines))
        case "wait":
            patience = seconds(arguments.timeout)
            emit(agent := delegation.wait(session, patience, through_questions=arguments.until_done))
            return {"done": Status.DONE, "": Status.BLOCKED}.get(agent["outcome"], Status.FAILED)
        case "clear":
            emit(call(session, "agent.clear") or {"agent_id": session.pane or session.name, "state": None})
        case "next":
            if waiting := next_after(delegation.agents(scope), session.pane):
                _show(scope, waiting, arguments.focus)
    return Status.DONE


def _saved(arguments: argparse.Namespace) -> None:
    from nyashell.panes import actions
    from nyashell.panes.agents import history, resuming

    inside = caller_scope() if enclosing_session(os.getpid()) else None
    if arguments.action == "history" and arguments.query == ["projects"]:
        actions.require_enabled(inside or Scope("", os.path.expanduser("~")))
        for project, count in Counter(one.project for one in history.conversations()).items():
            if not inside or project == inside.project:
                emit({"project": project, "conversations": count})
        return
    actions.require_enabled(scope := _scope_for(inside, arguments.project))
    if arguments.action == "history":
        archived = True if arguments.archived else None if arguments.all else False
        found = history.search(scope.project, arguments.query, archived=archived)
        running = resuming.open_in(scope)
        for one in found[: history.RECENT] if archived is False and not arguments.query else found:
            emit({"id": one.id, **one._asdict(), "agent_id": running.get(one.id, {}).get("agent_id")})
        return
    conversation = history.find(scope.project, arguments.id)
    if arguments.action == "resume":
        _show(scope, resuming.resume(scope, conversation), arguments.focus)
    elif arguments.action == "delete":
        history.delete(conversation)
        emit({"id": conversation.id, "deleted": True})
    else:
        history.set_archived(conversation, arguments.action == "archive")
        emit({"id": conversation.id, "archived": arguments.action == "archive"})


def _scope_for(inside: Scope | None, project: str | None) -> Scope:
    if inside:
        if project and _named_scope(project).project != inside.project:
            raise CommandError("a session reaches only its own project's conversations")
        return inside
    if not project:
        advice = "`nyashell +agent history projects` lists them"
        raise CommandError(f"outside a session this needs --project; {advice}", Status.USAGE)
    return _named_scope(project)


def _named_scope(project: str) -> Scope:
    """As ``history projects`` lists it, though its folder may be gone; or else any folder in it."""
    from nyashell.panes.agents.history import conversations

    if any(one.project == project for one in conversations()):
        return Scope(project, os.path.expanduser("~"))
    return outside_scope(project)


def _show(scope: Scope, agent: dict[str, Any], focus: bool) -> None:
    emit(agent)
    if focus and agent["pane_id"]:
        import subprocess

        from nyashell.panes import actions, tmux

        pane = scope.pane(agent["pane_id"])
        if scope.session or not os.isatty(0):
            actions.focus(scope, pane)
        else:
            subprocess.call(tmux.viewer_command(pane))


def _prompt(arguments: argparse.Namespace) -> str | None:
    given: str | None = arguments.prompt
    return os.fsdecode(sys.stdin.buffer.read(_STDIN_BYTES)) if given == "-" else given
