"""Where a file named in a question or after --file is: the one place that tells kinds of path apart."""

import asyncio
import os
import re

from nyashell.assistant.context import Context
from nyashell.assistant.files import InputError, Text, read_local, read_stream, read_text
from nyashell.config.settings import Settings
from nyashell.remote import hosts
from nyashell.remote.errors import RemoteError
from nyashell.remote.pool import POOL, in_thread

PATH_STARTS = ("./", "../", "~/", "/")
_ON_A_HOST = re.compile(r"([\w.@-]+):(?!//)(.+)", re.DOTALL)


def names_a_file(context: Context, settings: Settings, word: str) -> bool:
    """Whether @word is a mention. Anything else stays text."""
    if word.startswith(PATH_STARTS) and not (context.shell and context.shell.host):
        path = _local_path(context, word)
        return os.path.isfile(path) or os.path.isdir(path)
    # Whether a remote file exists is not known before connecting, so punctuation is never taken for its name.
    if word.endswith(tuple("?!.,;:)'\"")):
        return False
    found = _ON_A_HOST.fullmatch(word)
    return word.startswith(PATH_STARTS) or bool(found and hosts.is_configured(found[1], settings.ssh.config))


async def read_file(context: Context, settings: Settings, name: str, tail: int | None = None) -> Text:
    """Raises InputError."""
    shell, path = context.shell, _local_path(context, name)
    found = _ON_A_HOST.fullmatch(name)
    if found and not os.path.lexists(path):
        if hosts.is_configured(found[1], settings.ssh.config) or hosts.is_address(found[1]):
            return await _read_remote(settings, found[1], found[2], "", name, tail)
    elif shell and shell.host:
        return await _read_remote(settings, shell.host, name, shell.state.directory, name, tail)
    return await asyncio.to_thread(read_local, path, name, settings.ask.max_file_bytes, tail)


def _local_path(context: Context, name: str) -> str:
    return os.path.join(context.shell.state.directory if context.shell else "", os.path.expanduser(name))


async def _read_remote(
    settings: Settings, host: str, path: str, directory: str, name: str, tail: int | None
) -> Text:
    limit = settings.ask.max_file_bytes

    def read() -> Text:
        from nyashell.remote.files import RemoteFiles

        files = RemoteFiles(connection)
        with files.open(files.resolve(path, directory)) as file:
            if file.seek(0, os.SEEK_END):
                return read_text(file, name, limit, tail)
            return read_stream([file.read(limit)], name, tail)  # files in /proc have no size

    try:
        connection = await POOL.connect(host, settings.ssh.config)
        return await in_thread(read)
    except RemoteError as error:
        raise InputError(str(error)) from None
    except OSError as error:
        raise InputError(f"cannot read {name}: {error.strerror}") from None
