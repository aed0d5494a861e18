"""Sends a turn's events to a terminal, a pipe or a JSON reader, and works out the exit status."""

import itertools
import json

from nyashell.assistant.archive import Archive
from nyashell.cli.status import Status
from nyashell.events import Delta, Done, Emit, Error, Event, Notice
from nyashell.repl.screen import Screen, visible
from nyashell.store.journal import as_record

_ERROR_STATUS = {"model": Status.FAILED, "settings": Status.USAGE, "interrupted": Status.INTERRUPTED}


class Report:
    def __init__(self, *, as_json: bool, view: Emit | None = None) -> None:
        """``view`` shows the events to a person. In a pipe, the answer bypasses it as plain Markdown."""
        self._as_json = as_json
        self._view = view
        self._output = Screen(1)
        self._sequence = itertools.count()
        self.status = Status.FAILED
        #: With one, each record is the journal's own, so a reader can resume from its sequence.
        self.archive: Archive | None = None

    def __call__(self, event: Event) -> None:
        if isinstance(event, Done):
            self.status = Status.BLOCKED if event.verification == "blocked" else Status.DONE
        elif isinstance(event, Error):
            self.status = _ERROR_STATUS[event.cause]
        if self._as_json:
            self._write_json(event)
        elif self._view and self._output.is_terminal:
            self._view(event)
        elif isinstance(event, Delta):
            self._output.print(visible(event.content), end="")
        else:
            self._output.fresh_line()
            if isinstance(event, Error | Notice):
                warn(event.message)
            elif self._view:
                self._view(event)

    def _write_json(self, event: Event) -> None:
        journal = self.archive and self.archive.journal
        record = journal.latest if journal else as_record(event, next(self._sequence))
        self._output.print(json.dumps(record))


def warn(message: str) -> None:
    Screen(2).notice(message)
