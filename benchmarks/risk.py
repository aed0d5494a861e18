"""The risk engine, in CPU time. Run it with .venv/bin/python; it prints a Markdown table.

Every command here is only text for the classifier.
"""

import json
import resource
import statistics
import subprocess
import sys
import time
from pathlib import Path

from rig import NYASHELL, scratch_environment

from nyashell.risk.engine import assess

LABELLED = Path(__file__).parent.parent / "tests/risk/model_labelled.jsonl"
FIRST_VERDICT = """
import sys, time
from nyashell.risk.engine import assess
started = time.process_time()
assess(sys.argv[1])
print(time.process_time() - started)
"""


def cpu_time(text: str) -> float:
    started = time.process_time()
    assess(text)
    return time.process_time() - started


def program_time(environment: dict[str, str], *arguments: str, given: bytes = b"") -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run(
        [NYASHELL, *arguments], env=environment, input=given, stdout=subprocess.DEVNULL, check=True
    )
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def row(name: str, times: list[float]) -> None:
    print(f"| {name} | {statistics.median(times) * 1000:.3g} | {max(times) * 1000:.3g} |", flush=True)


def main(environment: dict[str, str]) -> None:
    commands = [json.loads(line)["command"] for line in LABELLED.read_text().splitlines()]
    print("| ms of CPU | Median | Worst |\n|---|---|---|")
    for text in ("echo hi", "git status"):
        argv = [sys.executable, "-c", FIRST_VERDICT, text]
        row(
            f"First verdict, on `{text}`",
            [float(subprocess.check_output(argv, env=environment)) for _ in range(5)],
        )
    row("One command, rules loaded", [min(cpu_time(text) for _ in range(3)) for text in commands])
    piece = "grep -c 'a b' \"$f\" | sort -n >> counts && git log -1\n"
    for size in (10_000, 100_000, 1_000_000):
        row(f"A script of {size:,} characters", [cpu_time(piece * (size // len(piece))) for _ in range(3)])
    row("`nyashell risk`", [program_time(environment, "risk", "git status") for _ in range(5)])
    batch = LABELLED.read_bytes()
    times = [program_time(environment, "risk", "--batch", given=batch) for _ in range(3)]
    row(f"`nyashell risk --batch`, {len(commands):,} commands", times)


if __name__ == "__main__":
    with scratch_environment() as scratch:
        main(scratch)
