"""Types for another program. The keys go straight to the running command, never through the keyboard,
so no question and no editor can receive them."""

import asyncio
import importlib

from nyashell.panes.recent import RecentOutput
from nyashell.panes.service import INPUT_CHECKS
from nyashell.risk.verdict import Level
from nyashell.sessions.registry import SessionError
from nyashell.shell.blocks import Block
from nyashell.shell.live import LiveShell
from nyashell.shell.protocol import Phase
from nyashell.tools.judge import judge

_KEY_GAP = 0.05  # programs take an Enter that comes with the text for part of a paste
_CURSOR_KEYS_MODE = 1
_PASTE_MODE = 2004


class Typist:
    def __init__(self, shell: LiveShell, recent: RecentOutput) -> None:
        self._shell = shell
        self._recent = recent
        self._block: Block | None = None  # the command that has been sent keys
        self._line = ""  # what it has been sent since the last Enter
        self._turn = asyncio.Lock()

    def drop_unread_keys(self) -> None:
        """Called at each change in the shell. What the command never read would run at the prompt."""
        if self._block and self._shell.state.phase is Phase.IDLE:
            self._shell.state.take_typeahead()
            self._block, self._line = None, ""

    async def send(self, text: str, names: list[str], *, prose: bool) -> None:
        await asyncio.to_thread(importlib.import_module, "nyashell.panes.keys")
        from nyashell.panes import keys

        codes = keys.key_codes(text, names)
        async with self._turn:
            block, local = self._shell.running_block, self._shell.transport.local
            self._check(block)
            assert local
            if text or any(code not in keys.STOPPING for code in codes):
                if keys.asks_for_secret(local, self._recent.last_line):
                    raise SessionError("the program is asking for a password, which only the user may type")
                if not prose and (name := keys.unguarded_shell(local)):
                    raise SessionError(
                        f"{name} would run the text without the guard; only C-c and C-d may go to it"
                    )
            line = keys.after_typing(self._line, [text, *codes])
            if line != self._line and not prose and codes != ["\x03"]:
                verdict = await judge(None, line)
                if verdict.level >= Level.HIGH:
                    raise SessionError(
                        f"as a command that would need the user's approval ({verdict.reason}); use run"
                    )
            if text and prose and self._recent.has_mode(_PASTE_MODE):
                text = f"\x1b[200~{text}\x1b[201~"
            if self._recent.has_mode(_CURSOR_KEYS_MODE):
                codes = [code.replace("[", "O") for code in codes]
            for index, piece in enumerate(filter(None, [text, *codes])):
                if index:
                    await asyncio.sleep(_KEY_GAP)
                    if self._shell.running_block is not block or not self._shell.wants_keys:
                        return  # the text was enough to end it
                self._check(block)
                self._block, self._line = block, "" if prose else keys.unfinished_part(line)
                self._shell.transport.write(piece.encode(errors="replace"))

    def _check(self, block: Block | None) -> None:
        for check in INPUT_CHECKS:
            check()
        shell = self._shell
        if not (block and shell.running_block is block and shell.wants_keys) or shell.state.plain_reason:
            raise SessionError("no command is reading the pane's terminal")
