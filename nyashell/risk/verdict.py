"""What the engine says about a command."""

from collections.abc import Iterable, Sequence
from enum import IntEnum
from typing import Literal, NamedTuple, TypeVar

_Item = TypeVar("_Item")


class Level(IntEnum):
    LOW = 0
    MEDIUM = 1
    HIGH = 2
    CRITICAL = 3

    def __str__(self) -> str:
        return self.name.lower()

    @classmethod
    def named(cls, name: str) -> "Level":
        return cls[name.upper()]


StakeKind = Literal["deleted", "changed", "uncommitted", "untracked", "cluster"]


class Stake(NamedTuple):
    """Something that a command puts at risk, for the guard to measure."""

    kind: StakeKind
    words: tuple[str, ...]  # glob patterns for deleted and changed; otherwise the program's arguments
    directory: str | None  # where the command runs; None if the line does not tell


class Verdict(NamedTuple):
    level: Level
    reason: str
    classified: bool = True
    destructive: bool = False
    network: bool = False
    sensitive: bool = False
    safer: str = ""
    #: Runs code that no rule can see into: a project's scripts, tests or build, or an interpreter.
    runs_code: bool = False
    #: Creates, changes or deletes files.
    writes: bool = False
    #: The hosts that the line names and could send data to; "?" stands for one that is computed.
    hosts: tuple[str, ...] = ()
    #: The whole line with its riskiest command replaced by a safer one.
    alternative: str = ""
    #: The standing approvals that together cover this verdict; empty if none can.
    approvals: tuple[str, ...] = ()
    stakes: tuple[Stake, ...] = ()

    def to_json(self) -> dict[str, object]:
        fields = self._asdict() | {"level": str(self.level)}
        del fields["approvals"], fields["stakes"]
        return fields

    def with_model_rating(self, rating: Level | None) -> "Verdict":
        """A model can raise the level, never lower it."""
        if rating is None or rating <= self.level:
            return self
        return combine([self, Verdict(rating, f"the model rates this {rating}")])


def unclassified(reason: str) -> Verdict:
    return Verdict(Level.MEDIUM, reason, classified=False)


def combine(verdicts: Iterable[Verdict]) -> Verdict:
    """The highest level, with its reason, and every flag that any part raised."""
    parts = list(verdicts) or [Verdict(Level.LOW, "runs nothing")]
    if len(parts) == 1:
        return parts[0]
    worst = max(parts, key=_weight)
    _, _, classified, destructive, network, sensitive, _, runs_code, writes, hosts, _, _, stakes = zip(
        *parts, strict=True
    )
    return Verdict(
        worst.level,
        worst.reason,
        all(classified),
        any(destructive),
        any(network),
        any(sensitive),
        worst.safer,
        any(runs_code),
        any(writes),
        _merged(hosts),
        worst.alternative,
        _approvals(parts) if worst.approvals else (),
        _merged(stakes),
    )


def _weight(part: Verdict) -> tuple[int, ...]:
    return part.level, part.destructive, not part.approvals, not part.classified, part.sensitive


def _approvals(parts: list[Verdict]) -> tuple[str, ...]:
    asking = [part.approvals for part in parts if part.level >= Level.HIGH]
    return _merged(asking) if all(asking) and not any(part.destructive for part in parts) else ()


def _merged(groups: Sequence[tuple[_Item, ...]]) -> tuple[_Item, ...]:
    return tuple({item: None for group in groups for item in group}) if any(groups) else ()
