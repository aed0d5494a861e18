"""How a connection asks the user something: a question, and whether to show what is typed."""

from collections.abc import Awaitable, Callable

#: Gives None if there is nobody to ask.
Ask = Callable[[str, bool], Awaitable[str | None]]
#: The same, as the connecting thread sees it.
Prompter = Callable[[str, bool], str | None]
