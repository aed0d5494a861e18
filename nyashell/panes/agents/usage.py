"""Reads the stored account limits, and asks Codex for its own."""

import asyncio
import contextlib
import json
import os
import signal
import time
from pathlib import Path
from typing import Any

from nyashell import __version__
from nyashell.panes.agents.files import VERSION
from nyashell.panes.agents.kinds import AgentError
from nyashell.panes.agents.limits import keep_limits, limits_file, limits_folder, window

_FRESH_SECONDS = 300
_PATIENCE = 10


def stored_limits() -> list[dict[str, Any]]:
    """One row a window."""
    rows = []
    for file in sorted(Path(limits_folder()).glob("*.json")):
        with contextlib.suppress(OSError, ValueError, LookupError, TypeError):  # the next update mends it
            record = json.loads(file.read_bytes())
            about = {name: record[name] for name in ("agent", "profile", "updated")}
            rows += [about | one for one in record["windows"] if record["version"] == VERSION]
    return rows


def codex_is_fresh() -> bool:
    file = Path(limits_file("codex", os.environ.get("CODEX_HOME", "")))
    return file.exists() and time.time() - file.stat().st_mtime < _FRESH_SECONDS


def refresh_codex() -> None:
    try:
        limits = asyncio.run(_ask_codex())["rateLimits"]
        windows = [
            window(_span(row.get("windowDurationMins")) or name, row.get("usedPercent"), row.get("resetsAt"))
            for name in ("primary", "secondary")
            if (row := limits.get(name))
        ]
        keep_limits("codex", os.environ.get("CODEX_HOME", ""), windows)
    except TimeoutError:
        raise AgentError(f"Codex did not answer within {_PATIENCE} s") from None
    except OSError as error:
        raise AgentError(f"Codex: {error}") from None
    except (ValueError, LookupError, TypeError, AttributeError):
        raise AgentError("Codex gave an answer that is not understood; is it up to date?") from None


async def _ask_codex() -> Any:
    """Through its own app server, so that its credentials are never read here."""
    pipe, nowhere = asyncio.subprocess.PIPE, asyncio.subprocess.DEVNULL
    server = await asyncio.create_subprocess_exec(
        "codex", "app-server", stdin=pipe, stdout=pipe, stderr=nowhere, start_new_session=True, limit=1 << 22
    )

    def send(**message: object) -> None:
        assert server.stdin
        server.stdin.write(json.dumps(message).encode() + b"\n")

    async def call(number: int, **message: object) -> Any:
        assert server.stdout
        send(id=number, **message)
        while (reply := json.loads(await server.stdout.readline())).get("id") != number or "method" in reply:
            pass
        if "error" in reply:
            raise AgentError(f"Codex: {reply['error']['message']}")
        return reply["result"]

    try:
        async with asyncio.timeout(_PATIENCE):
            await call(
                1, method="initialize", params={"clientInfo": {"name": "nyashell", "version": __version__}}
            )
            send(method="initialized")
            return await call(2, method="account/rateLimits/read")
    finally:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(server.pid, signal.SIGKILL)
        await server.wait()


def _span(minutes: int | None) -> str:
    for size, unit in ((1440, "day"), (60, "hour"), (1, "minute")):
        if minutes and minutes % size == 0:
            return f"{minutes // size} {unit}{'s' * (minutes != size)}"
    return ""
