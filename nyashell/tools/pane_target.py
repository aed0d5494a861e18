"""A background pane as a target. Nobody is looking at it, so the caller's own gate asks the questions.

A step is a task in the pane's own shell, where the guard sees it once more.
"""

import asyncio
import contextlib
import platform
from collections.abc import Callable, Mapping
from typing import Any, TypeVar

from nyashell.panes import actions
from nyashell.panes.calls import call
from nyashell.risk.verdict import Level, Verdict
from nyashell.sessions.registry import SessionError, SessionRecord
from nyashell.tools.local_files import LocalFiles
from nyashell.tools.target import Execution, TargetError

T = TypeVar("T")

_SLICE = 0.3  # a thread cannot be cancelled, so it waits in slices
_SCREEN_LINES = 60


class PaneTarget(LocalFiles):
    def __init__(self, pane: SessionRecord, name: str) -> None:
        self.name = name  # as the user gave it: the pane's id or its name
        self.directory = pane.directory
        self._pane = pane

    async def describe(self) -> Mapping[str, str]:
        facts = await self._refresh()
        return {
            "system": f"{platform.system()} {platform.machine()}",
            "shell": f"{facts['shell']}, in a background pane",
            "state": facts["state"],
            "its screen ends": "\n" + await self._ask(actions.read, _SCREEN_LINES),
        }

    async def judge(self, command: str) -> Verdict:
        """As the pane's shell would read it, with its aliases and functions."""
        told = await self._ask(lambda pane: call(pane, "pane.judge", command=command))
        fields: dict[str, Any] = {key: tuple(it) if isinstance(it, list) else it for key, it in told.items()}
        return Verdict(**fields)._replace(level=Level.named(told["level"]))

    async def run(self, execution: Execution) -> None:
        block, told = execution.block, False
        task_id = await self._ask(actions.run, block.command)
        task: dict[str, Any] = {"state": "running", "output": "", "truncated": False}
        try:
            while (task := await self._ask(actions.wait, task_id, _SLICE))["state"] in ("running", "asking"):
                if task["state"] == "asking" and not told:
                    told = True
                    block.output.add(f"[its guard asks too: type :panes {self.name} to answer]\n".encode())
                    execution.on_output()
        except asyncio.CancelledError:
            with contextlib.suppress(TargetError):
                await self._ask(actions.cancel, task_id)
            raise
        finally:
            cut = "[only the end was kept]\n" * task["truncated"]
            block.output.add((cut + task["output"]).encode(errors="replace"))
        if task["state"] != "finished":
            raise TargetError(task["detail"])
        block.finish(task["exit_code"])
        await self._refresh()

    async def close(self) -> None:
        """The pane stays."""

    async def _refresh(self) -> dict[str, Any]:
        facts: dict[str, Any] = await self._ask(actions.describe)
        self.directory = facts["directory"]
        return facts

    async def _ask(self, action: Callable[..., T], *arguments: Any) -> T:
        try:
            return await asyncio.to_thread(action, self._pane, *arguments)
        except SessionError as error:
            raise TargetError(str(error)) from None
