"""The one question about running a command, built so that habit and stray keys cannot answer it."""

import re
import time
from typing import Literal

from nyashell.repl.keyboard import ENTER, Keyboard
from nyashell.repl.screen import Screen
from nyashell.risk.verdict import Level, Verdict
from nyashell.shell import queries
from nyashell.shell.live import LiveShell

Answer = Literal["yes", "no", "edit", "interrupt"]

#: Keys closer together than this are one burst of typing.
BURST_GAP = 0.3
#: Nobody reads a question this fast.
REACTION_TIME = 0.2
_AFTER_ENTER = 0.1
_SLOW_TYPING_GAP = 1.0


def describe(screen: Screen, verdict: Verdict) -> str:
    level = str(verdict.level)
    return f"{screen.paint(level, level)}  {screen.paint(verdict.reason, '')}"


class Question:
    def __init__(self, keyboard: Keyboard, screen: Screen) -> None:
        self._keyboard = keyboard
        self._screen = screen

    async def ask(
        self, verdict: Verdict, *, typing: bool, unprompted: bool = False, indent: str = ""
    ) -> Answer:
        """The caller has set aside the waiting keys; ``typing`` says whether there were any.

        ``unprompted`` is for a question that no key of the user's has just caused.
        """
        screen, critical = self._screen, verdict.level is Level.CRITICAL
        screen.print(indent + describe(screen, verdict))
        if verdict.safer:
            screen.print(indent + screen.paint(f"safer: {verdict.safer}", "dim"))
        offer = "To run it, type yes and press Enter: " if critical else "Run it? [y/N/e=edit] "
        screen.print(indent + screen.paint(offer, "bold"), end="")
        quiet_from = self._keyboard.last_key_time + BURST_GAP if typing else 0.0
        keys = await self._first_fresh_keys(max(quiet_from, time.monotonic() + REACTION_TIME * unprompted))
        answer = await (self._read_yes(keys) if critical else self._read_choice(keys))
        shown = "" if critical and answer == "yes" else "no" if answer == "interrupt" else answer
        screen.print(screen.paint(shown, "dim"))
        return answer

    async def _first_fresh_keys(self, quiet_from: float) -> bytes:
        keys = await self._keyboard.read()
        while time.monotonic() < quiet_from and b"\x03" not in keys:
            quiet_from = time.monotonic() + BURST_GAP
            keys = await self._keyboard.read()
        return keys

    async def _read_choice(self, keys: bytes) -> Answer:
        if len(keys) == 1 and keys.isalpha():
            keys += await self._keyboard.read(BURST_GAP)
        choice = keys.lower().rstrip(b"\r\n")
        ended = keys.endswith(ENTER)
        if choice in (b"y", b"e") and ended and (more := await self._keyboard.read(_AFTER_ENTER)):
            return await self._refuse(more)
        if choice not in (b"y", b"e", b"n"):
            return await self._refuse(keys)
        if not ended:
            self._keyboard.drop_next_enter(within=_SLOW_TYPING_GAP)
        return "yes" if choice == b"y" else "edit" if choice == b"e" else "no"

    async def _read_yes(self, keys: bytes) -> Answer:
        typed = b""
        while True:
            for index, key in enumerate(bytes([code]) for code in keys):
                if key in ENTER and typed == b"yes":
                    more = keys[index:].strip(b"\r\n") or await self._keyboard.read(_AFTER_ENTER)
                    return await self._refuse(more) if more else "yes"
                if key in (b"\x7f", b"\b"):
                    self._screen.write(b"\b \b" if typed else b"")
                    typed = typed[:-1]
                elif b"yes".startswith(typed + key.lower()):
                    typed += key.lower()
                    self._screen.write(key)  # nothing else is echoed: it may be a password
                else:
                    self._screen.write(b"\b \b" * len(typed))
                    return await self._refuse(keys)
            keys = await self._keyboard.read()

    async def _refuse(self, keys: bytes) -> Answer:
        """Swallow the rest of what may be a password."""
        while keys and keys != b"\x1b" and b"\x03" not in keys and not keys.endswith(ENTER):
            keys = await self._keyboard.read(_SLOW_TYPING_GAP)
        return "interrupt" if b"\x03" in keys else "no"


async def keep_commands(shell: LiveShell, screen: Screen, keys: bytes) -> bytes:
    """Of the lines typed around a question, those that are plainly commands and not a password or a y."""
    kept, dropped = b"", False
    for line in keys.splitlines(keepends=True):
        word = re.split(r"[\s;|&<>]", line.decode(errors="replace").strip())[0]
        ours = word.startswith(("?", ":")) or word == "!agent"
        if word.lower() not in ("", "y", "yes") and (ours or await queries.is_command(shell, word)):
            kept += line
        else:
            dropped |= bool(word)
    if dropped:
        screen.print(screen.paint("Dropped typed-ahead text that was not a command.", "dim"))
    return kept
