"""What questions and runs share for the life of a session."""

import asyncio
import contextlib
import os
from collections.abc import Callable, Mapping

from nyashell.assistant import scenes
from nyashell.assistant.archive import Archive
from nyashell.assistant.conversation import Conversation
from nyashell.config.loading import SettingsError, load_settings
from nyashell.models import routing
from nyashell.models.gateway import Gateway
from nyashell.models.presets import Preset
from nyashell.models.providers import secrets_in
from nyashell.models.routing import Route
from nyashell.models.task import ModelError
from nyashell.privacy import debug_log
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
        #: The model and the scene, if the user chose them.
        self.model: str | None = None
        self.scene: str | None = None
        self._own_environment = dict(os.environ)
        self._read_ahead: tuple[object, Mapping[str, str]] = None, {}  # good for one use, at one prompt

    async def variables(self) -> Mapping[str, str]:
        """Read afresh for each question, so that an `export` just typed counts. The redactor learns them."""
        variables = await self._shells_variables(self.shell) if self.shell else self._own_environment
        if self.shell and self.shell.origin:
            # A host's secrets are hidden too, but it has no say in keys or in where requests go.
            self.redactor.learn_variables(variables)
            variables = await queries.variables(self.shell.origin)
        self.gateway.variables = variables
        debug_log.learn(variables)
        self.redactor.learn_variables(variables)
        with contextlib.suppress(SettingsError):  # whoever needs the settings reports this
            settings = load_settings()
            self.redactor.configure(settings.privacy.patterns, settings.privacy.exceptions)
            for key in secrets_in(settings, variables):
                self.redactor.learn(key)
        return variables

    async def _shells_variables(self, shell: LiveShell) -> Mapping[str, str]:
        (prompt, variables), self._read_ahead = self._read_ahead, (None, {})
        return variables if prompt == (shell, shell.prompts) else await queries.variables(shell)

    async def current_route(self) -> Route | None:
        """The model for a general question."""
        settings, variables = load_settings(), await self.variables()
        names = routing.names_to_try(settings, variables, "general", self.model)
        return routing.find_route(names[0], settings, variables) if names else None

    async def switch_model(self, name: str) -> Route:
        settings = load_settings()
        route = routing.find_route(routing.full_name(name, settings), settings, await self.variables())
        self.model = str(route)
        return route

    async def providers_to_choose_from(self) -> list[Preset]:
        """Those whose keys are set, if nothing yet says which to use."""
        with contextlib.suppress(SettingsError):  # the question itself will report this
            settings = load_settings()
            if not (self.model or settings.default_model):
                return routing.unchosen(settings, await self.variables())
        return []

    def pin(self, provider: str) -> str:
        """A key exported later must not redirect the terminal's contents. Returns what to tell the user."""
        try:
            routing.pin(provider)
        except SettingsError as error:
            self.model = provider
            return f"That holds for this session only: {error}"
        return "`nyashell models default` changes that."

    async def warm_up(self) -> None:
        """Load the SDK while the question is still being typed."""
        assert self.shell
        self._read_ahead = None, {}
        with contextlib.suppress(SettingsError, ModelError):  # the question itself will report these
            await asyncio.to_thread(_load_data)
            read = self._read_ahead = (self.shell, self.shell.prompts), await queries.variables(self.shell)
            route = await self.current_route()
            self._read_ahead = read  # finding the route used it up
            if route and not route.provider.key_command:  # which may ask to unlock a vault
                await self.gateway.connect(route.provider)

    async def close(self) -> None:
        await self.archive.close()
        await self.gateway.close()


def _load_data() -> None:
    """Parses and compiles, in a thread, what would otherwise hold up the keyboard."""
    load_settings()
    redactor = Redactor()
    redactor.learn_variables(os.environ)
    redactor.redact(scenes.template("ask") + scenes.template(scenes.classify("why")))
