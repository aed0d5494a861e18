"""Commands saved by name."""

from typing import NamedTuple

from nyashell.store.database import exists, transaction


class QuickCommand(NamedTuple):
    name: str
    command: str
    level: str  # as its card was rated


def save(quick: QuickCommand) -> bool:
    """False if the name is taken."""
    with transaction(write=True) as database:
        return database.execute("INSERT OR IGNORE INTO quick_commands VALUES (?, ?, ?)", quick).rowcount > 0


def saved() -> list[QuickCommand]:
    if not exists():
        return []
    with transaction() as database:
        return [QuickCommand(*row) for row in database.execute("SELECT * FROM quick_commands ORDER BY name")]


def delete(name: str) -> None:
    with transaction(write=True) as database:
        database.execute("DELETE FROM quick_commands WHERE name = ?", (name,))
