from nyashell.cli.table import JSON, Command, option, positive
from nyashell.config.scenes import SCENES

COMMAND = Command(
    "ask",
    "ask one question; piped input is context",
    (
        option("question", nargs="*", metavar="QUESTION", help="what to ask"),
        option("--scene", metavar="SCENE", help=f"the kind of question: {', '.join(SCENES)}"),
        option("--model", metavar="PROVIDER/MODEL", help="the model to ask"),
        option("--file", action="append", default=[], metavar="[HOST:]PATH", help="a file to ask about"),
        option("--tail", type=positive, metavar="N", help="send only the last N lines of each input"),
        option("--continue", dest="resume", metavar="ID", help="continue a stored conversation"),
        JSON,
    ),
)
