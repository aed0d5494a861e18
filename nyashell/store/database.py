"""Opens the database privately and brings its schema up to date."""

import contextlib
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
            created INTEGER NOT NULL,
            updated INTEGER NOT NULL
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
            time INTEGER NOT NULL
        )""",
        "CREATE INDEX messages_by_conversation ON messages (conversation)",
    ),
)


class StoreError(Exception):
    pass


@contextlib.contextmanager
def transaction() -> Iterator[sqlite3.Connection]:
    path = paths.data_file("history.db")
    try:
        paths.create_private(path)  # SQLite gives its side files the same mode
        with contextlib.closing(sqlite3.connect(path, timeout=BUSY_SECONDS)) as connection:
            connection.execute("PRAGMA foreign_keys = ON")
            connection.execute("PRAGMA secure_delete = ON")
            if _version(connection) != len(MIGRATIONS):
                _migrate(connection)
            with connection:
                yield connection
    except (sqlite3.Error, OSError) as error:
        raise StoreError(f"{path}: {getattr(error, 'strerror', error)}") from None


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
