"""Tells the project about a change of status: its event streams, and its sessions' toolbars."""

import time
from typing import Any

from nyashell.panes.calls import tell
from nyashell.panes.notes import write_note
from nyashell.panes.publishing import publish
from nyashell.panes.scope import scope_of
from nyashell.sessions.registry import SessionRecord

Described = dict[str, Any]

_GONE = {"state": "exited", "reason": "", "outcome": "exited", "running": False}


def announce(record: SessionRecord, before: Described | None, now: Described | None, *, notify: bool) -> None:
    write_note(record, "agent", now and now | {"updated": int(time.time() * 1000)})
    events = events_between(before or {}, now or (before or {}) | _GONE)
    for event in events:
        publish(record, event, now or (before or {}) | _GONE)
    urgent = notify and now and now["state"] in ("blocked", "done") and "agent.attention" in events
    for session in scope_of(record).sessions():
        tell(session, "agent.changed", urgent=now if urgent else None)


def events_between(before: Described, now: Described) -> list[str]:
    def changed(*names: str) -> bool:
        return any((before.get(name) or None) != (now[name] or None) for name in names)

    certain = now["source"] != "inferred"
    finished = now["outcome"] in ("done", "failed") and changed("outcome")
    blocked = now["state"] == "blocked" and changed("state", "reason", "source")
    happened = {
        "agent.status": changed("state", "source", "reason", "running"),
        "agent.progress": changed("percent", "subtasks")
        or (now["state"] == "working" and changed("message")),
        "agent.attention": certain and (blocked or (finished and now["state"] == "done")),
        "agent.finished": certain and finished,
    }
    return [event for event, did in happened.items() if did]
