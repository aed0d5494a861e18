"""nyashell run: one agent task, in a private shell in the caller's directory."""

import argparse
import asyncio
import contextlib
import os
import termios
import tty
from collections.abc import Iterator

from nyashell.assistant.agent import RunRequest, run_agent
from nyashell.assistant.context import Context
from nyashell.cli.report import Report, warn
from nyashell.cli.status import CommandError, Status
from nyashell.repl.attendant import Attendant
from nyashell.repl.bindings import install_bindings
from nyashell.repl.editor import Editor
from nyashell.repl.keyboard import Keyboard
from nyashell.repl.screen import Screen
from nyashell.repl.view import EventView
from nyashell.shell.dialect import dialect_for
from nyashell.shell.live import LiveShell, ShellExitedError
from nyashell.shell.local import LocalShell
from nyashell.shell.process import NoShellError, find_real_shell, inherited_environment
from nyashell.shell.transport import LocalTransport
from nyashell.tools.approval import nobody_to_ask

_START_TIMEOUT = 30


def main(arguments: argparse.Namespace) -> int:
    screen = Screen(1 if os.isatty(1) and not arguments.json else 2)
    view = EventView(screen)
    report = Report(as_json=arguments.json, view=view)
    request = RunRequest(" ".join(arguments.task), arguments.steps, arguments.policy)
    local = _start_shell(arguments.shell, screen)
    try:
        asyncio.run(_run(local, request, screen, view, report))
    except (ShellExitedError, TimeoutError):
        raise CommandError("the private shell gave no prompt; does a start-up file exit or ask?") from None
    finally:
        local.discard()
    return report.status


def _start_shell(requested: str | None, screen: Screen) -> LocalShell:
    try:
        path = find_real_shell(requested)
        path = path if dialect_for(path) else find_real_shell("bash")
    except NoShellError as error:
        raise CommandError(str(error), Status.USAGE) from None
    dialect = dialect_for(path)
    assert dialect
    return LocalShell(path, dialect, inherited_environment(), screen.size)


async def _run(
    local: LocalShell, request: RunRequest, screen: Screen, view: EventView, report: Report
) -> None:
    transport = LocalTransport(local)
    shell = LiveShell(transport, local.protocol)
    context = Context("run", shell, warn)
    try:
        await asyncio.wait_for(shell.until_idle(), _START_TIMEOUT)
        if not (os.isatty(0) and screen.is_terminal):
            await run_agent(context, request, nobody_to_ask, report)
            return
        with _raw_terminal():
            keyboard = Keyboard(0, transport.close)
            editor = Editor(keyboard, screen)
            install_bindings(editor, shell)
            attendant = Attendant(shell, keyboard, editor, view)
            await attendant.attend(run_agent(context, request, attendant.approve, report))
    finally:
        await context.close()
        transport.close()


@contextlib.contextmanager
def _raw_terminal() -> Iterator[None]:
    modes = termios.tcgetattr(0)
    tty.setraw(0, termios.TCSANOW)
    try:
        yield
    finally:
        termios.tcsetattr(0, termios.TCSADRAIN, modes)
