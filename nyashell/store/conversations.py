"""Stored questions and answers. Every call blocks, so the shell makes them from a worker thread."""

import contextlib
import itertools
import re
import sqlite3
import time
from collections.abc import Iterable, Iterator
from typing import Any, Literal, NamedTuple

from nyashell.store import journal, search
from nyashell.store.database import StoreError, exists, transaction

_SUBJECT_LENGTH = 60
_TAG = re.compile(r"\w[\w./:-]{0,39}")
# Of the evidence, only commands and their output are searched; its labels would match everything.
_EVIDENCE = re.compile(r"^Command \d+: ([^\n]*)|^<output>$(.*?)^</output>$", re.MULTILINE | re.DOTALL)
_SUMMARY = (
    "id, session, subject, scene, iif(archived, 'archived', outcome), tags, model, created, updated, "
    "messages, input_tokens, output_tokens"
)


class Summary(NamedTuple):
    id: str
    session: str
    subject: str
    scene: str
    status: str  # how its last turn ended, or "archived"
    tags: list[str]
    model: str
    created: int  # Unix ms
    updated: int
    messages: int
    input_tokens: int
    output_tokens: int


class StoredMessage(NamedTuple):
    role: Literal["user", "assistant"]
    text: str
    context: str = ""  # the evidence that went with a question
    model: str = ""
    input_tokens: int = 0
    output_tokens: int = 0
    scene: str = ""
    outcome: str = "answered"  # of an answer; or failed, interrupted, unfinished
    task: str = ""


class ModelTotals(NamedTuple):
    model: str
    conversations: int
    answers: int
    input_tokens: int
    output_tokens: int


def append(conversation_id: str, session: str, message: StoredMessage) -> None:
    with transaction(write=True) as database:
        insert(database, conversation_id, session, message, time.time_ns() // 1_000_000)


def insert(
    database: sqlite3.Connection, conversation_id: str, session: str, message: StoredMessage, now: int
) -> None:
    database.execute(
        "INSERT OR IGNORE INTO conversations (id, session, subject, scene, outcome, created, updated) "
        "VALUES (?, ?, ?, ?, '', ?, ?)",
        (conversation_id, session, _subject(message.text), message.scene, now, now),
    )
    query = "SELECT latest FROM conversations WHERE id = ?"
    (previous,) = database.execute(query, (conversation_id,)).fetchone()
    row = database.execute(
        "INSERT INTO messages VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        (conversation_id, *message, now),
    ).lastrowid
    assert row
    database.execute(
        "UPDATE conversations SET session = :session, updated = :now, latest = :row, archived = 0, "
        "outcome = iif(:role = 'user', 'unfinished', :outcome), model = iif(:model = '', model, :model), "
        "messages = messages + 1, input_tokens = input_tokens + :input_tokens, "
        "output_tokens = output_tokens + :output_tokens WHERE id = :id",
        message._asdict() | {"session": session, "now": now, "row": row, "id": conversation_id},
    )
    searched = [message.text, *itertools.chain(*_EVIDENCE.findall(message.context))]
    search.extend(database, previous, row, search.terms_of(" ".join(searched)))


def summaries(query: str = "", limit: int = -1, archived: bool | None = None) -> list[Summary]:
    """Newest first. The query's words must all occur; a #word is a tag. None means archived or not."""
    if not exists():
        return []
    tags = [word[1:].casefold() for word in query.split() if re.match(r"#[^\W\d]", word)]
    words = " ".join(word for word in query.split() if word[0] != "#" or word[1:].casefold() not in tags)
    conditions = ["archived = coalesce(?, archived)", *["instr(' ' || tags || ' ', ?)"] * len(tags[:20])]
    values: list[object] = [archived, *(f" {tag} " for tag in tags[:20])]
    source, order = "conversations", "latest"
    with transaction() as database:
        if words:
            source, order = "search CROSS JOIN conversations ON latest = search.rowid", "search.rowid"
            conditions.append("search MATCH ?")
            values.append(search.expression(database, words))
        rows = database.execute(
            f"SELECT {_SUMMARY} FROM {source} WHERE {' AND '.join(conditions)} ORDER BY {order} DESC LIMIT ?",
            (*values, limit),
        )
        return [_summary(row) for row in rows]


def summary(id_prefix: str) -> Summary:
    with _opened(id_prefix) as (database, conversation_id):
        query = f"SELECT {_SUMMARY} FROM conversations WHERE id = ?"
        return _summary(database.execute(query, (conversation_id,)).fetchone())


def read(id_prefix: str) -> tuple[str, list[StoredMessage]]:
    """The full id, and the messages in order. An answer that was cut off comes from the journal."""
    with _opened(id_prefix) as (database, conversation_id):
        rows = database.execute(
            f"SELECT {', '.join(StoredMessage._fields)} FROM messages WHERE conversation = ? ORDER BY id",
            (conversation_id,),
        )
        stored = [StoredMessage(*row) for row in rows]
    unanswered = {message.task for message in stored} - {m.task for m in stored if m.role == "assistant"}
    records = journal.read(conversation_id) if unanswered else []
    messages = []
    for message in stored:
        messages.append(message)
        if message.task in unanswered and (text := journal.text_of(records, message.task)):
            messages.append(StoredMessage("assistant", f"{text}\n\n(unfinished)", outcome="unfinished"))
    return conversation_id, messages


def retag(id_prefix: str, tags: Iterable[str], remove: bool = False) -> list[str]:
    given = {tag.removeprefix("#").casefold() for tag in tags}
    if wrong := [tag for tag in given if not _TAG.fullmatch(tag)]:
        raise StoreError(f"{wrong[0]!r} cannot be a tag: use up to 40 letters, digits and . / : - _")
    with _opened(id_prefix, write=True) as (database, conversation_id):
        query = "SELECT tags FROM conversations WHERE id = ?"
        old = set(database.execute(query, (conversation_id,)).fetchone()[0].split())
        new = sorted(old - given if remove else old | given)
        database.execute("UPDATE conversations SET tags = ? WHERE id = ?", (" ".join(new), conversation_id))
        return new


def set_archived(id_prefix: str, archived: bool) -> str:
    with _opened(id_prefix, write=True) as (database, conversation_id):
        database.execute("UPDATE conversations SET archived = ? WHERE id = ?", (archived, conversation_id))
        return conversation_id


def delete(id_prefix: str) -> str:
    with _opened(id_prefix, write=True) as (database, conversation_id):
        _delete(database, "id = ?", conversation_id)
    return conversation_id


def prune(days: int) -> None:
    """Delete what has not been added to for that many days. Zero keeps everything."""
    if days and exists():
        before = time.time() - min(days, 36_500) * 86_400
        with transaction(write=True) as database:
            journal.prune(before)
            _delete(database, "updated < ?", before * 1000)


def totals() -> list[ModelTotals]:
    if not exists():
        return []
    with transaction() as database:
        rows = database.execute(
            "SELECT model, count(DISTINCT conversation), count(*), sum(input_tokens), sum(output_tokens) "
            "FROM messages WHERE role = 'assistant' AND model != '' GROUP BY model ORDER BY 3 DESC"
        )
        return [ModelTotals(*row) for row in rows]


def _delete(database: sqlite3.Connection, condition: str, value: object) -> None:
    doomed = database.execute(f"SELECT id, latest FROM conversations WHERE {condition}", (value,)).fetchall()
    if not doomed:
        return
    search.remove(database, [latest for _, latest in doomed])
    database.execute(f"DELETE FROM conversations WHERE {condition}", (value,))
    for conversation_id, _ in doomed:
        journal.remove(conversation_id)
    database.commit()
    # secure_delete has wiped the rows; this clears copies that page splits left behind. It needs space.
    with contextlib.suppress(sqlite3.OperationalError):
        database.execute("VACUUM")


@contextlib.contextmanager
def _opened(id_prefix: str, *, write: bool = False) -> Iterator[tuple[sqlite3.Connection, str]]:
    """A transaction, and the full id of the conversation with that id or with that task."""
    found, prefix = [], id_prefix.strip().lower()
    if prefix and exists():
        with transaction(write=write) as database:
            by_id = "SELECT id FROM conversations WHERE id >= ?1 AND id < ?1 || '~' LIMIT 2"
            by_task = "SELECT conversation FROM messages WHERE task = ? LIMIT 1"
            found = database.execute(by_id, (prefix,)).fetchall()
            found = found or database.execute(by_task, (prefix,)).fetchall()
            if len(found) == 1:
                yield database, found[0][0]
                return
    raise StoreError(f"{'more than one' if found else 'no'} conversation has the id {id_prefix!r}")


def _summary(row: tuple[Any, ...]) -> Summary:
    return Summary._make([*row[:5], row[5].split(), *row[6:]])


def _subject(text: str) -> str:
    subject = " ".join(text[:1000].replace("`", "").split())
    if len(subject) <= _SUBJECT_LENGTH:
        return subject
    return re.sub(r" \S{0,15}$", "", subject[:_SUBJECT_LENGTH]) + "…"
