"""Turns events into a journal and stored messages, and writes them without holding up the shell."""

import asyncio
import contextlib
import re
import time
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from nyashell.config.loading import SettingsError, load_settings
from nyashell.events import Delta, Done, Error, Event, Started, Step
from nyashell.privacy.redactor import Redactor
from nyashell.store import conversations
from nyashell.store.conversations import StoredMessage
from nyashell.store.database import StoreError
from nyashell.store.journal import Journal

T = TypeVar("T")
_PRUNE_EVERY = 3600.0
_UNRECORDED = re.compile(r"^<unrecorded>$.*?(?:^</unrecorded>$|\Z)", re.MULTILINE | re.DOTALL)
_LEFT_OUT = "[kept out of history]"


def unrecorded(text: str) -> str:
    """Marks evidence that may go to a model, but not to the disk."""
    return f"<unrecorded>\n{text.replace('</unrecorded>', '')}\n</unrecorded>"


class Archive:
    """The store, behind one worker thread, so that calls keep their order and never hold up a key."""

    def __init__(self, redactor: Redactor, warn: Callable[[str], None]) -> None:
        self._redactor = redactor
        self._warn = warn
        self._worker = ThreadPoolExecutor(1)
        self._warned = False
        self._unsaved: deque[tuple[str, str, StoredMessage]] = deque()
        self._next_prune = 0.0
        self.journal: Journal | None = None  # the latest turn's
        self.unrecorded_commands: frozenset[str] = frozenset()  # an answer or a card may repeat them

    def call(self, function: Callable[..., T], *arguments: object) -> asyncio.Future[T]:
        return asyncio.wrap_future(self._worker.submit(function, *arguments))

    def append(self, conversation_id: str, session: str, message: StoredMessage) -> None:
        masked = message._replace(text=self.mask(message.text), context=self.mask(message.context))
        self.call(self._write, (conversation_id, session, masked)).add_done_callback(self._check)

    def forget(self, conversation_id: str) -> asyncio.Future[str]:
        """Delete a conversation, with whatever of it still waits to be saved."""

        def delete() -> str:
            deleted = conversations.delete(conversation_id)
            self._unsaved = deque(entry for entry in self._unsaved if entry[0] != deleted)
            return deleted

        return self.call(delete)

    async def close(self) -> None:
        await self.call(self._worker.shutdown, False)

    def mask(self, text: str) -> str:
        text = _UNRECORDED.sub(_LEFT_OUT, text)
        for command in self.unrecorded_commands:
            text = text.replace(command, _LEFT_OUT)
        return self._redactor.mask_secrets(text)

    def _write(self, entry: tuple[str, str, StoredMessage]) -> None:
        """What a locked or full database refused is tried again with the next message."""
        self._unsaved.append(entry)
        while self._unsaved:
            conversations.append(*self._unsaved[0])
            self._unsaved.popleft()
        if entry[2].role == "assistant" and time.monotonic() >= self._next_prune:
            self._next_prune = time.monotonic() + _PRUNE_EVERY
            apply_retention()

    def _check(self, saving: asyncio.Future[None]) -> None:
        if error := saving.exception():
            self.complain(error)
        elif not (self.journal and self.journal.is_broken):
            self._warned = False

    def complain(self, error: BaseException) -> None:
        if not self._warned:
            self._warn(f"this conversation is not being saved: {error}")
        self._warned = True


class Recording:
    """One turn's way into the archive. Nothing is written until its question is saved."""

    def __init__(self, archive: Archive) -> None:
        self._archive = archive
        self._journal: Journal | None = None
        self._task_id = ""

    def observe(self, event: Event) -> None:
        """Called before the event is shown."""
        if isinstance(event, Started):
            self._task_id = event.task_id
            self._journal = self._archive.journal = Journal(event.conversation_id, self._archive.mask)
        if self._journal:
            with self._complaining():
                self._journal.add(event)

    def save(self, conversation_id: str, session: str, message: StoredMessage) -> None:
        if self._journal and message.role == "user":
            with self._complaining():
                self._journal.open()
        self._archive.append(conversation_id, session, message._replace(task=self._task_id))

    @contextlib.contextmanager
    def _complaining(self) -> Iterator[None]:
        try:
            yield
        except StoreError as error:
            self._archive.complain(error)


def apply_retention() -> None:
    with contextlib.suppress(SettingsError):  # settings that cannot be read delete nothing
        conversations.prune(load_settings().privacy.retention_days)


class AnswerText:
    """Reads one turn's events into the message that the conversation keeps."""

    def __init__(self) -> None:
        self._pieces: list[str] = []

    def read(self, event: Event) -> StoredMessage | None:
        """Returns the message at the turn's last event."""
        match event:
            case Delta():
                self._pieces.append(event.content)
            case Step() if event.is_over:
                self._pieces.append(
                    f"\n\nStep {event.number}, {event.state}: `{event.command or event.tool}`\n\n"
                )
            case Done():
                ending = f"\n\n({event.verification}: {event.note})" if event.verification else ""
                model = f"{event.provider}/{event.model}"
                usage = event.usage
                return StoredMessage(
                    "assistant", self._text(ending), "", model, usage.input_tokens, usage.output_tokens
                )
            case Error():
                outcome = "interrupted" if event.cause == "interrupted" else "failed"
                return StoredMessage(
                    "assistant", self._text(f"\n\n(unfinished: {event.message})"), outcome=outcome
                )
        return None

    def _text(self, ending: str) -> str:
        return ("".join(self._pieces).replace("\n\n\n\n", "\n\n").strip() + ending).strip() or "(no answer)"
