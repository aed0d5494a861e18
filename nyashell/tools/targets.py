"""The one place where a name given with --target becomes somewhere to act."""

import asyncio
import importlib

from nyashell.config.settings import Settings
from nyashell.privacy.redactor import Redactor
from nyashell.remote import hosts
from nyashell.remote.errors import RemoteError
from nyashell.remote.pool import POOL
from nyashell.sessions.registry import SessionError, SessionRecord, find_session, live_sessions
from nyashell.shell.live import LiveShell
from nyashell.tools.pane_target import PaneTarget
from nyashell.tools.shell_target import ShellTarget
from nyashell.tools.target import Target, TargetError

_REMOTE = "nyashell.tools.remote_target"  # imports paramiko


async def find_target(
    name: str, settings: Settings, redactor: Redactor | None = None
) -> Target | SessionRecord:
    """Only names from the user come here. A session is reached through its own gate."""
    config = settings.ssh.config
    try:
        if session := find_session(name):
            return PaneTarget(session, name) if session.pane else session
        if hosts.is_configured(name, config) or hosts.is_address(name):
            connection = await POOL.connect(name, config)
            module = await asyncio.to_thread(importlib.import_module, _REMOTE)
            target: Target = await module.RemoteTarget.open(connection, redactor)
            return target
    except (SessionError, RemoteError) as error:
        raise TargetError(str(error)) from None
    names = ", ".join(session.name for session in live_sessions()) or "none"
    raise TargetError(
        f"no target is called {name}; it is no host in {config}, and the live sessions are: {names}"
    )


def own_target(name: str, shell: LiveShell, redactor: Redactor) -> ShellTarget:
    """The shell that the user is typing into, here or on a host."""
    if not shell.host:
        return ShellTarget(name, shell, redactor)
    target: ShellTarget = importlib.import_module(_REMOTE).RemoteTarget(name, shell, redactor)
    return target
