"""Puts a pane on the user's terminal until they leave it."""

import asyncio
import os

from nyashell.panes import actions, tmux
from nyashell.panes.scope import Scope
from nyashell.panes.service import own
from nyashell.repl.host import Host
from nyashell.repl.keyboard import Keyboard
from nyashell.sessions.registry import SessionError, SessionRecord

_queued: list[SessionRecord] = []


async def view(keyboard: Keyboard, pane: SessionRecord) -> None:
    """For a caller that holds the terminal."""
    if own.pane:
        await asyncio.to_thread(_move_viewers, pane)
        return
    with keyboard.paused():
        viewer = await asyncio.create_subprocess_exec(*tmux.viewer_command(pane))
        try:
            failed = await viewer.wait()
        except asyncio.CancelledError:
            viewer.terminate()
            raise
    if failed:
        raise SessionError(f"tmux could not show {pane.name}")
    os.write(1, tmux.ERASE_FAREWELL)


async def view_one_that_asks(keyboard: Keyboard, scope: Scope) -> bool:
    for pane in await asyncio.to_thread(actions.describe_all, scope.panes()):
        if pane["state"] == "asking":
            await view(keyboard, scope.pane(pane["pane_id"]))
            return True
    return False


async def show(host: Host, pane: SessionRecord, *, borrow: bool = True) -> None:
    if own.pane or not borrow:
        await view(host.keyboard, pane)
        return
    async with host.borrow_terminal():
        await view(host.keyboard, pane)


async def show_soon(host: Host, pane: SessionRecord) -> str:
    """For a program that has no terminal to show it on. Says when the user will see it."""

    async def show_latest() -> None:
        typing = host.editor.is_open and host.editor.buffer.text
        async with host.borrow_terminal():
            latest, _queued[:] = _queued[-1], []
            if typing or host.keyboard.pending:  # their next keys must not land elsewhere
                host.notice(f"to view {latest.name}, type :panes {latest.name}")
            elif await asyncio.to_thread(tmux.is_open, latest.home, latest.pane):
                await view(host.keyboard, latest)

    if own.pane:
        await view(host.keyboard, pane)
        return "now"
    if not host.editor.is_open and await asyncio.to_thread(tmux.open_in_users_tmux, pane):
        return "now"
    _queued.append(pane)
    if len(_queued) == 1:
        host.start(show_latest())
    if not host.editor.is_open:
        return "at the next prompt"
    return "when they choose" if host.editor.buffer.text else "now"


def _move_viewers(pane: SessionRecord) -> None:
    assert own.record
    if not (viewers := tmux.viewers(own.record)):
        raise SessionError(f"nobody is viewing this pane; the user can type :panes {pane.name}")
    for viewer in viewers:
        tmux.run(pane.home, "switch-client", "-c", viewer, "-t", tmux.target(pane.pane))
