"""Scripts for the mock model, and what it was told in return."""

from tests.support.provider import Reply

AUTO = '[agent]\npolicy = "auto"\n'


def call(tool, **arguments):
    return Reply(calls=[(tool, arguments)], piece=4096)


def step(command, risk="low", **more):
    return call("run_command", command=command, risk=risk, **more)


def results(provider):
    """The tool results of the latest request, in order."""
    return [one["content"] for one in provider.requests[-1].body["messages"] if one["role"] == "tool"]


def approve_until_done(terminal):
    """Answers y to each question of a run, until the prompt is back."""
    while True:
        terminal.wait_until(lambda: "[y/N" in terminal.lines[-1] or terminal.lines[-1].rstrip("$").isdigit())
        if "[y/N" not in terminal.lines[-1]:
            return terminal.wait_for_prompt()
        terminal.answer("y\r")


def start_run(terminal, task="go"):
    terminal.wait_for_prompt()
    row = len(terminal.lines)
    terminal.send(f"!agent {task}\r")
    terminal.wait_until(lambda: len(terminal.lines) > row, "the run to start")
