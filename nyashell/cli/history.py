"""nyashell history: stored conversations."""

import argparse
import json
import os
from collections.abc import Iterable

from nyashell.cli.status import CommandError, Status
from nyashell.config import paths
from nyashell.repl.listing import markdown_of, show_conversation, show_summaries
from nyashell.repl.screen import Screen, visible
from nyashell.store import conversations, journal
from nyashell.store.database import StoreError

EXPORT_VERSION = 1
_SCREENFUL = 50


def main(arguments: argparse.Namespace) -> int:
    try:
        _ACTIONS[arguments.action](arguments, Screen())
    except StoreError as error:
        raise CommandError(visible(str(error))) from None
    return Status.DONE


def _list(arguments: argparse.Namespace, screen: Screen) -> None:
    _apply_retention()
    words = getattr(arguments, "query", [])
    query = " ".join([*words, *(f"#{tag.removeprefix('#')}" for tag in arguments.tag)])
    archived = arguments.archived or (None if words or arguments.all else False)
    is_capped = screen.is_terminal and not (arguments.limit or arguments.json)
    found = conversations.summaries(query, _SCREENFUL if is_capped else arguments.limit or -1, archived)
    if arguments.json:
        _print_json(summary._asdict() for summary in found)
        return
    show_summaries(screen, found)
    if is_capped and len(found) == _SCREENFUL:
        screen.print(screen.paint(f"These are the newest {_SCREENFUL}; --limit N shows more.", "dim"))


def _apply_retention() -> None:
    if os.path.exists(paths.config_file()):  # otherwise there is no need to wait for pydantic
        from nyashell.assistant.archive import apply_retention

        apply_retention()


def _show(arguments: argparse.Namespace, screen: Screen) -> None:
    messages = conversations.read(arguments.id)[1]
    if arguments.json:
        _print_json(message._asdict() for message in messages)
    else:
        show_conversation(screen, conversations.summary(arguments.id), messages)


def _export(arguments: argparse.Namespace, screen: Screen) -> None:
    _apply_retention()
    for summary in [*map(conversations.summary, arguments.ids)] or conversations.summaries()[::-1]:
        messages = conversations.read(summary.id)[1]
        if arguments.json or arguments.format == "jsonl":
            about = {"version": EXPORT_VERSION, "id": summary.id, "subject": summary.subject}
            about |= {"session": summary.session, "tags": summary.tags, "created": summary.created}
            _print_json(about | message._asdict() for message in messages)
        else:
            screen.print(visible(markdown_of(summary, messages)))


def _tag(arguments: argparse.Namespace, screen: Screen) -> None:
    tags = conversations.retag(arguments.id, arguments.tags, arguments.remove)
    screen.print(" ".join(f"#{tag}" for tag in tags) or "No tags.")


def _archive(arguments: argparse.Namespace, screen: Screen) -> None:
    changed = conversations.set_archived(arguments.id, not arguments.undo)
    screen.print(f"{'Restored' if arguments.undo else 'Archived'} {changed}.")


def _delete(arguments: argparse.Namespace, screen: Screen) -> None:
    screen.print(f"Deleted {conversations.delete(arguments.id)}.")


def _events(arguments: argparse.Namespace, screen: Screen) -> None:
    # The journal is there a moment before the conversation's row, and whatever state the database is in.
    has_journal = arguments.id.isalnum() and os.path.exists(journal.path_of(arguments.id))
    conversation_id = arguments.id if has_journal else conversations.summary(arguments.id).id
    for record in (journal.follow if arguments.follow else journal.read)(conversation_id):
        if record["sequence"] > arguments.after:
            screen.print(json.dumps(record))


def _stats(arguments: argparse.Namespace, screen: Screen) -> None:
    from nyashell.config.loading import SettingsError, load_settings  # only prices need pydantic
    from nyashell.models.catalogue import cost

    _apply_retention()
    try:
        settings = load_settings()
    except SettingsError as error:
        raise CommandError(str(error), Status.USAGE) from None
    rows = [(t, cost(settings, t.model, t.input_tokens, t.output_tokens)) for t in conversations.totals()]
    if arguments.json:
        _print_json(totals._asdict() | {"cost": price} for totals, price in rows)
        return
    table: list[tuple[str, ...]] = [("model", "conversations", "answers", "tokens in", "tokens out", "cost")]
    for (model, *counts), price in rows:
        table.append(
            (visible(model), *(f"{n:,}" for n in counts), "-" if price is None else f"${price:,.4f}")
        )
    first, *widths = (max(map(len, column)) for column in zip(*table, strict=True))
    for model, *cells in table:
        screen.print("  ".join([model.ljust(first), *map(str.rjust, cells, widths)]))


def _print_json(records: Iterable[object]) -> None:
    for record in records:
        print(json.dumps(record))


_ACTIONS = {
    "list": _list,
    "search": _list,
    "show": _show,
    "export": _export,
    "tag": _tag,
    "archive": _archive,
    "delete": _delete,
    "events": _events,
    "stats": _stats,
}
