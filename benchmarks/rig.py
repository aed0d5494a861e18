"""Times a program on a PTY, as a terminal would see it."""

import contextlib
import os
import select
import statistics
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import pexpect

NYASHELL = str(Path(sys.executable).with_name("nyashell"))
PROMPT = b"ready>"


@contextlib.contextmanager
def scratch_environment() -> Iterator[dict[str, str]]:
    with tempfile.TemporaryDirectory() as home:
        Path(home, ".bashrc").write_text("PS1='ready> '\n")
        yield {"HOME": home, "PATH": "/usr/bin:/bin", "SHELL": "bash", "TERM": "xterm", "LANG": "C.UTF-8"}


class Pty:
    def __init__(self, argv: list[str], environment: dict[str, str]) -> None:
        self.started = time.perf_counter()
        self.child = pexpect.spawn(argv[0], argv[1:], env=environment, cwd=environment["HOME"])
        self.child.ptyproc.delayafterclose = 0.02

    def __enter__(self) -> "Pty":
        return self

    def __exit__(self, *error: object) -> None:
        self.child.close()

    def send(self, keys: bytes) -> None:
        """Reads meanwhile, or a long paste would wait for ever on its own echo."""
        fd = self.child.child_fd
        while keys := keys[os.write(fd, keys[:1024]) :]:
            while select.select([fd], [fd], [])[0]:
                self._read()

    def expect(self, *texts: bytes) -> None:
        """Read until each text has appeared, in order."""
        seen = b""
        for text in texts:
            while text not in seen:
                if not select.select([self.child.child_fd], [], [], 30)[0]:
                    raise TimeoutError(f"no {text!r} after {seen[-300:]!r}")
                seen = seen[-64:] + self._read()
            seen = seen.partition(text)[2]

    def settle(self, quiet: float = 0.02) -> None:
        while select.select([self.child.child_fd], [], [], quiet)[0]:
            self._read()

    def _read(self) -> bytes:
        data = os.read(self.child.child_fd, 1 << 20)
        if b"\x1b[6n" in data:  # an editor would otherwise wait to learn where the cursor is
            self.send(b"\x1b[1;1R")
        return data

    def time(self, keys: bytes, *texts: bytes) -> float:
        start = time.perf_counter()
        self.send(keys)
        self.expect(*texts)
        return time.perf_counter() - start


def compare(
    name: str, measure: Callable[[list[str]], list[float]], programs: dict[str, list[str]], rounds: int
) -> None:
    """Prints one table row. The programs take turns, so that a busy moment hits all alike."""
    samples: dict[str, list[float]] = {program: [] for program in programs}
    for _ in range(rounds):
        for program, argv in programs.items():
            samples[program] += measure(argv)
    cells = []
    for times in samples.values():
        worst = sorted(times)[int(len(times) * 0.99)]
        cells.append(f"{statistics.median(times) * 1000:.1f} / {worst * 1000:.1f}")
    print(f"| {name} | {' | '.join(cells)} |", flush=True)
