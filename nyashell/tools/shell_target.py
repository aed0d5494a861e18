"""A live shell as a target. Steps run in subshells of it, which pass a directory and exports along."""

import contextlib
import os
import platform
import re
import shlex
import sys
import termios
from collections.abc import Mapping

from nyashell.privacy.redactor import Redactor
from nyashell.risk.verdict import Verdict
from nyashell.shell.blocks import Block
from nyashell.shell.live import LiveShell, StepScope
from nyashell.shell.protocol import Phase
from nyashell.tools.background import Background
from nyashell.tools.judge import judge
from nyashell.tools.leftovers import has_leftovers, noting_leftovers
from nyashell.tools.local_files import LocalFiles
from nyashell.tools.target import Execution, InputState, TargetError

_EXPORT = re.compile(r"""\b([A-Z][A-Z0-9_]+)[= ]\$?["']?([^"'\n]+)""")


class ShellTarget(LocalFiles):
    def __init__(self, name: str, shell: LiveShell, redactor: Redactor | None = None) -> None:
        """``redactor`` learns the secrets that steps export."""
        self.name = name
        self.shell = shell
        self._redactor = redactor
        self._backgrounds: list[Background] = []
        self.forget()

    def forget(self) -> None:
        """Start afresh from where the user's shell is now."""
        self.directory = self.shell.state.directory
        self._scope = StepScope(directory=self.directory)
        self._dialect = self.shell.state.dialect.name

    @property
    def is_local(self) -> bool:
        return self.shell.transport.local is not None

    @property
    def is_busy(self) -> bool:
        return self.shell.state.phase is not Phase.IDLE

    @property
    def blocks(self) -> list[Block]:
        return [*self.shell.blocks.recent, *filter(None, [self.shell.running_block])]

    async def describe(self) -> Mapping[str, str]:
        return {
            "system": f"{platform.system()} {platform.machine()}",
            "shell": self.shell.state.dialect.name,
            "user": "root" if os.geteuid() == 0 else "not root",
            "state": "busy with the user's own command" if self.is_busy else "idle",
        }

    async def judge(self, command: str) -> Verdict:
        return await judge(self.shell, command, self.directory)

    async def run(self, execution: Execution) -> None:
        if self._dialect != self.shell.state.dialect.name:
            raise TargetError(f"it was not run, because the shell is no longer {self._dialect}")
        await self._return_to_start()
        try:
            if execution.background or has_leftovers(self.shell):
                await self._run_apart(execution)
            else:
                _attach(execution, self.shell)
                with noting_leftovers(self.shell):
                    await self.shell.run_step(execution.block, self._scope, execution.on_output)
        finally:
            self.directory = self._scope.directory
            if self._redactor:
                self._redactor.learn_variables(dict(_EXPORT.findall(os.fsdecode(self._scope.script))))

    async def close(self) -> None:
        while self._backgrounds:
            self._backgrounds.pop().close()

    async def _run_apart(self, execution: Execution) -> None:
        """On a terminal that nothing else writes to."""
        background = next((one for one in self._backgrounds if not has_leftovers(one.shell)), None)
        if not background:
            self._backgrounds.append(background := await Background.start(self.shell))
        _attach(execution, background.shell)
        with noting_leftovers(background.shell):
            await background.run(execution.block, self._scope)

    async def _return_to_start(self) -> None:
        """The user may have gone elsewhere while the run was set aside before its first step."""
        if not self._scope.script and self.directory != self.shell.state.directory:
            block, scope = Block(f"builtin cd {shlex.quote(self.directory)}", ""), StepScope()
            await self.shell.run_step(block, scope, lambda: None)
            if block.status != 0:
                raise TargetError(f"it was not run, because {self.directory} cannot be entered")
            self._scope = scope


def _attach(execution: Execution, shell: LiveShell) -> None:
    local = shell.transport.local

    def send_keys(keys: bytes) -> None:
        shell.transport.write(keys)

    def input_state() -> InputState:
        if not shell.wants_keys:
            return InputState(reading=False)
        with contextlib.suppress(OSError, termios.error):
            if local:
                modes = termios.tcgetattr(local.fd)[3]
                return InputState(
                    _has_reader(local.pid), bool(modes & termios.ECHO), bool(modes & termios.ICANON)
                )
        return InputState()

    execution.send_keys, execution.input_state = send_keys, input_state


def _has_reader(shell_pid: int) -> bool | None:
    """On Linux a blocked reader holds the terminal's read lock, so even a read of no bytes would block."""
    if sys.platform != "linux":
        return None
    descriptor = os.open(f"/proc/{shell_pid}/fd/0", os.O_RDONLY | os.O_NONBLOCK | os.O_NOCTTY)
    try:
        os.read(descriptor, 0)
    except BlockingIOError:
        return True
    finally:
        os.close(descriptor)
    return False
