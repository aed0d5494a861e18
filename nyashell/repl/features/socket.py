"""Registers the session and listens on its socket. What answers calls is loaded when the first one comes."""

import asyncio
import importlib
import os

from nyashell.repl.host import Host
from nyashell.sessions.registry import Presence, SessionError
from nyashell.sessions.server import Handler, listen


def install(host: Host) -> None:
    host.start(_open(host))


async def _open(host: Host) -> None:
    async def welcome(pid: int) -> Handler:
        module = await asyncio.to_thread(importlib.import_module, "nyashell.repl.visitors")
        handler: Handler = await module.welcome(host, pid)
        return handler

    def publish() -> None:
        if host.assistance:
            host.name = host.assistance.context.session
        presence.update(host.name, host.shell.state.directory)

    try:
        presence = Presence(host.name, host.shell.state.directory, os.getppid())
        host.cleanup.callback(presence.close)
        host.name = presence.record.name
        host.before_prompt.append(publish)
        host.cleanup.callback((await listen(presence.record, welcome, host.start)).close)
    except (OSError, SessionError) as error:
        host.notice(f"other sessions and MCP clients cannot reach this one: {error}")
