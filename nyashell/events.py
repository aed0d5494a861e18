"""What the engine reports. The screen, ``--json`` and the stored conversation are all readers of it."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import ClassVar, Literal

StepState = Literal[
    "needs approval", "running", "completed", "failed", "timed out", "refused", "blocked by policy", "stopped"
]
Verification = Literal["verified", "unverified", "blocked"]
PlanStatus = Literal["pending", "in_progress", "completed", "blocked"]


@dataclass(frozen=True)
class Usage:
    input_tokens: int = 0
    output_tokens: int = 0

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(self.input_tokens + other.input_tokens, self.output_tokens + other.output_tokens)


@dataclass(frozen=True)
class Event:
    name: ClassVar[str]
    storable: ClassVar[bool] = True


@dataclass(frozen=True)
class Started(Event):
    name = "start"
    task_id: str
    conversation_id: str
    kind: Literal["ask", "run"]
    text: str


@dataclass(frozen=True)
class Waiting(Event):
    """A request is on its way to a model."""

    name = "waiting"
    storable = False
    task_id: str
    model: str


@dataclass(frozen=True)
class Reasoning(Event):
    name = "reasoning"
    storable = False
    task_id: str
    content: str


@dataclass(frozen=True)
class Delta(Event):
    name = "delta"
    task_id: str
    content: str


@dataclass(frozen=True)
class Card(Event):
    name = "card"
    number: int
    command: str
    level: str
    reason: str
    safer: str = ""  # a command that does the job with less risk


@dataclass(frozen=True)
class Step(Event):
    name = "step"
    number: int
    budget: int
    tool: str
    command: str
    state: StepState
    level: str = ""
    detail: str = ""
    exit_status: int | None = None
    output: tuple[str, ...] = ()
    #: What a tool other than run_command acts on, such as a path.
    subject: str = ""
    #: Named only when the run has several targets, or one that is not its own shell.
    target: str = ""
    #: While the command waits for input: the line that asks for it.
    prompt: str | None = None

    @property
    def is_over(self) -> bool:
        return self.state not in ("needs approval", "running")


@dataclass(frozen=True)
class PlanItem:
    id: str
    title: str
    status: PlanStatus


@dataclass(frozen=True)
class Plan(Event):
    name = "plan"
    storable = False
    items: tuple[PlanItem, ...]


@dataclass(frozen=True)
class Notice(Event):
    name = "notice"
    storable = False
    message: str


@dataclass(frozen=True)
class Done(Event):
    name = "done"
    task_id: str
    provider: str
    model: str
    usage: Usage = field(default_factory=Usage)
    duration_ms: int = 0
    verification: Verification | None = None
    note: str = ""
    scene: str = ""


@dataclass(frozen=True)
class Error(Event):
    name = "error"
    task_id: str
    message: str
    cause: Literal["model", "settings", "interrupted"] = "model"


Emit = Callable[[Event], None]
