"""Decides which provider and model get a request, and with which key."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from nyashell.config.loading import SettingsError
from nyashell.config.settings import ProviderSettings, ProviderType, Settings


class Preset(NamedTuple):
    type: ProviderType
    base_url: str
    key_variable: str
    url_variable: str
    model: str


PRESETS = {
    "openai": Preset(
        "openai", "https://api.openai.com/v1", "OPENAI_API_KEY", "OPENAI_BASE_URL", "gpt-6.1-terra"
    ),
    "anthropic": Preset(
        "anthropic",
        "https://api.anthropic.com",
        "ANTHROPIC_API_KEY",
        "ANTHROPIC_BASE_URL",
        "claude-sonnet-5-6",
    ),
}


@dataclass(frozen=True)
class Provider:
    name: str
    type: ProviderType
    base_url: str
    api_key: str = field(repr=False)
    retries: int
    timeout: float


class Route(NamedTuple):
    provider: Provider
    model: str

    def __str__(self) -> str:
        return f"{self.provider.name}/{self.model}"


def choose_route(settings: Settings, variables: Mapping[str, str], requested: str | None) -> Route | None:
    """None means that no model is set up."""
    name = requested or settings.default_model or _model_from_keys(settings, variables)
    if not name:
        return None
    provider, _, model = name.partition("/")
    if not model:
        raise SettingsError(f"{name!r} should be PROVIDER/MODEL")
    return Route(_provider(provider, settings, variables), model)


def _model_from_keys(settings: Settings, variables: Mapping[str, str]) -> str | None:
    # Someone who configured their own provider must not be sent to another because a key is exported.
    if own := [name for name in settings.providers if name not in PRESETS]:
        raise SettingsError(f'set default_model = "{own[0]}/MODEL" in config.toml')
    usable = list(settings.providers) or [
        name for name, preset in PRESETS.items() if variables.get(preset.key_variable)
    ]
    return f"{usable[0]}/{PRESETS[usable[0]].model}" if usable else None


def _provider(name: str, settings: Settings, variables: Mapping[str, str]) -> Provider:
    if name not in settings.providers and name not in PRESETS:
        known = ", ".join(dict.fromkeys([*settings.providers, *PRESETS]))
        raise SettingsError(f"no provider is called {name!r}; known: {known}")
    given = settings.providers.get(name, ProviderSettings())
    preset = PRESETS.get(name) or (None if given.base_url else PRESETS.get(given.type or ""))
    base_url = given.base_url or (preset and (variables.get(preset.url_variable) or preset.base_url))
    if not base_url:
        raise SettingsError(f"providers.{name} needs a base_url")
    # A vendor's key goes to another address only if the settings say so.
    key = given.api_key or (f"${{{preset.key_variable}}}" if preset and not given.base_url else "")
    kind = given.type or (preset.type if preset else "openai_compatible")
    return Provider(
        name, kind, base_url, _expand(key, variables), given.retries, settings.ask.request_timeout
    )


def _expand(key: str, variables: Mapping[str, str]) -> str:
    def look_up(reference: re.Match[str]) -> str:
        if not variables.get(reference[1]):
            raise SettingsError(f"{reference[1]} is not set; export it and ask again")
        return variables[reference[1]]

    key = re.sub(r"\$\{(\w+)\}", look_up, key).strip()
    if not (key.isascii() and key.isprintable()):
        raise SettingsError("the API key holds a line break or a character that is not ASCII")
    return key
