"""Turns the events of five agents into one form. Our two plugins use Claude Code's names for theirs."""

import os
import re
from typing import Any, Literal, NamedTuple

Happening = Literal["opened", "prompted", "working", "asked", "answered", "finished", "failed", "stopped"]

_HAPPENINGS: dict[str, Happening] = {
    "sessionstart": "opened",
    "userpromptsubmit": "prompted",
    "working": "working",
    "subagentstart": "working",
    "permissionrequest": "asked",
    "posttooluse": "answered",
    "posttoolusefailure": "answered",
    "stop": "finished",
    "subagentstop": "finished",
    "stopfailure": "failed",
    "interrupt": "stopped",
    "stopcancelled": "stopped",
}
# Claude Code has no event for Esc, or for a refusal; a minute later it says that it is idle.
_NOTIFICATIONS: dict[str, Happening] = {
    "permission_prompt": "asked",
    "elicitation_dialog": "asked",
    "idle_prompt": "stopped",
}
_SUBTASK_STATES = {"completed": "done", "cancelled": "done", "in_progress": "working"}
#: It becomes an argument of a command, so it cannot look like an option.
_SESSION_ID = re.compile(r"\w[\w.-]{0,127}", re.ASCII)


class Subtask(NamedTuple):
    title: str
    state: str  # pending, working, blocked or done


class NativeEvent(NamedTuple):
    happening: Happening
    session_id: str = ""
    text: str = ""  # the prompt, the question, the answer or the error
    request: str = ""  # pairs a question with its answer; empty if the agent does not say which
    subagent: str = ""
    subagent_title: str = ""
    turn: str = ""
    plan: tuple[Subtask, ...] | None = None
    directory: str = ""
    file: str = ""
    title: str = ""


def understand(payload: dict[str, Any]) -> NativeEvent | None:
    """None for an event that says nothing about status."""
    fields = {_plain(name): value for name, value in payload.items()}

    def text(*names: str) -> str:
        return next((value for name in names if isinstance(value := fields.get(name), str) and value), "")

    name = _plain(text("hookeventname"))
    happening = (
        _NOTIFICATIONS.get(text("notificationtype")) if name == "notification" else _HAPPENINGS.get(name)
    )
    if happening == "opened" and text("source") == "compact":  # this comes in the middle of a turn
        return None
    if name == "stop" and text("reason") not in ("", "end_turn"):  # Grok stops once more as it exits
        return None
    if name == "stop" and any(
        task.get("type") == "subagent" for task in _rows(fields.get("backgroundtasks"))
    ):
        happening = "working"  # their results will start another turn
    if not happening:
        return None
    given = fields["toolinput"] if isinstance(fields.get("toolinput"), dict) else {}
    subject = str(given.get("command") or given.get("file_path") or given.get("url") or "")
    said = text("prompt", "error", "lastassistantmessage", "message")
    if name == "permissionrequest":
        questions = [str(row.get("question", "")) for row in _rows(given.get("questions"))]
        said = " ".join(questions) or f"permission for {text('toolname') or 'a tool'}: {subject}".rstrip(": ")
    return NativeEvent(
        happening,
        session_id=text("sessionid") if _SESSION_ID.fullmatch(text("sessionid")) else "",
        text=said,
        request=text("requestid") or f"{text('toolname')} {subject}".strip(),
        subagent=text("agentid", "subagenttype"),
        subagent_title=text("agenttype", "subagenttype"),
        turn=text("turnid", "promptid"),
        plan=_plan(given),
        directory=text("cwd") if os.path.isabs(text("cwd")) else "",
        file=text("transcriptpath") if os.path.isabs(text("transcriptpath")) else "",
        title=text("title", "sessiontitle") if name != "notification" else "",
    )


def _plan(tool_input: dict[str, Any]) -> tuple[Subtask, ...] | None:
    steps = tool_input.get("todos", tool_input.get("plan"))
    if not isinstance(steps, list):
        return None
    return tuple(
        Subtask(
            str(row.get("content") or row.get("step")), _SUBTASK_STATES.get(str(row.get("status")), "pending")
        )
        for row in _rows(steps)
    )


def _rows(value: object) -> list[dict[str, Any]]:
    return [row for row in value if isinstance(row, dict)] if isinstance(value, list) else []


def _plain(name: str) -> str:
    """Grok writes camelCase where the others write snake_case."""
    return name.replace("_", "").lower()
