"""What a session answers because it is a pane: running tasks, reading, typing and being viewed."""

import asyncio
import contextlib
import importlib
import os
import signal
from typing import TYPE_CHECKING, Any

from nyashell.panes import tmux
from nyashell.panes.calls import tell
from nyashell.panes.publishing import publish
from nyashell.panes.recent import RecentOutput
from nyashell.panes.scope import scope_of
from nyashell.panes.service import INPUT_CHECKS, METHODS, ON_FOCUS, own
from nyashell.panes.tasks import INCOMPLETE, Task, check_command
from nyashell.repl.host import Host
from nyashell.repl.lines import claim
from nyashell.repl.pane_typist import Typist
from nyashell.risk.syntax import is_plainly_finished
from nyashell.sessions.registry import SessionError, SessionRecord
from nyashell.shell import queries
from nyashell.shell.blocks import Block
from nyashell.shell.transcript import render_lines
from nyashell.tools.judge import judge

if TYPE_CHECKING:
    from nyashell.panes.masking import Masker

_METHODS = ("ready", "judge", "run", "cancel", "wait", "output", "read", "send", "closing")
_KEPT_TASKS = 100
_MAX_LINES = 10_000
_SETTLE_PATIENCE = 2.0
_NOT_IDLE = {
    "running": "is running a command; wait for it, or make another pane",
    "asking": "has a question waiting for the user",
    "typing": "has a line that the user is typing",
    "busy": "is not at its own prompt",
}


class PaneService:
    def __init__(self, host: Host) -> None:
        self._host = host
        self._shell = shell = host.shell
        self._recent = RecentOutput()
        self._typist = Typist(shell, self._recent)
        self._masker: Masker | None = None
        self._tasks: dict[str, Task] = {}
        self._task: Task | None = None  # entered, and the next prompt has not come yet
        self._latest: str | None = None  # its id, until the user runs something
        self._task_count = 0
        self._command = ""
        self._block: Block | None = None
        self._asking = False
        self._told = self._facts("idle")
        for name in _METHODS:
            METHODS[f"pane.{name}"] = getattr(self, f"_{name}")
        show = shell.on_output

        def keep_and_show(data: bytes) -> None:
            self._notice_start()
            self._recent.add(data)
            show(data)

        shell.on_output = keep_and_show
        shell.after_block.insert(0, self._finished)  # its start is told before anyone tells its end
        host.before_prompt.append(self._at_prompt)
        host.guard.on_question.append(self._on_question)
        host.cleanup.enter_context(shell.watched_by(self._notice_start))
        host.cleanup.enter_context(shell.watched_by(self._typist.drop_unread_keys))
        host.cleanup.callback(self._end_task, "lost")
        publish(self._record, "pane.created", self._told)
        host.start(self._follow_focus())

    @property
    def _record(self) -> SessionRecord:
        assert own.record
        return own.record

    @property
    def _state(self) -> str:
        editor = self._host.editor
        if self._asking:
            return "asking"
        if self._task or (self._shell.running_block and not self._shell.state.continuing):
            return "running"
        if not editor.is_open or self._shell.state.plain_reason:
            return "busy"
        typing = editor.buffer.text or self._shell.state.continuing or self._host.keyboard.pending
        return "typing" if typing else "idle"

    async def describe(self) -> dict[str, Any]:
        state, block = self._state, self._shell.running_block
        command = block.command if block and not block.is_private else self._command if self._task else ""
        return {
            "shell": self._shell.state.dialect.name,
            "state": state,
            "command": await self._mask(command) or None,
            "task_id": self._latest,
            "focused": own.focused,
        }

    def _facts(self, state: str) -> dict[str, Any]:
        return {"session": self._record.name, "directory": self._record.directory, "state": state}

    def _announce(self, state: str) -> None:
        before, self._told = self._told, self._facts(state)
        if old := {key: value for key, value in before.items() if self._told[key] != value}:
            publish(self._record, "pane.updated", self._told | {"from": old})

    def _notice_start(self) -> None:
        if (block := self._shell.running_block) and block is not self._block:
            self._block = block
            self._recent.restart()
            if self._task:
                self._task.block = block
            else:
                self._latest = None
            self._announce("running")

    def _finished(self, block: Block) -> None:
        self._notice_start()  # a quick command can begin and end in one read
        self._block = None
        if self._task:
            self._task.block = block

    def _at_prompt(self) -> None:
        if self._task and self._shell.state.continuing:
            self._host.keyboard.put_back(b"\x03")  # the task ends at the prompt that this brings
            self._task.state = "incomplete"
            return
        if self._task and self._task.state == "incomplete":
            self._task.block = None
            self._end_task("incomplete")
        elif self._task:
            self._end_task("finished" if self._task.block else "refused")
        self._announce("idle")

    def _end_task(self, state: str) -> None:
        if task := self._task:
            self._task = None
            task.end(state)
            publish(self._record, "command.task.finished", task.summary())

    def _on_question(self, opened: bool) -> None:
        self._asking = opened
        if self._task:
            self._task.state = "asking" if opened else "running"
        self._announce("asking" if opened else "running" if self._task else "idle")
        if opened and not own.focused:
            name = self._record.name
            for session in scope_of(self._record).sessions():
                if not session.pane:
                    tell(session, "notice", message=f"a question waits for you; type :panes {name}")

    async def _follow_focus(self) -> None:
        """tmux sends a signal whenever a viewer comes or goes."""
        changed, record = asyncio.Event(), self._record
        asyncio.get_running_loop().add_signal_handler(signal.SIGURG, changed.set)
        setting = ("set-option", "-t", tmux.target(record.pane))
        naming = (*setting, "@interface", str(os.getpid()), ";", *setting, "--", "@name", record.name)
        with contextlib.suppress(SessionError):  # the pane is closing
            await asyncio.to_thread(tmux.run, record.home, *naming)
            while True:
                for focused in await asyncio.to_thread(tmux.take_focus_changes, record):
                    self._set_focus(focused)
                await changed.wait()
                changed.clear()

    def _set_focus(self, focused: bool) -> None:
        if own.focused != focused:
            own.focused = focused
            publish(self._record, "focus.changed", {"focused": focused})
            for callback in ON_FOCUS:
                callback(focused)

    async def _mask(self, text: str) -> str:
        if text and not self._masker:
            module = await asyncio.to_thread(importlib.import_module, "nyashell.panes.masking")
            self._masker = self._masker or module.Masker(self._shell)
        return await self._masker.mask(text) if self._masker else text

    async def _settle(self) -> None:
        """Between a command's end and the editor's start, nothing announces a change."""
        while self._state == "busy":
            await asyncio.sleep(0.003)

    async def _ready(self, caller: int, /) -> None:
        await self._settle()

    async def _require_idle(self) -> None:
        with contextlib.suppress(TimeoutError):
            await asyncio.wait_for(self._settle(), _SETTLE_PATIENCE)
        for check in INPUT_CHECKS:
            check()
        if (state := self._state) != "idle":
            raise SessionError(f"{self._record.name} {_NOT_IDLE[state]}")

    async def _judge(self, caller: int, /, command: str) -> dict[str, object]:
        await self._require_idle()
        return (await judge(self._shell, await queries.expand_history(self._shell, command))).to_json()

    async def _run(self, caller: int, /, command: str) -> str:
        command = command.replace("\r\n", "\n").strip("\n")
        check_command(command)
        if claim(command):
            raise SessionError("only shell commands can be run; ?, !agent and :words are the user's")
        await self._require_idle()
        if not is_plainly_finished(command) and await queries.is_unfinished(self._shell, command):
            raise SessionError(INCOMPLETE)
        await self._require_idle()  # nothing waits from here on, so no second caller can slip in
        self._task_count += 1
        task = self._task = Task(f"{own.pane}.{self._task_count}")
        self._tasks[task.id], self._latest, self._command = task, task.id, command
        self._tasks.pop(f"{own.pane}.{self._task_count - _KEPT_TASKS}", None)
        self._recent.restart()
        self._host.editor.buffer.text = command
        self._host.editor.app.exit(result=command)
        return task.id

    async def _cancel(self, caller: int, /, task_id: str) -> None:
        if self._task and self._task.id == task_id and self._asking:
            self._host.keyboard.put_back(b"\x03")
            self._host.keyboard.wake()
        elif self._task and self._task.id == task_id:
            await self._send(caller, text="", keys=["C-c"], prose=False)

    async def _wait(self, caller: int, /, task_id: str, timeout: float | None) -> dict[str, Any]:
        if not (task := self._tasks.get(task_id)):
            raise SessionError(f"no task is called {task_id[:60]!r}; a pane keeps its last {_KEPT_TASKS}")
        with contextlib.suppress(TimeoutError):
            await asyncio.wait_for(task.ended.wait(), timeout)
        return task.summary() | {"output": await self._mask(task.output())}

    async def _output(self, caller: int, /, seen: int, timeout: float | None) -> dict[str, Any]:
        with contextlib.suppress(TimeoutError):
            await asyncio.wait_for(self._recent.beyond(seen), timeout)
        total, state = self._recent.total, self._state
        lines = await asyncio.to_thread(render_lines, self._recent.since(seen))
        return {"text": await self._mask("\n".join(lines)), "seen": total, "state": state}

    async def _read(self, caller: int, /, lines: int) -> str:
        # More than is asked for, so that the redactor sees the start of a key that has scrolled away.
        lines = min(lines, _MAX_LINES) or os.get_terminal_size(1).lines
        text = await self._mask(await asyncio.to_thread(tmux.capture, self._record, lines + 100))
        return "\n".join(text.split("\n")[-lines:])

    async def _send(self, caller: int, /, text: str, keys: list[str], prose: bool) -> None:
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(_SETTLE_PATIENCE):
                while (
                    self._state == "running" and not self._shell.wants_keys
                ):  # it has only just been entered
                    await asyncio.sleep(0.003)
        if self._state != "running":
            raise SessionError(
                f"{self._record.name} {_NOT_IDLE.get(self._state, 'is at its prompt; use run')}"
            )
        await self._typist.send(text, keys, prose=prose)

    async def _closing(self, caller: int, /) -> None:
        own.told_to_close = True
