"""What happens to text as it crosses to a model and back."""

import asyncio
import json
from dataclasses import replace

from nyashell.models.task import Message, OnPart, Part, Task
from nyashell.privacy.placeholders import split_unfinished
from nyashell.privacy.redactor import Redactor

_REMEMBERED_TASKS = 4
_LONG_TEXT = 50_000  # redacting more would hold up the keyboard


class Outbound:
    def __init__(self, redactor: Redactor) -> None:
        self._redactor = redactor
        # Within a task, text goes again exactly as it first went: signatures and caches depend on that.
        self._sent: dict[str, dict[str, str]] = {}

    async def prepare(self, task: Task, reader: str, *, redact: bool) -> Task:
        sent = self._sent[task.id] = self._sent.pop(task.id, {})
        if len(self._sent) > _REMEMBERED_TASKS:
            del self._sent[next(iter(self._sent))]
        messages = [
            message if message.author == reader else replace(message, replay=None)
            for message in task.messages
        ]
        texts = [task.system, *(message.content for message in messages)]
        texts += [
            value for message in messages for call in message.tool_calls for value in _strings(call.parsed())
        ]
        fresh = [text for text in dict.fromkeys(texts) if text not in sent]
        if not redact:
            cleaned = [text.encode(errors="replace").decode() for text in fresh]
        elif sum(map(len, fresh)) > _LONG_TEXT:
            cleaned = await asyncio.to_thread(self._redactor.redact_together, fresh)
        else:
            cleaned = self._redactor.redact_together(fresh)
        sent.update(zip(fresh, cleaned, strict=True))

        def clean(message: Message) -> Message:
            calls = [
                replace(call, arguments=json.dumps(_swapped(call.parsed(), sent)))
                for call in message.tool_calls
            ]
            return replace(message, content=sent[message.content], tool_calls=tuple(calls))

        return replace(task, system=sent[task.system], messages=list(map(clean, messages)))


class Inbound:
    """Passes on a stream with hosts and addresses turned back, however its pieces split a placeholder."""

    def __init__(self, redactor: Redactor, on_part: OnPart) -> None:
        self._reveal = redactor.reveal_names
        self._on_part = on_part
        self._held = Part("text", "")
        self.answering = False

    def __call__(self, part: Part) -> None:
        if not part.content:
            return
        if part.channel != self._held.channel:
            self.flush()
        self.answering |= part.channel == "text"
        ready, held = split_unfinished(self._held.content + part.content)
        self._held = Part(part.channel, held)
        if ready:
            self._on_part(Part(part.channel, self._reveal(ready)))

    def flush(self) -> None:
        held, self._held = self._held, Part("text", "")
        if held.content:
            self._on_part(held)

    def whole(self, message: Message) -> Message:
        calls = tuple(replace(call, arguments=self._reveal(call.arguments)) for call in message.tool_calls)
        return replace(message, content=self._reveal(message.content), tool_calls=calls)


def _strings(value: object) -> list[str]:
    if isinstance(value, dict | list):
        return [
            text for item in (value.values() if isinstance(value, dict) else value) for text in _strings(item)
        ]
    return [value] if isinstance(value, str) else []


def _swapped(value: object, texts: dict[str, str]) -> object:
    if isinstance(value, dict):
        return {name: _swapped(item, texts) for name, item in value.items()}
    if isinstance(value, list):
        return [_swapped(item, texts) for item in value]
    return texts[value] if isinstance(value, str) else value
