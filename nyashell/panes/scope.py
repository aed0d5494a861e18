"""What a caller may reach: the sessions and panes of one project."""

import os
import zlib
from typing import NamedTuple

from nyashell.sessions.registry import (
    SessionError,
    SessionRecord,
    enclosing_session,
    live_sessions,
    project_of,
)

_UNSHARED = "session:"


class Scope(NamedTuple):
    #: A folder; or, for a session in no shared project, a name for it and the panes that it made.
    project: str
    home: str
    session: SessionRecord | None = None

    @property
    def project_id(self) -> str:
        return short_id(self.project)

    @property
    def is_shared(self) -> bool:
        return not self.project.startswith(_UNSHARED)

    def sessions(self) -> list[SessionRecord]:
        return [record for record in live_sessions(self.home) if scope_of(record).project == self.project]

    def panes(self) -> list[SessionRecord]:
        return [record for record in live_sessions(self.home) if record.kept_project == self.project]

    def pane(self, name: str) -> SessionRecord:
        """By id or name. Another project's pane gets the same answer as one that does not exist."""
        panes = self.panes()
        found = [pane for pane in panes if pane.pane == name] or [pane for pane in panes if pane.name == name]
        if len(found) != 1:
            known = ", ".join(pane.pane for pane in panes) or "none"
            problem = "several panes are" if found else "no pane is"
            raise SessionError(f"in this project {problem} called {name[:60]!r}; its panes: {known}")
        return found[0]


def scope_of(session: SessionRecord) -> Scope:
    return Scope(session.project or f"{_UNSHARED}{session.id}", session.home, session)


def caller_scope() -> Scope:
    if not (session := enclosing_session(os.getpid())):
        raise SessionError("this works only inside a nyashell session")
    return scope_of(session)


def outside_scope(folder: str) -> Scope:
    """Only for a caller that is in no session."""
    if not (project := project_of(os.path.abspath(folder))):
        raise SessionError("the home folder and / are not projects; go to a project's folder")
    return Scope(project, os.path.expanduser("~"))


def short_id(text: str) -> str:
    data = os.fsencode(text)
    return f"{zlib.crc32(data):08x}{zlib.crc32(data[::-1]):08x}"  # hashlib is slow to import
