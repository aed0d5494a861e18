"""Where features say what else :attend can go to. Light enough to import before the first prompt."""

from collections.abc import Awaitable, Callable

#: Tried in turn when no run is set aside. Each returns whether it had something to show.
OTHERS_WAITING: list[Callable[[], Awaitable[bool]]] = []
