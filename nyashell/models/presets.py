"""Providers that need no settings."""

import tomllib
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

#: The provider that is the model running inside nyashell.
EMBEDDED = "local"


class Preset(NamedTuple):
    name: str
    base_url: str
    type: str = "openai_compatible"
    keys: Sequence[str] = ()
    model: str = ""

    @property
    def hosted(self) -> bool:
        return bool(self.model)

    def key_variable(self, variables: Mapping[str, str]) -> str | None:
        """The first of its variables that is set."""
        return next((name for name in self.keys if variables.get(name, "").strip()), None)

    def offer(self, variables: Mapping[str, str]) -> str:
        """A line in a menu."""
        variable = self.key_variable(variables)
        return f"{self.name:<12} {self.model}" + (f" ({variable} is set)" if variable else "")

    def address(self, variables: Mapping[str, str]) -> str:
        return variables.get(f"{self.name.upper()}_BASE_URL", "").strip() or self.base_url


_TABLES = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
PRESETS = {name: Preset(name, **table) for name, table in _TABLES.items()}


def with_keys(variables: Mapping[str, str]) -> list[Preset]:
    return [preset for preset in PRESETS.values() if preset.hosted and preset.key_variable(variables)]
