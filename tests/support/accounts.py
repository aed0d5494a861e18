"""A throwaway user, who exists only inside a private mount namespace."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

import nyashell
from tests.support.home import require

USER, PASSWORD = "throwaway", "made-up-password"


class Throwaway:
    """``enter`` prefixes a command to run it there. The real /etc is never written."""

    def __init__(self, folder):
        unshare = require("unshare")
        if os.geteuid() or subprocess.run([unshare, "--mount", "true"], capture_output=True).returncode:
            pytest.skip("a throwaway user needs root and a private mount namespace")
        needed = [Path(path).resolve() for path in (sys.executable, sys.prefix, nyashell.__file__)]
        closed = sorted({up for path in needed for up in path.parents if not up.stat().st_mode & 0o001})
        layers = dict.fromkeys(["/etc", "/usr/local", "/home", "/var/log", *map(str, closed)])
        script = f"set -e; mount -t tmpfs none {folder}\n"
        for number, path in enumerate(layers):
            layer = f"{folder}/{number}"
            script += f"mkdir -m 755 {layer} {layer}w\n"
            script += f"mount -t overlay -o lowerdir={path},upperdir={layer},workdir={layer}w none {path}\n"
        script += f"useradd -m -s /bin/bash {USER}; echo {USER}:{PASSWORD} | chpasswd; echo ready; exec cat"
        self._holder = subprocess.Popen(
            [unshare, "--mount", "sh", "-c", script],
            env={"PATH": "/usr/sbin:/usr/bin:/sbin:/bin"},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )
        if self._holder.stdout.readline() != b"ready\n":
            pytest.skip("this kernel cannot mount the overlays that a throwaway user needs")
        self.enter = [require("nsenter"), "--mount", "--target", str(self._holder.pid)]
        self.root = Path(f"/proc/{self._holder.pid}/root")
        self.home = self.root / "home" / USER

    @property
    def login_shell(self):
        line = next(
            line for line in (self.root / "etc/passwd").read_text().splitlines() if line.startswith(USER)
        )
        return line.rpartition(":")[2]

    def close(self):
        self._holder.communicate()
