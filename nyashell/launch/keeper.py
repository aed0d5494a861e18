"""The small parent process that owns the shell, so that the interface can die without it."""

import contextlib
import gc
import os
import signal
import sys
import termios
import tty

from nyashell.launch.relay import announce_fallback, relay_plainly
from nyashell.launch.startup import run_interface
from nyashell.repl.screen import Screen
from nyashell.shell.dialect import Dialect
from nyashell.shell.local import LocalShell
from nyashell.shell.process import inherited_environment


def keep_shell(path: str, dialect: Dialect, *, login: bool, debug: bool) -> None:
    """Never returns: the process ends when the shell does."""
    screen = Screen()
    modes = termios.tcgetattr(0)
    shell = LocalShell(path, dialect, inherited_environment(), screen.size, login=login, terminal_modes=modes)
    tty.setraw(0, termios.TCSANOW)  # the default would throw away keys already typed
    # Background jobs can hold the shell's terminal open, so its exit is told through this pipe.
    shell_ended, lifeline = os.pipe()
    gc.freeze()  # so that the two processes go on sharing their memory
    interface = os.fork()
    if not interface:
        os.close(lifeline)
        os._exit(run_interface(shell, screen, shell_ended, debug=debug))
    status = 1
    gc.enable()
    try:
        signal.signal(signal.SIGTERM, lambda number, frame: sys.exit())
        _follow_when_told(shell)
        status = _supervise(shell, interface, lifeline, screen)
    finally:
        with contextlib.suppress(termios.error):
            termios.tcsetattr(0, termios.TCSADRAIN, modes)
        os._exit(status)


def _follow_when_told(shell: LocalShell) -> None:
    """tmux takes this process's directory for the pane's."""

    def follow(number: int, frame: object) -> None:
        signal.signal(number, signal.SIG_IGN)  # a handler can interrupt itself, in the middle of an import
        with contextlib.suppress(Exception):
            shell.follow_directory()
        signal.signal(number, follow)

    signal.signal(signal.SIGURG, follow)


def _supervise(shell: LocalShell, interface: int, lifeline: int, screen: Screen) -> int:
    ended, status = os.wait()
    while ended not in (shell.pid, interface):  # children of whatever exec'd us
        ended, status = os.wait()
    if ended == shell.pid:
        os.close(lifeline)
        os.waitpid(interface, 0)
    else:
        if status:
            if os.WIFSIGNALED(status):  # otherwise the interface has said why
                announce_fallback(signal.strsignal(os.WTERMSIG(status)) or "killed")
            relay_plainly(shell, screen)
        else:
            shell.hang_up()
        status = os.waitpid(shell.pid, 0)[1]
    code = os.waitstatus_to_exitcode(status)
    return code if code >= 0 else 128 - code
