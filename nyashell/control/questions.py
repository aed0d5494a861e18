"""For a gate with no terminal of its own: its question is put on a session's."""

from collections.abc import Callable
from dataclasses import asdict
from typing import Any

from nyashell.events import Step
from nyashell.risk.verdict import Level, Verdict
from nyashell.sessions.client import Connection
from nyashell.sessions.registry import SessionError, SessionRecord
from nyashell.tools.approval import Decision, NobodyToAskError, Request, User


class UserElsewhere(User):
    def __init__(self, caller: Callable[[], str], sessions: Callable[[], list[SessionRecord]]) -> None:
        self._caller = caller
        self._sessions = sessions

    async def approve(self, request: Request) -> Decision:
        verdict = [request.verdict.level, request.verdict.reason]
        fields = request._asdict() | {"step": asdict(request.step), "verdict": verdict}
        for session in self._sessions():
            connection = Connection(session)
            try:
                return Decision(*await connection.call("ask", caller=self._caller(), request=fields))
            except SessionError:
                continue
            finally:
                connection.close()
        raise NobodyToAskError(
            "it needs approval, and no nyashell session of this project is at its prompt to ask in; "
            "ask the user to open one, or to run it themselves"
        )


def read_request(fields: dict[str, Any]) -> Request:
    level, reason = fields["verdict"]
    return Request(**fields)._replace(step=Step(**fields["step"]), verdict=Verdict(Level(level), reason))
