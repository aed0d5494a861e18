"""The current conversation: what a follow-up remembers."""

import secrets
from collections.abc import Iterable
from typing import NamedTuple

from nyashell.models.task import Message
from nyashell.store.conversations import StoredMessage


class Digest(NamedTuple):
    """What goes to a model in place of the first messages."""

    covers: int = 0
    text: str = ""


class Conversation:
    def __init__(self, conversation_id: str = "", messages: Iterable[StoredMessage] = ()) -> None:
        self.id = conversation_id or secrets.token_hex(4)
        self.messages = list(messages)
        self.sent_blocks: set[int] = set()
        self.digest = Digest()

    def for_model(self) -> list[Message]:
        """Every message. The turn puts the digest in place of those that it covers."""
        return [
            Message(message.role, f"{message.context}\n\n{message.text}".strip()) for message in self.messages
        ]
