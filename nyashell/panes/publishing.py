"""Pushes an event to its project's subscribers. There is no broker, and a publisher never waits.

Each subscriber listens on a socket in one folder. An event is one connection, so the kernel's backlog keeps
the events of all sessions in order. A subscriber whose backlog is full loses its socket's name.
"""

import contextlib
import json
import os
import socket
import time
from typing import Any

from nyashell.panes.scope import scope_of, short_id
from nyashell.sessions.registry import SessionRecord

MAX_FRAME_BYTES = 64 << 10
_ENVELOPE_BYTES = 256  # what the subscriber adds
DROPPED = "dropped-"


def listeners_folder(session: SessionRecord) -> str:
    return os.path.join(os.path.dirname(session.folder), f"listeners-{short_id(session.home)}")


def listeners(session: SessionRecord) -> list[str]:
    """The sockets' names, for all projects."""
    try:
        return os.listdir(listeners_folder(session))
    except OSError:
        return []


def identity(session: SessionRecord) -> dict[str, Any]:
    return {"session_id": session.id, "session": session.name, "pane_id": session.pane or None}


def publish(session: SessionRecord, event: str, data: dict[str, Any]) -> None:
    if not (names := listeners(session)):
        return
    project_id = scope_of(session).project_id
    fields = {"event": event, "time": time.time_ns() // 1_000_000}
    frame = json.dumps(fields | {"data": identity(session) | data}).encode()
    if len(frame) > MAX_FRAME_BYTES - _ENVELOPE_BYTES:
        frame = json.dumps(fields | {"data": identity(session) | {"truncated": True}}).encode()
    folder = listeners_folder(session)
    for name in names:
        if name.startswith(project_id):
            try:
                deliver(os.path.join(folder, name), frame)
            except OSError:
                _drop(folder, name)


def deliver(path: str, frame: bytes) -> None:
    with socket.socket(socket.AF_UNIX) as connection:
        connection.setblocking(False)
        connection.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, 2 * MAX_FRAME_BYTES)
        connection.connect(path)
        if frame:
            connection.sendall(frame)


def _drop(folder: str, name: str) -> None:
    dropped = os.path.join(folder, DROPPED + name)
    with contextlib.suppress(OSError):
        os.rename(os.path.join(folder, name), dropped)
        deliver(dropped, b"")  # it may have caught up just now, and must wake to see what it lost
    with contextlib.suppress(OSError):
        os.unlink(dropped)
