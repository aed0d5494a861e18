"""What questions and runs share for the life of a session."""

import contextlib
import os
from collections.abc import Callable, Mapping

from nyashell.assistant.archive import Archive
from nyashell.assistant.conversation import Conversation
from nyashell.config.loading import SettingsError, load_settings
from nyashell.config.settings import Settings
from nyashell.models.gateway import Gateway
from nyashell.models.routing import Route, choose_route
from nyashell.models.task import ModelError
from nyashell.privacy.redactor import Redactor
from nyashell.shell import queries
from nyashell.shell.live import LiveShell


class Context:
    def __init__(self, session: str, shell: LiveShell | None, warn: Callable[[str], None]) -> None:
        self.session = session
        self.shell = shell
        self.redactor = Redactor()
        self.gateway = Gateway(self.redactor)
        self.archive = Archive(self.redactor, warn)
        self.conversation = Conversation()
        #: PROVIDER/MODEL, if the user chose one.
        self.model: str | None = None
        self._model_from_keys: str | None = None
        self._own_environment = dict(os.environ)

    async def variables(self) -> Mapping[str, str]:
        """Read afresh each time, so that an `export` just typed counts."""
        variables = await queries.variables(self.shell) if self.shell else self._own_environment
        self.redactor.learn_variables(variables)
        return variables

    def route(self, settings: Settings, variables: Mapping[str, str]) -> Route | None:
        # A key exported later in the session must not redirect the terminal's contents.
        configured = settings.default_model or settings.providers
        route = choose_route(
            settings, variables, self.model or (None if configured else self._model_from_keys)
        )
        if route and not configured and not self.model:
            self._model_from_keys = str(route)
        return route

    async def warm_up(self) -> None:
        """Load the SDK while the question is still being typed."""
        with contextlib.suppress(SettingsError, ModelError):  # the question itself will report these
            if route := choose_route(load_settings(), await self.variables(), self.model):
                await self.gateway.connect(route.provider)

    async def close(self) -> None:
        await self.archive.close()
        await self.gateway.close()
