"""Keys that run code in the shell: the user's own bindings, such as fzf's, and the one for $EDITOR."""

import os
import re

from prompt_toolkit.filters import Condition, Filter, has_focus, vi_navigation_mode
from prompt_toolkit.input.vt100_parser import Vt100Parser
from prompt_toolkit.key_binding import KeyPress, KeyPressEvent

from nyashell.repl.editor import Editor, Signal
from nyashell.shell import queries
from nyashell.shell.live import LiveShell

_EDIT = "__nyashell_edit"
# Keys that stay the editor's: text, Enter, Tab, Ctrl-C, Ctrl-D, Backspace, Esc, pastes and our requests.
_RESERVED = re.compile(rb"[^\x00-\x1f]|[\r\n\t\x03\x04\x08\x1e]|\x1b(\[200~)?$|$")
_MAY_REBIND = re.compile(r"bind|source|eval|exec|(^|[\s;&])\.\s")


class Widgets:
    def __init__(self, editor: Editor, shell: LiveShell) -> None:
        self._editor = editor
        self._shell = shell
        self._code: dict[tuple[str, ...], str] = {}
        self._bound: set[tuple[str, ...]] = set()
        self._loaded = False
        self._chosen = ""
        editing = self._editing = has_focus(editor.buffer) & Condition(lambda: not shell.state.continuing)
        fish = Condition(lambda: shell.state.dialect.name == "fish" and not shell.state.vi_mode)
        editors: list[tuple[tuple[str, ...], Filter]] = [
            (("c-x", "c-e"), editing),
            (("v",), editing & vi_navigation_mode),
            (("escape", "e"), editing & fish),
        ]
        for keys, when in editors:
            editor.keys.add(*keys, filter=when)(lambda event: self._choose(_EDIT))

    async def refresh(self, command: str = "") -> None:
        """Ask for the bindings at first, and again after a command that may have changed them."""
        if self._loaded and not _MAY_REBIND.search(command):
            return
        found = await queries.widgets(self._shell)
        self._code = {_key_names(keys): code for keys, code in found.items() if not _RESERVED.match(keys)}
        self._loaded = True
        for names in self._code.keys() - self._bound:
            self._bind(names)

    async def run_chosen(self) -> None:
        document = self._editor.buffer.document
        await self._shell.run_widget(self._chosen, document.text_before_cursor, document.text_after_cursor)

    def _bind(self, names: tuple[str, ...]) -> None:
        self._bound.add(names)

        @self._editor.keys.add(*names, filter=self._editing & Condition(lambda: names in self._code))
        def choose(event: KeyPressEvent) -> None:
            self._choose(self._code[names])

    def _choose(self, code: str) -> None:
        self._chosen = code
        self._editor.set_aside(Signal.WIDGET)


def _key_names(keys: bytes) -> tuple[str, ...]:
    presses: list[KeyPress] = []
    Vt100Parser(presses.append).feed_and_flush(os.fsdecode(keys))
    return tuple(press.key for press in presses)
