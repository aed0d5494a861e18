"""The current conversation: what a follow-up remembers."""

import secrets
from collections.abc import Iterable

from nyashell.models.task import Message
from nyashell.store.conversations import StoredMessage

#: Older messages stay stored, but no longer go to the model.
REMEMBERED_MESSAGES = 40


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
