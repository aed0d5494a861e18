"""The text being edited, with the history behind it."""

from collections.abc import Sequence

from prompt_toolkit.auto_suggest import Suggestion
from prompt_toolkit.buffer import Buffer
from prompt_toolkit.document import Document
from prompt_toolkit.search import SearchDirection, SearchState


class LineBuffer(Buffer):
    def __init__(self) -> None:
        super().__init__(multiline=True, enable_history_search=True, on_text_changed=LineBuffer._suggest)
        self._recent: Sequence[str] = ()

    def load_history_if_not_yet_loaded(self) -> None:
        """The stock loader is asynchronous, so an Up typed ahead would find no history."""

    def start(self, text: str, history: Sequence[str], cursor: int | None = None) -> None:
        self._recent = ()
        self.reset(Document(text))
        self.search_in(history)
        self.cursor_position = len(text) if cursor is None else cursor
        self._recent = history

    def search_in(self, history: Sequence[str]) -> None:
        """The entry on show, if one is, stays on show."""
        lines, cursor = self._working_lines, self.cursor_position
        back = len(lines) - 1 - self.working_index
        # A list, because reaching into the middle of the stock deque is slow.
        self._working_lines = [*history, lines[-1]]  # type: ignore[assignment]
        self.working_index = max(len(history) - back, 0)
        self.cursor_position = cursor

    def _suggest(self: Buffer) -> None:
        assert isinstance(self, LineBuffer)
        text = self.text
        if text.strip() and self.working_index == len(self._working_lines) - 1:
            found = next((entry for entry in reversed(self._recent) if entry.startswith(text)), text)
            if found != text and found.isprintable():
                self.suggestion = Suggestion(found[len(text) :])

    def _search(
        self, search_state: SearchState, include_current_position: bool = False, count: int = 1
    ) -> tuple[int, int] | None:
        """Entry by entry, without the stock search's Document for each of them."""
        wanted, lines = search_state.text.lower(), self._working_lines
        step = -1 if search_state.direction is SearchDirection.BACKWARD else 1
        shown = None if include_current_position else self.text
        for index in range(self.working_index, -1 if step < 0 else len(lines), step):
            if wanted in (line := lines[index]).lower() and line != shown:
                return index, min(line.lower().rfind(wanted), len(line))
        return None
