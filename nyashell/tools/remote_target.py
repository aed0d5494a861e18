"""An SSH host as a target: commands in a shell there, files over SFTP."""

import asyncio
import os
import posixpath
import shlex
from collections.abc import Callable, Mapping
from typing import TypeVar

from nyashell.privacy.redactor import Redactor
from nyashell.remote.connection import Connection
from nyashell.remote.errors import RemoteError
from nyashell.remote.files import Attributes, RemoteFiles
from nyashell.remote.pool import in_thread
from nyashell.remote.shell import RemoteShell
from nyashell.risk.verdict import Verdict
from nyashell.shell import queries
from nyashell.shell.live import ShellExitedError, StepScope
from nyashell.tools.shell_target import ShellTarget
from nyashell.tools.target import Execution, FileFacts, TargetError

T = TypeVar("T")
_SIZE = os.terminal_size((200, 50))
_START_TIMEOUT = 30


class RemoteTarget(ShellTarget):
    shell: RemoteShell

    def __init__(self, name: str, shell: RemoteShell, redactor: Redactor | None = None) -> None:
        super().__init__(name, shell, redactor)
        self._files = RemoteFiles(shell.connection)
        self._spare: RemoteShell | None = None

    @classmethod
    async def open(cls, connection: Connection, redactor: Redactor | None) -> "RemoteTarget":
        """With a private shell, which ends with the run."""
        shell = await _private_shell(connection)
        if redactor:
            redactor.learn_variables(await queries.variables(shell))
        return cls(connection.name, shell, redactor)

    async def describe(self) -> Mapping[str, str]:
        user = "root" if self.shell.connection.host.get("user") == "root" else "not root"
        return {**await super().describe(), "system": self.shell.system, "user": user, "reached": "over SSH"}

    async def judge(self, command: str, *more: str) -> Verdict:
        try:
            return await super().judge(command, *more)
        except ShellExitedError:
            raise TargetError(f"it was not run: {self.shell.connection.lost()}") from None

    async def run(self, execution: Execution) -> None:
        if self.shell.exited:
            raise TargetError(f"it was not run: {self.shell.connection.lost()}")
        running = asyncio.create_task(
            self._run_apart(execution) if execution.background else super().run(execution)
        )
        try:
            await asyncio.shield(running)
        except ShellExitedError:
            execution.block.finish(None)
            execution.block.output.add(
                f"\n[{self.shell.connection.lost()}; the command may still be running]".encode()
            )
        except asyncio.CancelledError:
            self.shell.connection.expect_sign_of_life()  # or stopping would wait on a dead link
            running.cancel()
            await asyncio.gather(running, return_exceptions=True)
            raise

    async def _run_apart(self, execution: Execution) -> None:
        self._spare = self._spare or await _private_shell(self.shell.connection)
        if not self._scope.script:
            self._scope = StepScope(
                os.fsencode(f"builtin cd -- {shlex.quote(self.directory)}"), self.directory
            )
        await self._spare.run_step(execution.block, self._scope, lambda: None)
        self.directory = self._scope.directory

    async def resolve(self, path: str) -> str:
        return await _reach(lambda: self._files.resolve(path, self.directory))

    async def list_directory(self, path: str) -> list[FileFacts]:
        return [_facts(entry.filename, entry) for entry in await _reach(lambda: self._files.list(path))]

    async def stat(self, path: str) -> FileFacts:
        return _facts(posixpath.basename(path), await _reach(lambda: self._files.stat(path)))

    async def read(self, path: str, offset: int, size: int) -> bytes:
        def read() -> bytes:
            with self._files.open(path) as file:
                file.seek(offset)
                return file.read(size)

        return await _reach(read)

    async def close(self) -> None:
        for shell in (self._spare, self.shell):
            if shell and not shell.origin:
                shell.transport.close()


async def _private_shell(connection: Connection) -> RemoteShell:
    try:
        shell = await RemoteShell.start(connection, _SIZE)
    except RemoteError as error:
        raise TargetError(str(error)) from None
    try:
        await asyncio.wait_for(shell.until_idle(), _START_TIMEOUT)
    except BaseException as error:
        shell.transport.close()
        if isinstance(error, ShellExitedError | TimeoutError):
            raise TargetError(
                f"{connection.name}: the shell gave no prompt; does a start-up file exit or ask?"
            ) from None
        raise
    return shell


async def _reach(call: Callable[[], T]) -> T:
    try:
        return await in_thread(call)
    except RemoteError as error:
        raise TargetError(str(error)) from None


def _facts(name: str, found: Attributes) -> FileFacts:
    return FileFacts(name, found.st_mode or 0, found.st_size or 0, found.st_mtime or 0)
