"""Gives SSH connections this session's keyboard and variables, and completes hosts and remote paths."""

import asyncio
import contextlib
import re
import stat
from collections.abc import Mapping

from nyashell.remote.errors import RemoteError
from nyashell.remote.pool import POOL, in_thread
from nyashell.repl.host import Host
from nyashell.repl.lines import open_mention
from nyashell.repl.ssh_question import read_reply
from nyashell.shell import queries

_ON_HOST = re.compile(r"([\w.@-]+):(.*)")
_HOST_ARGUMENT = re.compile(r"(?::ssh +|!agent .*--target[ =])(\S*)")


def install(host: Host) -> None:
    async def ask(question: str, echo: bool) -> str:
        host.keyboard.take()  # keys typed before a question never answer it
        return await read_reply(host.keyboard.read, host.screen, question, echo)

    async def variables() -> Mapping[str, str]:
        return await queries.variables(host.shell)

    async def complete(line: str) -> tuple[int, list[str]] | None:
        if argument := _HOST_ARGUMENT.fullmatch(line):
            return argument.start(1), [f"{name} " for name in await _hosts(argument[1])]
        if not (mention := open_mention(line)):
            return None
        start, typed = mention
        if on_host := _ON_HOST.fullmatch(typed):
            name, path = on_host.groups()
            paths = await _paths(name, path, "") if name in await _hosts(name) else []
            return start + len(f"@{name}:"), paths
        if host.shell.host and re.match(r"(?:\.\.?|~)?/", typed):
            return start + 1, await _paths(host.shell.host, typed, host.shell.state.directory)
        if typed.isdecimal() or "/" in typed:  # a block or a path need not wait for the settings to load
            return None
        found = [f"@{name}:" for name in await _hosts(typed)]
        if not found:
            return None
        others = (await other(line) for other in host.editor.completers if other is not complete)
        return start, [name async for result in others if result for name in result[1]] + found

    host.editor.completers.insert(0, complete)
    if not host.shell.host:
        POOL.ask, POOL.variables = ask, variables
        host.cleanup.callback(POOL.close)


def _config() -> str:
    from nyashell.config.loading import SettingsError, load_settings

    try:
        return load_settings().ssh.config
    except SettingsError:
        return ""


async def _hosts(start: str) -> list[str]:
    def names() -> list[str]:
        from nyashell.remote.hosts import configured_names

        return [name for name in configured_names(_config()) if name.startswith(start)]

    return await asyncio.to_thread(names)


async def _paths(name: str, typed: str, directory: str) -> list[str]:
    folder, slash, start = typed.rpartition("/")

    def entries() -> list[str]:
        from nyashell.remote.files import RemoteFiles

        files = RemoteFiles(connection)
        return sorted(
            re.sub(r"([\s\\])", r"\\\1", folder + slash + entry.filename)
            + ("/" if stat.S_ISDIR(entry.st_mode or 0) else " ")
            for entry in files.list(files.resolve(folder + slash, directory))
            if entry.filename.startswith(start) and (start or entry.filename[0] != ".")
        )

    with contextlib.suppress(RemoteError, OSError):
        connection = await POOL.connect(name, _config(), quietly=True)
        return await in_thread(entries)
    return []
