"""Background panes, for the agent. A command passes the gate here, and then the pane's own guard."""

import asyncio
import os
import re
import shlex
import shutil
import tempfile
import time
from abc import abstractmethod
from collections.abc import Iterable
from typing import Literal

from pydantic import Field

from nyashell.config.settings import Settings
from nyashell.panes import actions
from nyashell.panes.scope import Scope, outside_scope, scope_of
from nyashell.panes.tasks import MAX_COMMAND_LENGTH, check_command
from nyashell.risk.verdict import Level, Verdict
from nyashell.sessions.registry import SessionError, SessionRecord, enclosing_session
from nyashell.shell.blocks import Block
from nyashell.tools.abilities import Ability
from nyashell.tools.catalogue import ToolError
from nyashell.tools.outcome import Outcome
from nyashell.tools.pane_target import PaneTarget
from nyashell.tools.shell_target import ShellTarget
from nyashell.tools.target import Execution

_SLICE = 0.3  # a thread cannot be cancelled, so it waits in slices
_UNTIL = Field(default="", description="stop waiting once this text is printed, as when a server is up")
_WAIT = Field(default=30, ge=0, le=600, description="default 30; the command goes on afterwards")


class _PaneAbility(Ability):
    async def perform(self, target: ShellTarget, action: str) -> Outcome:
        try:
            scope = _own_scope()
            await asyncio.to_thread(actions.require_enabled, scope)
            return await self.perform_in(scope, target, action)
        except SessionError as error:
            raise ToolError(str(error)) from None

    @abstractmethod
    async def perform_in(self, scope: Scope, target: ShellTarget, action: str) -> Outcome: ...


class RunInPane(_PaneAbility):
    """Start a command in a background pane, where it goes on after you finish. Only for servers, watchers
    and work that the user wants in the background."""

    tool = "run_in_pane"
    editable = True
    command: str = Field(min_length=1, max_length=MAX_COMMAND_LENGTH)
    risk: Literal["low", "medium", "high", "critical"] = "medium"
    pane: str = Field(default="", description="an idle pane to use; default: a new one")
    until: str = _UNTIL
    wait_seconds: float = _WAIT

    def action(self) -> str:
        return self.command

    async def judge(self, target: ShellTarget, action: str) -> Verdict:
        rating = Level.named(self.risk) if "risk" in self.model_fields_set else None
        try:
            place = PaneTarget(_own_scope().pane(self.pane), self.pane) if self.pane else target
        except SessionError as error:
            raise ToolError(str(error)) from None
        return (await place.judge(action)).with_model_rating(rating)

    async def perform_in(self, scope: Scope, target: ShellTarget, action: str) -> Outcome:
        check_command(action)
        if self.pane:
            pane = scope.pane(self.pane)
        else:
            exports = await _exports_of(target)
            pane = await asyncio.to_thread(actions.create, scope, target.directory, inherited=exports)
        task_id = await asyncio.to_thread(actions.run, pane, action)
        return (await _follow(pane, task_id, self.until, self.wait_seconds))._replace(changed=True)


class CheckPane(_PaneAbility):
    """Wait for a background pane's command and read its output. With no pane, list the panes."""

    tool = "check_pane"
    pane: str = ""
    until: str = _UNTIL
    wait_seconds: float = _WAIT

    async def perform_in(self, scope: Scope, target: ShellTarget, action: str) -> Outcome:
        if not self.pane:
            rows = await asyncio.to_thread(actions.describe_all, scope.panes())
            lines = [
                f"{row['pane_id']}: {row['state']} in {row['directory']} {row['command'] or ''}"
                for row in rows
            ]
            return Outcome("completed", text="\n".join(lines) or "This project has no panes.")
        pane = scope.pane(self.pane)
        facts = await asyncio.to_thread(actions.describe, pane)
        if facts["task_id"]:
            return await _follow(pane, facts["task_id"], self.until, self.wait_seconds)
        screen = await asyncio.to_thread(actions.read, pane, 200)
        return Outcome("completed", f"{pane.pane} is {facts['state']}", screen)


class ControlPane(_PaneAbility):
    """Type a line into a background pane's running program, interrupt it, close the pane, or show it to
    the user if they asked to see it."""

    tool = "control_pane"
    pane: str = Field(pattern=r"^[\w-]{1,32}$")
    do: Literal["type", "interrupt", "close", "show"]
    text: str = Field(default="", max_length=4000, description="the line to type")

    def action(self) -> str:
        return f"{self._verb} {self.text}" if self.do == "type" else self._verb

    @property
    def _verb(self) -> str:
        return f"type into {self.pane}:" if self.do == "type" else f"{self.do} {self.pane}"

    async def judge(self, target: ShellTarget, action: str) -> Verdict:
        if self.do == "show":
            return Verdict(Level.MEDIUM, "puts the pane on your screen")
        if self.do == "type":
            return Verdict(Level.MEDIUM, "types into a running program", classified=False)
        return Verdict(Level.MEDIUM, "stops what the pane is running")

    async def perform_in(self, scope: Scope, target: ShellTarget, action: str) -> Outcome:
        pane = scope.pane(self.pane)
        if self.do == "show":
            when = await asyncio.to_thread(actions.ask_to_show, scope, pane)
            return Outcome("completed", f"the user sees it {when}")
        if self.do == "close":
            await asyncio.to_thread(actions.close, pane)
        elif self.do == "interrupt":
            await asyncio.to_thread(actions.send, pane, "", ["C-c"])
        else:
            await asyncio.to_thread(actions.send, pane, action.removeprefix(f"{self._verb} "), ["Enter"])
        return Outcome("completed")


def _own_scope() -> Scope:
    session = enclosing_session(os.getpid())
    return scope_of(session) if session else outside_scope(os.getcwd())


async def _exports_of(target: ShellTarget) -> dict[str, str]:
    """The user's, and those of earlier steps. Through a file, because a terminal changes line ends."""
    with tempfile.NamedTemporaryFile() as file:
        block = Block(f"/usr/bin/env -0 >>{shlex.quote(file.name)}", "")
        await target.run(Execution(block, False, lambda: None))
        pairs = (entry.partition("=") for entry in os.fsdecode(file.read()).split("\0"))
        return {name: value for name, _, value in pairs if name}


async def _follow(pane: SessionRecord, task_id: str, until: str, seconds: float) -> Outcome:
    deadline, pattern = time.monotonic() + seconds, re.compile(re.escape(until))
    while True:
        patience, seen = max(min(deadline - time.monotonic(), _SLICE), 0), False
        if until:
            seen = (await asyncio.to_thread(actions.wait_for_output, pane, pattern, patience))["match"]
        task = await asyncio.to_thread(actions.wait, pane, task_id, 0 if until else patience)
        if seen or not patience or task["state"] != "running":
            break
    output = task["output"] or "(no output)"
    if task["state"] == "finished":
        status = task["exit_code"]
        return Outcome(
            "completed" if status == 0 else "failed", f"exit {status} in {pane.pane}", output, status
        )
    if task["state"] == "running":
        missing = f"It has not printed {until!r}." if until and not seen else ""
        return Outcome("completed", f"still running in {pane.pane}", output, preface=missing)
    if task["state"] == "asking":
        return Outcome("failed", f"not started yet: the user must answer a question with :panes {pane.pane}")
    return Outcome("failed", task["detail"])


def tools(settings: Settings) -> Iterable[type[Ability]]:
    usable = settings.automation.enabled and shutil.which("tmux")
    return (RunInPane, CheckPane, ControlPane) if usable else ()
