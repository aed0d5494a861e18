"""The conversations that agents' own hooks have named. We keep where they are, never what was said."""

import contextlib
import fcntl
import hashlib
import json
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from nyashell.config import paths
from nyashell.panes.agents.files import VERSION, write_record
from nyashell.panes.agents.kinds import AgentError, kinds

KEPT = 200
RECENT = 20


class Conversation(NamedTuple):
    provider: str
    session_id: str  # the agent's own
    project: str
    directory: str
    profile: str = ""  # the agent's home, if a variable moved it
    profile_option: Sequence[str] = ()
    file: str = ""
    title: str = ""
    updated: int = 0
    archived: bool = False

    @property
    def id(self) -> str:
        key = ascii((self.provider, self.profile, self.session_id, self.project))
        return hashlib.sha256(key.encode()).hexdigest()[:10]


def conversations() -> list[Conversation]:
    """Latest first."""
    path = Path(paths.data_file("agent-conversations.json"))
    try:
        stored = json.loads(path.read_bytes())
        if stored["version"] != VERSION:
            raise AgentError(f"{path}: written by another version of nyashell")
        return [Conversation(**fields) for fields in stored["conversations"]]
    except FileNotFoundError:
        return []
    except OSError as error:
        raise AgentError(f"{path}: {error.strerror}") from None
    except (ValueError, LookupError, TypeError):
        raise AgentError(f"{path}: it is damaged; move it aside to start a new one") from None


def search(project: str, words: Sequence[str], *, archived: bool | None) -> list[Conversation]:
    """Every word must be somewhere in a conversation's details."""
    wanted = " ".join(words).casefold().split()
    return [
        one
        for one in conversations()
        if one.project == project and archived in (None, one.archived)
        if all(word in _details(one) for word in wanted)
    ]


def find(project: str, wanted: str) -> Conversation:
    """By our id or the agent's, or the start of either."""
    wanted, here = wanted.strip().lower(), search(project, (), archived=None)
    found = [one for one in here if wanted in (one.id, one.session_id.lower())] or [
        one
        for one in here
        if wanted and (one.id.startswith(wanted) or one.session_id.lower().startswith(wanted))
    ]
    if len(found) != 1:
        raise AgentError(f"{len(found) or 'no'} conversations of this project match {wanted!r}")
    return found[0]


def remember(seen: Conversation, fallback_title: str) -> None:
    with _editing() as kept:
        if old := kept.pop(seen.id, None):
            seen = old._replace(file=seen.file or old.file, title=seen.title or old.title)
        kept[seen.id] = seen._replace(title=seen.title or fallback_title, updated=int(time.time() * 1000))


def set_archived(conversation: Conversation, archived: bool) -> None:
    with _editing() as kept:
        kept[conversation.id] = kept.get(conversation.id, conversation)._replace(archived=archived)


def delete(conversation: Conversation) -> None:
    with _editing() as kept:
        kept.pop(conversation.id, None)


@contextlib.contextmanager
def locked(name: str) -> Iterator[None]:
    """One holder at a time, across sessions."""
    try:
        paths.create_private(path := paths.data_file(f"{name}.lock"))
        with open(path) as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            yield
    except OSError as error:
        raise AgentError(f"{error.filename or name}: {error.strerror}") from None


@contextlib.contextmanager
def _editing() -> Iterator[dict[str, Conversation]]:
    with locked("agent-conversations"):
        kept = {one.id: one for one in reversed(conversations())}
        yield kept
        latest = [one._asdict() for one in reversed(kept.values())][:KEPT]
        write_record(paths.data_file("agent-conversations.json"), {"conversations": latest})


def _details(one: Conversation) -> str:
    title = kinds()[one.provider].title
    parts = (one.id, one.session_id, one.title, one.provider, title, one.project, one.directory, one.profile)
    return " ".join((*parts, *one.profile_option[1:])).casefold()
