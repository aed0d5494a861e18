"""The project's agents as their sessions last described them, and how to say that in a few words."""

from typing import Any

from nyashell.panes.notes import read_note
from nyashell.panes.scope import Scope

Described = dict[str, Any]

_MOST_URGENT_FIRST = ("blocked", "done", "working", "idle", "exited")


def roster(scope: Scope) -> list[Described]:
    """Most urgent first, then longest waiting."""
    notes = [
        note | {"agent_id": session.pane or session.name}
        for session in scope.sessions()
        if (note := read_note(session, "agent"))
    ]
    return sorted(notes, key=lambda one: (_MOST_URGENT_FIRST.index(one["state"]), one["updated"]))


def needing_user(agents: list[Described]) -> list[Described]:
    return [agent for agent in agents if agent["state"] in ("blocked", "done")]


def next_after(agents: list[Described], previous: str | None) -> Described | None:
    """Goes round, so that an agent that stays blocked does not hide the others."""
    waiting = needing_user(agents)
    names = [agent["agent_id"] for agent in waiting]
    return waiting[(names.index(previous) + 1) % len(names) if previous in names else 0] if waiting else None


def in_brief(agent: Described) -> str:
    words = [
        agent["provider"] or agent["agent_id"],
        "failed" if agent["outcome"] == "failed" else agent["state"],
    ]
    if agent["state"] == "working" and agent["percent"] is not None:
        words.append(f"{agent['percent']}%")
    if agent["source"] == "inferred" and agent["state"] != "exited":
        words.append("(inferred)")
    return " ".join(words)
