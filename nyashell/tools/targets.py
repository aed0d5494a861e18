"""The one place where a name given with --target becomes somewhere to act."""

from nyashell.config.settings import Settings
from nyashell.sessions.registry import SessionError, SessionRecord, find_session, live_sessions
from nyashell.tools.target import Target, TargetError


async def find_target(name: str, settings: Settings) -> Target | SessionRecord:
    """Only names from the user come here. A session is reached through its own gate."""
    try:
        if session := find_session(name):
            return session
    except SessionError as error:
        raise TargetError(str(error)) from None
    names = ", ".join(session.name for session in live_sessions()) or "none"
    raise TargetError(f"no target is called {name}; live sessions: {names}")
