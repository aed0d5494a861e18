"""Every subcommand and option, one module a subcommand. Help, man page and completions are made from it."""

import importlib
import os
from typing import Any, NamedTuple


class Option(NamedTuple):
    names: tuple[str, ...]
    details: dict[str, Any]  # as argparse takes them


class Command(NamedTuple):
    """``nyashell NAME`` calls ``main`` in the module of that name in ``nyashell.cli``."""

    name: str
    summary: str
    options: tuple[Option, ...] = ()
    actions: tuple["Command", ...] = ()
    needs_action: bool = True


def option(*names: str, **details: Any) -> Option:
    return Option(names, details)


def positive(text: str) -> int:
    if int(text) < 1:
        raise ValueError(text)
    return int(text)


JSON = option("--json", action="store_true", help="write one JSON object a line")

SHELL_OPTIONS = (
    option("--shell", metavar="PATH", help="the real shell (default: $NYASHELL_SHELL, else $SHELL)"),
    option("--debug", action="store_true", help="write a redacted log to debug.log in the data folder"),
    option("-l", "--login", action="store_true", help="start it as a login shell"),
    option("-c", metavar="COMMAND", help="hand COMMAND, and any other arguments, to the real shell"),
)


def commands() -> list[Command]:
    modules = sorted(name[:-3] for name in os.listdir(__path__[0]) if name.endswith(".py") and name[0] != "_")
    return [importlib.import_module(f"{__name__}.{module}").COMMAND for module in modules]
