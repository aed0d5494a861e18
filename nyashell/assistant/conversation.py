"""The current conversation: what a follow-up remembers, and what gets stored."""

import asyncio
import secrets
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from nyashell.events import Delta, Done, Error, Event, Step
from nyashell.models.task import Message
from nyashell.privacy.redactor import Redactor
from nyashell.store import conversations
from nyashell.store.conversations import StoredMessage
from nyashell.store.database import StoreError

#: Older messages stay stored, but no longer go to the model.
REMEMBERED_MESSAGES = 40
T = TypeVar("T")


class Archive:
    """The store, behind one worker thread, so that calls keep their order and never hold up a key."""

    def __init__(self, redactor: Redactor, warn: Callable[[str], None]) -> None:
        self._redactor = redactor
        self._warn = warn
        self._worker = ThreadPoolExecutor(1)
        self._warned = False

    def call(self, function: Callable[..., T], *arguments: object) -> asyncio.Future[T]:
        return asyncio.wrap_future(self._worker.submit(function, *arguments))

    def save(self, conversation_id: str, session: str, message: StoredMessage) -> None:
        text, context = (
            self._redactor.redact(part).encode(errors="replace").decode()
            for part in (message.text, message.context)
        )
        masked = message._replace(text=text, context=context)
        self.call(conversations.append, conversation_id, session, masked).add_done_callback(self._check)

    async def close(self) -> None:
        await self.call(self._worker.shutdown, False)

    def _check(self, saving: asyncio.Future[None]) -> None:
        error = saving.exception()
        if isinstance(error, StoreError) and not self._warned:
            self._warn(f"this conversation is not being saved: {error}")
        self._warned = error is not None


class Conversation:
    def __init__(self, conversation_id: str = "", messages: Iterable[StoredMessage] = ()) -> None:
        self.id = conversation_id or secrets.token_hex(4)
        self.messages = list(messages)
        self.sent_blocks: set[int] = set()

    def for_model(self) -> list[Message]:
        recent = self.messages[-REMEMBERED_MESSAGES:]
        while recent and recent[0].role != "user":
            del recent[0]
        return [Message(message.role, f"{message.context}\n\n{message.text}".strip()) for message in recent]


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
                self._pieces.append(f"\n\nStep {event.number}, {event.state}: `{event.command}`\n\n")
            case Done():
                ending = f"\n\n({event.verification}: {event.note})" if event.verification else ""
                model = f"{event.provider}/{event.model}"
                usage = event.usage
                return StoredMessage(
                    "assistant", self._text(ending), "", model, usage.input_tokens, usage.output_tokens
                )
            case Error():
                return StoredMessage("assistant", self._text(f"\n\n(unfinished: {event.message})"))
        return None

    def _text(self, ending: str) -> str:
        return ("".join(self._pieces).replace("\n\n\n\n", "\n\n").strip() + ending).strip() or "(no answer)"
