"""A shell that nobody types into: for `nyashell run`, and for background steps."""

import asyncio
import os
from collections.abc import Mapping

from nyashell.shell.dialect import dialect_for
from nyashell.shell.live import LiveShell, ShellExitedError
from nyashell.shell.local import LocalShell
from nyashell.shell.transport import LocalTransport
from nyashell.tools.target import TargetError

_START_TIMEOUT = 30


class PrivateShell:
    def __init__(self, path: str, environment: Mapping[str, str], size: os.terminal_size) -> None:
        dialect = dialect_for(path)
        assert dialect
        self._local = LocalShell(path, dialect, environment, size)
        self.shell = LiveShell(LocalTransport(self._local), self._local.protocol)

    async def ready(self, timeout: float = _START_TIMEOUT) -> None:
        try:
            await asyncio.wait_for(self.shell.until_idle(), timeout)
        except (ShellExitedError, TimeoutError):
            cause = self.shell.state.plain_reason or "does a start-up file exit or ask?"
            raise TargetError(f"the private shell gave no prompt; {cause}") from None

    def close(self) -> None:
        self.shell.transport.close()
        self._local.discard()
