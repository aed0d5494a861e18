"""Small facts about a live session that any process can read. They go when the session does."""

import contextlib
import json
import os
from typing import Any

from nyashell.sessions.registry import SessionRecord


def write_note(session: SessionRecord, topic: str, note: Any) -> None:
    """None removes it. A full disk loses the note, and nothing else."""
    path = os.path.join(session.folder, f"note-{topic}")
    with contextlib.suppress(OSError):
        if note is None:
            os.unlink(path)
            return
        with open(draft := f"{path}.{os.getpid()}", "w") as file:
            json.dump(note, file)
        os.replace(draft, path)


def read_note(session: SessionRecord, topic: str) -> Any:
    with contextlib.suppress(OSError), open(os.path.join(session.folder, f"note-{topic}")) as file:
        return json.load(file)
    return None
