"""nyashell ask: one question."""

import argparse
import asyncio
import os
import select
import stat
import sys

from nyashell.assistant.ask import Extras, ask
from nyashell.assistant.context import Context
from nyashell.assistant.conversation import Conversation
from nyashell.assistant.files import InputError, Text, read_stream, read_text
from nyashell.cli.choosing import offer_providers
from nyashell.cli.report import Report, warn
from nyashell.cli.status import CommandError, Status
from nyashell.config.loading import SettingsError, load_settings
from nyashell.events import Emit, Error
from nyashell.repl.screen import Screen
from nyashell.store import conversations
from nyashell.store.database import StoreError

_PIPED = "the piped input"
_QUIET_SECONDS = 3.0


def main(arguments: argparse.Namespace) -> int:
    report = Report(as_json=arguments.json, view=_terminal_view())
    files = [name for name in arguments.file if name != "-"]
    try:
        conversation = Conversation(*conversations.read(arguments.resume)) if arguments.resume else None
        piped = _piped_input(arguments.tail, optional=bool(files) and "-" not in arguments.file)
    except (SettingsError, StoreError, InputError) as error:
        report(Error("", str(error), "settings" if isinstance(error, SettingsError) else "model"))
        return report.status
    if not (arguments.question or piped or files):
        raise CommandError("give a question or a --file, or pipe something in", Status.USAGE)

    if not arguments.model:
        offer_providers()

    async def answer() -> None:
        context = Context("ask", None, warn)
        context.model, context.conversation = arguments.model, conversation or context.conversation
        context.scene = arguments.scene
        report.archive = context.archive
        try:
            await ask(context, " ".join(arguments.question), report, Extras(piped, files, arguments.tail))
        finally:
            await context.close()

    asyncio.run(answer())
    return report.status


def _terminal_view() -> Emit | None:
    if not sys.stdout.isatty():
        return None
    from nyashell.repl.view import EventView  # a pipe should not wait for rich

    return EventView(Screen())


def _piped_input(tail: int | None, optional: bool) -> Text | None:
    if not sys.stdin or sys.stdin.isatty():
        return None
    if tail and stat.S_ISREG(os.fstat(0).st_mode):
        text = read_text(sys.stdin.buffer, _PIPED, load_settings().ask.max_file_bytes, tail)
    else:
        # CI jobs and ssh often leave a pipe open that nothing will ever write to.
        if not select.select([0], [], [], _QUIET_SECONDS)[0]:
            if optional:
                warn("nothing came on standard input, so it is left out; --file - waits for it")
                return None
            warn("waiting for standard input; if there is none, add < /dev/null")
        text = read_stream(iter(lambda: sys.stdin.buffer.read(1 << 16), b""), _PIPED, tail)
    return text if text.lines else None
