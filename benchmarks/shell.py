"""The four hot paths, beside plain bash. Run it with .venv/bin/python; it prints a Markdown table."""

import shutil
import time
from pathlib import Path

from rig import NYASHELL, PROMPT, Pty, compare, scratch_environment

BULK_MEGABYTES = 100


def main(environment: dict[str, str]) -> None:
    def first_prompt(argv: list[str]) -> list[float]:
        with Pty(argv, environment) as pty:
            pty.expect(PROMPT)
            pty.time(b"Q", b"Q")
            return [time.perf_counter() - pty.started]

    def first_output(argv: list[str]) -> list[float]:
        with Pty(argv, environment) as pty:
            pty.expect(PROMPT)
            pty.time(b"echo $((6*7))x\r", b"42x")
            return [time.perf_counter() - pty.started]

    def warmed(argv: list[str]) -> Pty:
        pty = Pty(argv, environment)
        pty.expect(PROMPT)
        pty.time(b"echo $((6*7))x\r", b"42x", PROMPT)
        return pty

    def key_echo(argv: list[str], already_typed: bytes = b"echo ") -> list[float]:
        with warmed(argv) as pty:
            pty.send(already_typed)
            pty.settle(0.3)
            times = []
            for _ in range(50):
                times.append(pty.time(b"Q", b"Q"))
                pty.settle(0.01)
            return times

    def enter(argv: list[str]) -> list[float]:
        with warmed(argv) as pty:
            times = []
            for _ in range(50):
                pty.send(b"true")
                pty.settle()
                times.append(pty.time(b"\r", b"\n", PROMPT))
            return times

    def bulk(argv: list[str]) -> list[float]:
        with warmed(argv) as pty:
            return [pty.time(b"cat bulk; echo $((6*7))x\r", b"42x")]

    line = b"2027-01-02T10:00:00Z INFO worker finished a job in 12 ms".ljust(99, b".") + b"\n"
    Path(environment["HOME"], "bulk").write_bytes(line * 10_000 * BULK_MEGABYTES)
    programs = {"bash": ["bash"], "nyashell": [NYASHELL]}
    if shutil.which("script"):
        programs["bash under `script`"] = ["script", "-qc", "bash", "/dev/null"]
    first_output([NYASHELL])  # the first start ever prints a welcome
    print(f"| ms, median / 99th percentile | {' | '.join(programs)} |\n|---{'|---' * len(programs)}|")
    compare("Launch to a prompt that echoes keys", first_prompt, programs, 20)
    compare("Launch to the first command's output", first_output, programs, 20)
    compare("Key echo", key_echo, programs, 3)
    long_line = b"echo " + b"word 'a b' " * 182
    compare("Key echo on a 2,000-character line", lambda argv: key_echo(argv, long_line), programs, 3)
    compare("Enter on `true` to the next prompt", enter, programs, 3)
    compare(f"{BULK_MEGABYTES} MB of output", bulk, programs, 3)


if __name__ == "__main__":
    with scratch_environment() as scratch:
        main(scratch)
