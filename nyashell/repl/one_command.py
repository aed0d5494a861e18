"""Asks for the one command that some words describe, while the editor stays open."""

from nyashell.assistant.ask import Extras, ask
from nyashell.events import Card, Delta, Error, Event, Notice
from nyashell.repl.colon import UsageError
from nyashell.repl.host import Host

_QUOTED_CHARACTERS = 300


async def command_for(host: Host, words: str) -> str:
    assistance = await host.load_assistance()
    events: list[Event] = []
    await ask(assistance.context, words, events.append, Extras(one_command=True))
    for event in events:
        if isinstance(event, Error):
            raise UsageError(event.message)
        if isinstance(event, Notice):
            host.notice(event.message)
    if not (cards := [event for event in events if isinstance(event, Card)]):
        said = " ".join("".join(event.content for event in events if isinstance(event, Delta)).split())
        raise UsageError(f"the model gave no new command: {said[:_QUOTED_CHARACTERS]}")
    assistance.view.cards = cards  # so that the guard knows the model's rating
    return assistance.prompt.card("1")
