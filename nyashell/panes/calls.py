"""Blocking calls to a session. No asyncio, which alone would use up a hook's time."""

import contextlib
import json
import socket
from typing import Any

from nyashell.sessions.registry import VERSION, SessionError, SessionRecord


class TimedOutError(SessionError):
    pass


def call(session: SessionRecord, method: str, patience: float | None = 10.0, /, **params: Any) -> Any:
    """``patience`` is in seconds; None waits for ever."""
    try:
        with dial(session, patience) as connection:
            connection.sendall(request(session, method, params))
            with connection.makefile("rb") as replies:
                reply = json.loads(replies.readline())
    except TimeoutError:
        raise TimedOutError(f"{session.name} did not answer in time") from None
    except (OSError, ValueError):
        raise SessionError(f"{session.name} has ended") from None
    if "error" in reply:
        raise SessionError(reply["error"])
    return reply["result"]


def tell(session: SessionRecord, method: str, /, **params: Any) -> None:
    """Never waits, and never fails. The method must do its work before it first waits for anything."""
    with contextlib.suppress(OSError), dial(session, 0) as connection:
        connection.sendall(request(session, method, params))


def dial(session: SessionRecord, patience: float | None) -> socket.socket:
    connection = socket.socket(socket.AF_UNIX)
    try:
        connection.settimeout(patience)
        connection.connect(session.socket_path)
    except OSError:
        connection.close()
        raise
    return connection


def request(session: SessionRecord, method: str, params: dict[str, Any]) -> bytes:
    fields = {"version": VERSION, "credential": session.credential, "id": 1}
    return json.dumps(fields | {"method": method, "params": params}).encode() + b"\n"
