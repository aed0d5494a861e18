"""This machine's files. Each call goes to a worker thread, because a mount can hang."""

import asyncio
import contextlib
import os

from nyashell.tools.target import FileFacts


class LocalFiles:
    directory: str

    async def resolve(self, path: str) -> str:
        joined = os.path.join(self.directory, os.path.expanduser(path))
        return await asyncio.to_thread(os.path.realpath, joined)

    async def list_directory(self, path: str) -> list[FileFacts]:
        return await asyncio.to_thread(_list, path)

    async def stat(self, path: str) -> FileFacts:
        return _facts(os.path.basename(path), await asyncio.to_thread(os.stat, path))

    async def read(self, path: str, offset: int, size: int) -> bytes:
        return await asyncio.to_thread(_read, path, offset, size)


def _facts(name: str, found: os.stat_result) -> FileFacts:
    return FileFacts(name, found.st_mode, found.st_size, found.st_mtime)


def _list(path: str) -> list[FileFacts]:
    listed = []
    with os.scandir(path) as entries:
        for entry in entries:
            with contextlib.suppress(FileNotFoundError):
                listed.append(_facts(entry.name, entry.stat(follow_symlinks=False)))
    return listed


def _read(path: str, offset: int, size: int) -> bytes:
    with open(path, "rb") as file:
        file.seek(offset)
        return file.read(size)
