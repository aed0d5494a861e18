"""nyashell audit: the audit log, oldest first."""

import argparse
import collections
import json
import sys
import time
from collections.abc import Iterable, Iterator
from typing import Any

from nyashell.cli.status import CommandError, Status
from nyashell.repl.screen import visible
from nyashell.tools import audit

_COLUMNS = {"time": 19, "caller": 16, "tool": 16, "target": 10, "risk": 8, "decision": 8, "outcome": 0}


def main(arguments: argparse.Namespace) -> int:
    shown = 0
    try:
        records = collections.deque(_readable(), arguments.last) if arguments.last else _readable()
        for shown, record in enumerate(records, 1):
            if shown == 1 and not arguments.json:
                print(_row(name.upper() for name in _COLUMNS))
            print(json.dumps(record) if arguments.json else _row(_cells(record)))
    except OSError as error:
        if isinstance(error, BrokenPipeError):
            raise
        raise CommandError(f"cannot read the audit log: {error}") from None
    if not (shown or arguments.json):
        print("No tool has been called yet.")
    return Status.DONE


def _readable() -> Iterator[dict[str, Any]]:
    skipped = 0
    for record in audit.records():
        skipped += record is None
        if record:
            yield record
    if skipped:
        print(f"nyashell: skipped {skipped} damaged or newer records", file=sys.stderr)


def _cells(record: dict[str, Any]) -> list[str]:
    when = time.strftime("%Y-%m-%d %H:%M:%S", time.localtime(record["time"] / 1000))
    return [when if name == "time" else visible(str(record[name])) or "-" for name in _COLUMNS]


def _row(cells: Iterable[str]) -> str:
    return "  ".join(cell.ljust(width) for cell, width in zip(cells, _COLUMNS.values(), strict=True))
