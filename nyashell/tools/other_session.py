"""Another live session as a target. A call goes through that session's own gate, and asks on its terminal."""

from typing import NamedTuple

from nyashell.config.settings import Policy
from nyashell.sessions.client import Connection
from nyashell.sessions.registry import SessionError, SessionRecord
from nyashell.tools.catalogue import Arguments
from nyashell.tools.outcome import Outcome
from nyashell.tools.target import TargetError


class Caller(NamedTuple):
    name: str  # for the audit log and the question: "agent", "run", or "mcp" and the client's name
    #: It can only make the session's own policy stricter.
    policy: Policy = "auto"
    #: The project that the session must be in, unless the user named the session.
    project: str | None = None

    @property
    def is_mcp(self) -> bool:
        return self.name.startswith("mcp")


class OtherSession:
    def __init__(self, record: SessionRecord) -> None:
        self.name = record.name
        self._connection = Connection(record)

    async def call(self, caller: Caller, arguments: Arguments, number: int, budget: int) -> Outcome:
        """Its text is masked, and not yet paged."""
        try:
            reply = await self._connection.call(
                "call_tool",
                caller=caller._asdict(),
                tool=arguments.tool,
                arguments=arguments.model_dump_json(exclude={"target"}),
                step=[number, budget],
            )
        except SessionError as error:
            raise TargetError(str(error)) from None
        return Outcome(**reply)

    async def close(self) -> None:
        self._connection.close()
