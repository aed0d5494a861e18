"""What the gate needs from the person at the terminal. Each face supplies a ``User``."""

import contextlib
from collections.abc import Awaitable, Callable, Sequence
from typing import Literal, NamedTuple, Protocol, TypeVar

from nyashell.events import Step
from nyashell.risk.verdict import Verdict
from nyashell.tools.catalogue import UserQuestion

T = TypeVar("T")


class NobodyToAskError(Exception):
    """The text says why, and what to do instead."""


class Request(NamedTuple):
    """A command, or a sensitive read, that waits for the user."""

    step: Step
    command: str  # exactly what would run; empty for a read
    verdict: Verdict
    notes: tuple[str, ...] = ()
    grantable: bool = False
    directory: str = ""
    editable: bool = True
    host: str = ""


class Decision(NamedTuple):
    answer: Literal["approved", "granted", "edited", "refused"]
    text: str = ""  # the command as edited, or the reason for a refusal


class RunningStep(Protocol):
    #: Keys that the command never asked for.
    unsent: bytes
    #: It was asking for a password when last seen.
    wants_secret: bool

    def type(self, keys: bytes) -> None: ...


class User:
    """As it stands, this is nobody: a script or a pipe."""

    present = False
    absence = "it needs approval, and there is no terminal to ask on; the user can run it themselves"

    async def with_terminal(self, work: Callable[[], Awaitable[T]]) -> T:
        """Questions and foreground steps happen inside this. Raises NobodyToAskError if it is busy."""
        return await work()

    async def approve(self, request: Request) -> Decision:
        raise NobodyToAskError(self.absence)

    async def answer(self, questions: Sequence[UserQuestion]) -> list[str] | None:
        """None if the user cancelled."""
        raise NobodyToAskError("there is no terminal to ask on; go on without an answer, or finish blocked")

    def typing_into(self, step: RunningStep) -> contextlib.AbstractContextManager[None]:
        return contextlib.nullcontext()

    def show_screen(self, data: bytes) -> None:
        """Output of a full-screen program, such as an editor that a step opened."""
