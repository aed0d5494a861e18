"""Shows the shell's first prompt and echoes keys while the editor is still being imported."""

import contextlib
import importlib
import os
import re
import sys
import threading

from nyashell.config import paths
from nyashell.launch.relay import announce_fallback, relay
from nyashell.repl.screen import Screen
from nyashell.shell.local import LocalShell
from nyashell.shell.protocol import Phase

_WELCOME = (
    ("? why did this fail", "asks about what is on your terminal"),
    ("!agent TASK", "works on a task step by step, asking before each command"),
    (":help", "lists keys and commands; everything else is your own shell"),
)


def run_interface(shell: LocalShell, screen: Screen, shell_ended: int, *, debug: bool) -> int:
    """The whole life of the interface process. Returns its exit status."""
    try:
        _welcome_once(screen)
        if debug:
            from nyashell.privacy import debug_log

            screen.notice(debug_log.start())
        first_prompt = _FirstPrompt(shell, screen)
        relay(shell, shell.protocol, screen, _import_in_background(), first_prompt.route_keys)

        from nyashell.repl.session import Handover, run_session

        run_session(shell, screen, shell_ended, Handover(first_prompt.keys, first_prompt.echoed))
    except BaseException as error:
        import logging

        logging.getLogger(__name__).debug("the interface stopped", exc_info=True)
        with contextlib.suppress(OSError):
            announce_fallback(" ".join(f"{type(error).__name__}: {error}".split()))
        return 1
    return 0


def _welcome_once(screen: Screen) -> None:
    marker = paths.data_file("welcomed")
    if not os.path.exists(marker):
        with contextlib.suppress(OSError):
            paths.create_private(marker)
        for typed, meaning in _WELCOME:
            screen.print(screen.paint(f"{typed:<21}", "accent") + screen.paint(meaning, "dim"))


def _import_in_background() -> int:
    """Returns a descriptor that becomes readable when the editor can start."""
    loaded, notify = os.pipe()

    def load() -> None:
        with contextlib.suppress(Exception):  # the main thread imports it again, and reports why not
            importlib.import_module("nyashell.repl.session")
        os.close(notify)

    sys.setswitchinterval(0.0002)  # a key must not wait long for a thread that is importing
    threading.Thread(target=load, daemon=True).start()
    return loaded


class _FirstPrompt:
    def __init__(self, shell: LocalShell, screen: Screen) -> None:
        self._protocol = shell.protocol
        self._screen = screen
        self._writes = 0
        self.keys = b""
        self.echoed: bytes | None = None  # None until the prompt is on the screen

    def route_keys(self, keys: bytes) -> bytes:
        if self._protocol.phase is Phase.RUNNING:
            return keys  # a start-up file may be asking a question
        self.keys += keys
        if self._protocol.phase is Phase.IDLE:
            if self.echoed is None or self._screen.writes != self._writes:  # output came after the prompt
                self.keys = self._protocol.take_typeahead() + self.keys
                self._screen.fresh_line()
                self._screen.write(self._protocol.prompt)
                self.echoed = b""
            # From the first editing key on, the rest waits unseen for the real editor.
            plain = re.split(rb"[\x00-\x1f\x7f]", self.keys, maxsplit=1)[0]
            self._screen.write(plain[len(self.echoed) :])
            self.echoed, self._writes = plain, self._screen.writes
        return b""
