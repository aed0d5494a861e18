"""Tab after an @ in a question or task, and after a :word that takes a card, a name or an id."""

import asyncio
import os
import re

from nyashell.repl.host import Host
from nyashell.repl.lines import claim, open_mention
from nyashell.sessions.registry import other_sessions

_BLOCKS = 30
_CONVERSATIONS = 30


def install(host: Host) -> None:
    async def complete(line: str) -> tuple[int, list[str]] | None:
        if mention := open_mention(line):
            return mention.start, [f"@{name}" for name in await _mentions(host, mention.typed)]
        if not (claimed := claim(line)) or claimed.word[0] != ":":
            return None
        start = line.rfind(" ") + 1
        if not start or (choices := await _arguments(host, claimed.word[1:])) is None:
            return None
        return start, [f"{choice} " for choice in choices if choice.startswith(line[start:])]

    host.editor.completers.append(complete)


async def _mentions(host: Host, typed: str) -> list[str]:
    numbers = [str(block.number) for block in reversed(host.shell.blocks.recent)]
    names = [number for number in numbers if number.startswith(typed)][:_BLOCKS]
    if not (names and typed) and "/" not in typed:
        sessions = await asyncio.to_thread(other_sessions)
        names += [record.name for record in sessions if record.name.startswith(typed)]
    if names or not typed:
        return [*(f"{name} " for name in names), *["./"] * (not typed)]
    return await asyncio.to_thread(_paths, host.shell.state.directory, typed)


def _paths(directory: str, typed: str) -> list[str]:
    if typed in (".", "..", "~"):
        return [f"{typed}/"]
    folder, slash, start = (typed if re.match(r"(?:\.\.?|~)?/", typed) else f"./{typed}").rpartition("/")
    try:
        with os.scandir(os.path.join(directory, os.path.expanduser(folder + slash))) as entries:
            found = [e for e in entries if e.name.startswith(start) and (start or e.name[0] != ".")]
    except (OSError, ValueError):
        return []
    return sorted(
        re.sub(r"([\s\\])", r"\\\1", f"{folder}/{entry.name}") + ("/" if entry.is_dir() else " ")
        for entry in found
    )


async def _arguments(host: Host, word: str) -> list[str] | None:
    if word in ("run", "edit", "copy", "save"):
        return (
            [str(card.number) for card in host.assistance.view.cards if card.number]
            if host.assistance
            else []
        )
    if word in ("quick", "resume", "delete", "archive"):
        return await asyncio.to_thread(_stored_names, word)
    return None


def _stored_names(word: str) -> list[str]:
    from nyashell.store import conversations, quick  # SQLite stays off the way to the first prompt
    from nyashell.store.database import StoreError

    try:
        if word == "quick":
            return [entry.name for entry in quick.saved()]
        return [summary.id for summary in conversations.summaries("", _CONVERSATIONS)]
    except StoreError:
        return []
