from nyashell.cli.table import JSON, Command, option

COMMAND = Command(
    "usage",
    "show the account limits of Claude Code and Codex",
    (option("--refresh", action="store_true", help="ask Codex now, however fresh its figures are"), JSON),
)
