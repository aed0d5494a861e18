"""Which program is the real shell, and the process state it should inherit."""

import os
import signal
import sys


class NoShellError(Exception):
    pass


def find_real_shell(requested: str | None = None) -> str:
    """``--shell``, else $NYASHELL_SHELL, else $SHELL, else bash or sh; never nyashell itself."""
    chosen = requested or os.environ.get("NYASHELL_SHELL")
    if chosen and not _locate(chosen):
        raise NoShellError(f"cannot run the shell {chosen!r}: no such program")
    for name in (chosen, os.environ.get("SHELL"), "bash", "/bin/sh"):
        path = name and _locate(name)
        if path and not is_nyashell(path):
            return launcher_setting(path, "real") or path
    raise NoShellError("found no shell to run; name one with --shell")


def is_nyashell(path: str) -> bool:
    return os.path.basename(os.path.realpath(path)).startswith("nyashell")


def launcher_setting(path: str, name: str) -> str | None:
    """A value from the top of our login launcher. None if ``path`` is anything else."""
    try:
        with open(path, "rb") as file:
            head = file.read(4096)
    except OSError:
        return None
    if not head.startswith(b"#!/bin/sh\n# nyashell login launcher"):
        return None
    import shlex

    value = os.fsdecode(head).partition(f"\n{name}=")[2].partition("\n")[0]
    return "".join(shlex.split(value))


def _locate(name: str) -> str | None:
    # shutil.which would add its import time to every `nyashell -c`.
    paths = [name] if "/" in name else [os.path.join(folder, name) for folder in os.get_exec_path()]
    return next((path for path in paths if os.path.isfile(path) and os.access(path, os.X_OK)), None)


def inherited_environment() -> dict[str, str]:
    """Our environment, less the LC_CTYPE that Python gives itself under the C locale."""
    environment = dict(os.environ)
    coerced = sys.flags.utf8_mode and "PYTHONUTF8" not in environment
    if coerced and environment.get("LC_CTYPE") in ("C.UTF-8", "C.utf8", "UTF-8"):
        del environment["LC_CTYPE"]
    return environment


def restore_signals() -> None:
    """Python ignores these, and an ignored signal stays ignored in every program the shell runs."""
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
