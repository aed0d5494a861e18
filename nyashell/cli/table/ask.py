from nyashell.cli.table import JSON, Command, option

COMMAND = Command(
    "ask",
    "ask one question; piped input is context",
    (
        option("question", nargs="*", metavar="QUESTION", help="what to ask"),
        option("--model", metavar="PROVIDER/MODEL", help="the model to ask"),
        option("--continue", dest="resume", metavar="ID", help="continue a stored conversation"),
        JSON,
    ),
)
