from nyashell.cli.table import JSON, Command, option

COMMAND = Command(
    "risk",
    "rate a command without running it",
    (
        option("text", nargs="?", metavar="COMMAND", help="the command, as one argument"),
        option("--batch", action="store_true", help='read JSON Lines with a "command" key'),
        option(
            "--syntax", choices=("bash", "zsh", "fish"), default="bash", help="the shell it is written for"
        ),
        JSON,
    ),
)
