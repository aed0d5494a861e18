"""What Up and Ctrl-R offer: a copy of the shell's own history, and this session's questions."""

import asyncio

from prompt_toolkit.filters import Condition, has_focus, is_searching, vi_navigation_mode
from prompt_toolkit.key_binding import KeyPress, KeyPressEvent
from prompt_toolkit.keys import Keys
from prompt_toolkit.search import SearchDirection, start_search

from nyashell.repl.editor import Editor
from nyashell.shell import queries
from nyashell.shell.live import LiveShell

RECALLED_ENTRIES = 5000
_SEARCHED_ENTRIES = 1_000_000


def bind_search(editor: Editor, recall: "Recall") -> None:
    """Ctrl-R opens at once on the recent entries, and widens when the rest has come."""
    loading: list[asyncio.Task[None]] = []

    async def widen() -> None:
        entries, buffer = await recall.everything(), editor.buffer
        if is_searching() and len(entries) > len(recall.entries):
            buffer.search_in(entries)
            editor.app.invalidate()

    async def enter_when_loaded() -> None:
        await asyncio.wait(loading)
        editor.input.resume()
        editor.app.key_processor.feed(KeyPress(Keys.Enter, "\r"))
        editor.app.key_processor.process_keys()

    @editor.keys.add("c-r", filter=has_focus(editor.buffer) & ~vi_navigation_mode)
    def search_history(event: KeyPressEvent) -> None:
        start_search(direction=SearchDirection.BACKWARD)
        loading[:] = [editor.app.create_background_task(widen())]

    @editor.keys.add(
        "enter", filter=is_searching & Condition(lambda: not all(task.done() for task in loading))
    )
    def wait_for_the_rest(event: KeyPressEvent) -> None:
        editor.input.pause()
        editor.app.create_background_task(enter_when_loaded())


class Recall:
    def __init__(self, shell: LiveShell) -> None:
        self._shell = shell
        self._seen: tuple[object, int, str] = (None, 0, "")
        self._older: list[str] | None = None
        self.entries: list[str] = []

    async def everything(self) -> list[str]:
        """With the entries that are too old to be loaded before someone searches."""
        if self._older is None:
            more = len(self.entries) >= RECALLED_ENTRIES
            self._older = await queries.history(self._shell, _SEARCHED_ENTRIES) if more else []
        return self._older + self.entries

    async def refresh(self) -> None:
        """Ask the shell what it kept, since its own settings decide that."""
        state = self._shell.state
        added = -1 if self._seen[0] != state.dialect else state.history_number - self._seen[1]
        if not 0 <= added <= RECALLED_ENTRIES:
            self.entries, self._older = await queries.history(self._shell, RECALLED_ENTRIES), None
        elif added > 1:
            self.entries += await queries.history(self._shell, added)
        # With no new number the entry can still be new: an older copy of it was erased.
        elif (
            state.latest_entry
            and [state.latest_entry] != self.entries[-1:]
            and (added or state.latest_entry != self._seen[2])
        ):
            self.entries.append(state.latest_entry)
        if self._older == [] and len(self.entries) > RECALLED_ENTRIES:
            self._older = None
        del self.entries[:-RECALLED_ENTRIES]
        self._seen = (state.dialect, state.history_number, state.latest_entry)
