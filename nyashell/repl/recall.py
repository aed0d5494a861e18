"""What Up and Ctrl-R offer: a copy of the shell's own history, and this session's questions."""

from nyashell.shell import queries
from nyashell.shell.live import LiveShell

RECALLED_ENTRIES = 5000


class Recall:
    def __init__(self, shell: LiveShell) -> None:
        self._shell = shell
        self._seen: tuple[object, int, str] = (None, 0, "")
        self.entries: list[str] = []

    async def refresh(self) -> None:
        """Ask the shell what it kept, since its own settings decide that."""
        state = self._shell.state
        added = -1 if self._seen[0] != state.dialect else state.history_number - self._seen[1]
        if not 0 <= added <= RECALLED_ENTRIES:
            self.entries = await queries.history(self._shell, RECALLED_ENTRIES)
        elif added > 1:
            self.entries += await queries.history(self._shell, added)
        # With no new number the entry can still be new: an older copy of it was erased.
        elif (
            state.latest_entry
            and [state.latest_entry] != self.entries[-1:]
            and (added or state.latest_entry != self._seen[2])
        ):
            self.entries.append(state.latest_entry)
        del self.entries[:-RECALLED_ENTRIES]
        self._seen = (state.dialect, state.history_number, state.latest_entry)
