"""The models that nyashell knows of: those in the settings, and those that providers have listed."""

import contextlib
import functools
import os
from collections.abc import Iterable
from typing import NamedTuple

from nyashell.config import paths
from nyashell.config.loading import SettingsError
from nyashell.config.settings import ModelSettings, Settings
from nyashell.models import notes
from nyashell.models.presets import PRESETS


class Listed(NamedTuple):
    """A model as its provider describes it. Prices are for a million tokens."""

    id: str
    context_window: int | None = None
    input_price: float | None = None
    output_price: float | None = None


def remember(provider: str, models: Iterable[Listed]) -> None:
    notes.write(f"models-{provider}", models={model.id: model[1:] for model in models})


def listed(provider: str) -> dict[str, Listed]:
    with contextlib.suppress(OSError, SettingsError):  # only a copy; `models refresh` writes it again
        return _read(provider, os.stat(paths.data_file(f"models-{provider}.json")).st_mtime_ns)
    return {}


@functools.lru_cache(maxsize=32)
def _read(provider: str, _changed: int) -> dict[str, Listed]:
    note = notes.read(f"models-{provider}") or {}
    return {model: Listed(model, *facts) for model, facts in note.get("models", {}).items()}


def options(settings: Settings, name: str) -> ModelSettings:
    """The user's settings for PROVIDER/MODEL, with gaps filled from the provider's list."""
    provider, _, model = name.partition("/")
    given = settings.models.get(name, ModelSettings())
    facts = listed(provider).get(model, Listed(model))._asdict()
    return given.model_copy(
        update={key: facts[key] for key in Listed._fields[1:] if getattr(given, key) is None}
    )


def chosen_names(settings: Settings) -> list[str]:
    """Those that the settings name."""
    routed = [name for route in settings.routes for name in (route.model, *route.fallback)]
    return list(dict.fromkeys(filter(None, [settings.default_model, *routed, *settings.models])))


def all_names(settings: Settings) -> list[str]:
    providers = dict.fromkeys([*settings.providers, *PRESETS])
    fetched = [f"{provider}/{model}" for provider in providers for model in sorted(listed(provider))]
    return list(dict.fromkeys([*chosen_names(settings), *fetched]))


def is_enabled(settings: Settings, name: str) -> bool:
    return name not in settings.models or settings.models[name].enabled


def enabled_names(settings: Settings) -> list[str]:
    return [name for name in all_names(settings) if is_enabled(settings, name)]


def cost(settings: Settings, name: str, input_tokens: int, output_tokens: int) -> float | None:
    """None if the model has no price."""
    model = options(settings, name)
    if model.input_price is None and model.output_price is None:
        return None
    return (input_tokens * (model.input_price or 0) + output_tokens * (model.output_price or 0)) / 1e6
