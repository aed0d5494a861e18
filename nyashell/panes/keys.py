"""What ``+pane send`` may type, and into what."""

import contextlib
import re
import termios
from collections.abc import Sequence

import psutil

from nyashell.sessions.registry import SessionError
from nyashell.shell.local import LocalShell

MAX_TEXT_LENGTH = 1 << 16
_MAX_KEYS = 100
_KEYS = {
    "Enter": "\r",
    "Tab": "\t",
    "Escape": "\x1b",
    "Space": " ",
    "Backspace": "\x7f",
    "Up": "\x1b[A",
    "Down": "\x1b[B",
    "Right": "\x1b[C",
    "Left": "\x1b[D",
    "C-c": "\x03",
    "C-d": "\x04",
    "C-z": "\x1a",
}
STOPPING = ("\x03", "\x04")
_SHELLS = re.compile(r"(ba|da|a|z|k|mk|c|tc|fi|xon|pw|elvi)?sh|nu")
_GATEWAYS = (
    "su",
    "sudo",
    "doas",
    "ssh",
    "mosh-client",
    "telnet",
    "tmux",
    "screen",
    "zellij",
    "script",
    "nyashell",
)
_INTO_CONTAINER = re.compile(r"(docker|podman|nerdctl|kubectl|oc|lxc|incus) .* (\S*/)?(ba|a|z|fi)?sh( -\w+)*")
_ASKS_FOR_SECRET = re.compile(r"(password|passphrase|passcode|\bpin)\b[^:]*: *$", re.IGNORECASE)


def key_codes(text: str, names: Sequence[str]) -> list[str]:
    """Also checks the text: keys must be given by name."""
    if len(text) > MAX_TEXT_LENGTH or len(names) > _MAX_KEYS:
        raise SessionError(f"send takes at most {MAX_TEXT_LENGTH:,} characters and {_MAX_KEYS} keys")
    if re.search(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f]", text):
        raise SessionError("the text holds a control character; give keys by name")
    known = {name.lower(): code for name, code in _KEYS.items()} | {"esc": "\x1b"}
    try:
        return [known[re.sub(r"^ctrl[-+]", "c-", name.lower())] for name in names]
    except KeyError as error:
        raise SessionError(f"no key is called {str(error)[:40]}; there are {', '.join(_KEYS)}") from None


def after_typing(line: str, typed: Sequence[str]) -> str:
    """What a terminal would hold, given the line so far and more text and keys."""
    for piece in typed:
        if piece == "\x7f":
            line = line[:-1]
        elif piece == "\x03":
            line += "\n"
        elif piece[:1] not in ("\x1b", "\x04", "\x1a"):
            line += piece.replace("\r\n", "\n").replace("\r", "\n")
    return line


def unfinished_part(text: str) -> str:
    return re.split(r"(?<![\\|&])\n", text)[-1][-MAX_TEXT_LENGTH:]


def asks_for_secret(shell: LocalShell, last_line: str) -> bool:
    modes = termios.tcgetattr(shell.fd)[3]
    return not modes & termios.ECHO and bool(modes & termios.ICANON or _ASKS_FOR_SECRET.search(last_line))


def unguarded_shell(shell: LocalShell) -> str:
    """The name of a running program that would take typed lines as commands, if there is one."""
    parent = psutil.Process(shell.pid)
    for process in parent.children(recursive=True):
        with contextlib.suppress(psutil.Error):
            # Read in this order, a process that is just starting a program never passes for a shell.
            if not process.terminal() or _is_subshell(process, parent) or not (words := process.cmdline()):
                continue
            if takes_commands(name := process.name(), words[1:]):
                return name
    return ""


def _is_subshell(process: psutil.Process, shell: psutil.Process) -> bool:
    """Only a fork has the shell's first environment, as the hooks unset the nonce in it."""
    try:
        return process.environ() == shell.environ()
    except psutil.AccessDenied:
        return False


def takes_commands(name: str, arguments: Sequence[str]) -> bool:
    if not _SHELLS.fullmatch(name):
        return name.partition(":")[0] in _GATEWAYS or bool(
            _INTO_CONTAINER.fullmatch(" ".join([name, *arguments]))
        )
    remaining, letters = iter(arguments), ""
    for argument in remaining:
        if re.fullmatch(r"[-+]\w*[oO]|--(rcfile|init-file)", argument):
            next(remaining, "")
        elif not argument.startswith(("-", "+")):  # a script, or the text for -c
            return "s" in letters or argument in ("/dev/stdin", "/dev/tty")
        elif not argument.startswith("--"):
            letters += argument
    return True
