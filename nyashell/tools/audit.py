"""The audit log: who called which tool where, and what came of it. A record has no field for content."""

import contextlib
import json
import os
import time
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from typing import Any, Literal

from nyashell.config import paths

VERSION = 1
#: A full log becomes the older of two files.
MAX_BYTES = 16 << 20

AuditDecision = Literal["allowed", "approved", "granted", "edited", "refused", "blocked", "invalid", "none"]


@dataclass
class Entry:
    caller: str
    tool: str
    target: str = ""
    risk: str = "low"
    decision: AuditDecision = "none"
    outcome: str = "stopped"


def record(entry: Entry) -> None:
    """One appended write, so that sessions can share the file. Raises OSError."""
    older, path = _files()
    line = json.dumps({"version": VERSION, "time": time.time_ns() // 1_000_000, **asdict(entry)})
    paths.create_private(path)
    with open(path, "a", encoding="ascii") as file:
        file.write(line + "\n")
        if file.tell() > MAX_BYTES:
            os.replace(path, older)


def records() -> Iterator[dict[str, Any] | None]:
    """Oldest first. None stands for a line that is damaged or of another version."""
    fields = {"version", "time", *Entry.__dataclass_fields__}
    for path in _files():
        with contextlib.suppress(FileNotFoundError), open(path, "rb") as file:
            for line in filter(bytes.strip, file):
                try:
                    found = json.loads(line)
                except (ValueError, RecursionError):
                    found = None
                whole = isinstance(found, dict) and found.keys() == fields and type(found["time"]) is int
                whole = whole and 0 <= found["time"] < 1 << 45
                yield found if whole and found["version"] == VERSION else None


def _files() -> tuple[str, str]:
    return paths.data_file("audit.1.jsonl"), paths.data_file("audit.jsonl")
