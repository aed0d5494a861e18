"""How a subcommand ends."""

from enum import IntEnum


class Status(IntEnum):
    DONE = 0
    FAILED = 1
    USAGE = 2
    BLOCKED = 3
    TIMED_OUT = 124
    INTERRUPTED = 130


class CommandError(Exception):
    def __init__(self, message: str, status: Status = Status.FAILED) -> None:
        super().__init__(message)
        self.status = status
