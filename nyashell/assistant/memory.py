"""Keeps a turn's messages within the model's window, by summarising the older ones."""

from collections.abc import Awaitable, Callable, Sequence

from nyashell.assistant.conversation import Conversation, Digest
from nyashell.config.settings import AskSettings
from nyashell.models.task import Message, ModelError

_USUAL_WINDOW = 128_000
_BYTES_A_TOKEN = 3  # fewer than in prose: paths and hashes are costly
_KEPT_TURNS = 2
_KEPT_RESULT = 4000
_SMALLEST_CUT = 2000


class Memory:
    def __init__(
        self,
        conversation: Conversation,
        settings: AskSettings,
        summarise: Callable[[str], Awaitable[str]],
        mask: Callable[[str], str],
        notify: Callable[[str], None],
    ) -> None:
        """Text is masked before it is cut, so that no secret is cut in two and missed."""
        self._conversation = conversation
        self._settings = settings
        self._summarise = summarise
        self._mask = mask
        self._notify = notify
        self._digest = conversation.digest

    def view(self, messages: Sequence[Message]) -> list[Message]:
        covers, text = self._digest
        rest = list(messages[covers:])
        if text and rest and rest[0].role == "user":  # some templates refuse two user messages in a row
            text = f"{text}\n\n{rest.pop(0).content}"
        return [Message("user", text), *rest] if text else rest

    async def tidy(self, messages: Sequence[Message], window: int | None, preamble: str) -> None:
        """Before a request: summarise if there are many turns, or they fill much of the window."""
        room = int((window or _USUAL_WINDOW) * self._settings.summarise_at_share * _BYTES_A_TOKEN)
        asked = self._questions(messages)
        if len(preamble) + _size(self.view(messages)) > room:
            upto = self._all_but_the_question(messages)
        elif messages[-1].role == "user" and len(asked) > self._settings.summarise_after_turns:
            upto = asked[-1 - min(_KEPT_TURNS, self._settings.summarise_after_turns // 2)]
        else:
            return
        if upto > self._digest.covers:
            try:
                await self._fold(messages, upto, room)
            except ModelError as error:
                self._notify(f"going on without a summary: {error}")

    async def make_room(self, messages: Sequence[Message], window: int | None) -> bool:
        """After the model found a request too long. Says whether it is shorter now."""
        refused = _size(self.view(messages))
        room = max(min(refused, (window or _USUAL_WINDOW) * _BYTES_A_TOKEN) // 2, _SMALLEST_CUT)
        upto = self._all_but_the_question(messages)
        if folded := upto > self._digest.covers:
            await self._fold(messages, upto, room)
        last, *_ = shown = self.view(messages)
        if len(shown) == 1 and _size(shown) > room:
            self._notify("That is too long for the model, so its middle is left out.")
            self._digest = Digest(len(messages), _clip(self._mask(last.content), room))
            return True
        return folded

    def _questions(self, messages: Sequence[Message]) -> list[int]:
        return [
            index for index in range(self._digest.covers, len(messages)) if messages[index].role == "user"
        ]

    def _all_but_the_question(self, messages: Sequence[Message]) -> int:
        # Among tool calls everything goes: signed reasoning is void once anything before it changes.
        return len(messages) - (messages[-1].role == "user")

    async def _fold(self, messages: Sequence[Message], upto: int, room: int) -> None:
        self._notify("Summarising the conversation so far.")
        old = [self._mask(_spelled_out(message)) for message in self.view(messages[:upto])]
        share = _fair_share(sorted(len(text.encode()) for text in old), room)
        summary = await self._summarise(_clip("\n\n".join(_clip(text, share) for text in old), room))
        text = f"A summary of the conversation so far:\n{summary}"
        stored = self._conversation.for_model()
        if upto == len(messages):
            task = messages[sum(1 for pair in zip(messages, stored, strict=False) if pair[0] == pair[1]) - 1]
            task_text, result = (
                _clip(self._mask(one.content), min(_KEPT_RESULT, room // 3)) for one in (task, messages[-1])
            )
            text += f"\n\nThe task in hand:\n{task_text}\n\nThe result of your last call:\n{result}"
        self._digest = Digest(upto, text)
        if upto < len(messages) and list(messages[:upto]) == stored[:upto]:
            self._conversation.digest = self._digest


def _size(messages: Sequence[Message]) -> int:
    return sum(len(_spelled_out(message).encode(errors="replace")) for message in messages)


def _spelled_out(message: Message) -> str:
    calls = "".join(f"\nCalled {call.name} with {call.arguments}" for call in message.tool_calls)
    return f"{message.role}: {message.content}{calls}"


def _fair_share(sizes: list[int], room: int) -> int:
    """The length to cut the longest texts to, so that all fit. ``sizes`` rise."""
    for index, size in enumerate(sizes):
        if size * (len(sizes) - index) > room:
            return max(room // (len(sizes) - index), 200)
        room -= size
    return max(sizes)


def _clip(text: str, size: int) -> str:
    data = text.encode(errors="replace")
    if len(data) <= size:
        return text
    return (data[: size // 3] + b"\n[... left out ...]\n" + data[-size * 2 // 3 :]).decode(errors="ignore")
