"""Every subcommand and option. Help, the man page and the completions are all made from this table."""

from typing import Any, NamedTuple


class Option(NamedTuple):
    names: tuple[str, ...]
    details: dict[str, Any]  # as argparse takes them


class Command(NamedTuple):
    """``nyashell NAME`` calls ``main`` in the module of that name, beside this one."""

    name: str
    summary: str
    options: tuple[Option, ...] = ()
    actions: tuple["Command", ...] = ()


def _option(*names: str, **details: Any) -> Option:
    return Option(names, details)


def positive(text: str) -> int:
    if int(text) < 1:
        raise ValueError(text)
    return int(text)


_JSON = _option("--json", action="store_true", help="write one JSON object a line")
_ID = _option("id", metavar="ID", help="a conversation's id, or the start of it")

SHELL_OPTIONS = (
    _option("--shell", metavar="PATH", help="the real shell (default: $NYASHELL_SHELL, else $SHELL)"),
    _option("-l", "--login", action="store_true", help="start it as a login shell"),
    _option("-c", metavar="COMMAND", help="hand COMMAND, and any other arguments, to the real shell"),
)

COMMANDS = (
    Command(
        "ask",
        "ask one question; piped input is context",
        (
            _option("question", nargs="*", metavar="QUESTION", help="what to ask"),
            _option("--model", metavar="PROVIDER/MODEL", help="the model to ask"),
            _option("--continue", dest="resume", metavar="ID", help="continue a stored conversation"),
            _JSON,
        ),
    ),
    Command(
        "run",
        "give the agent one task, in a private shell",
        (
            _option("task", nargs="+", metavar="TASK", help="what to do"),
            _option("--steps", type=positive, metavar="N", help="the step budget"),
            _option("--policy", choices=("confirm", "smart", "auto"), help="which commands need approval"),
            _JSON,
        ),
    ),
    Command(
        "risk",
        "rate a command without running it",
        (
            _option("text", nargs="?", metavar="COMMAND", help="the command, as one argument"),
            _option("--batch", action="store_true", help='read JSON Lines with a "command" key'),
            _JSON,
        ),
    ),
    Command(
        "history",
        "stored conversations",
        actions=(
            Command("list", "list them, newest first", (_JSON,)),
            Command(
                "search",
                "list those that hold some text",
                (_option("query", nargs="+", metavar="QUERY", help="the text to look for"), _JSON),
            ),
            Command("show", "print one", (_ID, _JSON)),
            Command("delete", "delete one", (_ID,)),
        ),
    ),
)
