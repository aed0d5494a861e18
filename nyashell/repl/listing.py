"""Stored conversations as the prompt and the command line both show them."""

import itertools
import re
from collections.abc import Iterable
from datetime import date, datetime

from nyashell.repl.screen import Screen
from nyashell.store.conversations import StoredMessage, Summary


def group_of(summary: Summary) -> str:
    days = (date.today() - _time(summary).date()).days
    return "Today" if days < 1 else "Yesterday" if days < 2 else "Last 7 days" if days < 8 else "Earlier"


def summary_row(screen: Screen, summary: Summary, subject_style: str = "") -> str:
    formats = {"Last 7 days": "%a %H:%M", "Earlier": "%Y-%m-%d"}
    when = _time(summary).strftime(formats.get(group_of(summary), "%H:%M"))
    notes = [*(f"#{tag}" for tag in summary.tags), *[summary.status] * (summary.status != "answered")]
    parts = [(summary.id, "accent"), (when, "dim"), (summary.subject, subject_style)]
    parts.append((" ".join([*notes, summary.session]), "dim"))
    return "  ".join(screen.paint(text, style) for text, style in parts)


def details_of(summary: Summary) -> str:
    tokens = summary.input_tokens + summary.output_tokens
    parts = [f"{_time(summary):%Y-%m-%d %H:%M}", summary.session, summary.scene.replace("_", " ")]
    parts += [summary.status, summary.model, f"{tokens:,} tokens" * bool(tokens)]
    return " · ".join(filter(None, [*parts, " ".join(f"#{tag}" for tag in summary.tags)]))


def show_summaries(screen: Screen, summaries: list[Summary]) -> None:
    if not summaries:
        screen.print(screen.paint("No conversations found.", "dim"))
    for group, members in itertools.groupby(summaries, group_of):
        screen.print("\n".join([screen.paint(group, "bold"), *(summary_row(screen, m) for m in members)]))


def show_conversation(screen: Screen, summary: Summary, messages: Iterable[StoredMessage]) -> None:
    screen.print(f"{screen.paint(summary.id, 'accent')}  {screen.paint(details_of(summary), 'dim')}")
    for message in messages:
        if message.role == "user":
            screen.print(screen.paint("? ", "accent") + screen.paint(message.text, "bold"))
        elif screen.is_terminal:
            from nyashell.repl.markdown import render  # a pipe should not wait for rich

            screen.print("\n".join([*render(message.text, screen), ""]))
        else:
            screen.print(screen.paint(message.text, "") + "\n")


def markdown_of(summary: Summary, messages: Iterable[StoredMessage]) -> str:
    parts = [f"# {summary.subject}", f"{summary.id} · {details_of(summary)}"]
    for message in messages:
        parts += ["## Question" if message.role == "user" else "## Answer", message.text]
        if message.context:
            fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", message.context))])
            parts += ["Sent with it:", f"{fence}text\n{message.context}\n{fence}"]
    return "\n\n".join(parts) + "\n"


def _time(summary: Summary) -> datetime:
    return datetime.fromtimestamp(summary.updated / 1000)
