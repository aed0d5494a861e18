"""Decides which models get a request, and in which order."""

from collections.abc import Mapping
from typing import NamedTuple

from nyashell.config.loading import SettingsError
from nyashell.config.settings import ModelSettings, Settings
from nyashell.models import catalogue, notes
from nyashell.models.presets import PRESETS, Preset, with_keys
from nyashell.models.providers import Provider, find_provider, preset_of

_PIN = "provider"


class Route(NamedTuple):
    provider: Provider
    model: str
    options: ModelSettings

    def __str__(self) -> str:
        return f"{self.provider.name}/{self.model}"


def find_route(name: str, settings: Settings, variables: Mapping[str, str]) -> Route:
    provider_name, _, model = name.partition("/")
    provider, options = find_provider(provider_name, settings, variables), catalogue.options(settings, name)
    if not options.enabled:
        raise SettingsError(f"{name} is disabled; `nyashell models enable {name}` undoes that")
    if provider.local:
        options = options.model_copy(update={"context_window": provider.local.context_window})
    return Route(provider, model, options)


def full_name(typed: str, settings: Settings) -> str:
    """PROVIDER/MODEL from that, or from a preset's name alone, or from the id of one known model."""
    provider, _, model = (typed := typed.strip()).partition("/")
    provider = provider.lower()
    known = catalogue.all_names(settings)
    if model and (provider in settings.providers or provider in PRESETS):
        return f"{provider}/{model}"
    if not model and (preset := preset_of(provider, settings)) and preset.model:
        return f"{provider}/{preset.model}"
    matches = [name for name in known if typed.lower() in name.lower().split("/", 1)]
    if len(matches) > 1:
        raise SettingsError(f"{typed!r} could be {' or '.join(matches[:5])}")
    if not (matches or model):
        raise SettingsError(f"{typed!r} should be PROVIDER/MODEL; `nyashell models list` shows them")
    return matches[0] if matches else f"{provider}/{model}"


def routed_names(settings: Settings, scene: str) -> list[str]:
    """The scene's enabled models, best first. A later route for the same scene follows an earlier one."""
    names = [
        name for route in settings.routes if route.scene == scene for name in (route.model, *route.fallback)
    ]
    return [name for name in dict.fromkeys(names) if catalogue.is_enabled(settings, name)]


def names_to_try(
    settings: Settings, variables: Mapping[str, str], scene: str, chosen: str | None
) -> list[str]:
    """The first to ask, then its fallbacks. None at all means that no model is set up."""
    routed = routed_names(settings, scene) or (
        [] if settings.default_model else routed_names(settings, "general")
    )
    if not chosen:
        return routed or list(filter(None, [default_name(settings, variables)]))
    name = full_name(chosen, settings)
    return routed[routed.index(name) :] if name in routed else [name]


def default_name(settings: Settings, variables: Mapping[str, str]) -> str | None:
    if name := settings.default_model or next(iter(routed_names(settings, "general")), None):
        return name
    named = catalogue.chosen_names(settings)
    if len(named) == 1 and [named[0].partition("/")[0]] == list(settings.providers):
        return named[0]  # the only model of the only provider
    if settings.providers:
        # Someone who configured a provider must not be sent to another because a key is exported.
        name, *others = settings.providers
        if others or not ((preset := preset_of(name, settings)) and preset.model):
            raise SettingsError(f'set default_model = "{name}/MODEL" in config.toml')
        return f"{name}/{preset.model}"
    preset = _from_keys(variables)
    return f"{preset.name}/{preset.model}" if preset else None


def unchosen(settings: Settings, variables: Mapping[str, str]) -> list[Preset]:
    """The providers whose keys are set, for as long as nothing says which to use."""
    decided = settings.default_model or settings.providers or routed_names(settings, "general") or _pinned()
    return [] if decided else with_keys(variables)


def pin(provider: str) -> None:
    notes.write(_PIN, provider=provider)


def _pinned() -> Preset | None:
    return PRESETS.get(str((notes.read(_PIN) or {}).get("provider")))


def _from_keys(variables: Mapping[str, str]) -> Preset | None:
    found, pinned = with_keys(variables), _pinned()
    if not found or pinned in found:
        return pinned if found else None
    names = " or ".join(preset.name for preset in found)
    how = f"`nyashell models default {found[0].name}`"
    if pinned:
        raise SettingsError(f"{pinned.keys[0]} is not set; export it, or change to {names} with {how}")
    if len(found) > 1:
        raise SettingsError(f"there are keys for more than one provider; choose {names}, as in {how}")
    return found[0]
