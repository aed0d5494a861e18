"""Registers the session and listens on its socket. What answers calls is loaded when the first one comes."""

import asyncio
import importlib
import os

from nyashell.panes.service import Router, own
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

    async def route(pid: int) -> Handler:
        return Router(pid, welcome)

    def publish() -> None:
        if host.assistance:
            host.name = host.assistance.context.session
        presence.update(host.name, host.shell.state.directory)

    try:
        directory = host.shell.state.directory or os.getcwd()
        shell = local.pid if (local := host.shell.transport.local) else 0
        presence = Presence(own.name or host.name, directory, os.getppid(), own.pane, own.kept_project, shell)
        host.cleanup.callback(presence.close)
        host.name = presence.record.name
        host.before_prompt.append(publish)
        host.cleanup.callback((await listen(presence.record, route, host.start)).close)
        own.register(presence)
    except (OSError, SessionError) as error:
        host.notice(f"other sessions and MCP clients cannot reach this one: {error}")
