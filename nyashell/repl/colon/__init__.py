"""The :word commands, one module a topic. lines.py lists them.

The word's module has ``async def on_WORD(prompt: Prompt, argument: str) -> Draft | None``.
"""

import importlib
from dataclasses import dataclass

from nyashell.assistant.context import Context
from nyashell.assistant.conversation import Conversation
from nyashell.privacy.redactor import has_placeholder
from nyashell.repl.editor import Editor
from nyashell.repl.keyboard import Keyboard
from nyashell.repl.lines import COLON_COMMANDS, Draft
from nyashell.repl.screen import Screen
from nyashell.repl.view import EventView
from nyashell.shell.live import LiveShell


class UsageError(Exception):
    pass


@dataclass
class Prompt:
    """What a :word command may work with."""

    context: Context
    shell: LiveShell
    view: EventView
    screen: Screen
    keyboard: Keyboard
    editor: Editor

    async def dispatch(self, name: str, argument: str) -> Draft:
        command = COLON_COMMANDS[name]
        if bool(argument) != bool(command.usage) and not command.usage.startswith("["):
            raise UsageError(f"usage: :{name} {command.usage}")
        module = importlib.import_module(f"{__name__}.{command.module}")
        draft: Draft | None = await getattr(module, f"on_{name}")(self, argument)
        return draft or Draft()

    def card(self, number: str) -> str:
        """The command with its real values. 2s is the safer form of card 2."""
        commands = {str(card.number): card.command for card in self.view.cards}
        commands |= {f"{card.number}s": card.safer for card in self.view.cards}
        if not commands.get(number):
            raise UsageError(f"the last answer has no card {number}")
        command = self.context.redactor.restore_command(commands[number])
        if has_placeholder(command):
            raise UsageError(f"card {number} holds a REDACTED word whose value this session does not know")
        return command

    async def delete_conversation(self, conversation_id: str) -> None:
        deleted = await self.context.archive.forget(conversation_id)
        if deleted == self.context.conversation.id:
            self.context.conversation = Conversation()
        self.say(f"Deleted {deleted}.")

    def say(self, text: str) -> None:
        self.screen.print(self.screen.paint(text, "dim"))
