"""Shows high and critical at the right edge while the line is typed."""

import asyncio

from nyashell.repl.guard import lowest_guarded_level
from nyashell.repl.host import Host
from nyashell.repl.lines import claim
from nyashell.risk.verdict import Level
from nyashell.tools.judge import judge, known_definitions, rate_with

_STYLES = {Level.HIGH: "ansired bold", Level.CRITICAL: "ansired bold reverse"}
#: A key's echo goes first.
_AFTER_KEY = 0.02
#: Functions and variables take a question to the shell, so they wait for a pause in the typing.
_PAUSE = 0.4


def install(host: Host) -> None:
    badge = Badge(host)
    host.editor.buffer.on_text_changed += lambda _: badge.changed.set()
    host.start(badge.follow())


class Badge:
    def __init__(self, host: Host) -> None:
        self.changed = asyncio.Event()
        self._shell = host.shell
        self._editor = host.editor

    async def follow(self) -> None:
        while await self.changed.wait():
            await asyncio.sleep(_AFTER_KEY)
            self.changed.clear()
            text = self._editor.buffer.text
            if not text.strip() or claim(text):
                self._editor.show_badge("")
                continue
            await self._show(text, (await rate_with(known_definitions(self._shell), text)).level)
            try:
                await asyncio.wait_for(self.changed.wait(), _PAUSE)
            except TimeoutError:
                if self._is_edited(text):
                    await self._show(text, (await judge(self._shell, text)).level)

    async def _show(self, text: str, level: Level) -> None:
        shown = level >= Level.HIGH and await lowest_guarded_level() <= Level.CRITICAL
        if self._is_edited(text):
            self._editor.show_badge(str(level) if shown else "", _STYLES.get(level, ""))

    def _is_edited(self, text: str) -> bool:
        return self._editor.app.is_running and self._editor.buffer.text == text
