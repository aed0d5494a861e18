from nyashell.cli.table import Command, option
from nyashell.cli.table.pane import TIMEOUT

_EVENTS = (
    *("session.created", "session.closed", "pane.created", "pane.updated", "pane.closed", "focus.changed"),
    *("agent.status", "agent.progress", "agent.attention", "agent.finished"),
    *("command.finished", "command.task.finished"),
)

COMMAND = Command(
    "+events",
    "stream this project's later changes, one JSON object a line",
    (
        option("--pane", metavar="ID", help="only those of this pane"),
        option(
            "--event", action="append", choices=_EVENTS, metavar="NAME", help="only these; may be repeated"
        ),
        option("--once", action="store_true", help="end after the first"),
        TIMEOUT,
    ),
)
