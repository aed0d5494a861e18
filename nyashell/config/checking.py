"""Checks the settings when a shell starts, without loading pydantic for a file that passed before."""

import contextlib
import os

from nyashell import __version__
from nyashell.config import paths


def settings_problem() -> str:
    stamp, record = "", paths.data_file("settings-checked")
    with contextlib.suppress(OSError, ValueError):
        file = os.stat(paths.config_file())
        stamp = f"{__version__} {file.st_ino} {file.st_size} {file.st_ctime_ns}"
        with open(record, encoding="utf-8") as passed:
            if passed.read() == stamp:
                return ""
    from nyashell.config.loading import SettingsError, load_settings

    try:
        load_settings()
    except SettingsError as error:
        return str(error)
    with contextlib.suppress(OSError):
        paths.replace_file(record, stamp)
    return ""
