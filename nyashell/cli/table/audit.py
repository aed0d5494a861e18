from nyashell.cli.table import JSON, Command, option, positive

COMMAND = Command(
    "audit",
    "show who called which tool, and what was decided",
    (option("--last", type=positive, metavar="N", help="only the latest N records"), JSON),
)
