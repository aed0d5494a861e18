"""nyashell ask: one question."""

import argparse
import asyncio
import sys

from nyashell.assistant.ask import ask
from nyashell.assistant.context import Context
from nyashell.assistant.conversation import Conversation
from nyashell.cli.report import Report, warn
from nyashell.cli.status import CommandError, Status
from nyashell.config.loading import SettingsError, load_settings
from nyashell.events import Emit
from nyashell.repl.screen import Screen
from nyashell.shell.blocks import Capture
from nyashell.shell.excerpt import excerpt
from nyashell.store import conversations
from nyashell.store.database import StoreError


def main(arguments: argparse.Namespace) -> int:
    try:
        piped = _piped_input(load_settings().ask.context_lines)
        conversation = Conversation(*conversations.read(arguments.resume)) if arguments.resume else None
    except SettingsError as error:
        raise CommandError(str(error), Status.USAGE) from None
    except StoreError as error:
        raise CommandError(str(error)) from None
    if not (arguments.question or piped):
        raise CommandError("give a question, or pipe something in", Status.USAGE)
    report = Report(as_json=arguments.json, view=_terminal_view())

    async def answer() -> None:
        context = Context("ask", None, warn)
        context.model, context.conversation = arguments.model, conversation or context.conversation
        try:
            await ask(context, " ".join(arguments.question) or "Explain this.", report, piped)
        finally:
            await context.close()

    asyncio.run(answer())
    return report.status


def _terminal_view() -> Emit | None:
    if not sys.stdout.isatty():
        return None
    from nyashell.repl.view import EventView  # a pipe should not wait for rich

    return EventView(Screen())


def _piped_input(limit: int) -> str:
    if not sys.stdin or sys.stdin.isatty():
        return ""
    capture = Capture()
    while data := sys.stdin.buffer.read(1 << 16):
        capture.add(data)
    text = excerpt(capture.lines(), limit)
    return text and f"Piped input:\n<output>\n{text}\n</output>"
