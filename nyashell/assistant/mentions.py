"""Turns the @words of a question into evidence. What the user names is sent even if it is sensitive."""

import asyncio
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from nyashell.assistant import evidence, locations
from nyashell.assistant.context import Context
from nyashell.assistant.files import InputError, Text
from nyashell.config.settings import AskSettings, Settings
from nyashell.sessions.client import recent_blocks
from nyashell.sessions.registry import SessionError, other_sessions
from nyashell.shell.blocks import Block
from nyashell.shell.excerpt import excerpt

MAX_MENTIONS = 20
_CHOSEN_BYTES = 64 << 10  # for lines that the user picked, by a range or --tail
_MENTION = re.compile(r"""(?<![^\s(\u3000-\u303f\uff00-\uffef])@(?:"([^"\n]+)"|((?:\\.|\S){1,1000}))""")
# A mention may run into punctuation, or into a script that is written without spaces.
_WORD_END = re.compile(r"""[?!.,;:)'"]+(?=$|[^\x00-\x7f])|'s$|[^\x00-\x7f]""")
_RANGE = re.compile(r"(.+?)(?::([0-9]{1,9})(?:-([0-9]{1,9}))?)?")


@dataclass
class Attachments:
    sections: list[str] = field(default_factory=list)
    blocks: list[Block] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)  # for the user

    @property
    def text(self) -> str:
        return "\n\n".join(self.sections)


async def attach(context: Context, question: str, settings: Settings) -> Attachments:
    """Raises InputError if something named cannot be sent."""
    attachments = Attachments()
    found = await asyncio.to_thread(_find, context, settings, question, attachments.notes)
    if len(found) > MAX_MENTIONS:
        raise InputError(f"that is {len(found)} mentions; a question takes up to {MAX_MENTIONS}")
    limit = lines_allowed(settings)
    for source, first, last in found:
        if isinstance(source, Block):
            lines = await asyncio.to_thread(source.output.lines)
            output = await _select(lines, f"@{source.number}", first, last, limit)
            attachments.blocks.append(source)
            section = evidence.describe(source, output)
        elif locations.names_a_file(context, settings, source):
            text = await locations.read_file(context, settings, source)
            section = (
                f"File {source}:\n{evidence.enclose(await _select(text.lines, source, first, last, limit))}"
            )
        else:
            try:
                section = f"In the user's other session, {source}:\n\n{await recent_blocks(source, limit)}"
            except SessionError as error:
                raise InputError(f"@{source}: {error}") from None
        attachments.sections.append(section)
    return attachments


def lines_allowed(settings: Settings) -> int:
    """Zero keeps the terminal to itself, but is no reason to drop what the user hands over."""
    return settings.ask.context_lines or AskSettings().context_lines


def describe_text(text: Text, limit: int, tail: int | None) -> str:
    """A file or piped input, from the command line."""
    output = excerpt(text.lines, tail, _CHOSEN_BYTES) if tail else _whole_or_excerpt(text.lines, limit)
    part = f", its last {len(text.lines):,} lines" if text.is_tail else ""
    return f"From {text.name}{part}:\n{evidence.enclose(output)}"


def _find(
    context: Context, settings: Settings, question: str, notes: list[str]
) -> list[tuple[Block | str, int | None, int | None]]:
    words = [quoted or re.sub(r"\\(.)", r"\1", bare) for quoted, bare in _MENTION.findall(question)]
    sessions = {record.name for record in other_sessions()} if words else set()
    blocks = {str(block.number): block for block in context.shell.blocks.recent} if context.shell else {}
    found = []
    for word in dict.fromkeys(words):
        for name, first, last in _readings(word):
            if name in blocks or name in sessions or locations.names_a_file(context, settings, name):
                found.append((blocks.get(name, name), first, last))
                break
        else:
            if word.startswith(locations.PATH_STARTS):
                notes.append(f"@{word} is not a file, so it goes as text.")
            elif context.shell and re.fullmatch(r"[0-9]+(?::[0-9-]+)?\W?", word):
                notes.append(f"@{word} is not a block that is kept (see :blocks), so it goes as text.")
    return list(dict.fromkeys(found))


def _readings(word: str) -> Iterator[tuple[str, int | None, int | None]]:
    """The name and line range that a word may stand for, longest first."""
    for end in [len(word), *reversed([found.start() for found in _WORD_END.finditer(word)])]:
        if (parts := _RANGE.fullmatch(word[:end])) and not (end < len(word) and parts[1].endswith("/")):
            if parts[2]:
                yield parts[1], int(parts[2]), int(parts[3] or parts[2])
            yield parts[0], None, None


async def _select(lines: Sequence[str], name: str, first: int | None, last: int | None, limit: int) -> str:
    if first is None or last is None:
        return await asyncio.to_thread(_whole_or_excerpt, lines, limit)
    if not 1 <= first <= min(last, len(lines)):
        raise InputError(f"{name} has {len(lines):,} lines, so there are no lines {first}-{last}")
    chosen = lines[first - 1 : last]
    output = await asyncio.to_thread(excerpt, chosen, min(len(chosen), 10 * limit), _CHOSEN_BYTES)
    return f"[lines {first}-{first + len(chosen) - 1} of {len(lines):,}, chosen by the user]\n{output}"


def _whole_or_excerpt(lines: Sequence[str], limit: int) -> str:
    """A short file is of more use whole, however many lines it has."""
    room = limit * evidence.BYTES_PER_LINE
    if len(lines) <= limit:
        return excerpt(lines, limit, _CHOSEN_BYTES)
    is_short = len(lines) <= 2 * limit and sum(map(len, lines)) + len(lines) <= room
    return excerpt(lines, len(lines) if is_short else limit, room)
