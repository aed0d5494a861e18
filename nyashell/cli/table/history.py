from nyashell.cli.table import JSON, Command, option

_ID = option("id", metavar="ID", help="a conversation's id, or the start of it")

COMMAND = Command(
    "history",
    "stored conversations",
    actions=(
        Command("list", "list them, newest first", (JSON,)),
        Command(
            "search",
            "list those that hold some text",
            (option("query", nargs="+", metavar="QUERY", help="the text to look for"), JSON),
        ),
        Command("show", "print one", (_ID, JSON)),
        Command("delete", "delete one", (_ID,)),
    ),
)
