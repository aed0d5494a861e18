"""Decides what a final answer may claim. The model's word counts only as far as the steps bear it out."""

from collections.abc import Sequence
from typing import NamedTuple

from nyashell.events import Verification
from nyashell.tools.catalogue import AskUser, Finish, RunCommand, UpdatePlan
from nyashell.tools.outcome import Outcome

_SHOWN_LENGTH = 60


class Taken(NamedTuple):
    """A step that is over."""

    number: int
    tool: str
    command: str
    outcome: Outcome


def check_claim(
    finish: Finish, steps: Sequence[Taken], unfinished: Sequence[str]
) -> tuple[Verification, str]:
    observations = [step for step in steps if step.tool not in (UpdatePlan.tool, AskUser.tool)]
    commands = [step for step in observations if step.tool == RunCommand.tool]
    last = next(reversed(commands or observations), None)
    cited = next(
        (step for step in observations if step.number == (finish.evidence_step or (last and last.number))),
        None,
    )
    claims_other = finish.verification == "verified" and cited is not last
    if last and not last.outcome.was_run and not claims_other:
        return "blocked", f"step {last.number} was not run: {last.outcome.detail}"
    if finish.verification != "verified":
        return finish.verification, finish.note or "no step was cited as evidence"
    if unfinished:
        return "unverified", f"the plan is unfinished: item {', '.join(unfinished)}"
    if not cited or cited.outcome.state != "completed":
        return "unverified", "the model cited no step that succeeded"
    if any(step.outcome.changed for step in steps[cited.number :]):
        return "unverified", f"something was changed after step {cited.number}, which the model cited"
    first, more, _ = (cited.command or cited.tool).partition("\n")
    shown = first[:_SHOWN_LENGTH] + " …" * bool(more or first[_SHOWN_LENGTH:])
    return "verified", f"step {cited.number} ({shown})" + (f": {finish.note}" if finish.note else "")
