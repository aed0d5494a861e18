"""Stored conversations as the prompt and the command line both show them."""

from collections.abc import Iterable
from datetime import datetime

from nyashell.repl.markdown import render
from nyashell.repl.screen import Screen
from nyashell.store.conversations import StoredMessage, Summary


def show_summaries(screen: Screen, summaries: list[Summary]) -> None:
    if not summaries:
        screen.print(screen.paint("No conversations found.", "dim"))
    width = max((len(summary.session) for summary in summaries), default=0)
    for summary in summaries:
        when = datetime.fromtimestamp(summary.updated / 1000)
        about = screen.paint(f"{when:%Y-%m-%d %H:%M}  {summary.session:<{width}}", "dim")
        screen.print(f"{screen.paint(summary.id, 'accent')}  {about}  {screen.paint(summary.subject, '')}")


def show_messages(screen: Screen, messages: Iterable[StoredMessage]) -> None:
    for message in messages:
        if message.role == "user":
            screen.print(screen.paint("? ", "accent") + screen.paint(message.text, "bold"))
        else:
            rows = render(message.text, screen) if screen.is_terminal else [screen.paint(message.text, "")]
            screen.print("\n".join([*rows, ""]))
