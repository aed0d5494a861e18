"""Opens one exact conversation again, on request or after its pane died."""

import contextlib
import glob
import json
import os
import subprocess
from pathlib import Path
from typing import Any

from nyashell.panes import actions
from nyashell.panes.agents import history
from nyashell.panes.agents.delegation import command_line, launch, program_words
from nyashell.panes.agents.files import VERSION
from nyashell.panes.agents.history import Conversation
from nyashell.panes.agents.kinds import AgentError, Kind, kinds
from nyashell.panes.agents.pane_record import records_folder
from nyashell.panes.agents.roster import Described, roster
from nyashell.panes.scope import Scope
from nyashell.sessions.registry import SessionError, live_sessions

_CHECK_SECONDS = 60


def open_in(scope: Scope) -> dict[str, Described]:
    """The agents that are running, by conversation."""
    return {agent["conversation"]: agent for agent in roster(scope) if agent["running"]}


def resume(scope: Scope, conversation: Conversation) -> Described:
    with history.locked("agent-resume"):  # two callers must not open it twice
        if agent := open_in(scope).get(conversation.id):
            return agent | {"reused": True}
        kind, line = _resume_line(conversation)
        pane = actions.create(scope, conversation.directory)
        return launch(pane, kind, line, conversation=conversation.id) | {"reused": False}


def restore_dead_panes(scope: Scope) -> list[str]:
    """What happened to each of this project's, for the user."""
    if not _dead_panes(scope):
        return []
    from nyashell.config.loading import load_settings

    automation, told = load_settings().automation, []
    with history.locked("agent-resume"):
        for file, fields in _dead_panes(scope):
            file.unlink()  # first, so that a pane that cannot start is not tried for ever
            if automation.enabled and automation.resume_agents:
                try:
                    told.append(f"{file.stem} is back with {_restore(file.stem, fields)}")
                except SessionError as error:
                    told.append(f"{file.stem} could not come back: {error}")
    return told


def _dead_panes(scope: Scope) -> list[tuple[Path, dict[str, Any]]]:
    files = sorted(Path(records_folder()).glob("*.json"))
    sessions = live_sessions()  # after the listing, so that a new pane cannot pass for dead
    alive = {session.pane for session in sessions} | {f"session:{session.id}" for session in sessions}
    found = []
    for file in files:
        with contextlib.suppress(OSError, ValueError, LookupError, TypeError):
            fields = json.loads(file.read_bytes())
            # A session in the home folder is a project of its own, which no later session shares.
            orphan = not (fields["project"] in alive or os.path.isabs(fields["project"]))
            ours = fields["project"] == scope.project or (orphan and not scope.is_shared)
            if ours and fields["version"] == VERSION and file.stem not in alive:
                found.append((file, fields))
    return found


def _restore(pane_id: str, fields: dict[str, Any]) -> str:
    scope, why = Scope(fields["project"], os.path.expanduser("~")), ""
    name = "" if any(pane.name == fields["name"] for pane in scope.panes()) else fields["name"]
    conversation = next((one for one in history.conversations() if one.id == fields["conversation"]), None)
    if conversation and kinds()[conversation.provider].restorable and conversation.id not in open_in(scope):
        try:
            kind, line = _resume_line(conversation)
        except AgentError as error:
            why = f", as {error}"
        else:
            pane = actions.create(scope, conversation.directory, name=name, pane_id=pane_id)
            launch(pane, kind, line, conversation=conversation.id)
            return f"its {kind.title} conversation"
    directory = next(filter(os.path.isdir, (fields["directory"], fields["project"], scope.home)))
    actions.create(scope, directory, name=name, pane_id=pane_id)
    return f"a fresh shell{why}"


def _resume_line(conversation: Conversation) -> tuple[Kind, str]:
    """Checks all that it needs first: given a session that is gone, some agents start a new one."""
    kind, profile = kinds()[conversation.provider], conversation.profile
    environment = {name: value for name, value in os.environ.items() if name != kind.home_variable}
    environment |= {kind.home_variable: profile} if profile else {}
    for what, folder in (("directory", conversation.directory), ("profile", profile)):
        if folder and not os.path.isdir(folder):
            raise AgentError(f"its {what} {folder} is gone")
    program = program_words(kind)
    if not _session_exists(kind, conversation, environment):
        raise AgentError(f"its session file {conversation.file or conversation.session_id} is gone")
    # The user's start-up files may set the variable, so it is given on the line.
    chosen = [f"{kind.home_variable}={profile}"] if profile else ["-u", kind.home_variable]
    setting = ["env", *chosen] if profile or kind.home_variable in os.environ else []
    arguments = [word.format(id=conversation.session_id, file=conversation.file) for word in kind.resume]
    return kind, command_line([*setting, *program, *conversation.profile_option, *arguments])


def _session_exists(kind: Kind, conversation: Conversation, environment: dict[str, str]) -> bool:
    if conversation.file:
        return os.path.exists(conversation.file)
    if kind.session_files:
        pattern = kind.session_files.format(id=conversation.session_id)
        return bool(glob.glob(pattern, root_dir=kind.folder(environment)))
    if not kind.session_check:
        return False
    check = [kind.programs[0], *(word.format(id=conversation.session_id) for word in kind.session_check)]
    nowhere = subprocess.DEVNULL
    try:
        return not subprocess.call(
            check,
            cwd=conversation.directory,
            env=environment,
            stdin=nowhere,
            stdout=nowhere,
            stderr=nowhere,
            timeout=_CHECK_SECONDS,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise AgentError(f"{kind.title} could not say whether it still has the session: {error}") from None
