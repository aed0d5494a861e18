"""What goes to a model and what comes back, in no provider's terms."""

import json
from collections.abc import Callable, Mapping, Sequence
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

    def parsed(self) -> dict[str, Any]:
        """The arguments, or none if they are not a JSON object."""
        try:
            arguments = json.loads(self.arguments)
        except ValueError:
            return {}
        return arguments if isinstance(arguments, dict) else {}


@dataclass(frozen=True)
class Message:
    role: Literal["user", "assistant", "tool"]
    content: str
    tool_calls: tuple[ToolCall, ...] = ()
    call_id: str = ""  # the call that a tool message answers
    #: The turn in its adapter's own form, as it came. Signed reasoning must go back unchanged.
    replay: Any = None
    author: str = ""  # PROVIDER/MODEL; no other model is given the replay


@dataclass(frozen=True)
class Parameters:
    """None leaves the choice to the model."""

    temperature: float | None = None
    max_output_tokens: int | None = None
    reasoning_effort: str | None = None


@dataclass(frozen=True)
class Task:
    id: str
    system: str
    messages: Sequence[Message]
    tools: Sequence[Tool] = ()
    scene: str = "general"
    parameters: Parameters = Parameters()  # the model's own settings fill the gaps
    metadata: Mapping[str, str] = field(default_factory=dict)  # for adapters to use as they see fit


@dataclass(frozen=True)
class Result:
    message: Message
    usage: Usage = field(default_factory=Usage)
    provider: str = ""  # the gateway fills in these three
    model: str = ""
    finished: int = 0  # Unix ms


class Part(NamedTuple):
    channel: Literal["text", "reasoning"]
    content: str


OnPart = Callable[[Part], None]
#: passing: worth another try. request: the server objects to something in it. limit: out of output tokens.
Fault = Literal["passing", "key", "request", "overflow", "limit", "other"]


class ModelError(Exception):
    def __init__(
        self, message: str, fault: Fault = "other", *, retry_after: float = 0, body: str = ""
    ) -> None:
        super().__init__(message)
        self.fault = fault
        self.retry_after = retry_after
        self.body = body  # all that the server said
        self.answered = False  # some of the answer had been passed on
