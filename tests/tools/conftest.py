import asyncio
import json
import os

import pytest

from nyashell.config.settings import Settings
from nyashell.privacy.redactor import Redactor
from nyashell.tools.approval import Decision, User
from nyashell.tools.catalogue import SHARED_TOOLS, validate
from nyashell.tools.gate import Gate
from nyashell.tools.other_session import Caller
from nyashell.tools.private_shell import PrivateShell
from nyashell.tools.shell_target import ShellTarget


class Agreeable(User):
    """Says yes to everything, and never types."""

    def __init__(self):
        self.requests = []

    async def approve(self, request):
        self.requests.append(request)
        return Decision("approved")


class Bench:
    """A gate in front of a real shell in the scratch home."""

    def __init__(self, home, runner):
        self._runner = runner
        self._private = runner.run(self._start(home))
        self.shell = self._private.shell
        self.user = Agreeable()
        self.target = None
        self.new_run()

    async def _start(self, home):
        private = PrivateShell(home.env["SHELL"], home.env, os.terminal_size((100, 24)))
        await private.ready()
        return private

    def new_run(self, caller="agent", **agent):
        if self.target:
            self._runner.run(self.target.close())
        redactor = Redactor()
        self.target = ShellTarget("here", self.shell, redactor)
        settings = Settings(agent={"step_timeout": 20} | agent)
        self.gate = Gate(Caller(caller), lambda: {"here": self.target}, settings, redactor, self.user, id)

    def call(self, tool, **arguments):
        return self._runner.run(self.gate.call(validate(SHARED_TOOLS, tool, json.dumps(arguments))))

    def step(self, command, **more):
        return self.call("run_command", command=command, risk="low", **more)

    def type(self, line):
        """As the user; returns the output."""
        self._runner.run(asyncio.wait_for(self.shell.run(line), 30))
        return "\n".join(self.shell.blocks.recent[-1].output.lines())

    async def close(self):
        await self.target.close()
        self._private.close()


@pytest.fixture
def open_bench(home, monkeypatch):
    for name in ("HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME"):
        monkeypatch.setenv(name, home.env[name])
    monkeypatch.chdir(home.path)
    benches = []
    with asyncio.Runner() as runner:
        yield lambda: benches.append(Bench(home, runner)) or benches[-1]
        for bench in benches:
            runner.run(bench.close())
