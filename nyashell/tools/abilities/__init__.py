"""Further tools for the built-in agent. In each module here, ``tools(settings)`` lists its abilities."""

import importlib
import pkgutil
from abc import abstractmethod
from typing import ClassVar

from nyashell.config.settings import Settings
from nyashell.risk.verdict import Verdict
from nyashell.tools.catalogue import Arguments, Catalogue
from nyashell.tools.outcome import Outcome
from nyashell.tools.shell_target import ShellTarget


class Ability(Arguments):
    """The gate rates it, asks, masks, pages and audits. Its methods may raise ToolError."""

    #: Whether ``perform`` can use a line that the user edited.
    editable: ClassVar[bool] = False

    def action(self) -> str:
        """The line that policy applies to, and that the user is shown. Empty if this only reads."""
        return ""

    async def judge(self, target: ShellTarget, action: str) -> Verdict:
        return await target.judge(action)

    @abstractmethod
    async def perform(self, target: ShellTarget, action: str) -> Outcome:
        """``action`` is as approved, with secrets restored. ``target`` is the run's own shell."""


def abilities(settings: Settings) -> Catalogue:
    modules = (
        importlib.import_module(f"{__name__}.{found.name}") for found in pkgutil.iter_modules(__path__)
    )
    return {ability.tool: ability for module in modules for ability in module.tools(settings)}
