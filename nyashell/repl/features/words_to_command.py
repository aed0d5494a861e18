"""Ctrl-G turns the words in the editor into a command, in place. It never runs it."""

import asyncio
import importlib

from prompt_toolkit.document import Document
from prompt_toolkit.filters import Condition, has_focus
from prompt_toolkit.key_binding import KeyPressEvent

from nyashell.repl.host import Host


def install(host: Host) -> None:
    editor, buffer = host.editor, host.editor.buffer
    request: asyncio.Task[None] | None = None
    waiting = Condition(lambda: bool(request and not request.done()))

    @editor.keys.add("c-g", filter=has_focus(buffer) & ~waiting)
    def start(event: KeyPressEvent) -> None:
        nonlocal request
        if words := buffer.text.strip().lstrip("?#").strip():
            editor.show_badge("asking… Ctrl-C stops", "ansibrightblack")
            request = editor.app.create_background_task(convert(words))
        else:
            editor.show_badge("describe a command, then press Ctrl-G", "ansibrightblack")

    @editor.keys.add("enter", filter=waiting)
    @editor.keys.add("c-j", filter=waiting)
    def ignore(event: KeyPressEvent) -> None:
        """It would run either the words or a command that nobody has read."""

    @editor.keys.add("c-c", filter=waiting, eager=True)
    def stop(_: object) -> None:
        nonlocal request
        if request and request.cancel():
            editor.show_badge("")
        request = None

    async def convert(words: str) -> None:
        nonlocal request
        try:
            await host.load_assistance()
            module = await asyncio.to_thread(importlib.import_module, "nyashell.repl.one_command")
            command = await module.command_for(host, words)
        except Exception as error:  # no fault in the engine may cost the user their line
            host.notice(str(error))
            command = ""
        request = None
        editor.show_badge("")
        if command:
            buffer.save_to_undo_stack()
            buffer.document = Document(" " * buffer.text.startswith(" ") + command)

    buffer.on_text_changed += stop
