"""Parses a subcommand's arguments and calls its module."""

import argparse
import importlib
import os
import sys
from collections.abc import Sequence

from nyashell import __version__
from nyashell.cli.status import CommandError, Status
from nyashell.cli.table import SHELL_OPTIONS, Command, Option, commands


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="nyashell",
        description="Your own shell, with a risk guard, answers about what just happened, and an agent that "
        "asks first. With no command it starts the interactive shell, where :help lists the keys.",
    )
    parser.add_argument("--version", action="version", version=f"nyashell {__version__}")
    _fill(parser, SHELL_OPTIONS, commands(), "command", required=False)
    return parser


def _fill(
    parser: argparse.ArgumentParser,
    options: Sequence[Option],
    children: Sequence[Command],
    level: str,
    *,
    required: bool,
) -> None:
    for option in options:
        parser.add_argument(*option.names, **option.details)
    if children:
        choices = parser.add_subparsers(dest=level, title=f"{level}s", required=required)
        for command in children:
            child = choices.add_parser(command.name, help=command.summary, description=command.summary)
            _fill(child, command.options, command.actions, "action", required=command.needs_action)


def run_subcommand(words: list[str]) -> int:
    arguments = build_parser().parse_args(words)
    if arguments.debug:
        from nyashell.privacy import debug_log

        print(f"nyashell: {debug_log.start()}", file=sys.stderr)
    if arguments.command in ("ask", "run"):
        from nyashell.cli.ssh_terminal import ask_on_terminal

        ask_on_terminal()
    try:
        status: int = importlib.import_module(f"nyashell.cli.{arguments.command.lstrip('+')}").main(arguments)
        sys.stdout.flush()
    except CommandError as error:
        print(f"nyashell: {error}", file=sys.stderr)
        return error.status
    except KeyboardInterrupt:
        return Status.INTERRUPTED
    except BrokenPipeError:  # a reader such as head has seen enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return Status.FAILED
    except Exception as error:
        import logging

        logging.getLogger(__name__).debug("%s failed", arguments.command, exc_info=True)
        cause = str(error) if isinstance(error, OSError) else f"{type(error).__name__}; --debug logs more"
        print(f"nyashell: {arguments.command} failed: {cause}", file=sys.stderr)
        return Status.FAILED
    return status
