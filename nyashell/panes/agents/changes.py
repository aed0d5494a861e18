"""What an agent's directory holds for review."""

import subprocess

_LISTED = 200
_PATIENCE = 5


def git_changes(directory: str) -> dict[str, object] | None:
    """None outside a repository. ``files`` are lines of ``git status --short``."""
    if (status := _git(directory, "status", "--porcelain")) is None:
        return None
    files = status.splitlines()
    totals = _git(directory, "diff", "--no-ext-diff", "--no-textconv", "--shortstat", "HEAD") if files else ""
    return {"count": len(files), "files": files[:_LISTED], "summary": (totals or "").strip()}


def _git(directory: str, *arguments: str) -> str | None:
    # No lock that the agent's own git could trip over, and no monitor program of the repository's.
    git = ["git", "--no-optional-locks", "-c", "core.fsmonitor=false", "-c", "core.quotePath=false"]
    try:
        return subprocess.run(
            [*git, "-C", directory, *arguments],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            errors="replace",
            timeout=_PATIENCE,
            check=True,
        ).stdout
    except (OSError, subprocess.SubprocessError):
        return None
