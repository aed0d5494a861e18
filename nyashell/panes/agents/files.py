"""Writes whole files, so that a reader or a crash never meets half of one."""

import contextlib
import json
import os

VERSION = 1


def write_whole(path: str, text: str, mode: int = 0o600) -> None:
    """Through a symbolic link, and an existing file keeps its permissions."""
    path = os.path.realpath(path)
    os.makedirs(os.path.dirname(path), mode=0o700, exist_ok=True)
    with contextlib.suppress(FileNotFoundError):
        mode = os.stat(path).st_mode & 0o777
    draft = f"{path}.{os.urandom(4).hex()}"
    try:
        with open(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "wb") as file:
            file.write(text.encode())
        os.chmod(draft, mode)
        os.replace(draft, path)
    finally:
        with contextlib.suppress(FileNotFoundError):
            os.unlink(draft)


def write_record(path: str, fields: dict[str, object]) -> None:
    write_whole(path, json.dumps({"version": VERSION, **fields}))
