"""The line editor: a small prompt_toolkit application under the shell's own prompt."""

import os
import sys
from collections.abc import Awaitable, Callable, Sequence
from enum import Enum, auto

from prompt_toolkit.application import Application
from prompt_toolkit.auto_suggest import Suggestion
from prompt_toolkit.data_structures import Size
from prompt_toolkit.enums import EditingMode
from prompt_toolkit.filters import Condition, has_completions, is_done
from prompt_toolkit.formatted_text import StyleAndTextTuples
from prompt_toolkit.key_binding import KeyBindings
from prompt_toolkit.layout import (
    AnyContainer,
    ConditionalContainer,
    Container,
    Dimension,
    HSplit,
    Layout,
    Window,
)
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
from prompt_toolkit.widgets import SearchToolbar

from nyashell.repl.editor_input import EditorInput
from nyashell.repl.highlight import ShellLexer
from nyashell.repl.keyboard import Keyboard
from nyashell.repl.line_buffer import LineBuffer
from nyashell.repl.prompt_text import count_rows, split_prompt
from nyashell.repl.resizing import rows_added, terminal_reflows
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
    WIDGET = auto()  # likewise, for a key that runs code in the shell


#: Given the text before the cursor: where the word starts and its candidates, or None to pass.
Completer = Callable[[str], Awaitable[tuple[int, list[str]] | None]]


class _Output(Vt100_Output):
    def erase_down(self) -> None:
        """From the second column: tmux copies the screen to scrollback if it is erased from the corner."""
        self.write_raw("\x1b[K\x1b[C\x1b[J\r")


class _ShownRows(HSplit):
    """HSplit measures hidden rows and the padding between them too, at every key."""

    @property
    def _all_children(self) -> list[Container]:
        return [row for row in self.children if not isinstance(row, ConditionalContainer) or row.filter()]


class Editor:
    def __init__(self, keyboard: Keyboard, screen: Screen) -> None:
        self.screen = screen
        self.input = EditorInput(keyboard)
        self.buffer = LineBuffer()
        self.lexer = ShellLexer()
        self.card = ""  # offered as grey text
        self.panel = ""  # shown above the line until it is entered
        self.keys = KeyBindings()  # of two bindings for a key, the later wins
        self.completers: list[Completer] = []  # asked in order, before the shell
        self.on_resize: Callable[[], None] = lambda: None  # prompt_toolkit has the signal while it runs
        self._badge: StyleAndTextTuples = []
        self._prompt = self._right = split_prompt(b"")
        self._upper_rows = self._early_rows = 0
        self._toolbar = ""
        self.app: Application[str | Signal] = Application(
            layout=self._layout(),
            key_bindings=self.keys,
            style=Style.from_dict(_PLAIN_STYLE | (_COLOUR_STYLE if screen.colour else {})),
            include_default_pygments_style=False,
            color_depth=ColorDepth.DEPTH_24_BIT,  # the prompt's colours must come out as they went in
            terminal_size_polling_interval=None,
            max_render_postpone_time=0,
            input=self.input,
            after_render=self._finish_prompt,
            # A cursor-position request costs a round trip at each prompt, and a late reply becomes text.
            output=_Output(sys.stdout, self._size, os.environ.get("TERM"), enable_cpr=False),
        )
        self.app.ttimeoutlen = 0.05
        self._redraw_resized = self.app._on_resize
        self.app._on_resize = self._on_resize  # type: ignore[method-assign]

    async def read(
        self,
        prompt: bytes,
        text: str = "",
        history: Sequence[str] = (),
        *,
        card: str = "",
        vi: bool = False,
        cursor: int | None = None,
        right: bytes = b"",
    ) -> str | Signal:
        self._prompt, self._right = split_prompt(prompt), split_prompt(right)
        self._draw_upper_lines()
        self.app.editing_mode = EditingMode.VI if vi else EditingMode.EMACS
        self._badge = []
        self.buffer.start(text, history, cursor)
        self.panel = ""
        self.app.erase_when_done = False
        self.offer(card)
        try:
            return await self.app.run_async(handle_sigint=False, set_exception_handler=False)
        finally:
            if self.app.erase_when_done:
                self._erase_rows(self._upper_rows)
            self.screen.assume_line_start()

    @property
    def is_open(self) -> bool:
        return self.app.is_running and not self.app.is_done

    def set_aside(self, reason: Signal = Signal.SET_ASIDE) -> None:
        """Take the line off the screen and make ``read`` return."""
        if self.is_open:
            self.app.erase_when_done = True
            self.app.exit(result=reason)

    def change_prompt(self, prompt: bytes, right: bytes) -> None:
        """For a theme that fills its prompt in later."""
        if self.is_open and (new := (split_prompt(prompt), split_prompt(right))) != (
            self._prompt,
            self._right,
        ):
            self._prompt, self._right = new
            self.above(lambda: None)

    def show_badge(self, text: str, style: str = "") -> None:
        """A few words at the right edge while this line is edited, in a prompt_toolkit style."""
        badge: StyleAndTextTuples = [(style if self.screen.colour else "", visible(text))] if text else []
        if badge != self._badge:
            self._badge = badge
            self.app.invalidate()

    def show_toolbar(self, text: str) -> None:
        """One row below the line, at this prompt and later ones. Empty text removes it."""
        if text != self._toolbar:
            self._toolbar = text
            self.app.invalidate()

    def offer(self, card: str) -> None:
        self.card = card
        first, more, _ = card.partition("\n")
        self.buffer.suggestion = Suggestion(visible(first) + " …" * bool(more)) if card else None

    def adopt(self, prompt: bytes, echoed: bytes) -> None:
        """A prompt was shown before the editor had loaded. It stays until there is something to draw."""
        self._early_rows = count_rows(prompt + echoed + b"\n", self.screen.size.columns)

    def above(self, draw: Callable[[], None]) -> None:
        """Let ``draw`` print, with the prompt and the line being edited moved out of its way."""
        if not self.is_open:
            self._erase_early_prompt()
            draw()
            return
        self.app.renderer.erase()
        self._erase_rows(self._upper_rows)
        draw()
        self._draw_upper_lines()
        self.app.invalidate()

    def clear_screen(self) -> None:
        self.app.renderer.clear()
        self._draw_upper_lines()

    def _erase_early_prompt(self) -> None:
        if self._early_rows:
            self._erase_rows(self._early_rows - 1)
            self.screen.assume_line_start()
            self._early_rows = 0

    def _finish_prompt(self, _: object) -> None:
        """prompt_toolkit leaves out sequences that no visible character follows."""
        if self.is_open and not self.buffer.text:
            self.screen.signal(self._prompt.last_sequences)

    def _draw_upper_lines(self) -> None:
        self._erase_early_prompt()
        self.screen.fresh_line()
        self.screen.write(self._prompt.upper_lines)
        self._upper_rows = count_rows(self._prompt.upper_lines, self.screen.size.columns)

    def _erase_rows(self, above: int) -> None:
        self.screen.signal(b"\r\x1b[K" + b"\x1b[A\x1b[K" * above)

    def _on_resize(self) -> None:
        if terminal_reflows():
            columns = self.screen.size.columns
            self._erase_rows(rows_added(self.app.renderer, columns))
            self._upper_rows = count_rows(self._prompt.upper_lines, columns)
        self.screen.signal(b"\r")
        self._redraw_resized()
        self.on_resize()

    def _right_text(self) -> StyleAndTextTuples:
        return self._badge if self._badge and not self.app.is_done else self._right.last_line

    def _size(self) -> Size:
        size = self.screen.size
        return Size(size.lines, size.columns)

    def _panel_text(self) -> StyleAndTextTuples:
        return [("class:panel", visible(self.panel))]

    def _layout(self) -> Layout:
        search = SearchToolbar(backward_search_prompt="search history: ", ignore_case=True)
        line = BufferControl(
            self.buffer,
            lexer=self.lexer if self.screen.colour else None,
            input_processors=[
                HighlightIncrementalSearchProcessor(),
                HighlightSelectionProcessor(),
                AppendAutoSuggestion(),
                BeforeInput(lambda: self._prompt.last_line),
                RightText(self._right_text),
            ],
            include_default_input_processors=False,
            search_buffer_control=search.control,
            preview_search=True,
        )
        panel = Window(FormattedTextControl(self._panel_text), wrap_lines=True, dont_extend_height=True)
        window = Window(line, wrap_lines=True, dont_extend_height=True, height=Dimension(min=1))
        toolbar = Window(FormattedTextControl(lambda: [("class:panel", visible(self._toolbar))]), height=1)
        rows: list[AnyContainer] = [
            ConditionalContainer(panel, Condition(lambda: bool(self.panel)) & ~is_done),
            window,
            search,
            ConditionalContainer(MultiColumnCompletionsMenu(min_rows=1, show_meta=False), has_completions),
            ConditionalContainer(toolbar, Condition(lambda: bool(self._toolbar)) & ~is_done),
        ]
        return Layout(_ShownRows(rows), focused_element=window)
