"""What this process answers for ``+pane``, ``+agent`` and ``+events``, without loading the assistant."""

import os
from collections.abc import Awaitable, Callable
from typing import Any

from nyashell.config import paths
from nyashell.sessions.registry import Presence, SessionError, SessionRecord

#: $TMUX in a pane. Start-up files see that they are inside tmux, and `tmux` means the user's own server.
NO_TMUX_SERVER = ",0,0"
#: Each is given the caller's process id, then the request's parameters by name.
METHODS: dict[str, Callable[..., Awaitable[Any]]] = {}
#: Methods that only refresh a display. They skip the settings check, which a hang-up would cancel.
NOTICES: set[str] = set()
#: Each raises SessionError if another program may not type here just now.
INPUT_CHECKS: list[Callable[[], None]] = []
ON_FOCUS: list[Callable[[bool], None]] = []
#: Called once ``own.record`` is there and the socket listens.
ON_REGISTERED: list[Callable[[], None]] = []


class OwnSession:
    def __init__(self) -> None:
        self.pane = ""  # these two stay empty in an ordinary session
        self.kept_project = ""
        self.name = ""  # what a pane's maker called it
        self.focused = False
        self.told_to_close = False
        self._presence: Presence | None = None

    @property
    def record(self) -> SessionRecord | None:
        return self._presence.record.followed() if self._presence else None

    def register(self, presence: Presence) -> None:
        self._presence = presence
        for callback in ON_REGISTERED:
            callback()

    def ended_on_purpose(self) -> bool:
        """While the session ends: False if its terminal or its keeper was taken away."""
        return self.told_to_close or (os.isatty(0) and bool(self.record and self.record.pid == os.getppid()))


own = OwnSession()


class _Switch:
    """``automation.enabled``, read again only when the settings file has changed."""

    def __init__(self) -> None:
        self._read_at: tuple[int, int] | None = None
        self._problem = ""

    async def check(self) -> None:
        import asyncio

        try:
            found = os.stat(paths.config_file())
        except FileNotFoundError:
            return
        if self._read_at != (stamp := (found.st_mtime_ns, found.st_size)):
            self._problem, self._read_at = await asyncio.to_thread(automation_problem), stamp
        if self._problem:
            raise SessionError(self._problem)


check_enabled = _Switch().check


def automation_problem() -> str:
    from nyashell.config.loading import SettingsError, load_settings

    try:
        return "" if load_settings().automation.enabled else "automation.enabled is false in the settings"
    except SettingsError as error:
        return str(error)


class Router:
    """Serves one connection: our methods here, all others by a handler that is made when first needed."""

    def __init__(self, pid: int, welcome: Callable[[int], Awaitable[Any]]) -> None:
        self._pid = pid
        self._welcome = welcome
        self._other: Any = None

    async def answer(self, method: str, params: dict[str, Any]) -> Any:
        if method in METHODS:
            if method not in NOTICES:
                await check_enabled()
            return await METHODS[method](self._pid, **params)
        self._other = self._other or await self._welcome(self._pid)
        return await self._other.answer(method, params)

    async def close(self) -> None:
        if self._other:
            await self._other.close()


def pane_setup(shell_name: str = "") -> dict[str, Any]:
    """What a pane takes from this process, whatever the variables of the program that asked for it."""
    from nyashell.shell.process import NoShellError, find_real_shell

    try:
        shell = find_real_shell()
    except NoShellError:
        shell = ""
    fixed = ("HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME")
    defaults = ("PATH", "LANG", "SHELL", "USER", "LOGNAME")
    return {
        "shell": shell if shell_name in os.path.basename(shell) else shell_name,
        "fixed": {name: os.environ.get(name) for name in fixed},
        "defaults": {name: os.environ.get(name) for name in defaults},
    }
