"""Decides between the real shell, a subcommand and the interactive shell, before any heavy import."""

import os
import sys

from nyashell.shell.process import NoShellError, find_real_shell, inherited_environment, restore_signals

_OWN_OPTIONS = ("-h", "--help", "--version")
_INTERACTIVE_OPTIONS = {"-l", "--login", "-i", "-il", "-li"}


def main() -> None:
    requested, arguments = _take_shell_option(sys.argv[1:])
    if arguments and _is_subcommand(arguments[0]):
        from nyashell.cli.main import run_subcommand

        sys.exit(run_subcommand(sys.argv[1:]))
    try:
        path = find_real_shell(requested)
    except NoShellError as error:
        print(f"nyashell: {error}", file=sys.stderr)
        sys.exit(2)
    if os.path.basename(sys.argv[0]).startswith("-"):
        arguments = ["-l", *arguments]
    if _INTERACTIVE_OPTIONS.issuperset(arguments) and os.isatty(0) and os.isatty(1):
        from nyashell.launch.keeper import keep_shell
        from nyashell.shell.dialect import dialect_for

        if dialect := dialect_for(path):
            keep_shell(path, dialect, login=any(option != "-i" for option in arguments))
        print(f"nyashell: {path} is not supported, so it runs plainly, without the guard.", file=sys.stderr)
    restore_signals()
    os.execve(path, [path, *arguments], inherited_environment())


def _take_shell_option(arguments: list[str]) -> tuple[str | None, list[str]]:
    for index, argument in enumerate(arguments):
        if argument == "--shell" and index + 1 < len(arguments):
            return arguments[index + 1], arguments[:index] + arguments[index + 2 :]
        if argument.startswith("--shell="):
            return argument.removeprefix("--shell="), arguments[:index] + arguments[index + 1 :]
        if argument not in _INTERACTIVE_OPTIONS:
            break
    return None, arguments


def _is_subcommand(word: str) -> bool:
    if word.startswith("-"):
        return word in _OWN_OPTIONS or word == "--shell"
    from nyashell.cli.table import commands

    return any(command.name == word for command in commands())
