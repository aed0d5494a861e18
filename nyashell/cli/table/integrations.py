from nyashell.cli.table import JSON, Command, option

_AGENTS = option("agents", nargs="*", metavar="AGENT", help="such as claude or codex (default: all found)")

COMMAND = Command(
    "integrations",
    "hooks and a skill for coding agents",
    actions=(
        Command("install", "add them, keeping every other setting", (_AGENTS,)),
        Command("uninstall", "take them out again", (_AGENTS,)),
        Command("list", "show which agents are found, and what is installed", (JSON,)),
    ),
)
