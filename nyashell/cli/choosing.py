"""Questions that a subcommand puts to the person at the terminal."""

import contextlib
import os
import sys
from collections.abc import Sequence

from nyashell.cli.status import CommandError, Status
from nyashell.config.loading import SettingsError, load_settings
from nyashell.models import routing
from nyashell.repl.screen import visible


def read_line(question: str) -> str:
    print(question, end=" ", file=sys.stderr, flush=True)
    if not (line := sys.stdin.readline()):
        raise CommandError("no answer was given, so nothing was changed", Status.USAGE)
    return line.strip()


def confirm(question: str) -> bool:
    """No answer at all is a no."""
    with contextlib.suppress(CommandError):
        return read_line(f"{question} [y/N]").lower() in ("y", "yes")
    print(file=sys.stderr)
    return False


def choose(question: str, choices: Sequence[str]) -> int:
    """The index of the choice, given by its number or its first word."""
    print(question, file=sys.stderr)
    for number, choice in enumerate(choices, start=1):
        print(f"{number:>3}  {visible(choice)}", file=sys.stderr)
    while True:
        answer = read_line(f"Choose [1-{len(choices)}]:").lower()
        for index, choice in enumerate(choices):
            if answer in (str(index + 1), choice.lower().split()[0]):
                return index


def offer_providers() -> None:
    """With keys for several providers and no settings, ask which to use. A script gets an error later."""
    if not (os.isatty(0) and os.isatty(2)):
        return
    with contextlib.suppress(SettingsError):  # the question itself will report this
        if len(presets := routing.unchosen(load_settings(), os.environ)) > 1:
            question = "There are keys for several providers. Which should get your questions?"
            routing.pin(presets[choose(question, [preset.offer(os.environ) for preset in presets])].name)
