"""Calls a live session over its socket."""

import asyncio
import json
from typing import Any

from nyashell.sessions.registry import VERSION, SessionError, SessionRecord, find_session

_MAX_REPLY_BYTES = 128 << 20
_PATIENCE = 10.0


class Connection:
    """Opened at its first call. What the session keeps for this caller lasts until ``close``."""

    def __init__(self, session: SessionRecord) -> None:
        self.session = session
        self._streams: tuple[asyncio.StreamReader, asyncio.StreamWriter] | None = None
        self._turn = asyncio.Lock()
        self._calls = 0

    async def call(self, method: str, **params: Any) -> Any:
        """Cancelling this cancels the work in the session too."""
        async with self._turn:
            try:
                reply = await self._exchange(method, params)
            except (OSError, ValueError):
                raise SessionError(f"the session {self.session.name} has ended") from None
        if "error" in reply:
            raise SessionError(reply["error"])
        return reply["result"]

    def close(self) -> None:
        if self._streams:
            self._streams[1].close()

    async def _exchange(self, method: str, params: dict[str, Any]) -> dict[str, Any]:
        reader, writer = self._streams = self._streams or await asyncio.open_unix_connection(
            self.session.socket_path, limit=_MAX_REPLY_BYTES
        )
        writer.write(self._request(method, params))
        try:
            while True:
                reply: dict[str, Any] = json.loads(await reader.readline())
                if reply.get("id", self._calls) == self._calls:  # not that of a cancelled call
                    return reply
        except asyncio.CancelledError:
            writer.write(self._request("cancel", {}))
            raise

    def _request(self, method: str, params: dict[str, Any]) -> bytes:
        self._calls += 1
        request = {"version": VERSION, "credential": self.session.credential, "id": self._calls}
        return json.dumps(request | {"method": method, "params": params}).encode() + b"\n"


async def recent_blocks(name: str, lines: int) -> str:
    """Another session's recent commands and output, as text with its secrets masked."""
    if not (session := find_session(name)):
        raise SessionError(f"no session is called {name}")
    connection = Connection(session)
    try:
        async with asyncio.timeout(_PATIENCE):
            return str(await connection.call("recent_blocks", lines=lines))
    except TimeoutError:
        raise SessionError(f"the session {name} does not answer") from None
    finally:
        connection.close()
