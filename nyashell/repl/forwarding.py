"""Gives the keyboard to whatever the shell is running."""

import asyncio
import time
from collections.abc import Awaitable

from nyashell.repl.keyboard import Keyboard
from nyashell.shell.live import LiveShell

# Most commands end sooner, so lines typed behind them are not echoed into their output.
_TYPEAHEAD_HOLD = 0.05
# Ctrl-C may cut a prompt hook short, fence and all. The keys behind it wait to see whether it did.
_INTERRUPT_HOLD = 0.1
_STUCK_AFTER = 0.5


async def forward_keys(keyboard: Keyboard, shell: LiveShell, until: Awaitable[None]) -> None:
    loop = asyncio.get_running_loop()
    holding = bool(keyboard.pending)
    timers = []

    def forward() -> None:
        if shell.wants_keys and not holding:
            if b"\x03" in keyboard.pending:
                send_interrupt(keyboard.take(keyboard.pending.index(b"\x03") + 1))
            else:
                shell.transport.write(keyboard.take())
        elif b"\x03" in keyboard.pending:
            timers.append(loop.call_later(_STUCK_AFTER, interrupt))

    def send_interrupt(keys: bytes) -> None:
        nonlocal holding
        holding = True
        shell.transport.write(keys)
        timers.append(loop.call_later(_INTERRUPT_HOLD, after_interrupt))

    def after_interrupt() -> None:
        shell.wake_fence()
        release()

    def release() -> None:
        nonlocal holding
        holding = False
        forward()

    def interrupt() -> None:
        # Ctrl-C alone is safe in any phase, and is the way out of a prompt that hangs.
        if b"\x03" in keyboard.pending and not shell.wants_keys:
            keyboard.take(keyboard.pending.rindex(b"\x03") + 1)
            shell.cut_short, shell.last_heard = True, time.monotonic()
            send_interrupt(b"\x03")

    if holding:
        timers.append(loop.call_later(_TYPEAHEAD_HOLD, release))
    try:
        with keyboard.owned_by(forward), shell.watched_by(forward):
            await until
    finally:
        for timer in timers:
            timer.cancel()
