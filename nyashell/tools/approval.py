"""The question that the gate puts to a face, and its answer."""

from collections.abc import Awaitable, Callable
from typing import Literal, NamedTuple

from nyashell.risk.verdict import Verdict


class Decision(NamedTuple):
    answer: Literal["approved", "refused", "edited", "nobody to ask"]
    command: str = ""  # as edited


Approver = Callable[[str, Verdict], Awaitable[Decision]]


async def nobody_to_ask(command: str, verdict: Verdict) -> Decision:
    return Decision("nobody to ask")
