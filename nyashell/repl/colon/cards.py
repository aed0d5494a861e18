"""What can be done with a card, and the quick commands that cards are saved as."""

import base64
import re

from nyashell.config.loading import load_settings
from nyashell.events import Card
from nyashell.repl.colon import Prompt, UsageError
from nyashell.repl.lines import Draft
from nyashell.repl.screen import visible
from nyashell.risk.verdict import Level
from nyashell.store import quick
from nyashell.store.quick import QuickCommand
from nyashell.tools.judge import judge

_NAME = re.compile(r"\w[\w.-]{0,39}")


async def on_run(prompt: Prompt, number: str) -> Draft:
    return Draft(prompt.card(number), enter=True)


async def on_edit(prompt: Prompt, number: str) -> Draft:
    return Draft(prompt.card(number))


async def on_copy(prompt: Prompt, number: str) -> None:
    command = _plain_card(prompt, number)
    prompt.screen.write(b"\x1b]52;c;" + base64.b64encode(command.encode()) + b"\a")
    prompt.say(f"Sent card {number} to the terminal's clipboard.")


async def on_save(prompt: Prompt, argument: str) -> None:
    _require_quick_commands()
    number, _, name = " ".join(argument.split()).partition(" ")
    if not _NAME.fullmatch(name):
        raise UsageError("usage: :save N NAME; a name is up to 40 letters, digits and . - _")
    command = _plain_card(prompt, number)
    if prompt.context.redactor.mask_secrets(command) != command:
        raise UsageError(
            f"card {number} holds a secret, which is never stored; ask for one that uses a variable"
        )
    level = next((card.level for card in prompt.view.cards if str(card.number) == number), "low")
    if not await prompt.context.archive.call(quick.save, QuickCommand(name, command, level)):
        raise UsageError(f"{name} is taken; :quick --delete {name} frees it")
    prompt.say(f"Saved; :quick {name} runs it.")


async def on_quick(prompt: Prompt, argument: str) -> Draft | None:
    _require_quick_commands()
    call, paint = prompt.context.archive.call, prompt.screen.paint
    saved = {entry.name: entry for entry in await call(quick.saved)}
    if not argument:
        for name, command, level in saved.values():
            level = str((await judge(prompt.shell, command)).with_model_rating(Level.named(level)).level)
            label = paint(name.ljust(max(map(len, saved))), "accent")
            prompt.screen.print(f"{label}  {paint(level, level)}  {paint(command, '')}")
        prompt.say(
            ":quick [--edit|--delete] NAME" if saved else "No quick commands yet; :save N NAME keeps a card."
        )
        return None
    *options, name = argument.split()
    if options not in ([], ["--edit"], ["--delete"], ["-d"]) or name.startswith("-"):
        raise UsageError("usage: :quick [--edit|--delete] [NAME]")
    if name not in saved:
        raise UsageError(f"there is no quick command {name}; :quick lists them")
    if options and options != ["--edit"]:
        await call(quick.delete, name)
        prompt.say(f"Deleted {name}.")
        return None
    prompt.view.cards.append(Card(0, saved[name].command, saved[name].level, ""))  # for the guard
    return Draft(saved[name].command, enter=not options)


def _plain_card(prompt: Prompt, number: str) -> str:
    """Elsewhere nothing would spell out what cannot be seen."""
    command = prompt.card(number)
    if visible(command) != command:
        raise UsageError(f"card {number} holds control characters; :edit {number} shows them")
    return command


def _require_quick_commands() -> None:
    if not load_settings().ask.allow_quick_commands:
        raise UsageError("quick commands are switched off (ask.allow_quick_commands)")
