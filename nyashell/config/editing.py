"""Changes config.toml, keeping the user's comments and layout."""

import os
from collections.abc import Mapping
from typing import Any

import tomlkit

from nyashell.config import paths
from nyashell.config.loading import SettingsError, load_settings, parse, read_text
from nyashell.config.settings import as_word


def change_settings(changes: Mapping[tuple[str, ...], object]) -> None:
    """Each key is a path like ("agent", "policy"). Nothing is written unless the result is valid."""
    load_settings()
    document = tomlkit.parse(read_text())
    for (*sections, name), value in changes.items():
        table: Any = document
        for section in sections:
            section = _as_spelled(section, table)
            if section not in table:
                inline = isinstance(table, tomlkit.items.InlineTable)
                table[section] = tomlkit.inline_table() if inline else tomlkit.table()
            if not isinstance(table := table[section], dict):
                raise SettingsError(f"{section} has no settings by name inside it")
        table[_as_spelled(name, table)] = value
    write_text(tomlkit.dumps(document))


def remove_setting(key: tuple[str, ...]) -> bool:
    """Says whether it was there. It may be the very thing that is wrong with the file."""
    try:
        document = table = tomlkit.parse(read_text())
    except tomlkit.exceptions.TOMLKitError:
        load_settings()  # says what is wrong without quoting it
        raise
    for part in key:
        if not isinstance(table, dict) or (name := _as_spelled(part, table)) not in table:
            return False
        parent, table = table, table[name]
    del parent[name]
    write_text(tomlkit.dumps(document))
    return True


def write_text(text: str) -> None:
    parse(path := paths.config_file(), text)
    try:
        paths.replace_file(os.path.realpath(path), text)  # the file may be a link into a dotfiles folder
    except OSError as error:
        raise SettingsError(f"{path}: {error.strerror}") from None


def _as_spelled(name: str, table: Mapping[str, object]) -> str:
    return name if name in table else next((key for key in table if _same(key, name)), name)


def _same(key: str, name: str) -> bool:
    provider, slash, model = key.partition("/")
    return name in (as_word(key), provider.lower() + slash + model)
