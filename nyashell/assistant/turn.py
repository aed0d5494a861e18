"""One question or run, from its first event to its last."""

import asyncio
import secrets
import time
from collections.abc import Awaitable, Callable, Sequence
from importlib import resources
from typing import Literal

from nyashell.assistant.archive import AnswerText
from nyashell.assistant.context import Context
from nyashell.assistant.evidence import describe_machine
from nyashell.config.loading import SettingsError, load_settings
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
from nyashell.models.routing import Route
from nyashell.models.task import Message, ModelError, Part, Task, Tool
from nyashell.store.conversations import StoredMessage

NO_MODEL = "To add a model, export OPENAI_API_KEY or ANTHROPIC_API_KEY."


class Turn:
    def __init__(self, context: Context, emit: Emit) -> None:
        self.context = context
        self.id = secrets.token_hex(6)
        self.settings = Settings()
        self.route: Route | None = None
        self._reader = emit
        self._answer: AnswerText | None = None
        self._usage = Usage()
        self._started = time.monotonic()

    async def play(self, kind: Literal["ask", "run"], text: str, body: Callable[[], Awaitable[None]]) -> None:
        """Whatever happens in ``body``, the last event is Done or Error."""
        self.emit(Started(self.id, self.context.conversation.id, kind, text))
        try:
            self.settings = load_settings()
            self.route = self.context.route(self.settings, await self.context.variables())
            await body()
        except SettingsError as error:
            self.emit(Error(self.id, str(error), "settings"))
        except ModelError as error:
            self.emit(Error(self.id, str(error)))
        except asyncio.CancelledError:
            self.emit(Error(self.id, "interrupted", "interrupted"))
            raise

    def record_question(self, text: str, evidence: str) -> None:
        self._record(StoredMessage("user", text, evidence))
        self._answer = AnswerText()

    def emit(self, event: Event) -> None:
        self._reader(event)
        if self._answer and event.storable and (message := self._answer.read(event)):
            self._record(message)

    async def consult(self, prompt: str, messages: Sequence[Message], tools: Sequence[Tool] = ()) -> Message:
        """One request to the model, streamed as events."""
        assert self.route
        template = resources.files("nyashell.assistant").joinpath(f"prompts/{prompt}.md")
        system = f"{template.read_text(encoding='utf-8')}\n{describe_machine(self.context.shell)}"
        self.emit(Waiting(self.id, str(self.route)))
        result = await self.context.gateway.complete(
            self.route,
            Task(self.id, system, messages, tools),
            self._emit_part,
            lambda message: self.emit(Notice(message)),
            redact=self.settings.privacy.redact,
        )
        self._usage += result.usage
        if not (result.message.content.strip() or result.message.tool_calls):
            raise ModelError(f"{self.route}: the answer was empty")
        return result.message

    def finish(self, verification: Verification | None = None, note: str = "") -> None:
        provider, model = (self.route.provider.name, self.route.model) if self.route else ("offline", "rules")
        duration = round((time.monotonic() - self._started) * 1000)
        self.emit(Done(self.id, provider, model, self._usage, duration, verification, note))

    def _emit_part(self, part: Part) -> None:
        self.emit((Delta if part.channel == "text" else Reasoning)(self.id, part.content))

    def _record(self, message: StoredMessage) -> None:
        conversation = self.context.conversation
        conversation.messages.append(message)
        if self.settings.privacy.record_history:
            self.context.archive.save(conversation.id, self.context.session, message)
