"""What came of one call."""

from typing import NamedTuple

from nyashell.events import StepState


class Outcome(NamedTuple):
    state: StepState
    detail: str = ""  # a few words, for the user and the model
    text: str = ""  # for the model; masked and paged by the gate
    exit_status: int | None = None
    #: Whether it may have changed anything.
    changed: bool = False
    #: Said to the model before the text, and never paged away.
    preface: str = ""

    @property
    def was_run(self) -> bool:
        return self.state not in ("refused", "blocked by policy")

    def report(self, subject: str) -> str:
        """All of it, as a model reads it."""
        state = f"{self.state}, {self.detail}" if self.detail else self.state
        headline = f"{subject} {state}." if self.was_run else f"{subject} was not run: {self.detail}."
        return "\n".join(part for part in (f"{headline} {self.preface}".strip(), self.text) if part)


class NotRunError(Exception):
    def __init__(self, state: StepState, why: str) -> None:
        super().__init__(why)
        self.state = state
