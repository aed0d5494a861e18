"""Account limits as last seen, one file an agent and profile. Light enough for the status line's hook."""

import os
import time

from nyashell.config import paths
from nyashell.panes.agents.files import write_record

_CLAUDE_WINDOWS = {"five_hour": "5 hours", "seven_day": "7 days"}


def limits_folder() -> str:
    return paths.data_file("usage")


def limits_file(agent: str, profile: str) -> str:
    return os.path.join(limits_folder(), f"{agent}{profile.replace('/', '%')[-200:]}.json")


def window(name: str, used: object, resets: object) -> dict[str, object] | None:
    """``resets`` is in Unix seconds."""
    if not isinstance(used, int | float) or not 0 <= used < 1e6:
        return None
    when = int(resets * 1000) if isinstance(resets, int | float) and 0 < resets < 1e11 else None
    return {"window": name, "used_percent": used, "resets": when}


def keep_limits(agent: str, profile: str, windows: list[dict[str, object] | None]) -> None:
    """No data leaves what was seen before, with its own time."""
    if found := [one for one in windows if one]:
        record = {"agent": agent, "profile": profile, "updated": int(time.time() * 1000), "windows": found}
        write_record(limits_file(agent, profile), record)


def keep_status_line(status: dict[str, object]) -> None:
    limits = status.get("rate_limits")
    windows = [
        window(_CLAUDE_WINDOWS.get(name) or str(name), row.get("used_percentage"), row.get("resets_at"))
        for name, row in (limits.items() if isinstance(limits, dict) else ())
        if isinstance(row, dict)
    ]
    keep_limits("claude", os.environ.get("CLAUDE_CONFIG_DIR", ""), windows)
