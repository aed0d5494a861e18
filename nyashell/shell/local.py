"""Starts the real shell on a terminal of its own."""

import contextlib
import os
import signal
import termios
from collections.abc import Mapping

import pexpect

from nyashell.shell.dialect import Dialect
from nyashell.shell.process import restore_signals
from nyashell.shell.protocol import ShellProtocol


class LocalShell:
    def __init__(
        self,
        path: str,
        dialect: Dialect,
        environment: Mapping[str, str],
        size: os.terminal_size,
        *,
        login: bool = False,
        terminal_modes: list[int | list[bytes | int]] | None = None,
    ) -> None:
        def prepare() -> None:
            restore_signals()
            if terminal_modes:
                termios.tcsetattr(0, termios.TCSANOW, terminal_modes)

        self.protocol = ShellProtocol(dialect, os.urandom(8).hex())
        arguments, environment = dialect.startup(self.protocol.nonce, login, environment)
        # Kept only to own the descriptor: pexpect's own reads and writes are too slow for a relay.
        self._child = pexpect.spawn(
            path, arguments, env=environment, dimensions=(size.lines, size.columns), preexec_fn=prepare
        )
        assert self._child.pid is not None
        self.pid = self._child.pid
        self.fd = self._child.child_fd

    def resize(self, size: os.terminal_size) -> None:
        self._child.setwinsize(size.lines, size.columns)

    def kill_foreground(self) -> None:
        if (group := os.tcgetpgrp(self.fd)) not in (0, self.pid):
            os.killpg(group, signal.SIGKILL)
        elif group:  # fish gives a job that an event handler starts no group of its own
            import psutil

            for child in psutil.Process(self.pid).children(recursive=True):
                with contextlib.suppress(psutil.Error, OSError):
                    if os.getpgid(child.pid) == group:
                        child.kill()

    def is_editing(self) -> bool:
        """Whether the shell itself seems to be waiting for keys, judged without its marks."""
        canonical = termios.tcgetattr(self.fd)[3] & termios.ICANON
        return os.tcgetpgrp(self.fd) == self.pid and not canonical

    def replacement(self) -> str:
        """The name of a shell without our hooks that has taken this one's place through ``exec``."""
        import psutil

        with contextlib.suppress(psutil.Error, OSError):
            process = psutil.Process(self.pid)
            if process.name().endswith("sh") and "NYASHELL_NONCE" not in process.environ():
                return process.name() if process.status() != psutil.STATUS_ZOMBIE else ""
        return ""

    def follow_directory(self) -> None:
        """Move this process to the shell's directory."""
        import psutil

        os.chdir(psutil.Process(self.pid).cwd())

    def hang_up(self) -> None:
        os.kill(self.pid, signal.SIGHUP)

    def discard(self) -> None:
        """End the shell without letting it write its history."""
        self._child.kill(signal.SIGKILL)
        self._child.wait()
        self._child.close()
