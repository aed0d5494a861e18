"""A blocking relay between the terminal and the shell, for before and after the interface."""

import contextlib
import os
import select
import signal
import time
from collections.abc import Callable

from nyashell.repl.screen import Screen
from nyashell.shell.drawing import is_only_titles
from nyashell.shell.local import LocalShell
from nyashell.shell.protocol import ShellProtocol

_READ_BYTES = 1 << 16
_FENCE_PATIENCE = 2.0  # hooks that are lost bring no fence


def relay(
    shell: LocalShell,
    protocol: ShellProtocol,
    screen: Screen,
    stop: int,
    route_keys: Callable[[bytes], bytes],
) -> None:
    """Runs until ``stop`` is readable or either side closes.

    ``route_keys`` is called on every pass with the new keys, and returns those for the shell.
    """
    os.set_blocking(shell.fd, False)
    unsent = b""
    with contextlib.suppress(OSError):
        while True:
            readable, writable, _ = select.select([0, shell.fd, stop], [shell.fd] if unsent else [], [])
            keys = b""
            if writable:
                unsent = unsent[os.write(shell.fd, unsent) :]
            if shell.fd in readable:
                if not (data := os.read(shell.fd, _READ_BYTES)):
                    return
                shown = b"".join(piece for piece in protocol.feed(data) if isinstance(piece, bytes))
                (screen.signal if is_only_titles(shown) else screen.write)(shown)
                unsent += protocol.take_outgoing()
            elif stop in readable and not unsent:
                return
            if 0 in readable and not (keys := os.read(0, _READ_BYTES)):
                return
            unsent += route_keys(keys)


def announce_fallback(cause: str) -> None:
    screen = Screen(2)
    screen.write(b"\x1b[?2004l\x1b[?7h\x1b[?25h\r\n")
    screen.notice(
        f"the interface stopped ({cause}); this is the same shell, now plain and without the guard."
    )


def relay_plainly(shell: LocalShell, screen: Screen) -> None:
    """Tell the hooks to stand down, and relay until the shell exits."""
    protocol = ShellProtocol(shell.protocol.dialect, shell.protocol.nonce, leaving=True)
    shell_ended, notify = os.pipe()
    signal.signal(signal.SIGCHLD, lambda number, frame: os.write(notify, b"."))
    signal.signal(signal.SIGWINCH, lambda number, frame: shell.resize(screen.size))
    held, hold_until = b"", 0.0

    def after_the_fence(keys: bytes) -> bytes:
        """The last fence drops the keys that come before its token."""
        nonlocal held
        if not protocol.has_answered_a_fence and time.monotonic() < hold_until:
            held += keys
            return b""
        keys, held = held + keys, b""
        return keys

    with contextlib.suppress(OSError):
        if shell.is_editing():
            hold_until = time.monotonic() + _FENCE_PATIENCE
            # Brings up a prompt that can be seen. The NUL makes a fence that is waiting speak again.
            os.write(shell.fd, protocol.dialect.accept_key + b"\0")
    relay(shell, protocol, screen, shell_ended, after_the_fence)
    shell.hang_up()
