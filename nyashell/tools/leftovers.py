"""Finds processes that a step left running, whose later output would pass for another step's."""

import contextlib
import os
from collections.abc import Iterator
from weakref import WeakKeyDictionary

import psutil

from nyashell.shell.live import LiveShell

_LEFT: WeakKeyDictionary[LiveShell, set[int]] = WeakKeyDictionary()


@contextlib.contextmanager
def noting_leftovers(shell: LiveShell) -> Iterator[None]:
    """Wraps one step."""
    before = _processes(shell)
    try:
        yield
    finally:
        _LEFT.setdefault(shell, set()).update(_processes(shell) - before)


def has_leftovers(shell: LiveShell) -> bool:
    """Whether any can still write to the shell's terminal."""
    if (local := shell.transport.local) and _LEFT.get(shell):
        _LEFT[shell] = {pid for pid in _LEFT[shell] & _processes(shell) if _shares_output(pid, local.pid)}
    return bool(_LEFT.get(shell))


def _processes(shell: LiveShell) -> set[int]:
    found = set()
    if local := shell.transport.local:
        for pid in psutil.pids():
            with contextlib.suppress(OSError):
                if os.getsid(pid) == local.pid:
                    found.add(pid)
    return found


def _shares_output(pid: int, shell_pid: int) -> bool:
    if not psutil.LINUX:
        return True
    terminal = os.path.realpath(f"/proc/{shell_pid}/fd/0")
    try:
        return any(os.readlink(f"/proc/{pid}/fd/{fd}") in (terminal, "/dev/tty") for fd in (1, 2))
    except OSError as error:
        return isinstance(error, PermissionError)
