import contextlib
import json
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from nyashell.panes import tmux
from nyashell.sessions.registry import SessionError
from tests.support.home import NYASHELL, require


class User:
    """Someone at a prompt in a git project."""

    def __init__(self, home, project="work"):
        self.home = home
        self.project = home.path / project
        subprocess.run(["git", "init", "-q", self.project], env=home.env, check=True)
        self.terminal = home.spawn("/bin/sh", "-c", f"cd {project} && exec {NYASHELL}", columns=160)
        self.terminal.wait_for_prompt()
        self._calls = 0

    def call(self, *words):
        """Runs nyashell in the session. Gives the status, the JSON lines and stderr."""
        self._calls += 1
        out = self.home.path / f"call-{id(self)}-{self._calls}"
        line = f"nyashell {shlex.join(words)} >{out} 2>{out}.err; echo $? >{out}.status"
        self.home.write(f"{out.name}.sh", line)
        self.terminal.send(f"sh {out}.sh\r")
        status = out.with_suffix(".status")
        self.terminal.wait_until(lambda: status.exists() and status.read_text(), line)
        rows = [json.loads(row) for row in out.read_text().splitlines()]
        return int(status.read_text()), rows, out.with_suffix(".err").read_text()

    def agent(self, *words, status=0):
        found, rows, error = self.call("+agent", *words)
        assert found == status, (rows, error)
        return rows[0] if rows else error

    def start(self, *words):
        return self.agent("start", *words)["agent_id"]

    def heard(self):
        return (self.home.path / "heard").read_text() if (self.home.path / "heard").exists() else ""

    def wait_to_hear(self, text):
        self.terminal.wait_until(lambda: text in self.heard(), f"the agent to hear {text!r}")

    def wait_for_toolbar(self, text):
        self.terminal.wait_until(lambda: text in self.terminal.lines[-1], f"{text!r} in the toolbar")

    def leave_pane(self):
        self.terminal.send("\x1d")
        self.terminal.wait_until(lambda: self.terminal.lines[-1].endswith("$"), "the prompt")

    def kill_panes(self):
        with contextlib.suppress(SessionError):
            tmux.run(str(self.home.path), "kill-server")


@pytest.fixture
def new_user(home):
    require("tmux")
    require("git")
    stub = Path(__file__).with_name("stub_agent.py").read_text()
    for name in ("claude", "gemini", "aider"):
        home.write(f"bin/{name}", f"#!{sys.executable}\n{stub}").chmod(0o755)
    (home.path / "bin/nyashell").symlink_to(NYASHELL)
    assert home.cli("integrations", "install", "claude").returncode == 0
    users = []
    yield lambda *project: users.append(User(home, *project)) or users[-1]
    for one in users:
        one.kill_panes()


@pytest.fixture
def user(new_user):
    return new_user()
