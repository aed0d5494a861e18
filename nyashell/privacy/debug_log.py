"""The log that ``--debug`` writes. It holds kinds, times and errors, never commands, output or answers."""

import logging
import os
import platform
from collections.abc import Mapping
from logging.handlers import RotatingFileHandler
from typing import Any

from nyashell import __version__
from nyashell.config import paths
from nyashell.privacy.redactor import Redactor

MAX_BYTES = 1 << 20  # and as much again in debug.log.1
_LONGEST_RECORD = 20_000


class _RedactedFile(RotatingFileHandler):
    def __init__(self, path: str) -> None:
        super().__init__(path, maxBytes=MAX_BYTES, backupCount=1, encoding="utf-8")
        self.redactor = Redactor()
        self.setFormatter(logging.Formatter("%(asctime)s %(process)d %(name)s: %(message)s"))

    def _open(self) -> Any:
        paths.create_private(self.baseFilename)
        return super()._open()

    def format(self, record: logging.LogRecord) -> str:
        return self.redactor.redact(super().format(record))[:_LONGEST_RECORD]

    def handleError(self, record: logging.LogRecord) -> None:
        """A full disk loses the record. The default would print it, unredacted."""


def start() -> str:
    """Returns what to tell the user."""
    path = paths.data_file("debug.log")
    try:
        file = _RedactedFile(path)
    except OSError as error:
        return f"cannot write {path}: {error.strerror}"
    file.redactor.learn_variables(os.environ)
    logger = logging.getLogger("nyashell")
    logger.setLevel(logging.DEBUG)
    for name in ("nyashell", "asyncio"):
        logging.getLogger(name).addHandler(file)
    logger.debug("version %s, Python %s, %s", __version__, platform.python_version(), platform.platform())
    return f"logging to {path}"


def learn(variables: Mapping[str, str]) -> None:
    """The live shell's secrets, which this process's environment may lack."""
    for handler in logging.getLogger("nyashell").handlers:
        if isinstance(handler, _RedactedFile):
            handler.redactor.learn_variables(variables)
