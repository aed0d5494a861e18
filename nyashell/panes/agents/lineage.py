"""Which process is the agent of a session, and whether a caller speaks for it or for a sub-agent."""

import contextlib
import itertools
import os
from typing import NamedTuple

import psutil

from nyashell.panes.agents.kinds import Kind, recognise


class Origin(NamedTuple):
    process: psutil.Process  # the outermost agent, or else the shell's job, or else the shell
    kind: Kind | None
    nested: bool = False  # the caller works for another agent, which that one started


def origin_of(caller: int, session: int) -> Origin | None:
    """None unless the caller runs in the session whose first process is ``session``."""
    with contextlib.suppress(psutil.Error):
        parents = psutil.Process(caller).parents()
        inside = list(itertools.takewhile(lambda parent: parent.pid != session, parents))[::-1]
        if not inside or len(inside) == len(parents):
            return None
        agents = [(depth, kind) for depth, process in enumerate(inside) if (kind := _kind_of(process))]
        if not agents:
            return Origin(inside[:2][-1], None)
        (depth, kind), inner = agents[0], agents[1:]
        # npm's script starts the real program as its child; a tool's command gets a group of its own.
        nested = any(
            (at, other) != (depth + number, kind)
            or os.getpgid(inside[at].pid) != os.getpgid(inside[depth].pid)
            for number, (at, other) in enumerate(inner, 1)
        )
        return Origin(inside[depth], kind, nested)
    return None


def find_agent(session: int) -> Origin | None:
    """The outermost agent that has the session's terminal."""
    with contextlib.suppress(psutil.Error):
        for process in psutil.Process(session).children(recursive=True):
            if (kind := _kind_of(process)) and not is_stopped(process) and process.terminal():
                return Origin(process, kind)
    return None


def is_running(process: psutil.Process) -> bool:
    with contextlib.suppress(psutil.Error):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


def is_stopped(process: psutil.Process) -> bool:
    with contextlib.suppress(psutil.Error):
        return process.status() == psutil.STATUS_STOPPED
    return False


def profile_option(origin: Origin) -> list[str]:
    """The option and value that chose a named profile. No other argument is ever kept."""
    with contextlib.suppress(psutil.Error):
        words = [part for word in origin.process.cmdline() for part in word.split("=", word.startswith("--"))]
        for option, value in itertools.pairwise(words):
            if origin.kind and option in origin.kind.profile_options:
                return [origin.kind.profile_options[0], value]
    return []


def _kind_of(process: psutil.Process) -> Kind | None:
    with contextlib.suppress(psutil.Error):
        return recognise(process.cmdline())
    return None
