"""A session in a project, from inside which programs call ``nyashell +...``."""

import contextlib
import itertools
import json
import os
import shlex
import shutil
import subprocess
from typing import NamedTuple

import psutil

from nyashell.panes import publishing, tmux
from nyashell.sessions.registry import SessionRecord, live_sessions

_numbers = itertools.count()


class Result(NamedTuple):
    status: int
    lines: list[dict]
    error: str

    @property
    def json(self):
        [only] = self.lines
        return only


class Job:
    """A script that runs in the session's background."""

    def __init__(self, user, script):
        self._terminal = user.terminal
        self._base = base = user.home.path / f"jobs/{next(_numbers)}"
        text = f"{{ {script}\n}} >{base}.out 2>{base}.err; echo $? >{base}.new; mv {base}.new {base}.rc\n"
        user.home.write(f"{base}.sh", text)
        user.terminal.run(f"sh ~/jobs/{base.name}.sh </dev/null & disown")

    @property
    def lines(self):
        out = self._base.with_suffix(".out")
        return [json.loads(line) for line in out.read_text().split("\n")[:-1]] if out.exists() else []

    def event(self, name, **data):
        def found():
            return [one for one in self.lines if one["event"] == name and data.items() <= one["data"].items()]

        self._terminal.wait_until(found, f"the event {name}")
        return found()[0]

    def result(self):
        self._terminal.wait_until(self._base.with_suffix(".rc").exists, "the job to end")
        status, error = (self._base.with_suffix(end).read_text() for end in (".rc", ".err"))
        return Result(int(status), self.lines, error)


class User:
    def __init__(self, home, project=""):
        self.home = home
        self.folder = home.path / project
        self.folder.mkdir(exist_ok=True)
        self.terminal = home.start()
        self.terminal.run(f"cd ~/{project}")

    def begin(self, *words, prefix=""):
        return Job(self, f"{prefix} {self.home.path}/bin/nyashell {shlex.join(words)}")

    def call(self, *words, prefix=""):
        return self.begin(*words, prefix=prefix).result()

    def pane(self, *words):
        """A +pane call that must succeed."""
        result = self.call("+pane", *words)
        assert result.status == 0, result.error
        return result.json

    def split(self, *words):
        return self.pane("split", *words)["pane_id"]

    def run(self, pane, command):
        return self.pane("run", "--pane", pane, "--command", command)["task_id"]

    def finish(self, pane, command):
        return self.pane("wait", "--task", self.run(pane, command))

    def subscribe(self, *words):
        job = self.begin("+events", *words)
        job.event("stream.ready")
        return job


def sessions_of(home):
    return live_sessions(str(home.path))


def end_panes(home):
    path = tmux.socket_path(str(home.path))
    if os.path.exists(path):
        asked = subprocess.run(
            ["tmux", "-S", path, "display", "-p", "#{pid}"], capture_output=True, text=True
        )
        with contextlib.suppress(ValueError, psutil.Error):
            server = psutil.Process(int(asked.stdout))
            for process in [server, *server.children(recursive=True)]:
                with contextlib.suppress(psutil.Error):
                    process.kill()
        os.unlink(path)
    anyone = SessionRecord("any", "", "", 0, str(home.path), "")
    shutil.rmtree(publishing.listeners_folder(anyone), ignore_errors=True)
