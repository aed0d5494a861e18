"""The line editor: a small prompt_toolkit application under the shell's own prompt."""

import os
import sys
from collections.abc import Awaitable, Callable, Sequence
from enum import Enum, auto

from prompt_toolkit.application import Application
from prompt_toolkit.auto_suggest import Suggestion
from prompt_toolkit.buffer import Buffer
from prompt_toolkit.data_structures import Size
from prompt_toolkit.document import Document
from prompt_toolkit.enums import EditingMode
from prompt_toolkit.filters import Condition, has_completions, is_done
from prompt_toolkit.formatted_text import StyleAndTextTuples, fragment_list_width
from prompt_toolkit.key_binding import KeyBindings
from prompt_toolkit.layout import AnyContainer, ConditionalContainer, Dimension, HSplit, Layout, Window
from prompt_toolkit.layout.controls import BufferControl, FormattedTextControl
from prompt_toolkit.layout.menus import MultiColumnCompletionsMenu
from prompt_toolkit.layout.processors import (
    AppendAutoSuggestion,
    BeforeInput,
    HighlightIncrementalSearchProcessor,
    HighlightSelectionProcessor,
)
from prompt_toolkit.output import ColorDepth
from prompt_toolkit.output.vt100 import Vt100_Output
from prompt_toolkit.styles import Style
from prompt_toolkit.utils import get_cwidth
from prompt_toolkit.widgets import SearchToolbar

from nyashell.repl.editor_input import EditorInput
from nyashell.repl.highlight import ShellLexer
from nyashell.repl.keyboard import Keyboard
from nyashell.repl.prompt_text import split_prompt
from nyashell.repl.right_text import RightText
from nyashell.repl.screen import Screen, visible

_PLAIN_STYLE = {
    "completion-menu": "bg:default fg:default",
    "completion-menu.completion.current": "bg:default fg:default reverse",
    "auto-suggestion": "fg:default italic",
}
_COLOUR_STYLE = {"auto-suggestion": "ansibrightblack noitalic", "panel": "ansibrightblack"}


class Signal(Enum):
    INTERRUPT = auto()
    END_OF_INPUT = auto()
    SET_ASIDE = auto()  # something else needs the terminal; the line is still in the buffer


#: Given the text before the cursor: where the word starts and its candidates, or None to pass.
Completer = Callable[[str], Awaitable[tuple[int, list[str]] | None]]


class _LineBuffer(Buffer):
    def load_history_if_not_yet_loaded(self) -> None:
        """The stock loader is asynchronous, so an Up typed ahead would find no history."""

    def start(self, text: str, history: Sequence[str]) -> None:
        self.reset(Document(text))
        self._working_lines.extendleft(reversed(history))
        self.working_index = len(history)
        self.cursor_position = len(text)


class Editor:
    def __init__(self, keyboard: Keyboard, screen: Screen) -> None:
        self.screen = screen
        self.input = EditorInput(keyboard)
        self.buffer = _LineBuffer(multiline=True, enable_history_search=True)
        self.card = ""  # offered as grey text
        self.panel = ""  # shown above the line until it is entered
        self.keys = KeyBindings()  # of two bindings for a key, the later wins
        self.completers: list[Completer] = []  # asked in order, before the shell
        self._badge: StyleAndTextTuples = []
        self._prompt = split_prompt(b"")
        self.app: Application[str | Signal] = Application(
            layout=self._layout(),
            key_bindings=self.keys,
            style=Style.from_dict(_PLAIN_STYLE | (_COLOUR_STYLE if screen.colour else {})),
            include_default_pygments_style=False,
            color_depth=ColorDepth.DEPTH_24_BIT,  # the prompt's colours must come out as they went in
            terminal_size_polling_interval=None,
            max_render_postpone_time=0,
            input=self.input,
            # A cursor-position request costs a round trip at each prompt, and a late reply becomes text.
            output=Vt100_Output(sys.stdout, self._size, os.environ.get("TERM"), enable_cpr=False),
        )
        self.app.ttimeoutlen = 0.05

    async def read(
        self,
        prompt: bytes,
        text: str = "",
        history: Sequence[str] = (),
        *,
        card: str = "",
        vi: bool = False,
        cursor: int | None = None,
    ) -> str | Signal:
        self._prompt = split_prompt(prompt)
        self.screen.fresh_line()
        self.screen.write(self._prompt.upper_lines)
        self.app.editing_mode = EditingMode.VI if vi else EditingMode.EMACS
        self._badge = []
        self.buffer.start(text, history)
        if cursor is not None:
            self.buffer.cursor_position = cursor
        self.panel = ""
        self.app.erase_when_done = False
        self.offer(card)
        try:
            return await self.app.run_async(handle_sigint=False, set_exception_handler=False)
        finally:
            self.screen.assume_line_start()

    def set_aside(self) -> None:
        """Take the line off the screen and make ``read`` return."""
        if self.app.is_running and not self.app.is_done:
            self.app.erase_when_done = True
            self.app.exit(result=Signal.SET_ASIDE)

    def show_badge(self, text: str, style: str = "") -> None:
        """A few words at the right edge while this line is edited, in a prompt_toolkit style."""
        badge: StyleAndTextTuples = [(style if self.screen.colour else "", visible(text))] if text else []
        if badge != self._badge:
            self._badge = badge
            self.app.invalidate()

    def offer(self, card: str) -> None:
        self.card = card
        first, more, _ = card.partition("\n")
        self.buffer.suggestion = Suggestion(visible(first) + " …" * bool(more)) if card else None

    def adopt(self, prompt: bytes, echoed: bytes) -> bytes:
        """Take over a prompt that is already on the screen. Returns the part for ``read`` to draw."""
        width = fragment_list_width(split_prompt(prompt).last_line) + get_cwidth(
            echoed.decode(errors="ignore")
        )
        rows_up = max(width - 1, 0) // self.screen.size.columns
        self.screen.write(b"\r" + b"\x1b[K\x1b[A" * rows_up)
        self.screen.assume_line_start()
        return prompt.rpartition(b"\n")[2]

    def above(self, draw: Callable[[], None]) -> None:
        """Let ``draw`` print, with the line being edited moved out of its way."""
        if not self.app.is_running or self.app.is_done:
            draw()
            return
        self.app.renderer.erase()
        draw()
        self.screen.fresh_line()
        self.app.invalidate()

    def clear_screen(self) -> None:
        self.app.renderer.clear()
        self.screen.write(self._prompt.upper_lines)

    def _size(self) -> Size:
        size = self.screen.size
        return Size(size.lines, size.columns)

    def _panel_text(self) -> StyleAndTextTuples:
        return [("class:panel", visible(self.panel))]

    def _layout(self) -> Layout:
        search = SearchToolbar(backward_search_prompt="search history: ", ignore_case=True)
        line = BufferControl(
            self.buffer,
            lexer=ShellLexer() if self.screen.colour else None,
            input_processors=[
                HighlightIncrementalSearchProcessor(),
                HighlightSelectionProcessor(),
                AppendAutoSuggestion(),
                BeforeInput(lambda: self._prompt.last_line),
                RightText(lambda: [] if self.app.is_done else self._badge),
            ],
            include_default_input_processors=False,
            search_buffer_control=search.control,
            preview_search=True,
        )
        panel = Window(FormattedTextControl(self._panel_text), wrap_lines=True, dont_extend_height=True)
        window = Window(line, wrap_lines=True, dont_extend_height=True, height=Dimension(min=1))
        rows: list[AnyContainer] = [
            ConditionalContainer(panel, Condition(lambda: bool(self.panel)) & ~is_done),
            window,
            search,
            ConditionalContainer(MultiColumnCompletionsMenu(min_rows=1, show_meta=False), has_completions),
        ]
        return Layout(HSplit(rows), focused_element=window)
