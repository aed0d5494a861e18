from nyashell.cli.table import Command, option, positive

_LONGEST = 365 * 24 * 3600 * 1000


def milliseconds(text: str) -> int:
    if not 0 <= int(text) <= _LONGEST:
        raise ValueError(text)
    return int(text)


TIMEOUT = option("--timeout", type=milliseconds, default=0, metavar="MS", help="0, the default, is for ever")
_PANE = option("--pane", required=True, metavar="ID", help="a pane's id or name")

COMMAND = Command(
    "+pane",
    "background panes of this project, for programs; prints JSON",
    actions=(
        Command("current", "describe the session that the caller runs in"),
        Command("list", "describe each pane"),
        Command("get", "describe one pane", (_PANE,)),
        Command(
            "split",
            "make a pane, and wait for its prompt",
            (
                option("--directory", "--cwd", metavar="PATH", help="default: the caller's"),
                option("--name", help="what to call it"),
                option("--env", action="append", default=[], metavar="NAME=VALUE", help="set a variable"),
                option("--focus", action="store_true", help="show it to the user"),
            ),
        ),
        Command(
            "run",
            "enter a command at a pane's idle prompt, and print its task id",
            (_PANE, option("--command", dest="line", required=True, metavar="TEXT", help="the command")),
        ),
        Command(
            "wait",
            "wait for a task, and print its exit status and output",
            (option("--task", required=True, metavar="ID", help="as printed by run"), TIMEOUT),
        ),
        Command(
            "wait-output",
            "wait until a pane's latest command has printed some text",
            (
                _PANE,
                option("--text", "--match", help="the text itself"),
                option("--regex", metavar="PATTERN", help="or a Python regular expression"),
                TIMEOUT,
            ),
        ),
        Command(
            "read",
            "print a pane's screen",
            (
                _PANE,
                option("--lines", type=positive, default=0, metavar="N", help="instead, the last N lines"),
            ),
        ),
        Command(
            "send",
            "type into the program that a pane is running",
            (
                _PANE,
                option("--text", default="", help="typed first"),
                option("--key", action="append", default=[], help="then a key, such as Enter, Up or C-c"),
            ),
        ),
        Command("focus", "show a pane to the user", (_PANE,)),
        Command("close", "close a pane, and hang up on what it runs", (_PANE,)),
    ),
)
