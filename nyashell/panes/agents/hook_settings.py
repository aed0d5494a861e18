"""Puts our hooks and status line into the text of an agent's JSON settings, and takes them out."""

import re
from typing import Any

from nyashell.panes.agents import jsonc
from nyashell.panes.agents.kinds import Kind

_TIMEOUT_SECONDS = 3  # the most that Codex allows for some events
_LAUNCHER = r"(?:'.*/nyashell/agent-hook'|\S*/nyashell/agent-hook)"
_OUR_HOOK = re.compile(rf"{_LAUNCHER} [a-z]+")
_OUR_STATUS_LINE = re.compile(rf"{_LAUNCHER} status-line (?:>/dev/null|\| \( (?s:(.*))\n\))")


def with_hooks(text: str, kind: Kind, launcher: str) -> str:
    """``launcher`` is quoted for a shell."""
    hook = {"type": "command", "command": f"{launcher} {kind.name}", "timeout": _TIMEOUT_SECONDS}
    if "hooks" not in _checked(text, kind):
        text = jsonc.append(text, [], {}, "hooks")
    for event in kind.hooks:
        groups = jsonc.read(text)["hooks"].get(event)
        if groups is None:
            text = jsonc.append(text, ["hooks"], [{"hooks": [hook]}], event)
        elif places := _our_places(groups):
            group, index = places[0]
            text = jsonc.replace(text, ["hooks", event, group, "hooks", index, "command"], hook["command"])
        else:
            text = jsonc.append(text, ["hooks", event], {"hooks": [hook]})
    return _with_status_line(text, launcher) if kind.status_line else text


def without_hooks(text: str, kind: Kind, kept: list[str]) -> str:
    """What our going leaves empty goes too, unless ``kept`` names it."""
    settings = _checked(text, kind)
    for event in kind.hooks:
        groups = settings.get("hooks", {}).get(event, [])
        for group, index in reversed(_our_places(groups)):
            text = jsonc.remove(text, ["hooks", event, group, "hooks", index])
            left = jsonc.read(text)["hooks"]
            if not left[event][group]["hooks"]:
                text = jsonc.remove(text, ["hooks", event, group])
                if len(left[event]) == 1 and event not in kept:
                    text = jsonc.remove(text, ["hooks", event])
                    if len(left) == 1 and "hooks" not in kept:
                        text = jsonc.remove(text, ["hooks"])
    if kind.status_line and (ours := _OUR_STATUS_LINE.fullmatch(_status_command(settings))):
        if ours[1] is None:
            return jsonc.remove(text, ["statusLine"])
        return jsonc.replace(text, ["statusLine", "command"], ours[1])
    return text


def empty_parts(text: str, kind: Kind) -> list[str]:
    """The containers that the user's file has with nothing in them."""
    hooks = _checked(text, kind).get("hooks")
    return ["hooks"] if hooks == {} else [event for event, groups in (hooks or {}).items() if groups == []]


def _with_status_line(text: str, launcher: str) -> str:
    settings = jsonc.read(text)
    if "statusLine" not in settings:
        line = {"type": "command", "command": f"{launcher} status-line >/dev/null"}
        return jsonc.append(text, [], line, "statusLine")
    if not (own := _status_command(settings)):
        raise jsonc.JsoncError("statusLine has no command to keep")
    if ours := _OUR_STATUS_LINE.fullmatch(own):
        own = ours[1]
    # The launcher passes its input on, so the user's command sees what it saw before.
    rest = f"| ( {own}\n)" if own else ">/dev/null"
    return jsonc.replace(text, ["statusLine", "command"], f"{launcher} status-line {rest}")


def _status_command(settings: dict[str, Any]) -> str:
    line = settings.get("statusLine")
    command = line.get("command") if isinstance(line, dict) else None
    return command if isinstance(command, str) else ""


def _checked(text: str, kind: Kind) -> dict[str, Any]:
    settings = jsonc.read(text)
    if not isinstance(settings, dict):
        raise jsonc.JsoncError("it should hold one JSON object")
    if not isinstance(hooks := settings.get("hooks", {}), dict):
        raise jsonc.JsoncError("hooks should be an object")
    for event in kind.hooks:
        if not isinstance(hooks.get(event, []), list):
            raise jsonc.JsoncError(f"hooks.{event} should be a list")
    return settings


def _our_places(groups: list[Any]) -> list[tuple[int, int]]:
    return [
        (number, index)
        for number, group in enumerate(groups)
        if isinstance(group, dict) and isinstance(group.get("hooks"), list)
        for index, hook in enumerate(group["hooks"])
        if isinstance(hook, dict) and _OUR_HOOK.fullmatch(str(hook.get("command")))
    ]
