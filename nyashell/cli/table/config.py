from nyashell.cli.table import Command, option

_KEY = option("key", metavar="KEY", help="such as agent.policy or providers.lab.base_url")

COMMAND = Command(
    "config",
    "show or change the settings",
    actions=(
        Command("show", "print every setting in force, without keys (the default)"),
        Command("get", "print one setting, or one section", (_KEY,)),
        Command(
            "set",
            "change one setting, keeping the file's comments",
            (_KEY, option("value", metavar="VALUE", help="a word, a number, or a TOML list or table")),
        ),
        Command("unset", "return a setting or a section to its default", (_KEY,)),
        Command("edit", "open the file in $VISUAL or $EDITOR, then check it"),
        Command("init", "write a commented file that describes every setting"),
        Command("path", "print where the file is"),
    ),
    needs_action=False,
)
