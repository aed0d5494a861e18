"""Everything at the prompt that needs the engine. Imported only once a line starts with ?, ! or :."""

import asyncio
import re
from typing import get_args

from nyashell.assistant.agent import RunRequest, run_agent
from nyashell.assistant.ask import ask
from nyashell.assistant.context import Context
from nyashell.config.loading import SettingsError
from nyashell.config.settings import Policy
from nyashell.repl.attendant import Attendant
from nyashell.repl.colon import Prompt, UsageError
from nyashell.repl.colon.attend import set_aside
from nyashell.repl.editor import Editor
from nyashell.repl.keyboard import Keyboard
from nyashell.repl.lines import Claim, Draft
from nyashell.repl.markdown import render
from nyashell.repl.provider_choice import choose_provider
from nyashell.repl.view import EventView
from nyashell.risk.verdict import Level
from nyashell.shell.live import LiveShell
from nyashell.store.database import StoreError

_AGENT_USAGE = "!agent [--steps N] [--policy confirm|smart|auto] [--target NAME]... TASK"


class Assistance:
    def __init__(self, session: str, shell: LiveShell, keyboard: Keyboard, editor: Editor) -> None:
        screen = self._screen = editor.screen
        self.context = Context(session, shell, lambda message: editor.above(lambda: screen.notice(message)))
        self.view = EventView(screen)
        self.attendant = Attendant(shell, keyboard, editor, self.view)
        self.prompt = Prompt(self.context, shell, self.view, screen, keyboard, editor)

    async def handle(self, claimed: Claim) -> Draft:
        try:
            asks_a_model = claimed.word in ("?", "!agent")
            if asks_a_model and not await choose_provider(self.context, self.prompt.keyboard, self._screen):
                return Draft()
            if claimed.word == "?":
                await self.attendant.attend(ask(self.context, claimed.rest, self.view))
                return Draft(card=self.prompt.card("1") if self.view.cards else "")
            if claimed.word == "!agent":
                await self._run(_parse_run(claimed.rest))
                return Draft()
            return await self.prompt.dispatch(claimed.word[1:], claimed.rest)
        except (UsageError, StoreError, SettingsError) as error:
            self._screen.notice(str(error))
            return Draft()

    async def warm_up(self) -> None:
        """Do a first question's slow parts while it is still being typed."""
        await self.context.warm_up()
        await asyncio.to_thread(render, "Text and `code`.", self._screen)

    def rating_of(self, line: str) -> Level | None:
        """A card keeps the model's rating unless the user changed it."""
        restore = self.context.redactor.restore_command
        levels = (card.level for card in self.view.cards if restore(card.command) == line.strip())
        return next(map(Level.named, levels), None)

    async def stop_runs(self) -> None:
        while waiting := set_aside(self.prompt):
            await waiting.pop().abandon()

    async def _run(self, request: RunRequest) -> None:
        prompt = self.prompt
        attendant = Attendant(prompt.shell, prompt.keyboard, prompt.editor, self.view, patient=True)
        await attendant.attend(run_agent(self.context, request, attendant, self.view))
        if attendant.is_set_aside:
            set_aside(prompt).append(attendant)


def _parse_run(text: str) -> RunRequest:
    """Options come first; the task is the rest, with no quoting or expansion."""
    steps, policy, targets = None, None, []
    while option := re.match(r"--(\w*)(?:=|\s*)(\S*)\s*", text):
        name, value = option.groups()
        if name == "steps" and value.isdecimal() and len(value) < 6 and int(value) > 0:
            steps = int(value)
        elif name == "policy" and value.lower() in get_args(Policy):
            policy = value.lower()
        elif name == "target" and value:
            targets.append(value)
        else:
            raise UsageError(f"cannot use {option[0].strip()!r}; usage: {_AGENT_USAGE}")
        text = text[option.end() :]
    if not text:
        raise UsageError(f"usage: {_AGENT_USAGE}")
    return RunRequest(text, steps, policy, tuple(targets))  # type: ignore[arg-type]
