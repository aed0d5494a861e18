"""Follows the agent that runs in this session. Its public coroutines answer the ``agent.`` socket methods."""

import asyncio
import contextlib
import os
import time
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import psutil

from nyashell.config import paths
from nyashell.panes import tmux
from nyashell.panes.agents import history, lineage, screens
from nyashell.panes.agents.announcing import announce
from nyashell.panes.agents.kinds import AgentError, Kind, kind_named
from nyashell.panes.agents.native import NativeEvent, Subtask, understand
from nyashell.panes.agents.pane_record import pane_record
from nyashell.panes.agents.prompts import FROM_AN_AGENT
from nyashell.panes.agents.status import MAX_SUBTASKS, Evidence, Status
from nyashell.panes.scope import scope_of
from nyashell.panes.service import own
from nyashell.privacy.redactor import Redactor
from nyashell.sessions.registry import SessionRecord
from nyashell.shell.blocks import Block
from nyashell.shell.live import LiveShell

if TYPE_CHECKING:
    from nyashell.config.settings import PrivacySettings

_TICK_SECONDS = 1.0
_LINE_LENGTH = 120
_MESSAGE_LENGTH = 1000


class Agent:
    """One process, from when it is expected or first seen."""

    def __init__(self, kind: Kind | None, directory: str) -> None:
        self.kind = kind
        self.directory = directory
        self.process: psutil.Process | None = None
        self.ended = False
        self.left_behind = False  # the shell has come back to its prompt since
        self.evidence = Evidence()
        self.conversation: history.Conversation | None = None

    @property
    def is_running(self) -> bool:
        return bool(self.process and lineage.is_running(self.process))


class Tracker:
    def __init__(self, shell: LiveShell, last_key_time: Callable[[], float]) -> None:
        self.agent: Agent | None = None
        self.shell = shell
        self._last_key_time = last_key_time
        self._redactor = Redactor()
        self._shown: dict[str, Any] | None = None
        self._since = 0.0
        self._seen_output: tuple[Block | None, int] = (None, 0)
        self._changed = asyncio.Event()
        self._timer: asyncio.TimerHandle | None = None
        self._redactor.learn_variables(os.environ)

    @property
    def record(self) -> SessionRecord:
        assert own.record
        return own.record

    async def hook(self, caller: int, provider: str, event: dict[str, Any], folders: dict[str, str]) -> None:
        kind, heard = kind_named(provider), understand(event)
        origin = lineage.origin_of(caller, self.record.pid)
        # Grok and Cursor also run the hooks in Claude Code's settings.
        if not heard or not origin or origin.nested or origin.kind not in (None, kind):
            return
        agent = self._adopt(origin._replace(kind=kind))
        plan = heard.plan and tuple(Subtask(self.line(step.title), step.state) for step in heard.plan)
        text = self._mask(heard.text)
        agent.evidence.hear(
            heard._replace(text=text, plan=plan, subagent_title=self.line(heard.subagent_title))
        )
        try:
            if heard.session_id and not heard.subagent:
                self._note_conversation(agent, kind, heard, origin, folders.get(kind.home_variable, ""))
        finally:
            self.update()

    async def report(
        self,
        caller: int,
        state: Any,
        message: str,
        percent: int | None,
        subtasks: list[list[str]],
        notify: bool,
    ) -> dict[str, Any] | None:
        if not (origin := lineage.origin_of(caller, self.record.pid)):
            raise AgentError("an agent reports only for its own session")
        if origin.nested:
            raise AgentError("a sub-agent reports to the agent that started it")
        if (holder := self._recognised()) and holder.process != origin.process:
            raise AgentError("this session's status is that of the coding agent that runs in it")
        message = self._mask(message)
        steps = tuple(Subtask(self.line(title), stage) for title, stage in subtasks[:MAX_SUBTASKS])
        reason = (message or "it needs you") if state == "blocked" else ""
        status = Status(state, "report", reason, message, percent, steps, "done" if state == "done" else "")
        self._adopt(origin).evidence.report(status, time.monotonic())
        self.update(notify=notify)
        return self._shown

    async def expect(self, _: int, provider: str, conversation: str = "") -> None:
        """This agent's command is about to be run here."""
        self.agent = Agent(kind_named(provider), self.record.directory)
        self.agent.conversation = next(
            (one for one in history.conversations() if one.id == conversation), None
        )
        pane_record.hold(conversation)
        self.update()

    async def get(self, _: int) -> dict[str, Any] | None:
        self.look()
        return self._shown

    async def answer(self, _: int) -> dict[str, str]:
        return {"answer": self.agent.evidence.status.message if self.agent else ""}

    async def wait(self, _: int, through_questions: bool) -> dict[str, Any] | None:
        """Returns when a turn ends, the user is needed, or there is nothing left to wait for."""
        self.look()
        while True:
            shown = self._shown
            if not shown and not self.shell.running_block and not self.shell.wants_keys:
                return None
            certain = shown and shown["source"] != "inferred"
            if shown and (
                shown["outcome"] or (certain and shown["state"] == "blocked" and not through_questions)
            ):
                return shown
            self._changed.clear()
            await self._changed.wait()

    async def clear(self, caller: int) -> dict[str, Any] | None:
        """Another agent cannot clear a question away, and so make room for its own answer."""
        if agent := self.agent:
            if agent.evidence.status.state == "blocked" and not lineage.origin_of(caller, self.record.pid):
                raise AgentError("this agent waits for the user, who alone can clear that")
            agent.evidence.view()
            agent.evidence.reported = None
            self.agent = None if agent.ended else agent
        self.update()
        return self._shown

    def look(self) -> None:
        """For an agent that has not spoken."""
        unknown = self.shell.wants_keys and not self._recognised()
        if unknown and (origin := lineage.find_agent(self.record.pid)):
            self._adopt(origin)
        self.update()

    def screen(self) -> str:
        if own.pane:
            return tmux.capture(self.record)
        block = self.shell.running_block
        return "\n".join(block.output.last_lines(screens.TAIL_LINES)) if block else ""

    def command_ended(self) -> None:
        if agent := self.agent:
            if agent.left_behind and agent.evidence.status.state != "done":
                self.agent = None
            # With no process, it never started, or was gone before it was seen.
            agent.ended = agent.left_behind = not agent.is_running
        self.update()
        self._changed.set()

    def close(self) -> None:
        self.agent = None
        self.update()

    def update(self, *, notify: bool = True) -> None:
        if self.agent:
            self._age(self.agent)
        now = self._describe(self.agent) if self.agent else None
        if now != self._shown:
            before, self._shown = self._shown, now
            announce(self.record, before, now, notify=notify and not own.focused)
            self._changed.set()
        if self._timer:
            self._timer.cancel()
        if self.agent and not self.agent.ended:
            self._timer = asyncio.get_running_loop().call_later(_TICK_SECONDS, self.look)

    def _recognised(self) -> Agent | None:
        agent = self.agent
        awake = agent and agent.process and agent.is_running and not lineage.is_stopped(agent.process)
        return agent if agent and agent.kind and awake else None

    def _adopt(self, origin: lineage.Origin) -> Agent:
        agent = self.agent
        expected = agent and not agent.process and not agent.ended
        if not agent or not (expected or agent.process == origin.process):
            agent = self.agent = Agent(origin.kind, self.record.directory)
        if not agent.process:
            agent.process = origin.process
            with contextlib.suppress(psutil.Error):
                agent.directory = origin.process.cwd()
                self._redactor.learn_variables(origin.process.environ())
        agent.kind = origin.kind or agent.kind
        return agent

    def _age(self, agent: Agent) -> None:
        """Take in what changes without a call: time, the process, the user's attention and the screen."""
        evidence = agent.evidence
        evidence.expire(time.monotonic())
        if agent.process and not agent.is_running:
            agent.ended, evidence.reported = True, None
        was_done = self._shown and self._shown["state"] == "done"
        # Keys in a pane may be another agent's. In the user's own terminal they are the only sign of life.
        typed_at = was_done and agent.kind and self.shell.wants_keys and self._last_key_time() > self._since
        if own.focused if own.pane else typed_at:
            evidence.view()
        if evidence.status.state != "done" or not was_done:
            self._since = time.monotonic()
        if (agent.ended and not own.pane) or not (agent.kind or evidence.reported):
            self.agent = None
        elif agent.kind and agent.is_running and not evidence.native and not evidence.reported:
            block = self.shell.running_block
            output = (block, block.output.size + block.output.lost if block else 0)
            if output != self._seen_output:  # tmux may lag behind the output, so look once more after it
                guess = screens.infer(agent.kind, self.screen())
                guess = guess._replace(reason=self.line(guess.reason))
                self._seen_output = output if guess == evidence.inferred else (None, -1)
                evidence.inferred = guess

    def _describe(self, agent: Agent) -> dict[str, Any]:
        status, record = agent.evidence.status, self.record
        described = {
            "agent_id": record.pane or record.name,
            "pane_id": record.pane or None,
            "provider": agent.kind.name if agent.kind else None,
            **status._asdict(),
            "reason": " ".join(status.reason.split())[:_MESSAGE_LENGTH],
            "message": status.message[:_MESSAGE_LENGTH],
            "subtasks": [step._asdict() for step in status.subtasks],
            "running": not agent.ended,
            "directory": agent.directory,
            "conversation": agent.conversation.id if agent.conversation else None,
        }
        if agent.ended and status.outcome not in ("done", "failed"):
            described |= {"state": "exited", "reason": "", "outcome": "exited"}
        return described

    def _note_conversation(
        self, agent: Agent, kind: Kind, event: NativeEvent, origin: lineage.Origin, profile: str
    ) -> None:
        if not agent.conversation or agent.conversation.session_id != event.session_id:
            directory = event.directory or agent.directory
            profile = profile and os.path.join(directory, os.path.expanduser(profile))
            option = lineage.profile_option(origin)
            project = scope_of(self.record).project
            agent.conversation = history.Conversation(
                kind.name, event.session_id, project, directory, profile, option
            )
            pane_record.hold(agent.conversation.id)
        # One that was only opened has nothing to go back to.
        if event.happening in ("prompted", "finished", "failed"):
            titled = privacy.record_history if (privacy := _privacy()) else True
            seen = agent.conversation._replace(file=event.file, title=self.line(event.title) * titled)
            asked = event.text.removeprefix(FROM_AN_AGENT) if event.happening == "prompted" else ""
            history.remember(seen, self.line(asked) * titled)

    def _mask(self, text: str) -> str:
        if privacy := _privacy():
            self._redactor.configure(privacy.patterns, privacy.exceptions)
        return self._redactor.mask_secrets(text)

    def line(self, text: str) -> str:
        return " ".join(self._mask(text).split())[:_LINE_LENGTH]


def _privacy() -> "PrivacySettings | None":
    """None stands for the defaults, and spares this session pydantic."""
    if not os.path.exists(paths.config_file()):
        return None
    from nyashell.config.loading import SettingsError, load_settings

    with contextlib.suppress(SettingsError):
        return load_settings().privacy
    return None
