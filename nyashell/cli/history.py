"""nyashell history: stored conversations."""

import argparse
import json

from nyashell.cli.status import CommandError, Status
from nyashell.repl.listing import show_messages, show_summaries
from nyashell.repl.screen import Screen
from nyashell.store import conversations
from nyashell.store.database import StoreError


def main(arguments: argparse.Namespace) -> int:
    try:
        _act(arguments, Screen())
    except StoreError as error:
        raise CommandError(str(error)) from None
    return Status.DONE


def _act(arguments: argparse.Namespace, screen: Screen) -> None:
    if arguments.action == "delete":
        screen.print(f"Deleted {conversations.delete(arguments.id)}.")
    elif arguments.action == "show":
        messages = conversations.read(arguments.id)[1]
        if not arguments.json:
            show_messages(screen, messages)
        for message in messages if arguments.json else ():
            screen.print(json.dumps(message._asdict()))
    else:
        summaries = conversations.summaries(" ".join(getattr(arguments, "query", ())))
        if not arguments.json:
            show_summaries(screen, summaries)
        for summary in summaries if arguments.json else ():
            screen.print(json.dumps(summary._asdict()))
