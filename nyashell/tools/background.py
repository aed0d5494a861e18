"""Runs steps away from the user's terminal: in a private shell, given a copy of the live one's state."""

import os
import re
import shlex
import tempfile
from pathlib import Path

import psutil

from nyashell.shell.blocks import Block
from nyashell.shell.live import LiveShell, StepScope
from nyashell.tools.private_shell import PrivateShell
from nyashell.tools.target import TargetError


class Background:
    def __init__(self, live: LiveShell, program: str, size: os.terminal_size) -> None:
        self._live = live
        # An empty home, so that no start-up file of the user's runs a second time.
        self._folder = tempfile.TemporaryDirectory(prefix="nyashell-", ignore_cleanup_errors=True)
        for name in (".zshrc", ".hushlogin"):
            Path(self._folder.name, name).touch()
        kept = {name: os.environ[name] for name in ("PATH", "TERM", "LANG", "LC_ALL") if name in os.environ}
        self._private = PrivateShell(program, {**kept, "HOME": self._folder.name}, size)
        self.shell = self._private.shell

    @classmethod
    async def start(cls, live: LiveShell) -> "Background":
        if not (local := live.transport.local):
            raise TargetError("it was not run, because this target has no background")
        program = psutil.Process(local.pid).exe().removesuffix(" (deleted)")
        background = cls(live, program, os.get_terminal_size(local.fd))
        try:
            await background._private.ready()
        except BaseException:
            background.close()
            raise
        return background

    async def run(self, block: Block, scope: StepScope) -> None:
        dump = Path(__file__).with_name("state") / f"dump.{self._live.state.dialect.name}"
        state, command = Path(self._folder.name, "state"), Path(self._folder.name, "command")
        try:
            # fish gives a step only the definitions that its text names.
            names = " ".join(re.findall(r"[\w.-]+", block.command))
            copying = Block(f"{_source(dump)} '{names}' >{shlex.quote(str(state))}", "")
            await self._live.run_step(copying, StepScope(scope.script, scope.directory), lambda: None)
            if copying.status != 0:
                raise TargetError("it was not run, because the shell's state could not be copied")
            command.write_bytes(os.fsencode(block.command) + b"\n")
            step = Block(f"{_source(state)} 2>/dev/null; {_source(command)}", "", output=block.output)
            after = StepScope(directory=scope.directory)
            await self.shell.run_step(step, after, lambda: None)
        finally:
            state.unlink(missing_ok=True)
            command.unlink(missing_ok=True)
        block.finish(step.status)
        scope.script, scope.directory = after.script or scope.script, after.directory

    def close(self) -> None:
        self._private.close()
        self._folder.cleanup()


def _source(script: Path) -> str:
    return f"builtin source {shlex.quote(str(script))}"
