"""Who is alive: one private folder a session, holding its record and its socket.

A session keeps its folder locked, so a crash or a reused process id cannot make it look alive.
"""

import contextlib
import fcntl
import json
import os
import stat
import sys
from collections.abc import Iterator
from typing import NamedTuple

VERSION = 1


class SessionError(Exception):
    pass


class SessionRecord(NamedTuple):
    id: str
    name: str
    directory: str
    pid: int  # every process of the session descends from this one
    home: str
    credential: str
    pane: str = ""  # its id, if it is a background pane
    kept_project: str = ""  # a pane stays in the project that it was made in
    shell: int = 0  # its process id

    def followed(self) -> "SessionRecord":
        """With the directory that the shell has gone to since its prompt, as in `cd app && codex`."""
        now = "" if self.kept_project else _directory_of(self.shell)
        moved = os.path.isdir(now) and now != os.path.realpath(self.directory)
        return self._replace(directory=now) if moved else self

    @property
    def folder(self) -> str:
        return os.path.join(_root(), self.id)

    @property
    def socket_path(self) -> str:
        return os.path.join(self.folder, "socket")

    @property
    def project(self) -> str | None:
        return self.kept_project or project_of(self.directory, self.home)


def project_of(directory: str, home: str = "~") -> str | None:
    """The git root, or else the directory. None for the home folder and /, which are never shared."""
    if not directory.startswith("/"):
        return None
    unshared = ("/", os.path.realpath(os.path.expanduser(home)))
    directory = folder = os.path.realpath(directory)
    while folder not in unshared:
        if os.path.exists(os.path.join(folder, ".git")):
            return folder
        folder = os.path.dirname(folder)
    return None if directory in unshared else directory


def live_sessions(home: str = "~") -> list[SessionRecord]:
    home = os.path.expanduser(home)
    return sorted((record for record in _records() if record.home == home), key=lambda record: record.name)


def other_sessions() -> list[SessionRecord]:
    """All but the one that this process serves."""
    return [record for record in live_sessions() if not record.id.startswith(f"{os.getpid()}-")]


def find_session(name: str) -> SessionRecord | None:
    found = [record for record in live_sessions() if name in (record.name, record.pane or None)]
    if len(found) > 1:
        raise SessionError(f"{len(found)} sessions are called {name}; rename one with :name")
    return found[0] if found else None


def enclosing_session(pid: int) -> SessionRecord | None:
    """The session that a process runs in, by its ancestry, which no variable can change."""
    sessions = {record.pid: record for record in _records()}
    while (pid := _parent_of(pid)) and pid not in sessions:
        pass
    return sessions.get(pid)


def _parent_of(pid: int) -> int:
    # Importing psutil would take half of a hook's time.
    with contextlib.suppress(OSError), open(f"/proc/{pid}/stat", "rb") as file:
        return int(file.read().rpartition(b")")[2].split()[1])
    import psutil

    with contextlib.suppress(psutil.Error):
        return psutil.Process(pid).ppid()
    return 0


def _directory_of(pid: int) -> str:
    if sys.platform == "linux":
        with contextlib.suppress(OSError):
            return os.readlink(f"/proc/{pid}/cwd")
    elif pid:
        import psutil

        with contextlib.suppress(psutil.Error):
            return psutil.Process(pid).cwd()
    return ""


def private_root() -> str:
    """The folder for this user's sockets, made if need be."""
    with contextlib.suppress(FileExistsError):
        os.mkdir(_root(), 0o700)
    if not _root_is_private():
        raise SessionError(f"{_root()} must be a folder of your own that others cannot open")
    return _root()


class Presence:
    """This process's own entry. It goes when the process does."""

    def __init__(
        self, name: str, directory: str, pid: int, pane: str = "", kept_project: str = "", shell: int = 0
    ) -> None:
        identity = f"{os.getpid()}-{os.urandom(4).hex()}"
        self._folder = os.path.join(private_root(), identity)
        os.mkdir(self._folder, 0o700)
        self._lock = os.open(self._folder, os.O_RDONLY)
        fcntl.flock(self._lock, fcntl.LOCK_EX)
        if any(record.name == name for record in live_sessions()):
            name = f"{name}-{os.getpid()}"
        home = os.path.expanduser("~")
        self.record = SessionRecord(
            identity, name, directory, pid, home, os.urandom(16).hex(), pane, kept_project, shell
        )
        self._write()

    def update(self, name: str, directory: str) -> None:
        if (name, directory) != (self.record.name, self.record.directory):
            self.record = self.record._replace(name=name, directory=directory)
            with contextlib.suppress(OSError):  # a full disk must not cost the user their prompt
                self._write()

    def close(self) -> None:
        _remove(self._folder)
        os.close(self._lock)

    def _write(self) -> None:
        draft = os.path.join(self._folder, "draft")
        with open(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600), "w") as file:
            json.dump({"version": VERSION, **self.record._asdict()}, file)
        os.replace(draft, os.path.join(self._folder, "record"))


def _root() -> str:
    # No variable has a say: MCP clients start their servers with most of the environment removed.
    return f"/tmp/nyashell-{os.getuid()}"


def _root_is_private() -> bool:
    try:
        found = os.lstat(_root())
    except OSError:
        return False
    return stat.S_ISDIR(found.st_mode) and found.st_uid == os.getuid() and not found.st_mode & 0o077


def _records() -> Iterator[SessionRecord]:
    """Also clears away what killed sessions left."""
    for name in os.listdir(_root()) if _root_is_private() else []:
        folder = os.path.join(_root(), name)
        try:
            with open(os.path.join(folder, "record")) as file:
                fields = json.load(file)
            if not _is_locked(folder):
                _remove(folder)
            elif fields["version"] == VERSION:  # a newer release may have added fields
                known = {key: fields[key] for key in SessionRecord._fields if key in fields}
                yield SessionRecord(**known).followed()
        except (OSError, ValueError):  # it is just starting or ending
            continue


def _is_locked(folder: str) -> bool:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except BlockingIOError:
        return True
    finally:
        os.close(descriptor)
    return False


def _remove(folder: str) -> None:
    with contextlib.suppress(OSError):
        for name in os.listdir(folder):
            os.unlink(os.path.join(folder, name))
        os.rmdir(folder)
