"""Turns events into stored messages, and writes them without holding up the shell."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from nyashell.events import Delta, Done, Error, Event, Step
from nyashell.privacy.redactor import Redactor
from nyashell.store import conversations
from nyashell.store.conversations import StoredMessage
from nyashell.store.database import StoreError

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
