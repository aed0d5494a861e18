"""Opens the database privately and brings its schema up to date."""

import contextlib
import os
import sqlite3
from collections.abc import Iterator

from nyashell.config import paths

BUSY_SECONDS = 5.0

#: Entry N takes the schema from version N to N + 1. A released entry never changes.
MIGRATIONS = (
    (
        """CREATE TABLE conversations (
            id TEXT PRIMARY KEY,
            session TEXT NOT NULL,
            subject TEXT NOT NULL,
            scene TEXT NOT NULL,
            outcome TEXT NOT NULL,
            archived INTEGER NOT NULL DEFAULT 0,
            tags TEXT NOT NULL DEFAULT '',
            model TEXT NOT NULL DEFAULT '',
            created INTEGER NOT NULL,
            updated INTEGER NOT NULL,
            messages INTEGER NOT NULL DEFAULT 0,
            input_tokens INTEGER NOT NULL DEFAULT 0,
            output_tokens INTEGER NOT NULL DEFAULT 0,
            latest INTEGER UNIQUE  -- the id of its last message, and of its row in search
        )""",
        "CREATE INDEX conversations_by_time ON conversations (updated)",
        """CREATE TABLE messages (
            id INTEGER PRIMARY KEY,
            conversation TEXT NOT NULL REFERENCES conversations ON DELETE CASCADE,
            role TEXT NOT NULL,
            text TEXT NOT NULL,
            context TEXT NOT NULL,
            model TEXT NOT NULL,
            input_tokens INTEGER NOT NULL,
            output_tokens INTEGER NOT NULL,
            scene TEXT NOT NULL,
            outcome TEXT NOT NULL,
            task TEXT NOT NULL,
            time INTEGER NOT NULL
        )""",
        "CREATE INDEX messages_by_conversation ON messages (conversation)",
        "CREATE VIRTUAL TABLE search USING fts5 (terms, tokenize = ascii, detail = none, prefix = '1 2')",
        "CREATE TABLE spellings (length INTEGER, word TEXT, PRIMARY KEY (length, word)) WITHOUT ROWID",
        "CREATE TABLE quick_commands (name TEXT PRIMARY KEY, command TEXT NOT NULL, level TEXT NOT NULL)",
    ),
)
_DAMAGED = "; it is left as it is: move it aside to start a new one"
_ADVICE = {
    sqlite3.SQLITE_BUSY: "; another program is holding it",
    sqlite3.SQLITE_CORRUPT: _DAMAGED,
    sqlite3.SQLITE_NOTADB: _DAMAGED,
}


class StoreError(Exception):
    pass


def exists() -> bool:
    """Readers ask first, so that looking never creates a file."""
    return os.path.exists(paths.data_file("history.db"))


def verify() -> None:
    with transaction() as connection:
        if connection.execute("PRAGMA quick_check(1)").fetchone()[0] != "ok":
            raise sqlite3.DatabaseError(f"part of it is damaged{_DAMAGED}")


@contextlib.contextmanager
def transaction(*, write: bool = False) -> Iterator[sqlite3.Connection]:
    path = paths.data_file("history.db")
    try:
        paths.create_private(path)  # SQLite gives its side files the same mode
        with contextlib.closing(sqlite3.connect(path, timeout=BUSY_SECONDS)) as connection:
            connection.execute("PRAGMA foreign_keys = ON")
            connection.execute("PRAGMA secure_delete = ON")
            if _version(connection) != len(MIGRATIONS):
                _migrate(connection)
            with connection:
                # A reader that turned into a writer would fail at once instead of waiting its turn.
                connection.execute("BEGIN IMMEDIATE" if write else "BEGIN")
                yield connection
    except (sqlite3.Error, OSError) as error:
        advice = _ADVICE.get(getattr(error, "sqlite_errorcode", 0) & 0xFF, "")
        raise StoreError(f"{path}: {getattr(error, 'strerror', error)}{advice}") from None
    except UnicodeEncodeError:
        raise StoreError("that holds bytes that are not text") from None


def _version(connection: sqlite3.Connection) -> int:
    version: int = connection.execute("PRAGMA user_version").fetchone()[0]
    return version


def _migrate(connection: sqlite3.Connection) -> None:
    with connection:
        connection.execute("BEGIN IMMEDIATE")  # another shell may be doing the same
        version = _version(connection)
        if version > len(MIGRATIONS):
            raise sqlite3.DatabaseError("written by a newer nyashell; upgrade to open it")
        for migration in MIGRATIONS[version:]:
            for statement in migration:
                connection.execute(statement)
        connection.execute(f"PRAGMA user_version = {len(MIGRATIONS)}")
