from nyashell.cli.table import Command, option

_YES = option("-y", "--yes", action="store_true", help="do not ask first")

COMMAND = Command(
    "login",
    "make nyashell your login shell, or undo that",
    actions=(
        Command("install", "write and test the launcher, register it, and call chsh", (_YES,)),
        Command("uninstall", "restore the previous login shell and remove the launcher", (_YES,)),
        Command("launcher", "only print the launcher script"),
    ),
)
