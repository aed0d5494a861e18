"""A session's end of its socket. It checks each caller, and knows nothing of the methods.

One JSON object a line. A request has ``version``, ``credential``, ``id``, ``method`` and ``params``; its
reply has ``id`` and ``result`` or ``error``. A connection carries one call at a time: a further request,
or hanging up, cancels the call in progress.
"""

import asyncio
import contextlib
import json
import os
import socket
import struct
import sys
from collections.abc import Awaitable, Callable
from typing import Any, Protocol

from nyashell.sessions.registry import VERSION, SessionError, SessionRecord

MAX_REQUEST_BYTES = 8 << 20


class Handler(Protocol):
    """Serves one connection."""

    async def answer(self, method: str, params: dict[str, Any]) -> Any:
        """The result, fit for JSON. A SessionError's text goes to the caller."""

    async def close(self) -> None: ...


#: Called with the caller's process id, at a connection's first valid request.
Welcome = Callable[[int], Awaitable[Handler]]


async def listen(record: SessionRecord, welcome: Welcome, start: Callable[[Any], None]) -> asyncio.Server:
    """``start`` runs each connection's coroutine as a task that ends with the session."""
    return await asyncio.start_unix_server(
        lambda reader, writer: start(_Connection(record.credential, welcome, writer).serve(reader)),
        record.socket_path,
        limit=MAX_REQUEST_BYTES,
    )


def peer_of(connection: socket.socket) -> tuple[int, int]:
    """The process id and user id at the other end, as the kernel knows them."""
    if sys.platform == "darwin":  # LOCAL_PEERPID and LOCAL_PEERCRED, at level SOL_LOCAL
        return connection.getsockopt(0, 2), struct.unpack_from("2I", connection.getsockopt(0, 1, 76))[1]
    pid, uid, _ = struct.unpack("iII", connection.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, 12))
    return pid, uid


class _Connection:
    def __init__(self, credential: str, welcome: Welcome, writer: asyncio.StreamWriter) -> None:
        self._credential = credential
        self._welcome = welcome
        self._writer = writer
        self._handler: Handler | None = None
        self._call: asyncio.Task[None] | None = None

    async def serve(self, reader: asyncio.StreamReader) -> None:
        try:
            pid, uid = peer_of(self._writer.get_extra_info("socket"))
            while uid == os.getuid() and (line := await reader.readline()):
                request = self._check(json.loads(line))
                await self._cancel_call()
                if request["method"] != "cancel":
                    self._handler = self._handler or await self._welcome(pid)
                    self._call = asyncio.create_task(self._reply(self._handler, request))
        except SessionError as error:
            self._send({"error": str(error)})
        except (ValueError, RecursionError):
            self._send({"error": f"a request is one line of JSON, of at most {MAX_REQUEST_BYTES >> 20} MiB"})
        except OSError:
            pass  # the caller has gone
        finally:
            self._writer.close()
            await self._cancel_call()
            if self._handler:
                await self._handler.close()

    def _check(self, request: Any) -> dict[str, Any]:
        import hmac

        if not isinstance(request, dict) or request.get("version") != VERSION:
            raise SessionError("the session runs another version of nyashell; start it again")
        if not hmac.compare_digest(ascii(request.get("credential")), ascii(self._credential)):
            raise SessionError("that credential is not this session's")
        return {"id": None, "method": "", "params": {}} | request

    async def _reply(self, handler: Handler, request: dict[str, Any]) -> None:
        try:
            reply = {"result": await handler.answer(request["method"], request["params"])}
        except SessionError as error:
            reply = {"error": str(error)}
        except Exception as error:  # no caller may cost the user their shell
            reply = {"error": f"{type(error).__name__}: {error}"}
        self._send({"id": request["id"], **reply})
        with contextlib.suppress(OSError):
            await self._writer.drain()

    async def _cancel_call(self) -> None:
        if self._call and not self._call.done():
            self._call.cancel()
            await asyncio.wait([self._call])

    def _send(self, reply: dict[str, Any]) -> None:
        self._writer.write(json.dumps(reply).encode() + b"\n")
