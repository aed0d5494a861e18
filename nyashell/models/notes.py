"""What nyashell has learned about providers, kept in the data folder: the pinned one, and model lists."""

import json
from pathlib import Path
from typing import Any

from nyashell.config import paths
from nyashell.config.loading import SettingsError

_VERSION = 1


def read(name: str) -> dict[str, Any] | None:
    path = paths.data_file(f"{name}.json")
    try:
        note = json.loads(Path(path).read_bytes())
    except (FileNotFoundError, NotADirectoryError):
        return None
    except (OSError, ValueError):
        note = None
    if not isinstance(note, dict) or note.get("version") != _VERSION:
        raise SettingsError(f"{path}: cannot be read; delete it and try again")
    return note


def write(name: str, **content: object) -> None:
    path = paths.data_file(f"{name}.json")
    try:
        paths.replace_file(path, json.dumps({"version": _VERSION, **content}))
    except OSError as error:
        raise SettingsError(f"{path}: {error.strerror}") from None
