"""What an agent's hook runs: hands the event on stdin to the session around it. Keep its imports light."""

import json
import os
import sys

_TEXT_LENGTH = 16_000
_INPUT_BYTES = 64 << 20
_UNUSED = ("tool_response", "toolResult")
_PATIENCE = 2.0


def main() -> None:
    event = json.loads(sys.stdin.buffer.read(_INPUT_BYTES))
    if sys.argv[1] == "status-line":
        from nyashell.panes.agents.limits import keep_status_line

        keep_status_line(event)
        return
    from nyashell.sessions.registry import enclosing_session

    if session := enclosing_session(os.getpid()):
        from nyashell.panes.calls import call

        # Of the environment, only what may name the folder of a profile.
        folders = {name: value for name, value in os.environ.items() if name.endswith(("_DIR", "_HOME"))}
        # Waiting keeps the events in order, and this process alive while its ancestry is checked.
        call(session, "agent.hook", _PATIENCE, provider=sys.argv[1], event=_cut(event), folders=folders)


def _cut(value: object) -> object:
    if isinstance(value, dict):
        return {name: _cut(item) for name, item in value.items() if name not in _UNUSED}
    if isinstance(value, list):
        return [_cut(item) for item in value[:100]]
    if isinstance(value, str) and len(value) > _TEXT_LENGTH:
        return value[:_TEXT_LENGTH].rpartition(" ")[0]  # half a secret would not be recognised
    return value
