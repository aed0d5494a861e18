"""One ``+events`` stream. It runs in the subscriber's own process, so a slow reader holds up only itself."""

import contextlib
import fcntl
import json
import os
import select
import socket
import time
from collections import deque
from collections.abc import Callable, Iterator
from typing import Any

from nyashell.panes import publishing
from nyashell.panes.calls import dial, request
from nyashell.panes.scope import Scope
from nyashell.sessions.registry import SessionError

VERSION = 1
MAX_SUBSCRIPTIONS = 32
MAX_QUEUED_FRAMES = 256
MAX_QUEUED_BYTES = 1 << 20
WRITE_PATIENCE = 2.0

Data = dict[str, Any]


class _LaggedError(Exception):
    pass


class _Outbox:
    """Numbers the frames and writes them without blocking."""

    def __init__(self, descriptor: int, project_id: str) -> None:
        self.descriptor = descriptor
        self.frames: deque[bytes] = deque()
        self.give_up_at = 0.0
        self._project_id = project_id
        self._stream_id = os.urandom(8).hex()
        self._sequence = 0
        self._written = 0  # of the first frame

    def add(self, event: str, data: Data, moment: int = 0) -> None:
        frame = {
            "version": VERSION,
            "event": event,
            "stream_id": self._stream_id,
            "sequence": self._sequence,
            "time": moment or time.time_ns() // 1_000_000,
            "project_id": self._project_id,
            "data": data,
        }
        self._sequence += 1
        if not self.frames:
            self.give_up_at = time.monotonic() + WRITE_PATIENCE
        self.frames.append(json.dumps(frame).encode() + b"\n")
        self.flush()
        if len(self.frames) > MAX_QUEUED_FRAMES or sum(map(len, self.frames)) > MAX_QUEUED_BYTES:
            raise _LaggedError("the reader's queue is full")

    def flush(self, patience: float = 0.0) -> None:
        # O_NONBLOCK would reach whoever shares the descriptor; a write this small does not block.
        while self.frames and select.select([], [self.descriptor], [], patience)[1]:
            self._written += os.write(self.descriptor, self.frames[0][self._written :][: select.PIPE_BUF])
            self.give_up_at = time.monotonic() + WRITE_PATIENCE
            if self._written == len(self.frames[0]):
                self.frames.popleft()
                self._written = 0
        if self.frames and time.monotonic() >= self.give_up_at:
            raise _LaggedError(f"the reader took nothing for {WRITE_PATIENCE:.0f} s")

    def say_lagged(self, reason: str) -> None:
        """In place of what is queued, except for a frame that is half written."""
        while len(self.frames) > bool(self._written):
            self.frames.pop()
            self._sequence -= 1
        with contextlib.suppress(_LaggedError):
            self.add("stream.lagged", {"reason": reason})
            self.flush(max(self.give_up_at - time.monotonic(), 0))


class Subscription:
    def __init__(self, scope: Scope, wanted: Callable[[str, Data], bool], *, once: bool, output: int) -> None:
        assert scope.session
        self._scope = scope
        self._session = scope.session
        self._wanted = wanted
        self._once = once
        self._matched = False
        self._outbox = _Outbox(output, scope.project_id)
        self._path = os.path.join(
            publishing.listeners_folder(scope.session), f"{scope.project_id}.{os.getpid()}"
        )
        # A session that is killed says nothing, but its end of a connection closes.
        self._watched: dict[socket.socket, Data] = {}

    def stream(self, timeout: float | None) -> bool:
        """Returns whether any event matched. Raises SessionError if the stream is cut short."""
        deadline = None if timeout is None else time.monotonic() + timeout
        try:
            with self._listening() as listener, dial(self._session, 10) as lease:
                lease.sendall(request(self._session, "until_leaving", {"project": self._scope.project}))
                for session in self._scope.sessions():
                    if session.id != self._session.id:
                        with contextlib.suppress(OSError):  # it has gone, or is starting and will say so
                            self._watched[dial(session, 0)] = publishing.identity(session)
                self._outbox.add("stream.ready", publishing.identity(self._session))
                self._relay(listener, lease, deadline)
            self._outbox.flush(WRITE_PATIENCE)
        except _LaggedError as error:
            self._outbox.say_lagged(str(error))
            raise SessionError(f"events were lost: {error}") from None
        finally:
            for connection in self._watched:
                connection.close()
        return self._matched

    @property
    def _satisfied(self) -> bool:
        return self._once and self._matched

    def _relay(self, listener: socket.socket, lease: socket.socket, deadline: float | None) -> None:
        outbox = self._outbox
        while not self._satisfied and (deadline is None or time.monotonic() < deadline):
            moments = [moment for moment in (deadline, outbox.frames and outbox.give_up_at) if moment]
            patience = max(min(moments) - time.monotonic(), 0) if moments else None
            blocked = [outbox.descriptor] if outbox.frames else []
            readable = select.select([listener, lease, *self._watched], blocked, [], patience)[0]
            outbox.flush()
            self._receive(listener)
            for connection in readable:
                if connection in self._watched:
                    self._ended(self._watched.pop(connection))
                    connection.close()
            if self._satisfied:
                return
            if lease in readable:
                self._end_of_lease(lease)
            if not os.path.exists(self._path):
                raise _LaggedError("this process fell behind")

    def _receive(self, listener: socket.socket) -> None:
        for _ in range(2 * MAX_QUEUED_FRAMES):  # a whole backlog, but no flood can put off the time-out
            try:
                connection = listener.accept()[0]
            except BlockingIOError:
                return
            connection.settimeout(WRITE_PATIENCE)
            try:
                with connection, connection.makefile("rb") as sent:
                    text = sent.read(publishing.MAX_FRAME_BYTES)
                frame = json.loads(text) if text else None
            except (OSError, ValueError):
                raise _LaggedError("an event arrived incomplete") from None
            if frame:
                self._offer(frame["event"], frame["data"], frame["time"])
                self._track(frame["event"], frame["data"])

    def _offer(self, event: str, data: Data, moment: int = 0) -> None:
        if not self._satisfied and self._wanted(event, data):
            self._matched = True
            self._outbox.add(event, data, moment)

    def _track(self, event: str, data: Data) -> None:
        who = {key: data[key] for key in publishing.identity(self._session)}
        known = next(
            (one for one, it in self._watched.items() if it["session_id"] == who["session_id"]), None
        )
        if known and event == "session.closed":  # it has moved to another project
            del self._watched[known]
            known.close()
        elif known:
            self._watched[known] = who
        elif event == "session.created" and who["session_id"] != self._session.id:
            try:
                self._watched[dial(self._session._replace(id=who["session_id"]), 0)] = who
            except OSError:
                self._ended(who)

    def _ended(self, who: Data) -> None:
        if who["pane_id"]:
            self._offer("pane.closed", who)
        self._offer("session.closed", who | {"reason": "ended"})

    def _end_of_lease(self, lease: socket.socket) -> None:
        reason = "its session has ended"
        with contextlib.suppress(OSError, ValueError):
            reply = json.loads(lease.recv(publishing.MAX_FRAME_BYTES))
            reason = reply.get("error") or reply["result"]
        self._outbox.add("stream.closed", {"reason": reason})
        self._outbox.flush(WRITE_PATIENCE)
        raise SessionError(f"the stream ended: {reason}")

    @contextlib.contextmanager
    def _listening(self) -> Iterator[socket.socket]:
        folder = os.path.dirname(self._path)
        os.makedirs(folder, 0o700, exist_ok=True)
        draft = os.path.join(folder, f"new.{os.getpid()}")
        with socket.socket(socket.AF_UNIX) as listener:
            lock = os.open(folder, os.O_RDONLY)
            try:
                fcntl.flock(lock, fcntl.LOCK_EX)
                if (
                    sum(_is_alive(os.path.join(folder, name)) for name in os.listdir(folder))
                    >= MAX_SUBSCRIPTIONS
                ):
                    raise SessionError(f"there are already {MAX_SUBSCRIPTIONS} subscriptions; end one first")
                listener.bind(draft)
                listener.listen(MAX_QUEUED_FRAMES)
                listener.setblocking(False)
                os.rename(draft, self._path)  # only now: a publisher drops a socket that refuses it
            finally:
                os.close(lock)
            try:
                yield listener
            finally:
                with contextlib.suppress(OSError):
                    os.unlink(self._path)


def _is_alive(path: str) -> bool:
    """Clears away what a killed subscriber left."""
    try:
        publishing.deliver(path, b"")
    except BlockingIOError:
        return True
    except OSError:
        with contextlib.suppress(OSError):
            os.unlink(path)
        return False
    return True
