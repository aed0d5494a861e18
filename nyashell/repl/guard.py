"""Decides whether a line entered at the prompt may run."""

import asyncio

from nyashell.repl.keyboard import Keyboard
from nyashell.repl.question import Answer, Question, keep_commands
from nyashell.repl.screen import Screen
from nyashell.risk.verdict import Level
from nyashell.shell import queries
from nyashell.shell.live import LiveShell
from nyashell.tools.judge import judge


class Guard:
    def __init__(self, shell: LiveShell, keyboard: Keyboard, screen: Screen, host: str = "") -> None:
        """``host`` names the machine that the shell runs on, if that is not this one."""
        self._host = host
        #: After the answer "edit": the line to edit, if it is not the one that was entered.
        self.replacement = ""
        self._shell = shell
        self._keyboard = keyboard
        self._screen = screen

    async def check(self, text: str, rating: Level | None) -> tuple[Answer, bytes]:
        """The answer, and the type-ahead that was set aside so that it could not give one."""
        expanded = await queries.expand_history(self._shell, text)
        verdict = (await judge(self._shell, expanded)).with_model_rating(rating)
        if verdict.level < Level.HIGH or not await asyncio.to_thread(_settings_ask_at, verdict.level):
            return "yes", b""
        if expanded != text:
            self._screen.print(self._screen.paint(expanded, "bold"))
        early = self._keyboard.take()
        answer = await Question(self._keyboard, self._screen).ask(
            verdict, typing=bool(early), host=self._host
        )
        return answer, await keep_commands(self._shell, self._screen, early)


def _settings_ask_at(level: Level) -> bool:
    # Imported late: ordinary commands never wait for pydantic.
    from nyashell.config.loading import SettingsError, load_settings

    try:
        settings = load_settings().guard
    except SettingsError:
        return True
    return settings.enabled and level >= Level.named(settings.confirm_from)
