"""nyashell run: one agent task, in a private shell in the caller's directory."""

import argparse
import asyncio
import contextlib
import os
import signal
import termios
import tty
from collections.abc import Iterator

from nyashell.assistant.agent import RunRequest, run_agent
from nyashell.assistant.context import Context
from nyashell.cli.choosing import offer_providers
from nyashell.cli.report import Report, warn
from nyashell.cli.status import CommandError, Status
from nyashell.events import Emit, Event
from nyashell.repl.attendant import Attendant
from nyashell.repl.bindings import install_bindings
from nyashell.repl.editor import Editor
from nyashell.repl.keyboard import Keyboard
from nyashell.repl.screen import Screen
from nyashell.repl.view import EventView
from nyashell.shell.dialect import dialect_for
from nyashell.shell.live import LiveShell, ShellExitedError
from nyashell.shell.process import NoShellError, find_real_shell, inherited_environment
from nyashell.tools.approval import User
from nyashell.tools.private_shell import PrivateShell
from nyashell.tools.target import TargetError


def main(arguments: argparse.Namespace) -> int:
    if not (task := " ".join(arguments.task).strip()):
        raise CommandError("the task is empty", Status.USAGE)
    offer_providers()
    screen = Screen(1 if os.isatty(1) and not arguments.json else 2)
    view = EventView(screen)
    report = Report(as_json=arguments.json, view=view)
    attended = os.isatty(0) and screen.is_terminal

    def emit(event: Event) -> None:
        if arguments.json and attended:  # nobody can approve a command that they have not seen
            view(event)
        report(event)

    request = RunRequest(task, arguments.steps, arguments.policy, tuple(arguments.target), caller="run")
    try:
        asyncio.run(_run(_shell_path(arguments.shell), request, screen, view if attended else None, emit))
    except (TargetError, ShellExitedError) as error:
        raise CommandError(str(error)) from None
    except asyncio.CancelledError:
        return Status.INTERRUPTED
    return report.status


def _shell_path(requested: str | None) -> str:
    try:
        path = find_real_shell(requested)
        return path if dialect_for(path) else find_real_shell("bash")
    except NoShellError as error:
        raise CommandError(str(error), Status.USAGE) from None


async def _run(path: str, request: RunRequest, screen: Screen, view: EventView | None, emit: Emit) -> None:
    private = PrivateShell(path, inherited_environment(), screen.size)
    context = Context("local", private.shell, warn)
    running = asyncio.current_task()
    assert running
    for number in (signal.SIGTERM, signal.SIGHUP):
        asyncio.get_running_loop().add_signal_handler(number, running.cancel)
    try:
        await private.ready()
        if not view:
            await run_agent(context, request, User(), emit)
            return
        with _raw_terminal():
            attendant = _attendant(private.shell, screen, view)
            await attendant.attend(run_agent(context, request, attendant, emit))
    finally:
        await context.close()
        private.close()


def _attendant(shell: LiveShell, screen: Screen, view: EventView) -> Attendant:
    keyboard = Keyboard(0, shell.transport.close)
    editor = Editor(keyboard, screen)
    install_bindings(editor, shell)
    return Attendant(shell, keyboard, editor, view)


@contextlib.contextmanager
def _raw_terminal() -> Iterator[None]:
    modes = termios.tcgetattr(0)
    tty.setraw(0, termios.TCSANOW)
    try:
        yield
    finally:
        termios.tcsetattr(0, termios.TCSADRAIN, modes)
