"""nyashell models: list, add, choose and check models."""

import argparse
import asyncio
import contextlib
import dataclasses
import json
import os
from collections.abc import AsyncIterator

from nyashell.cli.report import warn
from nyashell.cli.status import CommandError, Status
from nyashell.config.editing import change_settings
from nyashell.config.loading import SettingsError, load_settings
from nyashell.config.settings import ModelSettings, Settings
from nyashell.models import catalogue, routing
from nyashell.models.check import Check, check
from nyashell.models.gateway import Gateway
from nyashell.models.presets import EMBEDDED, with_keys
from nyashell.models.providers import Provider, find_provider, preset_of, require_known
from nyashell.models.task import ModelError
from nyashell.privacy.redactor import Redactor
from nyashell.repl.screen import Screen

NOTHING_SET_UP = "no model is set up; `nyashell setup` adds one"
_VARIABLES = dict(os.environ)  # loading an SDK takes some out of os.environ


def main(arguments: argparse.Namespace) -> int:
    try:
        models = _Models(load_settings(), Screen())
        return getattr(models, f"on_{arguments.action}")(arguments) or Status.DONE
    except SettingsError as error:
        raise CommandError(str(error), Status.USAGE) from None


@contextlib.asynccontextmanager
async def open_gateway() -> AsyncIterator[Gateway]:
    gateway = Gateway(Redactor())
    gateway.variables = _VARIABLES
    try:
        yield gateway
    finally:
        await gateway.close()


def describe_check(found: Check, screen: Screen) -> str:
    if not found.reachable:
        return f"{screen.paint('unreachable', 'bad')}  {screen.paint(found.error, '')}"
    marks = [
        screen.paint(f"{what} {'right' if right else 'wrong'}", "good" if right else "bad")
        for what, right in (("answer", found.answer), ("tool call", found.tool_call))
    ]
    return "  ".join(
        ["reachable", *marks, f"{found.latency_ms:,} ms", screen.paint(found.error, "dim")]
    ).strip()


class _Models:
    def __init__(self, settings: Settings, screen: Screen) -> None:
        self._settings = settings
        self._screen = screen
        self._default = None
        with contextlib.suppress(SettingsError):  # this command is how the user mends that
            self._default = routing.default_name(settings, _VARIABLES)

    def on_list(self, arguments: argparse.Namespace) -> None:
        paint = self._screen.paint
        for provider in self._providers(arguments.providers):
            try:
                found = find_provider(provider, self._settings, _VARIABLES)
                address, credential = "embedded" if found.local else found.address, found.credential
            except SettingsError as error:
                address, credential = "", str(error).partition(";")[0]
            names = self._names_at(provider)
            if not arguments.json:
                self._screen.print(
                    f"{paint(provider, 'bold')}  {paint(f'{address}  {credential}'.strip(), 'dim')}"
                )
                if not names:
                    self._screen.print(
                        paint("    none known yet; `nyashell models refresh` fetches them", "dim")
                    )
            for name in names:
                options = catalogue.options(self._settings, name)
                if arguments.json:
                    about = {"name": name, "provider": provider, "model": name.partition("/")[2]}
                    state = {"credential": credential, "default": name == self._default}
                    self._screen.print(json.dumps(about | state | options.model_dump(exclude={"extra_body"})))
                else:
                    mark, style = "*" if name == self._default else " ", "" if options.enabled else "dim"
                    padded = paint(name.ljust(max(map(len, names))), style)
                    row = f"  {mark} {padded}  {paint(_facts(options), 'dim')}"
                    self._screen.print(row.rstrip())

    def on_refresh(self, arguments: argparse.Namespace) -> Status:
        async def fetch(gateway: Gateway, name: str) -> bool:
            try:
                models = await gateway.list_models(find_provider(name, self._settings, _VARIABLES), warn)
                catalogue.remember(name, models)
            except (ModelError, SettingsError) as error:
                warn(f"{name}: {str(error).removeprefix(f'{name}: ')}")
                return False
            self._say(f"{name}: {len(models):,} model{'s' * (len(models) != 1)}")
            return True

        async def fetch_all() -> list[bool]:
            async with open_gateway() as gateway:
                return await asyncio.gather(
                    *(fetch(gateway, name) for name in self._providers(arguments.providers))
                )

        return Status.DONE if all(asyncio.run(fetch_all())) else Status.FAILED

    def on_add(self, arguments: argparse.Namespace) -> None:
        name = self._resolve(arguments.name)
        given = {
            key: value
            for key, value in vars(arguments).items()
            if key in ModelSettings.model_fields and value is not None
        }
        change_settings({("models", name, key): value for key, value in (given or {"enabled": True}).items()})
        self._say(f"{'Changed' if name in self._settings.models else 'Added'} {name}.")

    def on_enable(self, arguments: argparse.Namespace) -> None:
        names = list(map(self._resolve, arguments.names))
        change_settings({("models", name, "enabled"): True for name in names})
        self._say(f"Enabled {', '.join(names)}.")

    def on_disable(self, arguments: argparse.Namespace) -> None:
        names = list(map(self._resolve, arguments.names))
        for name in names:
            if name not in self._names_at(name.partition("/")[0]):
                raise SettingsError(f"{name} is not among the models that `nyashell models list` shows")
        change_settings({("models", name, "enabled"): False for name in names})
        self._say(f"Disabled {', '.join(names)}.")
        if self._default in names:
            warn("that was the default; choose another with `nyashell models default`")

    def on_default(self, arguments: argparse.Namespace) -> None:
        if not arguments.name:
            if not (name := routing.default_name(self._settings, _VARIABLES)):
                raise SettingsError(NOTHING_SET_UP)
            self._say(name)
            return
        name = self._resolve(arguments.name)
        changes: dict[tuple[str, ...], object] = {("default_model",): name}
        if not catalogue.is_enabled(self._settings, name):
            changes["models", name, "enabled"] = True
        # The default that is replaced stays in the list.
        if (old := self._settings.default_model) and old != name and old not in self._settings.models:
            changes["models", old, "enabled"] = True
        change_settings(changes)
        self._say(f"The default is {name}.")
        provider, _, model = name.partition("/")
        if catalogue.listed(provider) and model not in catalogue.listed(provider):
            warn(f"{provider} did not list {model}; `nyashell models check` tries it")

    def on_check(self, arguments: argparse.Namespace) -> Status:
        names = [
            name
            for typed in arguments.names
            for name in self._names_at(typed.lower()) or [self._resolve(typed)]
        ]
        names = names or [*filter(None, [self._default]), *catalogue.chosen_names(self._settings)]
        names = [
            name
            for name in dict.fromkeys(names)
            if name in arguments.names or catalogue.is_enabled(self._settings, name)
        ]
        if not names:
            routing.default_name(self._settings, _VARIABLES)  # which may know a better reason
            raise SettingsError(NOTHING_SET_UP)
        return Status.DONE if asyncio.run(self._check_all(names, as_json=arguments.json)) else Status.FAILED

    async def _check_all(self, names: list[str], *, as_json: bool) -> bool:
        slots: dict[Provider, asyncio.Semaphore] = {}  # time spent waiting for a turn is not latency

        async def check_one(name: str) -> Check:
            try:
                route = routing.find_route(name, self._settings, _VARIABLES)
            except SettingsError as error:
                return Check(name, error=str(error))
            async with slots.setdefault(route.provider, asyncio.Semaphore(route.provider.concurrency)):
                return await check(gateway, route)

        passed = True
        async with open_gateway() as gateway:
            for checking in [asyncio.ensure_future(check_one(name)) for name in names]:
                found = await checking
                passed &= found.answer and found.tool_call
                name = self._screen.paint(found.model.ljust(max(map(len, names))), "bold")
                row = (
                    json.dumps(dataclasses.asdict(found))
                    if as_json
                    else f"{name}  {describe_check(found, self._screen)}"
                )
                self._screen.print(row)
        return passed

    def _providers(self, asked_for: list[str]) -> list[str]:
        if asked_for:
            return [require_known(name.lower(), self._settings) for name in asked_for]
        named = [name.partition("/")[0] for name in catalogue.all_names(self._settings)]
        keyed = [preset.name for preset in with_keys(_VARIABLES)]
        embedded = [EMBEDDED] * bool(self._settings.local.file)
        if not (providers := list(dict.fromkeys([*self._settings.providers, *named, *keyed, *embedded]))):
            warn(NOTHING_SET_UP)
        return providers

    def _names_at(self, provider: str) -> list[str]:
        names = [*filter(None, [self._default]), *catalogue.all_names(self._settings)]
        if (
            (preset := preset_of(provider, self._settings))
            and preset.model
            and not catalogue.listed(provider)
        ):
            names.append(f"{provider}/{preset.model}")
        return [name for name in dict.fromkeys(names) if name.partition("/")[0] == provider]

    def _resolve(self, typed: str) -> str:
        name = routing.full_name(typed, self._settings)
        require_known(name.partition("/")[0], self._settings)
        return name

    def _say(self, text: str) -> None:
        self._screen.print(self._screen.paint(text, ""))


def _facts(options: ModelSettings) -> str:
    priced = options.input_price or options.output_price
    facts = [
        not options.enabled and "disabled",
        options.context_window and f"window {options.context_window:,}",
        options.max_output_tokens and f"output {options.max_output_tokens:,}",
        options.temperature is not None and f"temperature {options.temperature:g}",
        options.reasoning_effort and f"effort {options.reasoning_effort}",
        priced and f"${options.input_price or 0:g} in, ${options.output_price or 0:g} out",
    ]
    return " · ".join(str(fact) for fact in facts if fact)
