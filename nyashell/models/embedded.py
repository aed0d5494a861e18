"""The model that runs inside nyashell: one private server process, shared by all of the user's shells.

Three files sit beside its socket. The server holds a lock on ``alive``. Clients hold a shared lock on
``busy`` during a request, and touch it. ``starting`` lets one client at a time start a server.
"""

import contextlib
import fcntl
import hashlib
import importlib.util
import os
import socket
import stat
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from nyashell.config.loading import SettingsError
from nyashell.config.settings import LocalSettings
from nyashell.models.task import ModelError

REPOSITORY, FILE_NAME, SIZE = "ggml-org/SmolLM3-3B-GGUF", "SmolLM3-Q4_K_M.gguf", "1.9 GB"
_START_TIMEOUT = 300


def require_extra(module: str = "xllamacpp") -> None:
    if not importlib.util.find_spec(module):
        raise SettingsError(
            "the embedded model needs the `local` extra; install nyashell again from its folder, "
            "as in `pipx install --force '.[local]'`"
        )


def checked_model_file(name: str) -> Path:
    path = Path(os.path.abspath(os.path.expanduser(name)))
    try:
        with path.open("rb") as file:
            magic = file.read(4)
    except OSError as error:
        raise SettingsError(f"{path}: {error.strerror}") from None
    if magic != b"GGUF":
        raise SettingsError(f"{path}: is not a GGUF model file")
    return path


def model_id(file: str) -> str:
    return Path(file).stem.lower()


def download() -> Path:
    """Into Hugging Face's own cache, with its progress bar. A broken download resumes."""
    require_extra("huggingface_hub")
    from huggingface_hub import hf_hub_download

    try:
        return checked_model_file(hf_hub_download(REPOSITORY, FILE_NAME))
    except Exception as error:
        cause = str(error).strip().partition("\n")[0]
        raise ModelError(
            f"cannot download {REPOSITORY}: {cause}\nWith a GGUF file, use `nyashell setup --file PATH`."
        ) from None


class Server:
    def __init__(self, settings: LocalSettings) -> None:
        require_extra()
        self._settings = settings
        self._model = checked_model_file(settings.file or "")
        identity = hashlib.sha256(os.fsencode(f"{self._model} {settings.context_window}")).hexdigest()[:12]
        self._base = _private_folder() / identity
        self.socket = f"{self._base}.sock"

    @contextlib.contextmanager
    def in_use(self) -> Iterator[None]:
        with open(f"{self._base}.busy", "a") as busy:
            fcntl.flock(busy, fcntl.LOCK_SH)
            try:
                yield
            finally:
                os.utime(busy.fileno())

    def ensure_running(self) -> None:
        """Blocks until the model is loaded."""
        with open(f"{self._base}.starting", "a") as starting, open(f"{self._base}.alive", "a") as alive:
            fcntl.flock(starting, fcntl.LOCK_EX)
            try:
                fcntl.flock(alive, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                pass
            else:
                self._start(alive.fileno())
        deadline = time.monotonic() + _START_TIMEOUT
        while not self._is_ready():
            if not self._is_alive() or time.monotonic() > deadline:
                raise ModelError(f"{self._model} did not load; {self._base}.log says why")
            time.sleep(0.05)

    def _start(self, alive: int) -> None:
        Path(self.socket).unlink(missing_ok=True)
        arguments = [self._base, self._model, self._settings.context_window, self._settings.idle_seconds]
        with open(f"{self._base}.log", "w") as log:
            subprocess.run(  # it forks at once, so that it is no shell's child
                [sys.executable, "-m", "nyashell.models.embedded_server", *map(str, arguments)],
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                cwd="/",
                pass_fds=[alive],
                start_new_session=True,
            )

    def _is_alive(self) -> bool:
        with open(f"{self._base}.starting", "a") as starting, open(f"{self._base}.alive", "a") as alive:
            fcntl.flock(starting, fcntl.LOCK_EX)  # or another client would take this probe for a server
            try:
                fcntl.flock(alive, fcntl.LOCK_SH | fcntl.LOCK_NB)
            except BlockingIOError:
                return True
        return False

    def _is_ready(self) -> bool:
        with socket.socket(socket.AF_UNIX) as connection, contextlib.suppress(OSError):
            connection.settimeout(5)
            connection.connect(self.socket)
            connection.sendall(b"GET /health HTTP/1.0\r\n\r\n")
            return b" 200 " in connection.recv(64)
        return False


def _private_folder() -> Path:
    # Not the data folder: a socket's path must be short, and on a local disk.
    folder = Path(os.environ.get("XDG_RUNTIME_DIR") or tempfile.gettempdir(), f"nyashell-model-{os.getuid()}")
    folder.mkdir(mode=0o700, exist_ok=True)
    status = folder.lstat()
    if not stat.S_ISDIR(status.st_mode) or status.st_uid != os.getuid() or status.st_mode & 0o077:
        raise SettingsError(f"{folder} is not a private folder of yours; remove it, or set XDG_RUNTIME_DIR")
    return folder
