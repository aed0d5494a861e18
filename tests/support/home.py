"""A scratch home, and ways to start the installed program in it."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.terminal import TIMEOUT, Terminal

NYASHELL = str(Path(sys.executable).with_name("nyashell"))
# Numbered, so that a test cannot mistake an old prompt for the next one.
BASHRC = "PS1='$((++prompts))$ '\n"
ZSHRC = "setopt prompt_subst; PS1='$prompts$ '; count() { ((++prompts)) }; precmd_functions+=(count)\n"
FISHRC = """set -g fish_greeting
function count_prompts --on-event fish_prompt; set -g prompts (math 0$prompts + 1); end
function fish_prompt; echo -n $prompts'$ '; end
"""
RC_FILES = {"bash": ".bashrc", "zsh": ".zshrc", "fish": ".config/fish/config.fish"}


def require(program):
    """The program's path. Without it the test is skipped, or fails where everything must be installed."""
    if path := shutil.which(program, path=os.environ["PATH"] + ":/usr/sbin"):
        return path
    stop = pytest.fail if os.environ.get("NYASHELL_TEST_REQUIRE_ALL") else pytest.skip
    return stop(f"{program} is not installed")


class Home:
    def __init__(self, path):
        self.path = path
        self.terminals = []
        self.env = {
            "HOME": str(path),
            "PATH": f"{path}/bin:/usr/local/bin:/usr/bin:/bin",
            "SHELL": shutil.which("bash"),
            "TERM": "xterm-256color",
            "LANG": "C.UTF-8",
            "NYASHELL_HINTS": "0",
            "XDG_CONFIG_HOME": str(path / ".config"),
            "XDG_DATA_HOME": str(path / ".data"),
        }
        self.data = path / ".data/nyashell"
        self.shell = "bash"
        self.write(".bashrc", BASHRC)
        self.write(".zshrc", ZSHRC)
        self.write(RC_FILES["fish"], FISHRC)
        # Without this folder fish reads every manual page in the background.
        for folder in (".data", ".cache"):
            (path / folder / "fish/generated_completions").mkdir(parents=True)
        self.write(".data/nyashell/welcomed", "")
        self.write(".hushlogin", "")

    def write(self, name, text, mode="w"):
        file = self.path / name
        file.parent.mkdir(parents=True, exist_ok=True)
        with file.open(mode, newline="") as stream:
            stream.write(text)
        return file

    def use_shell(self, name):
        self.shell, self.env["SHELL"] = name, require(name)

    def add_to_rc(self, text):
        self.write(RC_FILES[self.shell], text + "\n", "a")

    def stub(self, name, body):
        """A harmless program in front of the real one."""
        self.write(f"bin/{name}", f"#!/bin/sh\n{body}\n").chmod(0o755)

    def configure(self, text):
        self.write(".config/nyashell/config.toml", text)

    def use(self, provider, kind="openai_compatible", more=""):
        url = provider.url + ("" if kind == "anthropic" else "/v1")
        self.env["LAB_API_KEY"] = "lab-key-123456"
        self.configure(
            f'default_model = "lab/coder"\n[providers.lab]\ntype = "{kind}"\nbase_url = "{url}"\n'
            f'api_key = "${{LAB_API_KEY}}"\n{more}\n'
        )

    def spawn(self, *argv, **size):
        self.terminals.append(Terminal(list(argv), self.env, self.path, **size))
        return self.terminals[-1]

    def start(self, *arguments, **size):
        terminal = self.spawn(NYASHELL, *arguments, **size)
        terminal.wait_for_prompt()
        return terminal

    def cli(self, *arguments, input=""):
        return subprocess.run(
            [NYASHELL, *arguments],
            env=self.env,
            cwd=self.path,
            input=input,
            capture_output=True,
            text=isinstance(input, str),
            timeout=TIMEOUT,
        )
