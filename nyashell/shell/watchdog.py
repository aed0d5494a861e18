"""Notices that the hooks are lost, so that the user is told and keys keep reaching the shell."""

import asyncio
import time

from nyashell.shell.live import REQUEST_TIMEOUT, LiveShell
from nyashell.shell.protocol import Phase

_INTERVAL = 0.5
_REMOTE_PATIENCE = 3.0
#: Longer than a request may take, so that its own Ctrl-C is tried first.
_SILENCE = REQUEST_TIMEOUT + 3


async def watch_hooks(shell: LiveShell) -> None:
    suspected = ""
    while True:
        await shell.until_busy()
        await asyncio.sleep(_INTERVAL)
        if time.monotonic() - shell.last_heard > _INTERVAL:
            shell.transport.write(shell.state.revive() if _is_stranded(shell) else shell.state.nudge())
        reason = "" if shell.state.plain_reason else _trouble(shell)
        if reason and reason == suspected:
            shell.give_up(reason)
        suspected = reason


def _is_stranded(shell: LiveShell) -> bool:
    """Whether Ctrl-C has left the shell waiting for keys that we think it already has."""
    if not (shell.cut_short and shell.busy) or shell.wants_keys:
        return False
    if not (local := shell.transport.local):
        return time.monotonic() - shell.last_heard > _REMOTE_PATIENCE
    return local.is_editing()


def _trouble(shell: LiveShell) -> str:
    state, local, block = shell.state, shell.transport.local, shell.running_block
    if state.phase is not Phase.RUNNING:
        # A prompt may be as slow as it likes: Ctrl-C is the way out of it.
        silent = shell.busy and time.monotonic() - shell.last_heard > _SILENCE
        return "the shell stopped answering" if silent and state.phase is not Phase.PROMPTING else ""
    if not local:
        return ""
    if name := local.replacement():
        return f"the shell was replaced by {name}"
    # zsh and fish put their own hooks back. bash shows a bare prompt, much as `read -e` does.
    prompting = state.dialect.name == "bash" and b"\x1b[?2004h" in b"".join(state.latest_output)
    if prompting and block and "read" not in block.command and local.is_editing():
        return "the shell's hooks were removed"
    return ""
