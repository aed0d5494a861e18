"""Reads config.toml, and says what is wrong with it without ever quoting a value."""

import difflib
import re
import tomllib
from functools import lru_cache
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from nyashell.config import paths
from nyashell.config.settings import Settings


class SettingsError(Exception):
    pass


def load_settings() -> Settings:
    """The file as it is now, so that an edit needs no restart."""
    return parse(paths.config_file(), read_text())


def read_text() -> str:
    path = paths.config_file()
    try:
        return Path(path).read_text(encoding="utf-8-sig")
    except FileNotFoundError:
        return ""
    except OSError as error:
        raise SettingsError(f"{path}: {error.strerror}") from None
    except UnicodeError:
        raise SettingsError(f"{path}: is not UTF-8 text; save it as UTF-8") from None


@lru_cache(maxsize=1)
def parse(path: str, text: str) -> Settings:
    try:
        return Settings.model_validate(tomllib.loads(text))
    except tomllib.TOMLDecodeError as error:
        raise SettingsError(f"{path}: {error}") from None
    except ValidationError as error:
        problem = error.errors()[0]
        location = [str(part) for part in problem["loc"] if part != "[key]"]
        unknown = problem["type"] == "extra_forbidden"
        message = f"no such setting{_suggestion(location[-1])}" if unknown else problem["msg"]
        message = message.removeprefix("Value error, ")
        raise SettingsError(f"{path}{_line_of(location, text)}: {'.'.join(location)}: {message}") from None


def _suggestion(key: str) -> str:
    schema: dict[str, Any] = Settings.model_json_schema()
    known = {name for section in (schema, *schema["$defs"].values()) for name in section["properties"]}
    if key in known:
        return " in this section"
    close = difflib.get_close_matches(key.lower(), known, n=1)
    return f"; did you mean {close[0]}?" if close else ""


def _line_of(location: list[str], text: str) -> str:
    position = None
    for index, part in enumerate(location):
        if part.isdecimal() and index:  # which of several [[tables]]
            tables = list(re.finditer(rf"(?im)^[ \t]*\[\[ *{re.escape(location[index - 1])}", text))
            position = tables[int(part)].start() if int(part) < len(tables) else position
            continue
        key = re.compile(rf"^[^#=\n]*?\b{re.escape(part)}\b", re.MULTILINE | re.IGNORECASE)
        if found := key.search(text, position or 0):
            position = found.start()
    return "" if position is None else f", line {text.count(chr(10), 0, position) + 1}"
