"""Feeds prompt_toolkit from the shared keyboard, never past a key that may end the line."""

import codecs
import contextlib
import re
from collections.abc import Callable, Iterator

from prompt_toolkit.application import get_app
from prompt_toolkit.input import Input
from prompt_toolkit.input.ansi_escape_sequences import ANSI_SEQUENCES
from prompt_toolkit.input.vt100_parser import Vt100Parser
from prompt_toolkit.key_binding import KeyPress
from prompt_toolkit.keys import Keys

from nyashell.repl.keyboard import Keyboard

_PASTE_START, _PASTE_END = b"\x1b[200~", b"\x1b[201~"
_STOPS = re.compile(rb"[\x00-\x1a\x1c-\x1f]|" + re.escape(_PASTE_START))
_STOPS_AND_SPACE = re.compile(rb" |" + _STOPS.pattern)

# Focus reports, which a program may have left switched on.
ANSI_SEQUENCES.update({"\x1b[I": Keys.Ignore, "\x1b[O": Keys.Ignore})


class EditorInput(Input):
    def __init__(self, keyboard: Keyboard) -> None:
        self._keyboard = keyboard
        self._decoder = codecs.getincrementaldecoder("utf-8")("surrogateescape")
        self._presses: list[KeyPress] = []
        self._parser = Vt100Parser(self._presses.append)
        self._pasting = False
        self._paused = False
        self.stop_at_spaces = False  # a space may expand an abbreviation

    def pause(self) -> None:
        """Later keys wait, in order, while the shell is asked something."""
        self._paused = True

    def resume(self) -> None:
        self._paused = False
        self._keyboard.wake()

    def read_keys(self) -> list[KeyPress]:
        if not (self._paused or get_app().is_done) and (size := self._next_size()):
            self._parser.feed(self._decoder.decode(self._keyboard.take(size)))
            self._keyboard.wake()
        return self._take_presses()

    def _next_size(self) -> int:
        pending = self._keyboard.pending
        if self._pasting:
            end = pending.find(_PASTE_END)
            self._pasting = end < 0
            return 0 if self._pasting else end + len(_PASTE_END)
        stop = (_STOPS_AND_SPACE if self.stop_at_spaces else _STOPS).search(pending)
        self._pasting = bool(stop and stop[0] == _PASTE_START)
        return stop.end() if stop else len(pending)

    def flush_keys(self) -> list[KeyPress]:
        self._parser.flush()
        return self._take_presses()

    def _take_presses(self) -> list[KeyPress]:
        presses = self._presses.copy()
        self._presses.clear()
        return presses

    def attach(self, input_ready_callback: Callable[[], None]) -> contextlib.AbstractContextManager[None]:
        self._paused = False
        return self._keyboard.owned_by(input_ready_callback)

    def detach(self) -> contextlib.AbstractContextManager[None]:
        return self._keyboard.owned_by(lambda: None)

    @contextlib.contextmanager
    def raw_mode(self) -> Iterator[None]:
        yield  # the terminal stays raw for the whole session

    cooked_mode = raw_mode

    def fileno(self) -> int:
        return self._keyboard.fd

    def typeahead_hash(self) -> str:
        return "nyashell"

    @property
    def closed(self) -> bool:
        return False
