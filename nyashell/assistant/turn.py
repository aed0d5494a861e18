"""One question or run, from its first event to its last."""

import asyncio
import logging
import secrets
import time
from collections.abc import Awaitable, Callable, Mapping, Sequence
from typing import Literal

from nyashell.assistant import scenes
from nyashell.assistant.archive import AnswerText, Recording
from nyashell.assistant.context import Context
from nyashell.assistant.evidence import describe_machine
from nyashell.assistant.files import InputError
from nyashell.assistant.memory import Memory
from nyashell.config.loading import SettingsError, load_settings
from nyashell.config.scenes import Scene
from nyashell.config.settings import Settings
from nyashell.events import (
    Delta,
    Done,
    Emit,
    Error,
    Event,
    Notice,
    Reasoning,
    Started,
    Usage,
    Verification,
    Waiting,
)
from nyashell.models import routing
from nyashell.models.routing import Route
from nyashell.models.task import Message, ModelError, OnPart, Part, Task, Tool
from nyashell.store.conversations import StoredMessage

NO_MODEL = (
    "To add a model, run `nyashell setup`, or export a key such as OPENAI_API_KEY or ANTHROPIC_API_KEY."
)
_LOGGED = {"kind", "model", "scene", "tool", "state", "level", "exit_status", "usage", "duration_ms", "cause"}


class Turn:
    def __init__(
        self,
        context: Context,
        emit: Emit,
        *,
        failed: bool = False,
        attached: str = "",
        scene: str | None = None,
    ) -> None:
        """Unless a scene is given, it is told from the question, a recent failure and the attached text."""
        self.context = context
        self.conversation = context.conversation  # the user may start another while this turn goes on
        self.id = secrets.token_hex(6)
        self.settings = Settings()
        self.scene: Scene = "general"
        self.route: Route | None = None
        self._chosen_scene = scene or context.scene
        self._failed, self._attached = failed, attached
        self._variables: Mapping[str, str] = {}
        self._fallbacks: list[str] = []
        self._memory: Memory | None = None
        self._systems: dict[str, str] = {}
        self._reader = emit
        self._recording = Recording(context.archive)
        self._answer: AnswerText | None = None
        self._usage = Usage()
        self._started = time.monotonic()

    async def play(self, kind: Literal["ask", "run"], text: str, body: Callable[[], Awaitable[None]]) -> None:
        """Whatever happens in ``body``, the last event is Done or Error."""
        try:
            try:
                self._variables = await self.context.variables()  # the question may hold one's value
            finally:
                self.emit(Started(self.id, self.conversation.id, kind, text))
            self.settings = load_settings()
            if self._chosen_scene:
                self.scene = scenes.scene_named(self._chosen_scene)
            elif kind == "ask":
                self.scene = scenes.classify(text, failed=self._failed, attached=self._attached)
            self._choose_route()
            await body()
        except SettingsError as error:
            self.emit(Error(self.id, str(error), "settings"))
        except (ModelError, InputError) as error:
            self.emit(Error(self.id, self.context.redactor.reveal_names(str(error))))
        except asyncio.CancelledError:
            self.emit(Error(self.id, "interrupted", "interrupted"))
            raise

    def record_question(self, text: str, evidence: str) -> None:
        self._record(StoredMessage("user", text, evidence, scene=self.scene))
        self._answer = AnswerText()

    def emit(self, event: Event) -> None:
        if not isinstance(event, Delta | Reasoning):
            facts = {name: value for name, value in vars(event).items() if name in _LOGGED}
            logging.getLogger(__name__).debug("event %s %s", event.name, facts)
        self._recording.observe(event)
        self._reader(event)
        if self._answer and event.storable and (message := self._answer.read(event)):
            self._record(message)

    async def consult(self, prompt: str, messages: Sequence[Message], tools: Sequence[Tool] = ()) -> Message:
        """One answer from the model, streamed as events.

        ``messages`` start with the conversation's, and from one call to the next only grow at the end.
        """
        assert self.route
        system = self._systems[prompt] = self._systems.get(prompt) or self._system(prompt)
        mask = self.context.redactor.mask_secrets if self.settings.privacy.redact else str
        memory = self._memory = self._memory or Memory(
            self.conversation, self.settings.ask, self._summarise, mask, self._notify
        )
        await memory.tidy(messages, self.route.options.context_window, f"{system}{tools}")
        try:
            return await self._request(system, memory.view(messages), tools, self._emit_part)
        except ModelError as error:
            too_long = error.fault == "overflow" and not error.answered
            if not (too_long and await memory.make_room(messages, self.route.options.context_window)):
                raise
        return await self._request(system, memory.view(messages), tools, self._emit_part)

    def finish(self, verification: Verification | None = None, note: str = "") -> None:
        provider, model = (self.route.provider.name, self.route.model) if self.route else ("offline", "rules")
        duration = round((time.monotonic() - self._started) * 1000)
        self.emit(Done(self.id, provider, model, self._usage, duration, verification, note, scene=self.scene))

    def _choose_route(self) -> None:
        settings, variables = self.settings, self._variables
        if names := routing.names_to_try(settings, variables, self.scene, self.context.model):
            self.route, self._fallbacks = routing.find_route(names[0], settings, variables), names[1:]
            provider = self.route.provider
            if not self.context.model and [provider.name] == [
                one.name for one in routing.unchosen(settings, variables)
            ]:
                found = (
                    f"Found {provider.credential}, so questions go to {provider.name} at {provider.address}."
                )
                self._notify(f"{found}\n{self.context.pin(provider.name)}")

    def _system(self, prompt: str) -> str:
        names = [prompt, self.scene] if prompt == "ask" else [prompt]
        return "\n\n".join([*map(scenes.template, names), describe_machine(self.context.shell)])

    async def _request(
        self, system: str, messages: Sequence[Message], tools: Sequence[Tool], on_part: OnPart
    ) -> Message:
        task = Task(
            self.id, system, messages, tools, self.scene, metadata={"conversation": self.conversation.id}
        )
        while True:
            assert self.route
            self.emit(Waiting(self.id, str(self.route)))
            try:
                result = await self.context.gateway.complete(
                    self.route,
                    task,
                    on_part,
                    self._notify,
                    redact=self.settings.privacy.redact,
                    patient=not self._fallbacks,
                )
            except ModelError as error:
                if error.fault != "passing" or error.answered or not self._fall_back(error):
                    raise
            else:
                self._usage += result.usage
                if not (result.message.content.strip() or result.message.tool_calls):
                    raise ModelError(f"{self.route}: the answer was empty")
                return result.message

    def _fall_back(self, error: ModelError) -> bool:
        while self._fallbacks:
            name = self._fallbacks.pop(0)
            try:
                self.route = routing.find_route(name, self.settings, self._variables)
            except SettingsError as problem:
                self._notify(f"cannot fall back to {name}: {problem}")
            else:
                self._notify(f"{error}; falling back to {name}")
                return True
        return False

    async def _summarise(self, transcript: str) -> str:
        return (
            await self._request(scenes.template("summary"), [Message("user", transcript)], (), lambda _: None)
        ).content

    def _notify(self, message: str) -> None:
        self.emit(Notice(message))

    def _emit_part(self, part: Part) -> None:
        self.emit((Delta if part.channel == "text" else Reasoning)(self.id, part.content))

    def _record(self, message: StoredMessage) -> None:
        self.conversation.messages.append(message)
        if self.settings.privacy.record_history:
            self._recording.save(self.conversation.id, self.context.session, message)
