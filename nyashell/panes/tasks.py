"""A command that a program entered in a pane, and what came of it."""

import asyncio
import re
import time
from typing import Any

from nyashell.risk.syntax import parse
from nyashell.sessions.registry import SessionError
from nyashell.shell.blocks import Block

MAX_COMMAND_LENGTH = 1 << 18
MAX_OUTPUT_BYTES = 64 << 10
INCOMPLETE = "the command was not run: a quote, bracket or block is left open"
_ENDS_THE_SHELL = ("exit", "logout", "exec", "bye")
_PREFIX = re.compile(r"\w+\+?=.*|-.*|builtin|command|eval|time|noglob|nocorrect|and|or|not|!", re.DOTALL)
_DETAILS = {
    "running": "the command is still running",
    "asking": "a question about the command waits in the pane for the user",
    "refused": "the user did not let the command run",
    "incomplete": INCOMPLETE,
    "lost": "the pane ended before the command did",
    "finished": "",
}


class Task:
    def __init__(self, task_id: str) -> None:
        self.id = task_id
        self.state = "running"
        self.block: Block | None = None
        self.ended = asyncio.Event()
        self._result: tuple[dict[str, Any], str] | None = None

    def end(self, state: str) -> None:
        """The block is let go: it may hold megabytes."""
        self.state = state
        self._result, self.block = (self.summary(), self.output()), None
        self.ended.set()

    def summary(self) -> dict[str, Any]:
        if self._result:
            return self._result[0]
        block, seconds = self.block, 0.0
        if block:
            seconds = block.duration if self.state == "finished" else time.monotonic() - block.started
        return {
            "task_id": self.id,
            "state": self.state,
            "detail": _DETAILS[self.state],
            "exit_code": block.status if block else None,
            "duration_ms": round(seconds * 1000),
            "truncated": bool(block and block.output.size > MAX_OUTPUT_BYTES),
        }

    def output(self) -> str:
        """The end of it, in whole lines: the redactor would not know half a secret."""
        if self._result:
            return self._result[1]
        lines = self.block.output.last_lines(MAX_OUTPUT_BYTES) if self.block else []
        return "\n".join(lines[1:] if self.summary()["truncated"] and len(lines) > 1 else lines)


def check_command(command: str) -> None:
    """Raises SessionError for what a program may not enter, whatever its risk."""
    if not command.strip():
        raise SessionError("the command is empty")
    if len(command) > MAX_COMMAND_LENGTH:
        raise SessionError(f"a command is at most {MAX_COMMAND_LENGTH:,} characters")
    if re.search(r"[\x00-\x08\x0b-\x1f\x7f]", command):
        raise SessionError("the command holds a control character")
    if not any(word in re.sub(r"""['"\\]""", "", command) for word in _ENDS_THE_SHELL):
        return
    for simple in parse(command).commands:
        words = [word.text for word in simple.words]
        name = next((word for word in words if not _PREFIX.fullmatch(word)), "")
        if "eval" in words:
            name = name.partition(" ")[0]
        if name in _ENDS_THE_SHELL and not simple.subshell and words[:2] != ["command", "-v"]:
            raise SessionError(
                f"{name} would end the pane's shell. Run it under `sh -c`, or use `+pane close`"
            )
