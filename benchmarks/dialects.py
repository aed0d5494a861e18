"""bash, zsh and fish with a heavy rc, plain and wrapped. Run it with .venv/bin/python."""

import shutil
import sys
import time
from pathlib import Path

from rig import NYASHELL, PROMPT, Pty, compare, scratch_environment

DEFINITIONS = 1000
POSIX = "".join(f"alias a{n}='echo {n}'; f{n}() {{ echo {n}; }}; V{n}={n}\n" for n in range(DEFINITIONS))
FISH = "".join(
    f"abbr a{n} echo {n}; function f{n}; echo {n}; end; set V{n} {n}\n" for n in range(DEFINITIONS)
)
RC_FILES = {
    "bash": (".bashrc", f"{POSIX}. /usr/share/bash-completion/bash_completion\nPS1='ready> '\n"),
    "zsh": (".zshrc", f"{POSIX}autoload compinit; compinit -u\nPS1='ready> '\n"),
    "fish": (".config/fish/config.fish", f"{FISH}function fish_prompt; echo -n 'ready> '; end\n"),
}


def measure(shell: str, environment: dict[str, str]) -> None:
    def idle(argv: list[str]) -> Pty:
        pty = Pty(argv, environment)
        pty.expect(PROMPT)
        pty.time(b"expr 4000 + 242\r", b"4242", PROMPT)
        pty.settle(0.3)
        return pty

    def prompt(argv: list[str]) -> list[float]:
        with Pty(argv, environment) as pty:
            pty.expect(PROMPT)
            return [time.perf_counter() - pty.started]

    def after(argv: list[str], typed: bytes, keys: bytes, *awaited: bytes, count: int = 1) -> list[float]:
        with idle(argv) as pty:
            times = []
            for _ in range(count):
                pty.send(typed)
                pty.settle(0.1)
                times.append(pty.time(keys, *awaited))
            return times

    def paste(argv: list[str], size: int) -> list[float]:
        text = b"\x1b[200~: " + b"some words " * (size // 11) + b"; expr 4000 + 242\x1b[201~\r"
        with idle(argv) as pty:
            return [pty.time(text, b"4242")]

    programs = {shell: [shell], "nyashell": [NYASHELL, "--shell", shell]}
    idle(programs["nyashell"]).child.close()  # fills the shell's caches
    rows = {
        "launch to prompt": prompt,
        "Enter on `true`": lambda argv: after(argv, b"true", b"\r", b"\n", PROMPT, count=10),
        "Tab among 50,000 files, one match": lambda argv: after(argv, b"cat many/31337", b"\t", b"_Z"),
        "Tab, all 50,000 match": lambda argv: after(argv, b"cat same/", b"\t", b"Z_"),
        "a 10 KB paste, run": lambda argv: paste(argv, 10_000),
        "a 100 KB paste, run": lambda argv: paste(argv, 100_000),
    }
    for name, row in rows.items():
        compare(f"{shell}: {name}", row, programs, 3)


if __name__ == "__main__":
    with scratch_environment() as scratch:
        home = Path(scratch["HOME"])
        for folder in ("many", "same", ".config/fish", ".local/share/fish/generated_completions"):
            (home / folder).mkdir(parents=True)
        for number in range(50_000):
            (home / f"many/{number:05}_Z").touch()
            (home / f"same/Z_{number:05}").touch()
        print("| ms, median / worst | Plain | nyashell |\n|---|---|---|")
        for name in filter(shutil.which, sys.argv[1:] or RC_FILES):
            (home / RC_FILES[name][0]).write_text(RC_FILES[name][1])
            measure(name, scratch)
