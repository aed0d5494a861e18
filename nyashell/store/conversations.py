"""Stored questions and answers. Every call blocks, so the shell makes them from a worker thread."""

import os
import sqlite3
import time
from typing import Literal, NamedTuple

from nyashell.config import paths
from nyashell.store.database import StoreError, transaction

_SUBJECT_LENGTH = 60


class Summary(NamedTuple):
    id: str
    session: str
    subject: str
    created: int  # Unix ms
    updated: int
    messages: int


class StoredMessage(NamedTuple):
    role: Literal["user", "assistant"]
    text: str
    context: str = ""  # the evidence that went with a question
    model: str = ""
    input_tokens: int = 0
    output_tokens: int = 0


def append(conversation_id: str, session: str, message: StoredMessage) -> None:
    now = time.time_ns() // 1_000_000
    subject = " ".join(message.text.split())[:_SUBJECT_LENGTH]
    with transaction() as database:
        database.execute(
            "INSERT INTO conversations VALUES (?, ?, ?, ?, ?) "
            "ON CONFLICT DO UPDATE SET session = excluded.session, updated = excluded.updated",
            (conversation_id, session, subject, now, now),
        )
        database.execute(
            "INSERT INTO messages VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)", (conversation_id, *message, now)
        )


def summaries(query: str = "", limit: int = -1) -> list[Summary]:
    """Newest first. With a query, those in which some message holds it."""
    if not os.path.exists(paths.data_file("history.db")):
        return []
    with transaction() as database:
        rows = database.execute(
            "SELECT *, (SELECT count(*) FROM messages WHERE conversation = c.id) FROM conversations c "
            "WHERE id IN (SELECT conversation FROM messages WHERE instr(lower(text), lower(?))) "
            "ORDER BY updated DESC LIMIT ?",
            (query, limit),
        )
        return [Summary(*row) for row in rows]


def read(id_prefix: str) -> tuple[str, list[StoredMessage]]:
    """The full id, and the messages in order."""
    with transaction() as database:
        conversation_id = _resolve(database, id_prefix)
        rows = database.execute(
            "SELECT role, text, context, model, input_tokens, output_tokens FROM messages "
            "WHERE conversation = ? ORDER BY id",
            (conversation_id,),
        )
        return conversation_id, [StoredMessage(*row) for row in rows]


def delete(id_prefix: str) -> str:
    with transaction() as database:
        conversation_id = _resolve(database, id_prefix)
        database.execute("DELETE FROM conversations WHERE id = ?", (conversation_id,))
        return conversation_id


def _resolve(database: sqlite3.Connection, id_prefix: str) -> str:
    rows = database.execute("SELECT id FROM conversations WHERE instr(id, ?) = 1 LIMIT 2", (id_prefix,))
    found: list[str] = [row[0] for row in rows]
    if len(found) != 1 or not id_prefix:
        raise StoreError(f"{'more than one' if found else 'no'} conversation has the id {id_prefix!r}")
    return found[0]
