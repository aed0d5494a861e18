"""Times +pane and +events as a program inside a session calls them."""

import json
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable

import psutil
from rig import NYASHELL, PROMPT, Pty, scratch_environment

from nyashell.panes.publishing import publish
from nyashell.panes.scope import caller_scope

ROUNDS = 9


def pane(*words: str) -> dict:
    done = subprocess.run([NYASHELL, "+pane", *words], capture_output=True, check=True)
    return json.loads(done.stdout.partition(b"\n")[0])


def row(name: str, work: Callable[[], object], rounds: int = ROUNDS) -> None:
    times = []
    for _ in range(rounds):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    print(f"| {name} | {statistics.median(times) * 1000:.2f} |", flush=True)


def time_panes() -> None:
    made: list[str] = []

    def finish(command: str) -> None:
        pane("wait", "--task", pane("run", "--pane", made[0], "--command", command)["task_id"])

    row("Python starting, for scale", lambda: subprocess.run([sys.executable, "-c", ""]))
    row("+pane current", lambda: pane("current"))
    row("+pane split", lambda: made.append(pane("split")["pane_id"]), 10)
    row("+pane list, 10 panes", lambda: pane("list"))
    row("+pane run, then wait: true", lambda: finish("true"))
    row("+pane run, then wait: 1,000,000 lines", lambda: finish("seq 1000000"), 3)
    row(
        "+pane wait-output in those lines",
        lambda: pane("wait-output", "--pane", made[0], "--text", "999999"),
        3,
    )
    row("+pane read", lambda: pane("read", "--pane", made[0]))
    row("+pane read, 10,000 lines", lambda: pane("read", "--pane", made[0], "--lines", "10000"))
    keeper = psutil.Process(caller_scope().pane(made[-1]).pid)
    idle = [keeper.parent(), keeper, *keeper.children(recursive=True)]
    before = [one.num_ctx_switches() for one in idle]
    time.sleep(3)
    woken = sum(
        one.num_ctx_switches().voluntary - was.voluntary for one, was in zip(idle, before, strict=True)
    )
    print(f"| An idle pane and tmux: wake-ups in 3 s | {woken} |")
    row("+pane close", lambda: pane("close", "--pane", made.pop()), 10)


def time_events() -> None:
    session, readers = caller_scope().session, []

    def reach_all() -> None:
        publish(session, "agent.progress", {})
        for reader in readers:
            reader.stdout.readline()

    row("Publishing, no subscriber", reach_all, 200)
    for count in (1, 32):
        while len(readers) < count:
            readers.append(subprocess.Popen([NYASHELL, "+events"], stdout=subprocess.PIPE))
            readers[-1].stdout.readline()
        row(f"An event, until {count} subscribed readers have it", reach_all, 200)
    row("Publishing to 32, as the shell feels it", lambda: publish(session, "agent.progress", {}), 100)
    for reader in readers:
        reader.terminate()
        reader.wait()


if __name__ == "__main__" and sys.argv[1:] == ["inside"]:
    try:
        time_panes()
        time_events()
    finally:
        for left in caller_scope().panes():
            pane("close", "--pane", left.pane)
elif __name__ == "__main__":
    with scratch_environment() as environment, Pty([NYASHELL], environment) as terminal:
        terminal.expect(PROMPT)
        terminal.send(
            f"{sys.executable} {os.path.abspath(__file__)} inside >report 2>&1; echo $((6*7))!\r".encode()
        )
        terminal.child.expect(b"42!", timeout=600)
        with open(os.path.join(environment["HOME"], "report")) as report:
            print("| What | Median, ms |\n|---|---|\n" + report.read(), end="")
