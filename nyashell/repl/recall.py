"""What Up and Ctrl-R offer: a copy of the shell's own history, and this session's questions."""

from nyashell.shell import queries
from nyashell.shell.live import LiveShell

RECALLED_ENTRIES = 5000


class Recall:
    def __init__(self, shell: LiveShell) -> None:
        self._shell = shell
        self._number: int | None = None
        self.entries: list[str] = []

    async def refresh(self) -> None:
        """Ask the shell what it kept, since its own settings decide that."""
        number = self._shell.state.history_number
        added = -1 if self._number is None else number - self._number
        if not 0 <= added <= RECALLED_ENTRIES:
            self.entries = await queries.history(self._shell, RECALLED_ENTRIES)
        else:
            # With no new number the last entry can still be new: erasedups removed an older copy.
            latest = await queries.history(self._shell, max(added, 1))
            if added or latest != self.entries[-1:]:
                self.entries += latest
        del self.entries[:-RECALLED_ENTRIES]
        self._number = number
