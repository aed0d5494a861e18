"""Reads remote files over SFTP. Every call blocks. There is deliberately no way to write."""

import contextlib
import errno
import io
import posixpath
import stat
from collections.abc import Iterator
from typing import TYPE_CHECKING

import paramiko

from nyashell.remote.connection import Connection
from nyashell.remote.errors import RemoteError

if TYPE_CHECKING:
    from _typeshed import WriteableBuffer

Attributes = paramiko.SFTPAttributes


class RemoteFiles:
    """A fault of one file is an OSError, as it would be locally; a fault of the link is a RemoteError."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    def resolve(self, path: str, directory: str = "") -> str:
        """The absolute path, with ~ and links followed. SFTP starts in the home folder."""
        path = "." + path[1:] if path == "~" or path.startswith("~/") else posixpath.join(directory, path)
        with self._sftp() as sftp:
            return sftp.normalize(path or ".")

    def list(self, path: str) -> list[Attributes]:
        with self._sftp() as sftp:
            return sftp.listdir_attr(path)

    def stat(self, path: str) -> Attributes:
        with self._sftp() as sftp:
            return sftp.stat(path)

    @contextlib.contextmanager
    def open(self, path: str) -> Iterator[io.BufferedReader]:
        """Only the parts that are read cross the network."""
        with self._sftp() as sftp:
            facts = sftp.stat(path)
            if not stat.S_ISREG(facts.st_mode or 0):  # opening a pipe would hang the server
                raise OSError(errno.EINVAL, "Not a regular file")
            with sftp.open(path, "rb") as file:
                yield io.BufferedReader(_PipelinedFile(file, facts.st_size or 0))

    @contextlib.contextmanager
    def _sftp(self) -> Iterator[paramiko.SFTPClient]:
        connection = self._connection
        with connection.sftp_turn:
            try:
                yield connection.sftp()
            except TimeoutError:
                connection.close(f"no answer for {connection.timeout:g}s, so the connection was closed")
                raise connection.lost() from None
            except (EOFError, paramiko.SSHException, paramiko.SFTPError):
                connection.close()
                raise connection.lost() from None
            except UnicodeDecodeError:
                raise RemoteError(
                    f"{connection.name}: SFTP cannot handle a file name that is not UTF-8"
                ) from None
            except OSError as error:
                if not connection.is_open:
                    raise connection.lost() from None
                raise OSError(error.errno or errno.EIO, error.strerror or str(error)) from None


class _PipelinedFile(io.RawIOBase):
    """Asks for all the pieces of a read at once; paramiko would wait a round trip for each 32 KiB."""

    def __init__(self, file: paramiko.SFTPFile, size: int) -> None:
        self._file = file
        self._size = size
        self._position = 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET, /) -> int:
        self._position = offset + (0, self._position, self._size)[whence]
        return self._position

    def readinto(self, buffer: "WriteableBuffer", /) -> int:
        view = memoryview(buffer)
        if (wanted := min(len(view), self._size - self._position)) > 0:
            data = b"".join(self._file.readv([(self._position, wanted)]))
        else:  # files in /proc have no size
            self._file.seek(self._position)
            data = self._file.read(len(view))
        view[: len(data)] = data
        self._position += len(data)
        return len(data)
