"""What goes to a model and what comes back, in no provider's terms."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from nyashell.events import Usage


@dataclass(frozen=True)
class Tool:
    name: str
    description: str
    parameters: dict[str, Any]


@dataclass(frozen=True)
class ToolCall:
    id: str
    name: str
    arguments: str  # JSON as the model wrote it, which may be invalid


@dataclass(frozen=True)
class Message:
    role: Literal["user", "assistant", "tool"]
    content: str
    tool_calls: tuple[ToolCall, ...] = ()
    call_id: str = ""  # the call that a tool message answers
    #: The turn in its adapter's own form. Signed reasoning must go back unchanged.
    replay: Any = None


@dataclass(frozen=True)
class Task:
    id: str
    system: str
    messages: Sequence[Message]
    tools: Sequence[Tool] = ()


@dataclass(frozen=True)
class Result:
    message: Message
    usage: Usage = field(default_factory=Usage)


class Part(NamedTuple):
    channel: Literal["text", "reasoning"]
    content: str


OnPart = Callable[[Part], None]


class ModelError(Exception):
    def __init__(self, message: str, *, transient: bool = False, retry_after: float = 0) -> None:
        super().__init__(message)
        self.transient = transient
        self.retry_after = retry_after
