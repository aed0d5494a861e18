"""Where a file named in a question or after --file is: the one place that tells kinds of path apart."""

import asyncio
import os

from nyashell.assistant.context import Context
from nyashell.assistant.files import Text, read_local
from nyashell.config.settings import Settings

PATH_STARTS = ("./", "../", "~/", "/")


def names_a_file(context: Context, settings: Settings, word: str) -> bool:
    """Whether @word is a mention. Anything else stays text."""
    path = _local_path(context, word)
    return word.startswith(PATH_STARTS) and (os.path.isfile(path) or os.path.isdir(path))


async def read_file(context: Context, settings: Settings, name: str, tail: int | None = None) -> Text:
    """Raises InputError."""
    path = _local_path(context, name)
    return await asyncio.to_thread(read_local, path, name, settings.ask.max_file_bytes, tail)


def _local_path(context: Context, name: str) -> str:
    return os.path.join(context.shell.state.directory if context.shell else "", os.path.expanduser(name))
