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

    async def ready(self) -> None:
        try:
            await asyncio.wait_for(self.shell.until_idle(), _START_TIMEOUT)
        except (ShellExitedError, TimeoutError):
            raise TargetError("the private shell gave no prompt; does a start-up file exit or ask?") from None

    def close(self) -> None:
        self.shell.transport.close()
        self._local.discard()
