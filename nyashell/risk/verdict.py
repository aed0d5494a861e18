"""What the engine says about a command."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import IntEnum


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


@dataclass(frozen=True, slots=True)
class Verdict:
    level: Level
    reason: str
    classified: bool = True
    destructive: bool = False
    network: bool = False
    sensitive: bool = False
    safer: str = ""

    def to_json(self) -> dict[str, str | bool]:
        return {name: getattr(self, name) for name in self.__slots__} | {"level": str(self.level)}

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
    worst = max(parts, key=lambda part: (part.level, part.destructive, not part.classified))
    return Verdict(
        worst.level,
        worst.reason,
        classified=all(part.classified for part in parts),
        destructive=any(part.destructive for part in parts),
        network=any(part.network for part in parts),
        sensitive=any(part.sensitive for part in parts),
        safer=worst.safer,
    )
