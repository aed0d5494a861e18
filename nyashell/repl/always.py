"""The kinds of typed command that the user has answered "always" to. All sessions share them."""

import json

from nyashell.config import paths

_FILE = "always.json"


class UnusableError(Exception):
    pass


def load() -> list[str]:
    path = paths.data_file(_FILE)
    try:
        with open(path, encoding="utf-8-sig") as file:
            stored = json.load(file)
    except FileNotFoundError:
        return []
    except (OSError, ValueError) as error:
        raise UnusableError(f"{path} cannot be read ({error}); :always revoke all starts it anew") from None
    match stored:
        case {"version": 1, "approvals": list(names)} if all(isinstance(name, str) for name in names):
            return names
    raise UnusableError(f"{path} is not a version 1 list of approvals; :always revoke all starts it anew")


def save(names: list[str]) -> None:
    path = paths.data_file(_FILE)
    try:
        paths.replace_file(path, json.dumps({"version": 1, "approvals": list(dict.fromkeys(names))}))
    except OSError as error:
        raise UnusableError(f"{path} cannot be written: {error.strerror}") from None
