"""Types another agent's prompt into the agent in this pane, only while that cannot answer a question."""

import asyncio
import os
import termios
import time
from typing import Any

from nyashell.panes.agents import screens
from nyashell.panes.agents.kinds import AgentError
from nyashell.panes.agents.prompts import worded
from nyashell.panes.agents.tracker import Agent, Tracker
from nyashell.panes.service import METHODS, own

_STILL_SECONDS = 0.7
_START_SECONDS = 15.0
_POLL_SECONDS = 0.1
_PASTE_SECONDS = 0.2  # some agents take an Enter that comes sooner for part of the paste


class BusyError(AgentError):
    """It may take the prompt later."""

    def __init__(self, state: str, why: str) -> None:
        super().__init__(why)
        self.state = state


class Typist:
    def __init__(self, tracker: Tracker) -> None:
        self._tracker = tracker
        self._turn = asyncio.Lock()
        self._settled: Agent | None = None
        self._sender: asyncio.Task[Any] | None = None

    async def prompt(self, _: int, text: str) -> dict[str, Any]:
        try:
            await self._type(text)
        except BusyError as error:
            return {"sent": False, "state": error.state, "reason": str(error)}
        return {"sent": True}

    async def type_when_ready(self, text: str) -> None:
        """A first prompt, which may have to wait for the user to answer the agent's opening questions."""
        agent = self._tracker.agent
        while agent and agent is self._tracker.agent and not agent.ended:
            if agent.is_running and (await self.prompt(0, text))["sent"]:
                return
            self._settled = None
            await asyncio.sleep(_STILL_SECONDS)

    def check_raw_input(self) -> None:
        """For ``+pane send`` and ``run``. Bare keys could answer a question that we cannot see."""
        if self._sender is asyncio.current_task():
            return
        self._tracker.look()
        agent = self._tracker.agent
        if agent and agent.is_running and self._tracker.shell.running_block:
            if (status := agent.evidence.status).state == "blocked":
                raise AgentError(f"the agent here waits for the user: {status.reason}")
            if agent.kind and self._has_terminal(agent):
                raise AgentError(f"{agent.kind.title} runs here; it takes input only from `+agent prompt`")

    async def _type(self, text: str) -> None:
        async with self._turn:
            self._tracker.look()
            await self._let_start()
            agent = self._ready_agent()
            assert agent.kind
            text = worded(text, agent.kind)
            if termios.tcgetattr(self._terminal)[3] & termios.ICANON:  # each line would be entered alone
                text = " ".join(text.split())
            await self._send(text, [])
            await asyncio.sleep(_PASTE_SECONDS)
            self._ready_agent(pasted=True).evidence.forget_turn()
            self._tracker.update()
            await self._send("", ["Enter"])

    async def _send(self, text: str, keys: list[str]) -> None:
        self._sender = asyncio.current_task()
        try:
            await METHODS["pane.send"](0, text=text, keys=keys, prose=True)
        finally:
            self._sender = None

    def _ready_agent(self, *, pasted: bool = False) -> Agent:
        agent = self._tracker.agent
        if not own.pane:
            raise AgentError("this agent is in the user's own terminal, where only they type")
        if not agent or not agent.kind or not agent.is_running or not self._has_terminal(agent):
            raise AgentError("no coding agent is reading this pane's terminal")
        status = agent.evidence.status
        if status.state not in ("blocked", "working") and not pasted:  # our own text may look like anything
            screen = self._tracker.screen()
            if not agent.evidence.native:
                status = screens.infer(agent.kind, screen)
            elif dialog := screens.open_dialog(screen):
                status = status._replace(state="blocked", reason=dialog)
        if status.state == "blocked" and not (pasted and status.source == "inferred"):
            raise BusyError("blocked", f"it waits for the user: {self._tracker.line(status.reason)}")
        if status.state == "working" and not pasted:  # a question could open under the keys
            raise BusyError("working", "it is working; `+agent wait` for it first")
        return agent

    async def _let_start(self) -> None:
        """An agent that is still drawing its first screen loses keys, or is about to ask something."""
        agent = self._tracker.agent
        if not agent or agent is self._settled or agent.ended or agent.evidence.status.outcome:
            return
        began = still_since = time.monotonic()
        last = ""
        while (now := time.monotonic()) < began + _START_SECONDS and not agent.ended:
            block = self._tracker.shell.running_block
            screen = self._tracker.screen() if block and block.output.size else ""
            if screen != last or not screen:
                last, still_since = screen, now
            elif now > still_since + _STILL_SECONDS or agent.evidence.status.state != "idle":
                break
            await asyncio.sleep(_POLL_SECONDS)
        self._tracker.look()
        self._settled = agent

    @property
    def _terminal(self) -> int:
        if not (local := self._tracker.shell.transport.local):
            raise AgentError("this pane's shell is on another machine")
        return local.fd

    def _has_terminal(self, agent: Agent) -> bool:
        try:
            return bool(agent.process and os.tcgetpgrp(self._terminal) == os.getpgid(agent.process.pid))
        except OSError:
            return False
