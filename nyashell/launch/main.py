"""Decides between the real shell, a subcommand and the interactive shell, before any heavy import."""

import gc
import os
import sys

from nyashell.shell.process import (
    NoShellError,
    find_real_shell,
    inherited_environment,
    is_nyashell,
    restore_signals,
)

_OWN_OPTIONS = ("-h", "--help", "--version")
_IMPORTED_LATER = ("prompt_toolkit", "pygments", "tree_sitter", "tree_sitter_bash")
_INTERACTIVE_OPTIONS = {"-l", "--login", "-i", "-il", "-li"}


def main() -> None:
    requested, debug, arguments = _take_own_options(sys.argv[1:])
    if arguments and _is_subcommand(arguments[0]):
        from nyashell.cli.main import run_subcommand

        sys.exit(run_subcommand(sys.argv[1:]))
    try:
        path = find_real_shell(requested)
    except NoShellError as error:
        print(f"nyashell: {error}", file=sys.stderr)
        sys.exit(2)
    if not arguments and _started_by_login():
        arguments = ["-l"]
    if _INTERACTIVE_OPTIONS.issuperset(arguments) and os.isatty(0) and os.isatty(1):
        problem = _wrap(path, login=any(option != "-i" for option in arguments), debug=debug)
        print(f"nyashell: {problem}; this is plain {path}, without the guard.", file=sys.stderr)
    restore_signals()
    os.execve(path, [path, *arguments], inherited_environment())


def _wrap(path: str, *, login: bool, debug: bool) -> str:
    """Returns only if the shell cannot be wrapped, with the reason."""
    if os.environ.get("TERM") == "dumb":  # as in Emacs, and for programs that drive a shell
        return "the terminal is dumb"
    gc.disable()  # until the editor has loaded: imports make little garbage
    try:
        from importlib.machinery import PathFinder

        from nyashell.launch.keeper import keep_shell
        from nyashell.shell.dialect import dialect_for

        if not (dialect := dialect_for(path)):
            return "only bash, zsh and fish can be wrapped"
        if missing := [name for name in _IMPORTED_LATER if not PathFinder.find_spec(name)]:
            return f"cannot start ({missing[0]} is not installed)"
        keep_shell(path, dialect, login=login, debug=debug)
    except Exception as error:  # a broken install must not end a login
        return f"cannot start ({error})"
    raise AssertionError("the keeper returned")


def _started_by_login() -> bool:
    """The dash that marks a login in argv[0] never reaches a script; launcher.sh has the same rule."""
    profile_read = os.environ.get("SHLVL", "0") != "0" or os.environ.get("XDG_CURRENT_DESKTOP")
    return not profile_read and is_nyashell(os.environ.get("SHELL") or "sh")


def _take_own_options(arguments: list[str]) -> tuple[str | None, bool, list[str]]:
    """The value of --shell, whether --debug is there, and the other arguments."""
    requested, debug, kept, rest = None, False, [], list(arguments)
    while rest:
        if rest[0] == "--shell" and len(rest) > 1:
            requested = rest.pop(1)
        elif rest[0].startswith("--shell="):
            requested = rest[0].removeprefix("--shell=")
        elif rest[0] == "--debug":
            debug = True
        elif rest[0] in _INTERACTIVE_OPTIONS:
            kept.append(rest[0])
        else:
            break
        del rest[0]
    return requested, debug, kept + rest


def _is_subcommand(word: str) -> bool:
    if word.startswith("-"):
        return word in _OWN_OPTIONS or word == "--shell"
    from nyashell.cli.table import commands

    return any(command.name == word for command in commands())
