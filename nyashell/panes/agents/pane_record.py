"""What it takes to bring this pane back. The file outlives the pane only if the pane dies."""

import contextlib
import os

from nyashell.config import paths
from nyashell.panes.agents.files import write_record
from nyashell.panes.service import own


def records_folder() -> str:
    return paths.data_file("panes")


class _PaneRecord:
    def __init__(self) -> None:
        self._conversation = ""
        self._written: dict[str, object] = {}

    def hold(self, conversation: str) -> None:
        self._conversation = conversation
        self.write()

    def write(self) -> None:
        if own.pane and (record := own.record):
            fields: dict[str, object] = {"project": own.kept_project, "conversation": self._conversation}
            fields |= {"directory": record.directory, "name": record.name}
            if fields != self._written:
                self._written = fields
                with contextlib.suppress(OSError):  # a full disk must not cost the pane
                    write_record(self._path, fields)

    def close(self) -> None:
        if self._written and own.ended_on_purpose():
            with contextlib.suppress(OSError):
                os.unlink(self._path)

    @property
    def _path(self) -> str:
        return os.path.join(records_folder(), f"{own.pane}.json")


pane_record = _PaneRecord()
