"""Hides secrets in what other programs read from a pane: most of them pass it on to a model."""

import asyncio
import contextlib
import os

import psutil

from nyashell.config import paths
from nyashell.privacy.redactor import Redactor
from nyashell.shell import queries
from nyashell.shell.live import LiveShell
from nyashell.shell.protocol import Phase

_QUERY_PATIENCE = 1.0


class Masker:
    def __init__(self, shell: LiveShell) -> None:
        self._shell = shell
        self._redactor = Redactor()
        self._redactor.learn_variables(os.environ)
        self._turn = asyncio.Lock()

    async def mask(self, text: str) -> str:
        if not text:
            return text
        async with self._turn:
            variables = None
            if self._shell.state.phase is Phase.IDLE:
                with contextlib.suppress(TimeoutError):
                    variables = await asyncio.wait_for(queries.variables(self._shell), _QUERY_PATIENCE)
            return await asyncio.to_thread(self._mask, text, variables)

    def _mask(self, text: str, variables: dict[str, str] | None) -> str:
        if variables is not None:
            self._redactor.learn_variables(variables)
        elif (
            local := self._shell.transport.local
        ):  # a busy shell answers nothing, but what it runs has its exports
            for process in psutil.Process(local.pid).children(recursive=True):
                with contextlib.suppress(psutil.Error):
                    self._redactor.learn_variables(process.environ())
        if os.path.exists(paths.config_file()):
            from nyashell.config.loading import load_settings

            if not (privacy := load_settings().privacy).redact:
                return text
            self._redactor.configure(privacy.patterns, privacy.exceptions)
        return self._redactor.mask_secrets(text)
