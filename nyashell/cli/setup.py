"""nyashell setup: choose a hosted provider, a server of the user's own, or the embedded model."""

import argparse
import asyncio
import os
from dataclasses import replace
from pathlib import Path

from nyashell.cli import integrations
from nyashell.cli.choosing import choose, confirm, read_line
from nyashell.cli.models import open_gateway
from nyashell.cli.status import CommandError, Status
from nyashell.config import paths
from nyashell.config.editing import change_settings
from nyashell.config.loading import SettingsError, load_settings
from nyashell.config.settings import ProviderSettings
from nyashell.models import catalogue, embedded
from nyashell.models.presets import EMBEDDED, PRESETS, with_keys
from nyashell.models.providers import Provider, find_provider
from nyashell.models.task import ModelError
from nyashell.repl.screen import visible

Changes = dict[tuple[str, ...], object]

_VARIABLES = dict(os.environ)  # loading an SDK takes some out of os.environ
_PROBE_TIMEOUT = 3
_OWN_SERVER = "server"


def main(arguments: argparse.Namespace) -> int:
    try:
        current = load_settings().default_model
        changes = _embed(arguments.file) if arguments.file else _interview(current)
        change_settings(changes)
    except SettingsError as error:
        raise CommandError(str(error), Status.USAGE) from None
    except ModelError as error:
        raise CommandError(visible(str(error))) from None
    print(visible(f"The default model is {changes[('default_model',)]}; saved in {paths.config_file()}."))
    if not arguments.file:
        integrations.offer(confirm)
    print("Try it with `nyashell models check`, or type `? hello` in nyashell.")
    return Status.DONE


def _interview(current: str | None) -> Changes:
    keys = ", ".join(preset.name for preset in with_keys(_VARIABLES))
    choices = [
        "Hosted     a provider that you have a key for" + f" (found: {keys})" * bool(keys),
        "Server     Ollama, LM Studio, llama-server or another that you run",
        f"Embedded   a small model inside nyashell: no key, {embedded.SIZE} to download",
    ]
    now = f" Now it is {current}." if current else ""
    return (_hosted, _own_server, _embedded)[
        choose(f"Which model should answer your questions?{now}", choices)
    ]()


def _hosted() -> Changes:
    presets = [preset for preset in PRESETS.values() if preset.hosted]
    presets.sort(key=lambda preset: not preset.key_variable(_VARIABLES))
    preset = presets[choose("Which provider?", [preset.offer(_VARIABLES) for preset in presets])]
    if not preset.key_variable(_VARIABLES):
        print(f"nyashell stores no key. Export {preset.keys[0]} in your shell's start-up file.")
    return {("default_model",): f"{preset.name}/{preset.model}"}


def _own_server() -> Changes:
    settings = load_settings()
    usual = [
        find_provider(name, settings, _VARIABLES) for name, preset in PRESETS.items() if not preset.hosted
    ]
    print("Looking at " + ", ".join(provider.address for provider in usual))
    names = asyncio.run(_models_at(usual))
    if names and (index := choose("Which model?", [*names, "Another address"])) < len(names):
        return {("default_model",): names[index]}
    address = read_line(f"{'' if names else 'No model was found there. '}The server's address:").rstrip("/")
    address = address if "://" in address else f"http://{address}"
    address += "/v1" * (address.count("/") == 2)
    variable = read_line("The variable that holds its key, or Enter for none:").strip("${}")
    if variable and variable not in _VARIABLES:  # not repeated: it may be the key itself
        raise SettingsError("no such variable is exported; export it and run setup again")
    given = {"base_url": address, "api_key": f"${{{variable}}}" if variable else ""}
    trial = settings.model_copy(
        update={"providers": {_OWN_SERVER: ProviderSettings().model_copy(update=given)}}
    )
    if not (names := asyncio.run(_models_at([find_provider(_OWN_SERVER, trial, _VARIABLES)], strict=True))):
        raise ModelError("the server lists no model; load one and run setup again")
    changes: Changes = {("providers", _OWN_SERVER, key): value for key, value in given.items()}
    return changes | {("default_model",): names[choose("Which model?", names) if len(names) > 1 else 0]}


async def _models_at(providers: list[Provider], *, strict: bool = False) -> list[str]:
    async def models_at(provider: Provider) -> list[str]:
        try:
            models = await gateway.list_models(replace(provider, retries=0, timeout=_PROBE_TIMEOUT), print)
        except ModelError:
            if strict:
                raise
            return []
        catalogue.remember(provider.name, models)
        return [f"{provider.name}/{model.id}" for model in models if "embed" not in model.id.lower()]

    async with open_gateway() as gateway:
        return [name for names in await asyncio.gather(*map(models_at, providers)) for name in names]


def _embedded() -> Changes:
    embedded.require_extra()
    print("It needs about 4 GB of memory while in use. It explains common failures, and is weak as an agent.")
    if confirm(f"Download {embedded.REPOSITORY} ({embedded.SIZE}, Apache-2.0) from Hugging Face?"):
        return _embed(embedded.download())
    if not (file := read_line("The path of a GGUF file to use instead, or Enter to stop:").strip("'\"")):
        raise CommandError("nothing was changed")
    return _embed(file)


def _embed(file: str | Path) -> Changes:
    embedded.require_extra()
    path = str(embedded.checked_model_file(str(file)))
    return {("local", "file"): path, ("default_model",): f"{EMBEDDED}/{embedded.model_id(path)}"}
