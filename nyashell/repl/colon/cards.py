"""What can be done with a card."""

from nyashell.repl.colon import Prompt
from nyashell.repl.lines import Draft


async def on_run(prompt: Prompt, number: str) -> Draft:
    return Draft(prompt.card(number), enter=True)


async def on_edit(prompt: Prompt, number: str) -> Draft:
    return Draft(prompt.card(number))
