"""Every session's part in ``+pane`` and ``+events``. A pane also loads ``pane_service``."""

import asyncio
from typing import Any

from nyashell.panes.publishing import identity, listeners, publish
from nyashell.panes.scope import scope_of
from nyashell.panes.service import METHODS, NOTICES, ON_REGISTERED, check_enabled, own, pane_setup
from nyashell.repl.host import Host
from nyashell.repl.waiting import OTHERS_WAITING
from nyashell.sessions.registry import SessionRecord
from nyashell.shell.blocks import Block

if own.pane:  # here, where it is imported while the shell starts
    from nyashell.repl.pane_service import PaneService


def install(host: Host) -> None:
    def join() -> None:
        _Member(host)

    ON_REGISTERED.append(join)


def _record() -> SessionRecord:
    assert own.record
    return own.record


class _Member:
    """This session, as a member of its project."""

    def __init__(self, host: Host) -> None:
        self._host = host
        self._last = _record()
        self._prompted = asyncio.Event()
        self._notices: dict[str, None] = {}
        METHODS.update(
            admit=self._admit,
            describe=self._describe,
            until_leaving=self._until_leaving,
            show=self._show,
            notice=self._notice,
        )
        NOTICES.update(("notice", "describe"))
        OTHERS_WAITING.append(self._attend)
        host.shell.after_block.append(self._finished)
        host.before_prompt.append(self._at_prompt)
        publish(self._last, "session.created", {"directory": self._last.directory, "reason": "started"})
        self._pane = PaneService(host) if own.pane else None

    def _finished(self, block: Block) -> None:
        # Never the command itself, which may hold a secret.
        facts = {"block": block.number, "exit_code": block.status, "directory": block.directory}
        publish(self._last, "command.finished", facts | {"duration_ms": round(block.duration * 1000)})

    def _at_prompt(self) -> None:
        before, now = self._last, _record()
        self._last = now
        self._prompted.set()
        for message in self._notices:
            self._host.notice(message)
        self._notices.clear()
        if before != now and listeners(now) and scope_of(before).project != scope_of(now).project:
            publish(before, "session.closed", {"reason": "moved"})
            publish(now, "session.created", {"directory": now.directory, "reason": "moved"})

    async def _admit(self, caller: int, /) -> dict[str, Any]:
        return pane_setup(self._host.shell.state.dialect.name)

    async def _describe(self, caller: int, /) -> dict[str, Any]:
        record = _record()
        scope = scope_of(record)
        place = {"project": scope.project if scope.is_shared else None, "project_id": scope.project_id}
        facts = identity(record) | place | {"directory": record.directory}
        return facts | (await self._pane.describe() if self._pane else {})

    async def _until_leaving(self, caller: int, /, project: str) -> str:
        while scope_of(_record()).project == project:
            self._prompted.clear()
            await self._prompted.wait()
            await check_enabled()
        return "its session has left the project"

    async def _show(self, caller: int, /, pane_id: str) -> str:
        from nyashell.repl.pane_view import show_soon

        return await show_soon(self._host, scope_of(_record()).pane(pane_id))

    async def _attend(self) -> bool:
        from nyashell.repl.pane_view import view_one_that_asks

        return await view_one_that_asks(self._host.keyboard, scope_of(_record()))

    async def _notice(self, caller: int, /, message: str) -> None:
        """Never into the output of a running program."""
        if self._host.editor.is_open:
            self._host.notice(message)
        else:
            self._notices[message] = None
