from nyashell.cli.table import Command, option

COMMAND = Command(
    "mcp",
    "serve the agent's tools to an MCP client, on standard input and output",
    (
        option(
            "--target",
            action="append",
            default=[],
            metavar="NAME",
            help="a session or SSH host that it may use; may be repeated (default: this project's sessions)",
        ),
    ),
)
