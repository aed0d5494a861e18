""":help, :blocks, :name and :reasoning."""

from nyashell.repl.colon import Prompt, UsageError
from nyashell.repl.lines import COLON_COMMANDS, PROMPT_HELP
from nyashell.repl.view import wrap
from nyashell.sessions.registry import other_sessions

_LISTED = 20


async def on_help(prompt: Prompt, _: str) -> None:
    commands = [(f":{name} {row.usage}", row.meaning) for name, row in COLON_COMMANDS.items()]
    for typed, meaning in [*PROMPT_HELP, *commands]:
        prompt.screen.print(prompt.screen.paint(f"{typed:<24} ", "accent") + meaning)


async def on_blocks(prompt: Prompt, _: str) -> None:
    paint = prompt.screen.paint
    if not prompt.shell.blocks.recent:
        prompt.say("No commands yet.")
    for block in list(prompt.shell.blocks.recent)[-_LISTED:]:
        status = paint(
            f"exit {'?' if block.status is None else block.status:<3}", "bad" if block.status else "dim"
        )
        command = block.command.partition("\n")[0][: max(prompt.screen.size.columns - 25, 10)]
        number, duration = paint(f"{block.number:>4}", "accent"), paint(f"{block.duration:6.1f}s", "dim")
        prompt.screen.print(f"{number}  {status} {duration}  {paint(command, '')}")


async def on_name(prompt: Prompt, name: str) -> None:
    if name and not (len(name) <= 32 and name.replace("-", "").replace("_", "").isalnum()):
        raise UsageError("a name is up to 32 letters, digits, - and _")
    if name.isdecimal():
        raise UsageError(f"@{name} would mean a block; put a letter in the name")
    if any(record.name == name for record in other_sessions()):
        raise UsageError(f"another session is called {name}")
    prompt.context.session = name or prompt.context.session
    prompt.say(f"This session is {prompt.context.session}.")


async def on_reasoning(prompt: Prompt, _: str) -> None:
    prompt.say(
        "\n".join(wrap(prompt.view.reasoning or "The last answer showed no reasoning.", prompt.screen))
    )
