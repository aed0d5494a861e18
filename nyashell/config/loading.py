"""Reads config.toml, and says what is wrong with it without ever quoting a value."""

import difflib
import re
import tomllib
from functools import lru_cache
from typing import Any

from pydantic import ValidationError

from nyashell.config import paths
from nyashell.config.settings import Settings
from nyashell.config.text import read_user_file

_TOML_HINTS = (
    (r"[\u201c\u201d\u2018\u2019]", "use straight quotes"),
    (r"\u00a0", "it holds a no-break space"),
    (r"=\s*(?:True|False|TRUE|FALSE)\b", "write true or false in lower case"),
    (r"=\s*[^\s\"'\[{\d]", "text needs quotes"),
    (r'"[^"]*\\', "put text with a backslash in single quotes"),
    (r"^[^=\[]*:", "write NAME = VALUE"),
)


class SettingsError(Exception):
    problem = ""  # for a wrong setting: the message without its file and line


def load_settings() -> Settings:
    """The file as it is now, so that an edit needs no restart."""
    return parse(paths.config_file(), read_text())


def read_text() -> str:
    path = paths.config_file()
    try:
        return read_user_file(path)
    except FileNotFoundError:
        return ""
    except OSError as error:
        raise SettingsError(f"{path}: {error.strerror}") from None
    except ValueError as error:
        raise SettingsError(f"{path}: {error}") from None


@lru_cache(maxsize=1)
def parse(path: str, text: str) -> Settings:
    try:
        return Settings.model_validate(tomllib.loads(text))
    except tomllib.TOMLDecodeError as error:
        raise SettingsError(f"{path}{_syntax_problem(str(error), text)}") from None
    except RecursionError:
        raise SettingsError(f"{path}: its lists or tables are nested too deeply") from None
    except ValidationError as error:
        problem = error.errors()[0]
        location = [str(part) for part in problem["loc"] if part != "[key]"]
        unknown = problem["type"] == "extra_forbidden"
        message = f"no such setting{suggestion(location[-1])}" if unknown else problem["msg"]
        message = message.removeprefix("Value error, ").removeprefix("Input ").partition(" or instance of")[0]
        # A key pasted on a line of its own, as in `sk-...= ""`, is no name to repeat.
        names = [part if re.fullmatch(r"\D{,24}|\d+|.*/.*|.{,12}", part) else "…" for part in location]
        message = f"{'.'.join(names)}: {message.replace('dictionary', 'table')}".removeprefix(": ")
        wrong = SettingsError(f"{path}{_line_of(location, text)}: {message}")
        wrong.problem = message
        raise wrong from None


def _syntax_problem(message: str, text: str) -> str:
    cause, _, place = message.rpartition(" (at ")
    lines = text.rstrip("\n").split("\n")
    number = min(int(found[1]), len(lines)) if (found := re.match(r"line (\d+)", place)) else len(lines)
    hint = next((f"; {hint}" for sign, hint in _TOML_HINTS if re.search(sign, lines[number - 1])), "")
    cause = "this is given twice" if re.search("overwrite|twice", cause) else cause[:1].lower() + cause[1:]
    return f", line {number}: {cause}{hint * ('twice' not in cause)}"


def suggestion(key: str) -> str:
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
