"""Where tools act. A target serves one run or MCP connection, and knows nothing of policy."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import NamedTuple, Protocol

from nyashell.risk.verdict import Verdict
from nyashell.shell.blocks import Block


class TargetError(Exception):
    """The target cannot be found, reached or used just now. The text says why, and what to do."""


class FileFacts(NamedTuple):
    name: str
    mode: int  # as in stat: the kind of file and its permissions
    size: int
    modified: float


class InputState(NamedTuple):
    """What a running command's terminal says about it."""

    reading: bool | None = None  # blocked on reading the terminal; None if there is no telling
    echo: bool = True
    canonical: bool = True


@dataclass
class Execution:
    """One approved command. The target fills ``block`` in, and may attach a terminal to it."""

    block: Block
    background: bool
    on_output: Callable[[], None]
    send_keys: Callable[[bytes], None] | None = None
    input_state: Callable[[], InputState] = InputState


class Target(Protocol):
    """The file methods raise OSError; any method may raise TargetError."""

    @property
    def name(self) -> str: ...

    @property
    def directory(self) -> str:
        """Where the next command starts, and what a relative path is relative to."""

    async def describe(self) -> Mapping[str, str]:
        """Facts for get_environment, such as system, user and shell."""

    async def judge(self, command: str) -> Verdict: ...

    async def run(self, execution: Execution) -> None:
        """Add output to the block and finish it; None is an unknown status. Cancelling stops the command."""

    async def resolve(self, path: str) -> str:
        """The absolute path, with ~ and links followed."""

    async def list_directory(self, path: str) -> list[FileFacts]: ...

    async def stat(self, path: str) -> FileFacts: ...

    async def read(self, path: str, offset: int, size: int) -> bytes: ...

    async def close(self) -> None:
        """The run has ended."""
