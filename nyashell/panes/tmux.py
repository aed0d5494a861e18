"""The private tmux server: one for each home folder, started with the first pane and gone with the last."""

import os
import shutil
from collections.abc import Sequence

from nyashell.panes.scope import short_id
from nyashell.panes.service import NO_TMUX_SERVER
from nyashell.sessions.registry import SessionError, SessionRecord, private_root

#: Takes away the line that tmux prints as a viewer leaves.
ERASE_FAREWELL = b"\r\x1b[A\x1b[K"
_SIZE = ("-x", "120", "-y", "40")
_PATIENCE = 10.0


def program() -> str:
    if not (path := shutil.which("tmux")):
        raise SessionError(
            "panes need tmux, which is not installed. Install it with your package manager, such as "
            "`sudo apt install tmux`, `sudo dnf install tmux` or `brew install tmux`"
        )
    return path


def socket_path(home: str) -> str:
    return os.path.join(private_root(), f"tmux-{short_id(home)}")


def command_line(home: str, *words: str) -> list[str]:
    settings = os.path.join(os.path.dirname(__file__), "tmux.conf")
    return [program(), "-u", "-S", socket_path(home), "-f", settings, *words]


def run(home: str, *words: str) -> str:
    # The server outlives its first caller, so it must keep none of that caller's variables or folders.
    environment = {"PATH": os.defpath, "LANG": "C.UTF-8", "SHELL": "/bin/sh"}
    return _run(command_line(home, *words), environment)


def start(home: str, pane_id: str, argv: Sequence[str]) -> None:
    words = ("new-session", "-d", "-s", pane_id, *_SIZE, *argv)
    try:
        run(home, *words)
    except SessionError:  # the server may have been leaving with its last pane
        run(home, *words)


def target(pane_id: str) -> str:
    return f"={pane_id}:"


def is_open(home: str, pane_id: str) -> bool:
    try:
        run(home, "has-session", "-t", target(pane_id))
    except SessionError:
        return False
    return True


def capture(pane: SessionRecord, lines: int = 0) -> str:
    """The screen, or the last so many lines of it and what has scrolled away."""
    text = run(pane.home, "capture-pane", "-p", "-J", "-S", str(-lines), "-t", target(pane.pane))
    return "\n".join(line.rstrip() for line in text.rstrip().split("\n")[-lines:])


def viewers(pane: SessionRecord) -> list[str]:
    return run(pane.home, "list-clients", "-t", target(pane.pane), "-F", "#{client_name}").split()


def take_focus_changes(pane: SessionRecord) -> list[bool]:
    """True if a viewer has come since the last call, then whether one is there now."""
    where = ("-t", target(pane.pane))
    asking = ("display-message", "-p", *where, "#{?@visited,1 ,}#{session_attached}")
    counts = run(pane.home, *asking, ";", "set-option", *where, "@visited", "0").split()
    return [count != "0" for count in counts]


def viewer_command(pane: SessionRecord) -> list[str]:
    """Shows the pane until the user leaves it. Without $TMUX, it works inside the user's own tmux too."""
    return ["env", "-u", "TMUX", *command_line(pane.home, "attach-session", "-t", target(pane.pane))]


def open_in_users_tmux(pane: SessionRecord) -> bool:
    """In a new window, if this process runs inside the user's own tmux."""
    if os.environ.get("TMUX", NO_TMUX_SERVER) == NO_TMUX_SERVER:
        return False
    _run([program(), "new-window", "-n", pane.pane, *viewer_command(pane)], dict(os.environ))
    return True


def _run(argv: list[str], environment: dict[str, str]) -> str:
    import subprocess  # most +pane calls only need to know that tmux is there

    try:
        done = subprocess.run(
            argv, env=environment, cwd="/", stdin=subprocess.DEVNULL, capture_output=True, timeout=_PATIENCE
        )
    except subprocess.TimeoutExpired:
        raise SessionError("tmux does not answer") from None
    if done.returncode:
        raise SessionError(f"tmux: {done.stderr.decode(errors='replace').strip()}")
    return done.stdout.decode(errors="replace")
