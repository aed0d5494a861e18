"""What a caller can do with its project's agents. Everything here blocks."""

import contextlib
import os
import re
import subprocess
from collections.abc import Sequence
from typing import Any

from nyashell.panes import actions
from nyashell.panes.agents.changes import git_changes
from nyashell.panes.agents.files import write_whole
from nyashell.panes.agents.kinds import AgentError, Kind
from nyashell.panes.agents.prompts import checked, worded
from nyashell.panes.agents.roster import Described, roster
from nyashell.panes.calls import TimedOutError, call
from nyashell.panes.scope import Scope
from nyashell.sessions.registry import SessionError, SessionRecord

_LOOK_SECONDS = 2.0
_HELP_SECONDS = 10.0
_PROMPT_SECONDS = 30.0


class BlockedError(AgentError):
    pass


def session_of(scope: Scope, agent: str) -> SessionRecord:
    for session in scope.sessions():
        if agent.strip().lower() in (session.pane or None, session.name.lower()):
            return session
    raise AgentError(f"this project has no agent {agent}; `nyashell +agent list` shows those it has")


def agents(scope: Scope) -> list[Described]:
    for session in scope.sessions():
        with contextlib.suppress(SessionError):  # one that does not answer keeps its last status
            call(session, "agent.get", _LOOK_SECONDS)
    return roster(scope)


def get(session: SessionRecord) -> Described:
    described: Described | None = call(session, "agent.get")
    if not described:
        raise AgentError(f"no agent runs in {session.pane or session.name}")
    return described


def start(
    scope: Scope, kind: Kind, prompt: str | None, directory: str | None, model: str, name: str
) -> Described:
    """There is no way to pass other arguments: they could switch the agent's own questions off."""
    if model and not (kind.model_option and re.fullmatch(r"\w[\w./:@\[\]-]*", model)):
        raise AgentError(f"{kind.title} cannot be started with the model {model!r}")
    text = "" if prompt is None else checked(prompt)
    program = program_words(kind)
    pane = actions.create(scope, directory, name=name)
    line = command_line([*program, *([kind.model_option, model] if model else [])])
    if text and kind.prompt:
        # By way of a file, so that it is in no shell's history and needs no shell's quoting.
        write_whole(file := os.path.join(pane.folder, "prompt"), worded(text, kind))
        reading = f'"$(cat {command_line([file])})"'
        line = " ".join([line, *(reading if word == "{prompt}" else word for word in kind.prompt)])
    return launch(pane, kind, line, later="" if kind.prompt else text)


def launch(
    pane: SessionRecord, kind: Kind, line: str, *, conversation: str = "", later: str = ""
) -> Described:
    try:
        call(pane, "agent.expect", provider=kind.name, conversation=conversation)
        task = actions.run(pane, line)
        if later:
            call(pane, "agent.queue", text=later)
        return get(pane) | {"task_id": task}
    except SessionError:
        with contextlib.suppress(SessionError):
            actions.close(pane)
        raise


def program_words(kind: Kind) -> list[str]:
    if not kind.is_installed:
        raise AgentError(f"{kind.title} is not installed: there is no {kind.programs[0]} on PATH")
    program, option = kind.programs[0], kind.own_process_option
    with contextlib.suppress(OSError, subprocess.SubprocessError):
        if (
            option
            and option.encode()
            in subprocess.run(
                [program, "--help"], input=b"", capture_output=True, timeout=_HELP_SECONDS
            ).stdout
        ):
            return [program, option]
    return [program]


def prompt(session: SessionRecord, text: str) -> Described:
    result = call(session, "agent.prompt", _PROMPT_SECONDS, text=checked(text))
    if not result["sent"]:
        raise (BlockedError if result["state"] == "blocked" else AgentError)(f"not sent: {result['reason']}")
    return {"agent_id": session.pane, "sent": True}


def wait(session: SessionRecord, seconds: float | None, *, through_questions: bool = False) -> Described:
    try:
        described: Described | None = call(
            session, "agent.wait", seconds, through_questions=through_questions
        )
    except TimedOutError:
        now = call(session, "agent.get") or {"state": "silent", "source": "no report", "reason": ""}
        seen = f"{now['state']} ({now['source']}) {now['reason']}".strip()
        raise TimedOutError(f"timed out, and the agent goes on; it is {seen}") from None
    if not described:
        raise AgentError(f"no agent runs in {session.pane or session.name}")
    return described


def read(session: SessionRecord, lines: int) -> dict[str, Any]:
    """The screen of the user's own terminal is not for other agents."""
    described = get(session)
    seen = {"screen": actions.read(session, lines) if session.pane else None}
    return {
        **described,
        **call(session, "agent.answer"),
        **seen,
        "changes": git_changes(described["directory"]),
    }


def command_line(words: Sequence[str]) -> str:
    """Quoted alike for bash, zsh and fish, in whose single quotes a backslash is special."""
    return " ".join(
        word
        if re.fullmatch(r"[\w./:@-]+", word)
        else "'" + re.sub(r"['\\]", lambda found: f"'\\{found[0]}'", word) + "'"
        for word in words
    )
