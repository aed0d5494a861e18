"""nyashell doctor: checks each part, and says how to fix it. It changes nothing."""

import argparse
import asyncio
import json
import os
import pwd
import re
import shlex
import shutil
import subprocess
import tempfile
import textwrap
import time
from collections.abc import AsyncIterator
from dataclasses import replace
from typing import Literal, NamedTuple

from nyashell.cli.login import SHELLS
from nyashell.cli.models import open_gateway
from nyashell.cli.status import Status
from nyashell.config import paths
from nyashell.config.loading import SettingsError, load_settings
from nyashell.config.settings import Settings
from nyashell.models import catalogue, embedded, routing
from nyashell.models.gateway import Gateway
from nyashell.models.providers import Provider
from nyashell.models.task import ModelError
from nyashell.panes import tmux
from nyashell.panes.agents.integrations import found_agents, state_of
from nyashell.repl.screen import Screen
from nyashell.risk.user_rules import load_rules
from nyashell.sessions.registry import SessionError
from nyashell.shell.dialect import dialect_for
from nyashell.shell.process import NoShellError, find_real_shell, inherited_environment, launcher_setting
from nyashell.store import database
from nyashell.tools.private_shell import PrivateShell
from nyashell.tools.target import TargetError

_STYLES = {"ok": "good", "note": "medium", "fail": "bad"}
_PATIENCE = 8
_SLOW_START = 1.0
_LOW_SPACE = 20 << 20


class Finding(NamedTuple):
    check: str
    state: Literal["ok", "note", "fail"]
    detail: str
    fix: str = ""


def main(arguments: argparse.Namespace) -> int:
    async def examine() -> bool:
        screen, failed = Screen(), False
        async for finding in _findings(arguments.shell):
            screen.print(json.dumps(finding._asdict()) if arguments.json else _describe(finding, screen))
            failed |= finding.state == "fail"
        return failed

    return Status.FAILED if asyncio.run(examine()) else Status.DONE


def _describe(finding: Finding, screen: Screen) -> str:
    def wrap(text: str) -> list[str]:
        width = max(screen.size.columns - 20, 30) if screen.is_terminal else 10_000
        return textwrap.wrap(text, width, break_long_words=False, break_on_hyphens=False)

    rows = [screen.paint(row, "") for row in wrap(finding.detail)]
    rows += [screen.paint(row, "accent") for row in wrap(finding.fix)]
    label = f"{screen.paint(f'{finding.state:<4}', _STYLES[finding.state])}  {finding.check:<12}  "
    return label + f"\n{'':20}".join(rows)


async def _findings(requested_shell: str | None) -> AsyncIterator[Finding]:
    settings = None
    try:
        settings = load_settings()
        exists = os.path.exists(paths.config_file())
        yield Finding("settings", "ok", paths.config_file() if exists else "no file, so the defaults apply")
    except SettingsError as error:
        yield Finding("settings", "fail", str(error), "Mend it with `nyashell config edit`.")
    for problem in load_rules()[1]:
        yield Finding("risk rules", "fail", problem, "Mend that file, or move it away.")
    async for finding in _shell(requested_shell):
        yield finding
    yield _login()
    if settings:
        async for finding in _models(settings):
            yield finding
    yield _database()
    yield _tmux()
    if not shutil.which("ssh"):
        yield Finding("ssh", "note", "not installed, and :ssh reads its config with it", "Install OpenSSH.")
    for finding in _integrations():
        yield finding


async def _shell(requested: str | None) -> AsyncIterator[Finding]:
    choose = "Choose bash, zsh or fish with --shell or $NYASHELL_SHELL."
    try:
        path = find_real_shell(requested)
    except NoShellError as error:
        yield Finding("shell", "fail", str(error), choose)
        return
    if dialect_for(path):
        yield Finding("shell", "ok", f"{path} {_version([path, '--version'])}")
        yield await _hooks(path)
    else:
        yield Finding("shell", "fail", f"{path} can only run plainly, without the guard", choose)


async def _hooks(path: str) -> Finding:
    """In a shell of its own, with the user's start-up files."""
    started = time.monotonic()
    private = PrivateShell(path, inherited_environment(), os.terminal_size((80, 24)))
    try:
        await private.ready(_PATIENCE)
        seconds = time.monotonic() - started
        if not await private.shell.query("known", "cd"):
            raise TargetError("the shell does not answer them")
    except TargetError as error:
        if private.shell.state.plain_reason:
            return Finding("hooks", "fail", str(error), "Install a newer shell, or choose one with --shell.")
        return Finding("hooks", "fail", str(error), "Look in those files for `exec`, `exit` or `read`.")
    finally:
        private.close()
    detail = f"answer {seconds * 1000:,.0f} ms after the shell starts"
    if seconds > _SLOW_START:
        return Finding("hooks", "note", detail, "Each session waits that long for your start-up files.")
    return Finding("hooks", "ok", detail)


def _login() -> Finding:
    try:
        shell = pwd.getpwuid(os.getuid()).pw_shell or "/bin/sh"
    except KeyError:
        return Finding("login", "note", "your user has no entry in the password database")
    again = "Run `nyashell login install`."
    if not os.access(shell, os.X_OK):
        return Finding("login", "fail", f"your login shell {shell} cannot be run", again)
    if not (python := launcher_setting(shell, "python")):
        return Finding("login", "ok", f"{shell}; `nyashell login install` puts nyashell in its place")
    if not os.access(real := launcher_setting(shell, "real") or "", os.X_OK):
        return Finding("login", "fail", f"the launcher wraps {real}, which is gone", again)
    imports = [python, "-E", "-P", "-c", "import nyashell.repl.session"]
    if not os.access(python, os.X_OK) or subprocess.run(imports, capture_output=True).returncode:
        return Finding("login", "fail", f"the launcher's {python} cannot start nyashell", again)
    if not (SHELLS.exists() and shell in SHELLS.read_text(errors="replace").splitlines()):
        return Finding("login", "fail", f"{shell} is missing from {SHELLS}", again)
    return Finding("login", "ok", shell)


async def _models(settings: Settings) -> AsyncIterator[Finding]:
    """Asks each provider in use for its list, which costs nothing and holds nothing of the user's."""
    wanted: dict[Provider, list[str]] = {}
    async with open_gateway() as gateway:
        try:
            default = routing.default_name(settings, gateway.variables)
        except SettingsError as error:
            yield _failure("model", str(error))
            return
        names = dict.fromkeys([*filter(None, [default]), *catalogue.chosen_names(settings)])
        if not names:
            yield Finding("model", "note", "none, so ? knows only common failures", "Run `nyashell setup`.")
        for name in (name for name in names if name == default or catalogue.is_enabled(settings, name)):
            try:
                route = routing.find_route(name, settings, gateway.variables)
                wanted.setdefault(route.provider, []).append(route.model)
            except SettingsError as error:
                yield _failure("model", f"{name}: {error}")
        for finding in await asyncio.gather(*(_provider(gateway, *pair) for pair in wanted.items())):
            yield finding


async def _provider(gateway: Gateway, provider: Provider, models: list[str]) -> Finding:
    names = ", ".join(f"{provider.name}/{model}" for model in models)
    check = "`nyashell models check` sends it a question."
    try:
        if provider.local:  # loading it takes gigabytes
            embedded.require_extra()
            return Finding(
                "model", "ok", f"{names}: {embedded.checked_model_file(provider.local.file or '')}"
            )
        listed = await gateway.list_models(replace(provider, retries=0, timeout=_PATIENCE), lambda _: None)
    except SettingsError as error:
        return _failure("model", str(error))
    except ModelError as error:
        setting = f"providers.{provider.name}"
        fixes = {
            "key": f"Give it a valid key, in its variable or in {setting}.api_key.",
            "passing": f"Check the server, the network and {setting}.base_url.",
        }
        return Finding(
            "model", "fail" if error.fault in fixes else "note", str(error), fixes.get(error.fault, check)
        )
    if missing := [model for model in models if model not in {entry.id for entry in listed}]:
        return Finding("model", "note", f"{provider.name} does not list {', '.join(missing)}", check)
    return Finding("model", "ok", f"{names} at {provider.address}; key: {provider.credential}")


def _database() -> Finding:
    path = folder = paths.data_file("history.db")
    while not os.path.isdir(folder):
        folder = os.path.dirname(folder)
    try:
        tempfile.TemporaryFile(dir=folder).close()
        if shutil.disk_usage(folder).free < _LOW_SPACE:
            return Finding("database", "fail", f"the disk of {folder} is full", "Free some space there.")
        if not database.exists():
            return Finding("database", "ok", "nothing is stored yet")
        if os.stat(path).st_mode & 0o077:
            return Finding("database", "fail", "others may read it", f"Run `chmod 600 {shlex.quote(path)}`.")
        database.verify()
    except database.StoreError as error:
        return _failure("database", str(error))
    except OSError as error:
        elsewhere = "Mend that, or point $XDG_DATA_HOME elsewhere."
        return Finding("database", "fail", f"cannot write in {folder}: {error.strerror}", elsewhere)
    return Finding("database", "ok", f"{path}, {os.path.getsize(path) / 1e6:,.1f} MB")


def _tmux() -> Finding:
    try:
        return Finding("tmux", "ok", f"{tmux.program()} {_version([tmux.program(), '-V'])}")
    except SessionError as error:
        detail, _, fix = str(error).partition(". ")
        return Finding("tmux", "note", detail, f"{fix}.")


def _integrations() -> list[Finding]:
    findings = []
    for kind in found_agents():
        state, conflicts = state_of(kind)
        install = f"`nyashell integrations install {kind.name}`"
        if conflicts:
            findings += [
                Finding("integrations", "fail", f"{kind.title}: {conflicts[0]}", f"Then run {install}.")
            ]
        elif state in ("not installed", "outdated"):
            findings += [Finding("integrations", "note", f"{kind.title}: {state}", f"Run {install}.")]
        else:
            findings += [Finding("integrations", "ok", f"{kind.title}: {state}")]
    return findings or [Finding("integrations", "ok", "no coding agent was found")]


def _failure(check: str, message: str) -> Finding:
    """Our messages give the cause, then a semicolon, then what to do."""
    detail, _, fix = message.partition("; ")
    return Finding(check, "fail", detail, f"{fix[:1].upper()}{fix[1:]}." if fix else "")


def _version(command: list[str]) -> str:
    printed = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, errors="replace").stdout
    return "".join(re.findall(r"\d+\.[\w.]+", printed)[:1])
