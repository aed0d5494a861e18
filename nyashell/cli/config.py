"""nyashell config: show and change the settings."""

import argparse
import contextlib
import os
import re
import subprocess
from collections.abc import Iterator
from importlib import resources
from typing import Any

import tomlkit

from nyashell.cli.status import CommandError, Status
from nyashell.config import paths
from nyashell.config.editing import change_settings, remove_setting, write_text
from nyashell.config.loading import SettingsError, load_settings, read_text, suggestion
from nyashell.config.settings import as_word
from nyashell.privacy.redactor import Redactor
from nyashell.repl.screen import visible

_HIDDEN = "(hidden)"


def main(arguments: argparse.Namespace) -> int:
    try:
        match arguments.action:
            case "path":
                print(paths.config_file())
            case "init":
                _init()
            case "edit":
                _edit()
            case "set":
                _set(_split_key(arguments.key), arguments.value)
            case "unset":
                _unset(_split_key(arguments.key))
            case "get":
                return _show(_split_key(arguments.key))
            case _:
                return _show(())
    except SettingsError as error:
        raise CommandError(visible(str(error)), Status.USAGE) from None
    return Status.DONE


def reference() -> str:
    return resources.files("nyashell.config").joinpath("reference.toml").read_text(encoding="utf-8")


def _init() -> None:
    if read_text().strip():
        raise CommandError(
            f"{paths.config_file()} exists and was left alone; `nyashell config edit` opens it"
        )
    write_text(reference())
    print(f"Wrote {paths.config_file()}.")


def _edit() -> None:
    if not os.path.exists(path := paths.config_file()):
        write_text(reference())
    editor = os.environ.get("VISUAL") or os.environ.get("EDITOR") or "vi"
    # Through sh, as git does: the variable may hold options.
    if subprocess.run(["/bin/sh", "-c", f'{editor} "$1"', "sh", path]).returncode:
        raise CommandError(f"the editor ({editor}) failed; $VISUAL or $EDITOR chooses another")
    load_settings()


def _set(key: tuple[str, ...], typed: str) -> None:
    load_settings()
    problem = None
    for value in _readings(typed):
        try:
            change_settings({key: value})
        except SettingsError as error:
            problem = problem or error.problem or str(error)
        else:
            return
    raise SettingsError(f"{problem}; nothing was changed")


def _readings(typed: str) -> Iterator[object]:
    """What the text may mean. The setting's type decides between them."""
    with contextlib.suppress(ValueError):
        yield tomlkit.value(typed.lower() if typed.lower() in ("true", "false") else typed)
    yield typed
    if not typed.startswith("["):
        yield [typed]


def _unset(key: tuple[str, ...]) -> None:
    if not remove_setting(key):
        _look_up(key)  # says so if there is no such setting


def _show(key: tuple[str, ...]) -> Status:
    value = _look_up(key)
    if value is None:
        return Status.FAILED
    if isinstance(value, dict):
        text = tomlkit.dumps(_without_unset(value)).strip()
    else:
        text = value if isinstance(value, str) else tomlkit.item(_without_unset(value)).as_string().strip()
    print(visible(text))
    return Status.DONE


def _look_up(key: tuple[str, ...]) -> Any:
    value = _without_secrets(load_settings().model_dump(), Redactor())
    for depth, part in enumerate(key):
        if not isinstance(value, dict) or part not in value:
            named = depth == 1 and key[0] in ("providers", "models")
            cause = "is not in the settings" if named else f"no such setting{suggestion(part)}"
            raise SettingsError(f"{'.'.join(key[: depth + 1])}: {cause}")
        value = value[part]
    return value


def _without_secrets(value: Any, redactor: Redactor, name: str = "") -> Any:
    if isinstance(value, dict):
        return {key: _without_secrets(item, redactor, key) for key, item in value.items()}
    if isinstance(value, list):
        return [_without_secrets(item, redactor) for item in value]
    if not isinstance(value, str) or re.fullmatch(r"\$\{\w+\}|", value):
        return value
    if name == "api_key" and not value.startswith("$("):
        return _HIDDEN
    masked = redactor.mask_secrets(f"{name}={value}").removeprefix(f"{name}=")
    return re.sub(r"REDACTED_\w+", _HIDDEN, masked)


def _without_unset(value: Any) -> Any:
    """TOML has no way to write "not set"."""
    if isinstance(value, dict):
        return {key: _without_unset(item) for key, item in value.items() if item not in (None, {})}
    return value


def _split_key(typed: str) -> tuple[str, ...]:
    """The name of a provider or a model may hold dots, and its quotes seldom get past the shell."""
    section, _, rest = typed.strip().partition(".")
    if (section := as_word(section)) not in ("providers", "models") or not rest:
        return (section, *map(as_word, rest.split("."))) if rest else (section,)
    found = re.fullmatch(r"(.+?)(?:\.([A-Za-z_-]+))?", rest.replace('"', ""))
    if not found:
        raise SettingsError(f"a name should follow {section}.")
    provider, slash, model = found[1].partition("/")
    return (section, provider.lower() + slash + model, *[as_word(found[2] or "")] * bool(found[2]))
