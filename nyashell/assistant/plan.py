"""A run's checklist. Items are never dropped, so unfinished work cannot be made to vanish."""

from nyashell.events import PlanItem
from nyashell.tools.catalogue import ToolError, UpdatePlan

_MAX_ITEMS = 30


class Checklist:
    def __init__(self) -> None:
        self.items: tuple[PlanItem, ...] = ()

    @property
    def unfinished(self) -> list[str]:
        return [item.id for item in self.items if item.status != "completed"]

    def update(self, change: UpdatePlan) -> None:
        """All of the change, or none of it."""
        items = {item.id: item for item in self.items}
        if len({entry.id for entry in change.items}) < len(change.items):
            raise ToolError("each item needs an id of its own")
        for entry in change.items:
            known = items.get(entry.id)
            if not (known or entry.title.strip()):
                raise ToolError(f"item {entry.id} is new, so it needs a title")
            status = known.status if known and "status" not in entry.model_fields_set else entry.status
            items[entry.id] = PlanItem(entry.id, entry.title.strip() or items[entry.id].title, status)
        if len(active := [item.id for item in items.values() if item.status == "in_progress"]) > 1:
            raise ToolError(f"only one item may be in progress, not {' and '.join(active)}")
        if len(items) > _MAX_ITEMS:
            raise ToolError(f"a plan has at most {_MAX_ITEMS} items")
        self.items = tuple(items.values())

    def __str__(self) -> str:
        return "\n".join(f"{item.id} [{item.status}] {item.title}" for item in self.items)
