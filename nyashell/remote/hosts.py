"""The user's SSH hosts. OpenSSH itself resolves them, because paramiko misreads real config files."""

import contextlib
import glob
import os
import pwd
import re
import subprocess
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path

from nyashell.remote.errors import RemoteError

_RESOLVE_TIMEOUT = 10
_MAX_INCLUDE_DEPTH = 16
_DESTINATION = re.compile(r"(?:ssh://)?(?:([\w.@+-]+)@)?(\w[\w.-]*|\[[\w:.%]+\])(?::(\d+))?")


@dataclass(frozen=True)
class Host:
    name: str  # as the user gave it
    options: Mapping[str, Sequence[str]]
    environment: Mapping[str, str]

    def get(self, option: str, default: str = "") -> str:
        value = self.options.get(option, [default])[0]
        return default if value == "none" else value

    def allows(self, option: str) -> bool:
        return self.get(option) not in ("", "no", "false")

    def paths(self, option: str) -> list[Path]:
        values = [value for value in self.options.get(option, ()) if value != "none"]
        names = values if option in ("identityfile", "certificatefile") else " ".join(values).split()
        return [Path(self._in_home(self.expand(name))) for name in names]

    def expand(self, text: str) -> str:
        """Fills in the %-tokens and ${VARIABLES} that ``ssh -G`` leaves as written."""
        tokens = {
            "%": "%",
            "d": os.path.expanduser("~"),
            "h": self.get("hostname"),
            "i": str(os.getuid()),
            "k": self.get("hostkeyalias", self.get("host")),
            "l": os.uname().nodename,
            "n": self.get("host"),
            "p": self.get("port"),
            "r": self.get("user"),
            "u": pwd.getpwuid(os.getuid()).pw_name,
        }
        return re.sub(
            r"%(.)|\$\{(\w+)\}",
            lambda found: (
                tokens.get(found[1], found[0]) if found[1] else self.environment.get(found[2], found[0])
            ),
            text,
        )

    @staticmethod
    def _in_home(path: str) -> str:
        # OpenSSH takes ~ from the password database; our settings, like the shell, take it from $HOME.
        default_folder = f"{pwd.getpwuid(os.getuid()).pw_dir}/.ssh/"
        return os.path.expanduser(
            "~/.ssh/" + path.removeprefix(default_folder) if path.startswith(default_folder) else path
        )


def resolve(name: str, config: str, environment: Mapping[str, str], jumps: str = "") -> Host:
    """``name`` is ``[USER@]HOST[:PORT]``. ``jumps`` overrides its ProxyJump."""
    if not (found := _DESTINATION.fullmatch(name)):
        raise RemoteError(f"{name!r} is not a host name")
    user, host, port = found.groups()
    given = {"-F": _config_argument(config), "-l": user, "-p": port, "-J": jumps}
    flags = [word for flag, value in given.items() if value for word in (flag, value)]
    try:
        done = subprocess.run(
            ["ssh", "-G", "-T", *flags, "--", host.strip("[]")],
            env=environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=_RESOLVE_TIMEOUT,
            check=False,
        )
    except FileNotFoundError:
        raise RemoteError("reading your SSH settings needs OpenSSH's ssh; install its client") from None
    except subprocess.TimeoutExpired:
        raise RemoteError(f"{name}: `ssh -G` did not finish; does a `Match exec` hang?") from None
    if done.returncode:
        raise RemoteError(f"{name}: {done.stderr.strip().partition(chr(10))[0].strip()}")
    options: dict[str, list[str]] = {}
    for line in done.stdout.splitlines():
        option, _, value = line.partition(" ")
        options.setdefault(option, []).append(value)
    return Host(name, options, environment)


def _config_argument(config: str) -> str:
    path = os.path.expanduser(config)
    if path == f"{pwd.getpwuid(os.getuid()).pw_dir}/.ssh/config":
        return ""  # naming it would make ssh skip the system's file
    return "none" if config == "~/.ssh/config" and not os.path.exists(path) else path


def configured_names(config: str) -> list[str]:
    return list(filter(_DESTINATION.fullmatch, _host_patterns(config)))


def is_configured(name: str, config: str) -> bool:
    """Whether a Host line names it, other than one that names everything."""
    host = name.rpartition("@")[2]
    return any(pattern != "*" and fnmatchcase(host, pattern) for pattern in _host_patterns(config))


def is_address(name: str) -> bool:
    """Whether it can only be meant as a host, with or without an entry."""
    return bool(_DESTINATION.fullmatch(name)) and ("@" in name or "." in name or name == "localhost")


def _host_patterns(config: str, depth: int = 0) -> list[str]:
    """OpenSSH has no way to list them."""
    names: list[str] = []
    with contextlib.suppress(OSError, UnicodeError):
        text = Path(config).expanduser().read_text(encoding="utf-8-sig")
        for keyword, rest in re.findall(r"(?im)^[ \t]*(host|include)[ \t=]+([^#\n]*)", text):
            words = [word.strip('"') for word in re.findall(r'"[^"]*"|\S+', rest)]
            if keyword.lower() == "host":
                names += words
            elif depth < _MAX_INCLUDE_DEPTH:
                for word in words:
                    pattern = os.path.join(os.path.expanduser("~/.ssh"), os.path.expanduser(word))
                    for path in sorted(glob.glob(pattern)):
                        names += _host_patterns(path, depth + 1)
    return list(dict.fromkeys(names))
