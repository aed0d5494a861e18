"""Asks what a connection needs to know: whether to trust a host key, or a password."""

import asyncio
import codecs
from collections.abc import Awaitable, Callable

from nyashell.repl.screen import Screen


async def read_reply(
    read_keys: Callable[[], Awaitable[bytes]], screen: Screen, question: str, echo: bool
) -> str:
    """Not the editor, so that what is typed reaches no history or kill ring. Ctrl-C cancels."""
    screen.fresh_line()
    screen.print(screen.paint(question, "bold"), end="")
    decoder, typed = codecs.getincrementaldecoder("utf-8")("replace"), ""
    try:
        while True:
            for key in decoder.decode(await read_keys()):
                if key in "\r\n":
                    return typed
                if key in "\x03\x04":
                    raise asyncio.CancelledError
                kept = (
                    ""
                    if key == "\x15"
                    else typed[:-1]
                    if key in "\x7f\b"
                    else typed + key * key.isprintable()
                )
                if echo:
                    screen.print("\b \b" * (len(typed) - len(kept)) + kept[len(typed) :], end="")
                typed = kept
    finally:
        screen.print()
