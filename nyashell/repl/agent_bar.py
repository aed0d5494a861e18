"""The project's agents at the prompt: the toolbar, notifications, and going to the next one."""

import asyncio
import contextlib
import os
from typing import Any

from prompt_toolkit.filters import Condition, emacs_mode

from nyashell.panes.service import own
from nyashell.repl.host import Host
from nyashell.repl.screen import visible
from nyashell.repl.waiting import OTHERS_WAITING
from nyashell.sessions.registry import SessionError, find_session

_REASON_LENGTH = 160
_RECHECK_SECONDS = 2.0


class AgentBar:
    current: "AgentBar"  # for :agents; a process serves one session

    def __init__(self, host: Host) -> None:
        self._host = host
        self._waiting = False
        self._timer: asyncio.TimerHandle | None = None
        self._visited: str | None = None
        self._turn = asyncio.Lock()
        AgentBar.current = self
        OTHERS_WAITING.append(self._attend)
        # In vi mode these two keys are Esc and append.
        key = host.editor.keys.add("escape", "a", filter=emacs_mode & Condition(lambda: self._waiting))
        key(lambda _: host.start(self._on_key()))

    async def changed(self, _: int, urgent: dict[str, Any] | None) -> None:
        is_own = urgent and own.record and urgent["agent_id"] == (own.pane or own.record.name)
        if urgent and (self._host.editor.app.is_running or not is_own):
            self._notify(urgent)
        self._host.start(self.refresh())  # the caller hangs up at once, which cancels this call

    async def refresh(self) -> None:
        async with self._turn:
            agents = await asyncio.to_thread(_others)
        from nyashell.panes.agents.roster import in_brief, needing_user

        active = [in_brief(agent) for agent in agents if agent["state"] in ("blocked", "done", "working")]
        self._waiting = bool(needing_user(agents))
        if self._timer:
            self._timer.cancel()
        if active:  # a pane that is killed tells nobody
            later = asyncio.get_running_loop().call_later
            self._timer = later(_RECHECK_SECONDS, lambda: self._host.start(self.refresh()))
        self._host.editor.show_toolbar(" · ".join(active) + "   Alt-A or :attend" * self._waiting)

    async def go_to(self, agent: dict[str, Any], *, borrow: bool = False) -> None:
        from nyashell.panes.calls import call
        from nyashell.repl.pane_view import show

        self._visited = agent["agent_id"]
        if not (session := find_session(agent["agent_id"])):
            self._host.notice(f"{agent['agent_id']} has closed")
        elif session.pane:
            await show(self._host, session, borrow=borrow)
        else:
            self._host.notice(f"{_headline(agent)}; that is a terminal of yours, not a pane")
            if agent["state"] == "done":
                await asyncio.to_thread(call, session, "agent.clear")

    async def _attend(self, *, borrow: bool = False) -> bool:
        from nyashell.panes.agents.roster import next_after

        if agent := next_after(await asyncio.to_thread(_others), self._visited):
            try:
                await self.go_to(agent, borrow=borrow)
            except SessionError as error:
                self._host.notice(str(error))
        return bool(agent)

    async def _on_key(self) -> None:
        await self._attend(borrow=True)

    def _notify(self, agent: dict[str, Any]) -> None:
        if own.pane and not own.focused:
            return
        if self._host.editor.app.is_running:
            text = _headline(agent)
            self._host.notice(text)
            self._signal(b"\x1b]9;nyashell: %b\a\a" % visible(text).encode())
        else:  # in the middle of a program's output, only a bell is harmless
            self._signal(b"\a")

    def _signal(self, data: bytes) -> None:
        """Past the screen's own books, since it moves no cursor."""
        with contextlib.suppress(OSError):
            os.write(self._host.screen.fd, data)


def _others() -> list[dict[str, Any]]:
    from nyashell.panes.agents.roster import roster
    from nyashell.panes.scope import scope_of

    if not (record := own.record):
        return []
    return [agent for agent in roster(scope_of(record)) if agent["agent_id"] != record.pane]


def _headline(agent: dict[str, Any]) -> str:
    who = f"{agent['provider'] or 'the agent'} in {agent['agent_id']}"
    if agent["state"] == "blocked":
        return f"{who} needs you: {agent['reason'][:_REASON_LENGTH]}"
    return f"{who} has failed" if agent["outcome"] == "failed" else f"{who} is ready for review"
