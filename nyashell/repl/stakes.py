"""Measures what a command puts at risk, for the question. It only reads, and gives up on time."""

import asyncio
import contextlib
import glob
import os
import stat
import subprocess
import time
from collections.abc import Callable, Iterator, Mapping

from nyashell.repl.kube_context import describe_cluster
from nyashell.risk.verdict import Stake, Verdict
from nyashell.shell import queries
from nyashell.shell.live import LiveShell

BUDGET = 0.15
_WORKING_TIME = 0.12  # the rest is for saying what was found
_MAX_STAKES = 4
_NAMES_SHOWN = 3
_VERBS = {"deleted": "deletes", "changed": "changes"}


async def describe_stakes(shell: LiveShell, verdict: Verdict, host: str = "") -> list[str]:
    """With a ``host``, nothing on this machine is looked at."""
    stakes = verdict.stakes[:_MAX_STAKES]
    if host:
        return list(filter(None, map(_unmeasured, stakes)))
    deadline, notes = time.monotonic() + _WORKING_TIME, list[str]()
    with contextlib.suppress(Exception):  # late or failed, the question is still asked
        async with asyncio.timeout(BUDGET):
            needs_variables = any(stake.kind == "cluster" for stake in stakes)
            variables = await queries.variables(shell) if needs_variables else {}
            for index, stake in enumerate(stakes):
                share = time.monotonic() + (deadline - time.monotonic()) / (len(stakes) - index)
                notes.append(await asyncio.to_thread(_measure, stake, variables, share))
    notes += map(_unmeasured, stakes[len(notes) :])
    if more := len(verdict.stakes) - len(stakes):
        notes.append(f"and {_count(more, 'more command')}, not measured")
    return list(dict.fromkeys(filter(None, notes)))


def _unmeasured(stake: Stake) -> str:
    if stake.kind == "cluster":
        return describe_cluster(stake.words, None)
    if stake.kind not in _VERBS or not any(stake.words):
        return ""
    names = [
        os.path.normpath(word if word[0] == "~" else os.path.join(stake.directory or "", word))
        for word in filter(None, stake.words)
    ]
    return f"{_VERBS[stake.kind]} {_listed(names, len(names))} (not measured)"


def _measure(stake: Stake, variables: Mapping[str, str], deadline: float) -> str:
    if stake.directory is None:
        return _unmeasured(stake)
    directory = os.path.expanduser(stake.directory)
    if stake.kind == "cluster":
        files = (variables.get("KUBECONFIG") or "~/.kube/config").split(":")
        return describe_cluster(stake.words, files, directory)
    try:
        return (
            _files(stake, directory, deadline) if stake.kind in _VERBS else _git(stake, directory, deadline)
        )
    except (OSError, ValueError, subprocess.SubprocessError):
        return _unmeasured(stake)


def _files(stake: Stake, directory: str, deadline: float) -> str:
    names: list[str] = []
    for pattern in filter(None, stake.words):
        for name in glob.iglob(os.path.expanduser(pattern), root_dir=directory):
            names.append(os.path.join(directory, name))
            if time.monotonic() > deadline:
                break
    computed = " and more that is computed" if "" in stake.words else ""
    if not names:
        return "" if computed or not stake.words else "no file matches"
    count = size = 0
    whole = True
    for file_size in _sizes(list(dict.fromkeys(names)), lambda: time.monotonic() > deadline):
        whole &= file_size is not None
        count, size = count + (file_size is not None), size + (file_size or 0)
    shown = [_short(name) for name in sorted(names)[:_NAMES_SHOWN]]
    amount = f"{'' if whole else 'at least '}{_count(count, 'file')}, {_size(size)}"
    return f"{_VERBS[stake.kind]} {_listed(shown, len(names))}: {amount}{',' * bool(computed)}{computed}"


def _sizes(waiting: list[str], late: Callable[[], bool]) -> Iterator[int | None]:
    """Of each file, without following links; None for whatever could not be counted."""
    while waiting:
        if late():
            yield None
            return
        try:
            status = os.lstat(path := waiting.pop())
            if not stat.S_ISDIR(status.st_mode):
                yield status.st_size
                continue
            with os.scandir(path) as entries:
                for entry in entries:
                    if late():
                        yield None
                        return
                    if entry.is_dir(follow_symlinks=False):
                        waiting.append(entry.path)
                    else:
                        yield entry.stat(follow_symlinks=False).st_size
        except OSError:
            yield None


def _git(stake: Stake, directory: str, deadline: float) -> str:
    words = list(stake.words)
    while words[:1] == ["-C"] and len(words) > 2:
        directory, words = os.path.join(directory, os.path.expanduser(words[1])), words[2:]
    if words[0].startswith("-") or any("$" in word for word in words):
        return ""  # perhaps another repository
    operands = [word for word in words[1:] if not word.startswith("-")]
    if stake.kind == "untracked":
        letters = "".join(word for word in words if word.startswith("-") and not word.startswith("--"))
        if "e" in letters or any(word.startswith("--e") for word in words):
            return ""
        flags = [f"-{letter}" for letter in letters if letter in "dxXf"]
        listing = _ask_git(directory, deadline, "clean", "--dry-run", *flags, "--", *operands)
        names = [line.removeprefix("Would remove ") for line in listing if line.startswith("Would remove ")]
        found = f"deletes {_count(len(names), 'untracked path')}: {_listed(names, len(names))}"
        return found if names else "nothing untracked would be deleted"
    limited = words[0] == "restore" or "--" in words or "." in operands
    chosen = words[words.index("--") + 1 :] if "--" in words else operands if limited else []
    listing = _ask_git(directory, deadline, "status", "--porcelain", "--untracked-files=no", "--", *chosen)
    names = [line[3:] for line in listing]
    found = f"uncommitted changes in {_count(len(names), 'file')}: {_listed(names, len(names))}"
    return found if names else "no uncommitted changes"


def _ask_git(directory: str, deadline: float, *arguments: str) -> list[str]:
    # No lock that a kill could leave behind, and no monitor that the repository's settings could name.
    careful = ["--no-optional-locks", "-c", "core.fsmonitor=false", "-c", "core.quotePath=false"]
    return subprocess.run(
        ["git", *careful, *arguments],
        cwd=directory,
        env=os.environ | {"LC_ALL": "C"},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        errors="replace",
        timeout=max(deadline - time.monotonic(), 0),
        check=True,
    ).stdout.splitlines()


def _short(path: str) -> str:
    path, home = os.path.normpath(path), os.path.expanduser("~")
    return "~" + path[len(home) :] if f"{path}/".startswith(f"{home}/") else path


def _listed(names: list[str], total: int) -> str:
    more = f" and {total - _NAMES_SHOWN:,} more" if total > _NAMES_SHOWN else ""
    return ", ".join(names[:_NAMES_SHOWN]).replace("\n", "\\n") + more


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def _size(size: float) -> str:
    for unit in ("B", "kB", "MB", "GB"):
        if size < 1000:
            return f"{size:.{int(unit != 'B')}f} {unit}"
        size /= 1000
    return f"{size:.1f} TB"
