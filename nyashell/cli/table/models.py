from nyashell.cli.table import JSON, Command, option, positive

_NAME = option("name", metavar="PROVIDER/MODEL", help="the model")
_NAMES = option("names", nargs="+", metavar="PROVIDER/MODEL", help="the models")
_PROVIDERS = option("providers", nargs="*", metavar="PROVIDER", help="only these")

COMMAND = Command(
    "models",
    "list, add, choose and check models",
    actions=(
        Command("list", "list them by provider and credential", (_PROVIDERS, JSON)),
        Command("refresh", "fetch the providers' own lists", (_PROVIDERS,)),
        Command(
            "add",
            "add one by hand, or change its settings",
            (
                _NAME,
                option("--temperature", type=float, metavar="T", help="from 0 to 2"),
                option("--max-output-tokens", type=positive, metavar="N", help="the longest answer"),
                option(
                    "--reasoning-effort",
                    metavar="EFFORT",
                    help="none, minimal, low, medium, high, xhigh or max",
                ),
                option("--context-window", type=positive, metavar="N", help="in tokens"),
                option("--input-price", type=float, metavar="PRICE", help="dollars for a million tokens"),
                option("--output-price", type=float, metavar="PRICE", help="dollars for a million tokens"),
            ),
        ),
        Command("enable", "allow them again", (_NAMES,)),
        Command("disable", "keep them out of routes and :model", (_NAMES,)),
        Command(
            "default",
            "choose the default, or print it",
            (option("name", nargs="?", metavar="PROVIDER[/MODEL]", help="the new default"),),
        ),
        Command(
            "check",
            "send each the same question and tool call",
            (
                option("names", nargs="*", metavar="PROVIDER[/MODEL]", help="default: those in the settings"),
                JSON,
            ),
        ),
    ),
)
