from nyashell.cli.table import JSON, Command, option, positive

COMMAND = Command(
    "run",
    "give the agent one task, in a private shell",
    (
        option("task", nargs="+", metavar="TASK", help="what to do"),
        option("--steps", type=positive, metavar="N", help="the step budget"),
        option("--policy", choices=("confirm", "smart", "auto"), help="which commands need approval"),
        option(
            "--target",
            action="append",
            default=[],
            metavar="NAME",
            help="act on this session or SSH host instead; may be repeated",
        ),
        JSON,
    ),
)
