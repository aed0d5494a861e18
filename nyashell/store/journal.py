"""Each conversation's events, one JSON record a line, written before they are shown.

A plain file rather than a table: an append takes microseconds and waits for no other shell's lock.
"""

import contextlib
import dataclasses
import fcntl
import json
import os
import time
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from nyashell.config import paths
from nyashell.events import Done, Error, Event, Step
from nyashell.store.database import StoreError

FORMAT_VERSION = 1
ENDINGS = (Done.name, Error.name)
_TRANSCRIPT = ("output", "prompt")
_POLL_SECONDS = 0.05

Record = dict[str, Any]


def as_record(event: Event, sequence: int) -> Record:
    return {
        "version": FORMAT_VERSION,
        "event": event.name,
        "sequence": sequence,
        "time": time.time_ns() // 1_000_000,
        "data": dataclasses.asdict(event),
    }


def path_of(conversation_id: str) -> str:
    return paths.data_file(f"events/{conversation_id}.jsonl")


class Journal:
    """One turn's events. They are numbered on from the conversation's earlier ones."""

    def __init__(self, conversation_id: str, mask: Callable[[str], str]) -> None:
        self.latest: Record = {}
        self.is_broken = False
        self._path = path_of(conversation_id)
        self._mask = mask
        self._records: list[Record] = []  # as they happened, unmasked
        self._written: list[Record] = []
        self._fd: int | None = None
        self._size = 0
        self._sequence = 0
        self._catch_up()

    def open(self) -> None:
        """Write what has happened so far, and from now on each event as it comes."""
        with self._writing():
            os.makedirs(paths.data_file(""), mode=0o700, exist_ok=True)
            paths.create_private(self._path)
            self._fd = os.open(self._path, os.O_RDWR | os.O_APPEND)
            fcntl.flock(self._fd, fcntl.LOCK_SH)  # tells followers that the writer is alive
            if self._size and os.pread(self._fd, 1, self._size - 1) != b"\n":
                self._size += os.write(self._fd, b"\n")  # a full disk tore the last record
            for record in self._records:
                self._write(record)

    def add(self, event: Event) -> None:
        if self._fd is not None and os.fstat(self._fd).st_size != self._size:
            self._catch_up()  # another shell has resumed the same conversation
        self.latest = as_record(event, self._sequence)
        self._sequence += 1
        if not event.storable or (isinstance(event, Step) and not event.is_over):
            return
        record = self.latest
        if isinstance(event, Step):  # what a step printed lives in memory only
            record = record | {"data": {k: v for k, v in record["data"].items() if k not in _TRANSCRIPT}}
        self._records.append(record)
        if self._fd is not None:
            with self._writing():
                self._write(record)
                if event.name in ENDINGS:
                    self._mask_split_secrets()
                    self._close()

    def _catch_up(self) -> None:
        with contextlib.suppress(OSError), open(self._path, "rb") as file:
            file.seek(self._size)
            lines = file.readlines()
            self._size = file.tell()
            if last := next(_parse(reversed(lines)), None):
                self._sequence = max(self._sequence, last["sequence"] + 1)

    def _write(self, record: Record) -> None:
        assert self._fd is not None
        self._written.append(record | {"data": self._masked(record["data"])})
        line = _encode(self._written[-1])
        while line:
            count = os.write(self._fd, line)
            self._size, line = self._size + count, line[count:]

    def _masked(self, value: Any) -> Any:
        if isinstance(value, dict):
            return {key: item if key.endswith("_id") else self._masked(item) for key, item in value.items()}
        if isinstance(value, list | tuple):
            return [self._masked(item) for item in value]
        return self._mask(value) if isinstance(value, str) else value

    def _mask_split_secrets(self) -> None:
        """A secret that arrived in pieces can be recognised only in the whole text."""
        rest = self._mask(text_of(self._records))
        if rest == text_of(self._written) or not os.path.exists(self._path):
            return
        pieces = {r["sequence"]: r["data"]["content"] for r in self._written if r["event"] == "delta"}
        changed = list(pieces)
        while len(changed) > 1 and rest.startswith(pieces[changed[0]]):
            rest = rest.removeprefix(pieces[changed.pop(0)])
        while len(changed) > 1 and rest.endswith(pieces[changed[-1]]):
            rest = rest.removesuffix(pieces[changed.pop()])
        contents = dict.fromkeys(changed, "") | {changed[0]: rest}
        draft = f"{self._path}.new"
        paths.create_private(draft)
        with open(self._path, "rb") as old, open(draft, "wb") as new:
            for record in _parse(old):
                if record["sequence"] in contents:
                    record["data"]["content"] = contents[record["sequence"]]
                new.write(_encode(record))
        os.replace(draft, self._path)

    @contextlib.contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            self.is_broken = True
            self._close()
            raise StoreError(f"{self._path}: {error.strerror}") from None

    def _close(self) -> None:
        if self._fd is not None:
            os.close(self._fd)
        self._fd = None


def text_of(records: Iterable[Record], task_id: str = "") -> str:
    deltas = (record["data"] for record in records if record["event"] == "delta")
    return "".join(data["content"] for data in deltas if task_id in ("", data["task_id"]))


def read(conversation_id: str) -> list[Record]:
    try:
        with open(path_of(conversation_id), "rb") as file:
            return list(_parse(file))
    except FileNotFoundError:
        return []
    except OSError as error:
        raise StoreError(f"{error.filename}: {error.strerror}") from None


def follow(conversation_id: str) -> Iterator[Record]:
    """Every record, then new ones for as long as a turn is being written."""
    with contextlib.suppress(FileNotFoundError), open(path_of(conversation_id), "rb") as file:
        unfinished = b""
        while True:
            is_live = _has_writer(file.fileno())
            *lines, unfinished = (unfinished + file.read()).split(b"\n")
            yield from _parse(lines)
            if not is_live:
                return
            time.sleep(_POLL_SECONDS)


def _has_writer(fd: int) -> bool:
    try:
        fcntl.flock(fd, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return True
    fcntl.flock(fd, fcntl.LOCK_UN)
    return False


def remove(conversation_id: str) -> None:
    for path in (path_of(conversation_id), f"{path_of(conversation_id)}.new"):
        with contextlib.suppress(FileNotFoundError):
            os.unlink(path)


def prune(before: float) -> None:
    """By age, so that a journal whose conversation never reached the database goes too."""
    with contextlib.suppress(FileNotFoundError), os.scandir(paths.data_file("events")) as entries:
        for entry in entries:
            if entry.stat().st_mtime < before:
                os.unlink(entry)


def _encode(record: Record) -> bytes:
    return json.dumps(record).encode() + b"\n"


def _parse(lines: Iterable[bytes]) -> Iterator[Record]:
    for line in lines:
        with contextlib.suppress(ValueError):  # torn by a full disk
            yield json.loads(line)
