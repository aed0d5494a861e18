"""Times hooks and +agent as a coding agent inside a session calls them."""

import json
import os
import resource
import statistics
import subprocess
import sys
import time

from rig import NYASHELL, PROMPT, Pty, scratch_environment

from nyashell.config import paths
from nyashell.panes.agents import history
from nyashell.panes.scope import caller_scope

ROUNDS = 21


def row(name: str, *argv: str, given: object = None) -> None:
    payload, walls, processor = json.dumps(given).encode(), [], []
    for _ in range(ROUNDS):
        start, used = time.perf_counter(), sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        subprocess.run(argv, input=payload, stdout=subprocess.DEVNULL, check=True)
        walls.append(time.perf_counter() - start)
        processor.append(sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - used)
    print(f"| {name} | {statistics.median(walls) * 1000:.0f} | {statistics.median(processor) * 1000:.0f} |")


def measure() -> None:
    subprocess.run([NYASHELL, "integrations", "install", "claude"], stdout=subprocess.DEVNULL, check=True)
    hook, project = paths.data_file("agent-hook"), caller_scope().project
    for number in range(history.KEPT):
        history.remember(history.Conversation("claude", f"s{number}", project, project), f"task {number}")
    tool = {"hook_event_name": "PostToolUse", "session_id": "s", "tool_name": "Write"}
    row("Python starting, for scale", sys.executable, "-c", "")
    row("+agent report", NYASHELL, "+agent", "report", "working")
    row("A hook, after a tool", hook, "claude", given=tool)
    row(
        "The same, with 5 MB of input",
        hook,
        "claude",
        given=tool | {"tool_input": {"content": "x " * 2_500_000}},
    )
    row("A hook that saves a conversation, of 200", hook, "claude", given=tool | {"hook_event_name": "Stop"})
    row("The status line", hook, "status-line", given={"rate_limits": {"five_hour": {"used_percentage": 1}}})
    assert b'"native"' in subprocess.check_output([NYASHELL, "+agent", "list"])
    row("+agent list", NYASHELL, "+agent", "list")
    row("+agent history WORD, of 200", NYASHELL, "+agent", "history", "task")


if __name__ == "__main__" and sys.argv[1:] == ["inside"]:
    measure()
elif __name__ == "__main__":
    with scratch_environment() as environment, Pty([NYASHELL], environment) as terminal:
        terminal.expect(PROMPT)
        line = f"{sys.executable} {os.path.abspath(__file__)} inside >report 2>&1; echo $((6*7))!\r"
        terminal.send(line.encode())
        terminal.child.expect(b"42!", timeout=600)
        with open(os.path.join(environment["HOME"], "report")) as report:
            print("| What | Median, ms | Its own CPU time, ms |\n|---|---|---|\n" + report.read(), end="")
