from nyashell.cli.table import JSON, Command, option, positive

_ID = option("id", metavar="ID", help="a conversation's id, or the start of it")
_LISTING = (
    option("--limit", type=positive, metavar="N", help="only the newest N (default: 50 on a terminal)"),
    option("--tag", action="append", default=[], help="only those with this tag"),
    option("--archived", action="store_true", help="only archived ones"),
    JSON,
)

COMMAND = Command(
    "history",
    "stored conversations",
    actions=(
        Command(
            "list",
            "list them, newest first",
            (option("--all", action="store_true", help="archived ones too"), *_LISTING),
        ),
        Command(
            "search",
            "list those that hold some words, or nearly",
            (option("query", nargs="+", metavar="QUERY", help="the words to look for"), *_LISTING),
        ),
        Command("show", "print one", (_ID, JSON)),
        Command(
            "export",
            "write some, or all, as Markdown or JSON Lines",
            (
                option("ids", nargs="*", metavar="ID", help="which ones (default: all)"),
                option(
                    "--format", choices=("markdown", "md", "jsonl"), default="markdown", help="the format"
                ),
                JSON,
            ),
        ),
        Command(
            "tag",
            "add or remove tags",
            (
                _ID,
                option("tags", nargs="*", metavar="TAG", help="the tags"),
                option("--remove", action="store_true", help="remove them"),
            ),
        ),
        Command(
            "archive",
            "take one out of the list; search still finds it",
            (_ID, option("--undo", action="store_true", help="put it back")),
        ),
        Command("delete", "delete one for good", (_ID,)),
        Command(
            "events",
            "print a conversation's events, one JSON object a line",
            (
                _ID,
                option("--after", type=int, default=-1, metavar="N", help="only those after sequence N"),
                option("--follow", action="store_true", help="keep printing until the answer ends"),
                JSON,
            ),
        ),
        Command("stats", "answers, tokens and cost for each model", (JSON,)),
    ),
)
