"""Wires coding agents into a session. What follows one is loaded only when there may be one to follow."""

import asyncio
import contextlib
import functools
import importlib
import os
from typing import TYPE_CHECKING, Any

from nyashell.panes import service
from nyashell.panes.agents.pane_record import pane_record, records_folder
from nyashell.panes.service import own
from nyashell.repl.agent_bar import AgentBar
from nyashell.repl.host import Host
from nyashell.sessions.registry import SessionError
from nyashell.shell.blocks import Block

if TYPE_CHECKING:
    from nyashell.panes.agents.tracker import Tracker
    from nyashell.panes.agents.typist import Typist

_TRACKED = ("hook", "report", "expect", "answer", "wait", "clear")
_FIRST_LOOK, _SLOWEST_LOOK = 0.5, 10.0
#: SIGHUP, SIGKILL and SIGTERM: the pane itself may be next.
_KILLED = (129, 137, 143)


def install(host: Host) -> None:
    wiring = _Wiring(host)
    service.METHODS.update({f"agent.{name}": functools.partial(wiring.track, name) for name in _TRACKED})
    service.METHODS.update({"agent.get": wiring.get, "agent.prompt": wiring.prompt})
    service.METHODS.update({"agent.queue": wiring.queue, "agent.changed": wiring.bar.changed})
    service.NOTICES.add("agent.changed")
    service.INPUT_CHECKS.append(wiring.check_input)
    service.ON_FOCUS.append(wiring.on_focus)
    service.ON_REGISTERED.append(wiring.on_registered)
    host.shell.after_block.append(wiring.on_block)
    host.cleanup.callback(wiring.close)


class _Wiring:
    def __init__(self, host: Host) -> None:
        self.bar = AgentBar(host)
        self._host = host
        self._loaded: tuple[Tracker, Typist] | None = None
        self._directory = ""
        self._searched: Block | None = None

    async def track(self, method: str, caller: int, /, **params: Any) -> Any:
        return await getattr((await self._load())[0], method)(caller, **params)

    async def get(self, caller: int) -> Any:
        return await self.track("get", caller) if self._loaded or self._host.shell.wants_keys else None

    async def prompt(self, caller: int, text: str) -> Any:
        return await (await self._load())[1].prompt(caller, text)

    async def queue(self, _: int, text: str) -> None:
        self._host.start((await self._load())[1].type_when_ready(text))

    def check_input(self) -> None:
        if self._loaded or self._host.shell.wants_keys:
            self._made()[1].check_raw_input()

    def on_focus(self, _: bool) -> None:
        if self._loaded:
            self._loaded[0].update()

    def on_registered(self) -> None:
        self._host.before_prompt.append(self._on_prompt)
        if own.pane:
            self._host.cleanup.enter_context(self._host.shell.watched_by(self._on_shell_change))
        self._on_prompt()

    def on_block(self, block: Block) -> None:
        agent = self._loaded and self._loaded[0].agent
        if self._loaded:
            self._loaded[0].command_ended()
        if block.status not in _KILLED and not (agent and agent.is_running):
            pane_record.hold("")

    def close(self) -> None:
        pane_record.close()
        if self._loaded:
            self._loaded[0].close()

    def _on_prompt(self) -> None:
        moved = self._directory != (directory := self._host.shell.state.directory)
        self._directory = directory
        if moved:
            self._host.start(self.bar.refresh())
        if own.pane:
            pane_record.write()
        elif moved and os.path.isdir(records_folder()):
            self._host.start(self._restore())

    def _on_shell_change(self) -> None:
        block = self._host.shell.running_block
        if self._host.shell.wants_keys and block is not self._searched:
            self._searched = block
            self._host.start(self._search(block))

    async def _search(self, block: Block | None) -> None:
        """For an agent without hooks that was started by hand. A long command is looked at ever less."""
        await asyncio.sleep(pause := _FIRST_LOOK)
        with contextlib.suppress(SessionError):
            while block and block is self._host.shell.running_block:
                await service.check_enabled()
                (await self._load())[0].look()
                await asyncio.sleep(pause := min(pause * 2, _SLOWEST_LOOK))

    async def _restore(self) -> None:
        def restore() -> list[str]:
            if not own.record or not os.listdir(records_folder()):
                return []
            from nyashell.panes.agents.resuming import restore_dead_panes
            from nyashell.panes.scope import scope_of

            return restore_dead_panes(scope_of(own.record))

        for line in await asyncio.to_thread(restore):
            self._host.notice(line)

    async def _load(self) -> "tuple[Tracker, Typist]":
        if not self._loaded:
            await asyncio.to_thread(importlib.import_module, "nyashell.panes.agents.typist")
        return self._made()

    def _made(self) -> "tuple[Tracker, Typist]":
        if not self._loaded:
            from nyashell.panes.agents.tracker import Tracker
            from nyashell.panes.agents.typist import Typist

            tracker = Tracker(self._host.shell, lambda: self._host.keyboard.last_key_time)
            self._loaded = tracker, Typist(tracker)
        return self._loaded
