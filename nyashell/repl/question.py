"""The one question about running a command, built so that habit and stray keys cannot answer it."""

import re
import time
from collections.abc import Sequence
from typing import NamedTuple

from nyashell.repl.keyboard import ENTER, Keyboard
from nyashell.repl.screen import Screen
from nyashell.risk.verdict import Level, Verdict
from nyashell.shell import queries
from nyashell.shell.live import LiveShell

#: "yes", "no", "edit", "interrupt", or the label of the offer that was taken.
Answer = str

#: Keys closer together than this are one burst of typing.
BURST_GAP = 0.3
#: Nobody reads a question this fast.
REACTION_TIME = 0.2
_AFTER_ENTER = 0.1
_SLOW_TYPING_GAP = 1.0


class Offer(NamedTuple):
    """A further key, shown as key=label."""

    key: str
    label: str
    approves: bool = False  # then it is withheld for a critical command


def describe(screen: Screen, verdict: Verdict) -> str:
    level = str(verdict.level)
    return f"{screen.paint(level, level)}  {screen.paint(verdict.reason, '')}"


class Question:
    def __init__(self, keyboard: Keyboard, screen: Screen) -> None:
        self._keyboard = keyboard
        self._screen = screen

    async def ask(
        self,
        verdict: Verdict,
        *,
        typing: bool,
        unprompted: bool = False,
        indent: str = "",
        offers: Sequence[Offer] = (),
        notes: Sequence[str] = (),
        host: str = "",
    ) -> Answer:
        """The caller has set aside the waiting keys; ``typing`` says whether there were any.

        ``unprompted`` is for a question that no key of the user's has just caused. ``notes`` are lines
        about what is at stake.
        """
        screen, critical = self._screen, verdict.level is Level.CRITICAL
        screen.print(indent + describe(screen, verdict))
        for note in notes:
            screen.print(indent + screen.paint(note, ""))
        if verdict.safer:
            screen.print(indent + screen.paint(f"safer: {verdict.safer}", "dim"))
        if verdict.alternative and any(offer.label == "safer" for offer in offers):
            screen.print(indent + screen.paint(f"       {verdict.alternative}", "accent"))
        labels = {offer.key: offer.label for offer in offers if not (critical and offer.approves)}
        screen.print(indent + screen.paint(_wording(critical, host, labels), "bold"), end="")
        quiet_from = self._keyboard.last_key_time + BURST_GAP if typing else 0.0
        keys = await self._first_fresh_keys(max(quiet_from, time.monotonic() + REACTION_TIME * unprompted))
        if not critical:
            answer = await self._read_choice(keys, {"y": "yes", "e": "edit"} | labels)
        elif keys[:1].lower() == b"y":
            answer = await self._read_yes(keys)
        else:
            answer = await self._read_choice(keys, {"e": "edit"} | labels)
        shown = "" if critical and answer == "yes" else "no" if answer == "interrupt" else answer
        screen.print(screen.paint(shown, "dim"))
        return answer

    async def _first_fresh_keys(self, quiet_from: float) -> bytes:
        keys = await self._keyboard.read()
        while time.monotonic() < quiet_from and b"\x03" not in keys:
            quiet_from = time.monotonic() + BURST_GAP
            keys = await self._keyboard.read()
        return keys

    async def _read_choice(self, keys: bytes, answers: dict[str, Answer]) -> Answer:
        if len(keys) == 1 and keys.isalpha():
            keys += await self._keyboard.read(BURST_GAP)
        choice = keys.lower().rstrip(b"\r\n").decode(errors="replace")
        ended = keys.endswith(ENTER)
        if choice in answers and ended and (more := await self._keyboard.read(_AFTER_ENTER)):
            return await self._refuse(more)
        if choice not in answers and choice != "n":
            return await self._refuse(keys)
        if not ended:
            self._keyboard.drop_next_enter(within=_SLOW_TYPING_GAP)
        return answers.get(choice, "no")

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


def _wording(critical: bool, host: str, labels: dict[str, str]) -> str:
    where = f" on {host}" if host else ""
    choices = "/".join(f"{key}={label}" for key, label in ({"e": "edit"} | labels).items())
    if critical:
        return f"To run it{where}, type yes and press Enter [{choices}]: "
    return f"Run it{where}? [y/N/{choices}] "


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
