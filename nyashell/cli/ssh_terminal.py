"""Lets a subcommand's SSH connections ask on the terminal, even when standard input is a pipe."""

import os
import termios
import tty

from nyashell.remote.pool import POOL
from nyashell.repl.screen import Screen
from nyashell.repl.ssh_question import read_reply


def ask_on_terminal() -> None:
    if os.isatty(2):
        POOL.ask = _ask


async def _ask(question: str, echo: bool) -> str | None:
    try:
        terminal = os.open("/dev/tty", os.O_RDWR)
    except OSError:
        return None

    async def read_keys() -> bytes:
        # Blocks the loop on purpose: nothing else may read the keyboard meanwhile.
        return os.read(terminal, 4096) or b"\x03"

    modes = termios.tcgetattr(terminal)
    try:
        tty.setraw(terminal)  # also drops what was typed before the question
        return await read_reply(read_keys, Screen(terminal), question, echo)
    finally:
        termios.tcsetattr(terminal, termios.TCSADRAIN, modes)
        os.close(terminal)
