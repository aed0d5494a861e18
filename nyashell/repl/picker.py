"""The inbox at the prompt: a list of conversations that narrows as the user types."""

import codecs
import itertools
import re

from prompt_toolkit.input.vt100_parser import Vt100Parser
from prompt_toolkit.key_binding import KeyPress
from prompt_toolkit.keys import Keys

from nyashell.repl.colon import Prompt
from nyashell.repl.listing import details_of, group_of, summary_row
from nyashell.store import conversations
from nyashell.store.conversations import Summary

_LOADED = 200
_ROWS = 14
_ESCAPE_WAIT = 0.05
_HELP = "Enter resume · Ctrl-A archive · Ctrl-X delete · Tab archived · Esc close"
_MOVES = {Keys.Up: -1, Keys.ControlP: -1, Keys.Down: 1, Keys.ControlN: 1, Keys.PageUp: -10, Keys.PageDown: 10}
_CLOSES = (Keys.Escape, Keys.ControlC, Keys.ControlD, Keys.ControlG)


class Picker:
    def __init__(self, prompt: Prompt, query: str) -> None:
        self._prompt = prompt
        self._query = query
        self._only_archived = False
        self._found: list[Summary] = []
        self._loaded: tuple[str, bool] | None = None
        self._index = 0
        self._confirming = False
        self._presses: list[KeyPress] = []
        self._parser = Vt100Parser(self._presses.append)
        self._decoder = codecs.getincrementaldecoder("utf-8")("replace")

    async def pick(self) -> Summary | None:
        try:
            while True:
                if not self._presses:
                    await self._load()
                    self._prompt.screen.show_live(self._rows())
                press = await self._next_press()
                if press.key in _CLOSES:
                    return None
                if press.key in (Keys.ControlM, Keys.ControlJ):
                    return await self._selected()
                await self._act(press)
        finally:
            self._prompt.screen.show_live([])

    async def _next_press(self) -> KeyPress:
        keyboard, timeout = self._prompt.keyboard, None
        while not self._presses:
            keys = await keyboard.read(timeout)
            # What was typed after a key that closes the list belongs to the prompt.
            end = re.search(rb"[\r\n\x03\x04\x07]|\x1b(?![\[O])|\Z", keys)
            assert end
            keyboard.put_back(keys[end.end() :])
            self._parser.feed(self._decoder.decode(keys[: end.end()]))
            if not keys or keyboard.pending:
                self._parser.flush()
            timeout = _ESCAPE_WAIT if keys else None
        return self._presses.pop(0)

    async def _act(self, press: KeyPress) -> None:
        confirmed, self._confirming = self._confirming, False
        if not isinstance(press.key, Keys) or press.key == Keys.BracketedPaste:
            self._query += re.sub(r"\s", " ", press.data)
        elif press.key == Keys.Backspace:
            self._query = self._query[:-1]
        elif press.key in (Keys.ControlU, Keys.ControlW):
            self._query = "" if press.key == Keys.ControlU else re.sub(r"\S*\s*$", "", self._query)
        elif press.key == Keys.Tab:
            self._only_archived = not self._only_archived
        elif selected := await self._selected():
            self._index += _MOVES.get(press.key, 0)
            if press.key == Keys.ControlA:
                archive = self._prompt.context.archive
                await archive.call(conversations.set_archived, selected.id, selected.status != "archived")
                self._loaded = None
            elif press.key == Keys.ControlX and confirmed:
                await self._prompt.delete_conversation(selected.id)
                self._loaded = None
            elif press.key == Keys.ControlX:
                self._confirming = True

    async def _selected(self) -> Summary | None:
        await self._load()
        return self._found[self._index] if self._found else None

    async def _load(self) -> None:
        wanted = (self._query.strip(), self._only_archived)
        if wanted != self._loaded:
            archived = self._only_archived or (None if wanted[0] else False)
            archive = self._prompt.context.archive
            self._found = await archive.call(conversations.summaries, wanted[0], _LOADED, archived)
            self._index, self._loaded = 0 if self._loaded else self._index, wanted
        self._index = max(min(self._index, len(self._found) - 1), 0)

    def _rows(self) -> list[str]:
        screen, paint = self._prompt.screen, self._prompt.screen.paint
        room = max(min(_ROWS, screen.size.lines - 9), 1)
        first = max(min(self._index - room // 2, len(self._found) - room), 0)
        rows = []
        for group, members in itertools.groupby(self._found[first : first + room], group_of):
            rows.append(paint(group, "bold"))
            for summary in members:
                chosen = summary is self._found[self._index]
                rows.append(
                    paint("> " if chosen else "  ", "accent") + summary_row(screen, summary, "bold" * chosen)
                )
        rows.append(paint(details_of(self._found[self._index]) if rows else "No conversations found.", "dim"))
        rows.append(
            paint("Ctrl-X again deletes it for good.", "bad") if self._confirming else paint(_HELP, "dim")
        )
        return [
            *rows,
            paint("search archived: " if self._only_archived else "search: ", "accent")
            + paint(self._query, ""),
        ]
