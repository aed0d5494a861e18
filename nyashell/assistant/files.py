"""Reads a user's file, or piped input, as lines for a model."""

import codecs
import os
import re
from collections.abc import Iterable
from typing import IO, NamedTuple

from nyashell.shell.blocks import Capture
from nyashell.shell.transcript import render_lines

_PIECE = 1 << 16
_SNIFFED = 8192


class InputError(Exception):
    """Something that the user named cannot be sent."""


class Text(NamedTuple):
    name: str
    lines: list[str]
    is_tail: bool = False  # earlier lines were not read, so the numbers are not the file's


def read_text(file: IO[bytes], name: str, max_bytes: int, tail: int | None = None) -> Text:
    """``file`` is open and seekable, here or on another host. With ``tail``, only its end is read."""
    file.seek(0, os.SEEK_END)
    size = file.tell()
    file.seek(0)
    start = file.read(_SNIFFED)
    encoding = _encoding(start)
    _refuse_binary(start, encoding, name, tail)
    if not tail:
        if size > max_bytes:
            raise InputError(
                f"{name} is too large: {size:,} bytes, and ask.max_file_bytes is {max_bytes:,}; send its end "
                "with nyashell ask --file FILE --tail N, pipe it in, or raise that setting"
            )
        return Text(name, _lines(start + file.read(max(size - len(start), 0)), encoding))
    newline, data, position = "\n".encode(encoding), b"", size
    while position and data.count(newline) <= tail + 1 and len(data) <= max_bytes:
        end, position = position, max(position - max(_PIECE, len(data)), 0) // 2 * 2
        file.seek(position)
        data = file.read(end - position) + data
    lines = _lines(data, encoding)[1 if position else 0 :]
    if (position and len(lines) < tail and len(data) > max_bytes) or sum(map(len, lines[-tail:])) > max_bytes:
        raise InputError(
            f"the last {tail:,} lines of {name} are over ask.max_file_bytes ({max_bytes:,}); "
            "ask for fewer with --tail, or raise that setting"
        )
    return Text(name, lines[-tail:], bool(position) or len(lines) > tail)


def read_local(path: str, name: str, max_bytes: int, tail: int | None = None) -> Text:
    try:
        with open(path, "rb") as file:
            if file.seekable() and os.fstat(file.fileno()).st_size:  # not a pipe, or a file in /proc
                return read_text(file, name, max_bytes, tail)
            return read_stream(iter(lambda: file.read(_PIECE), b""), name, tail)
    except IsADirectoryError:
        raise InputError(f"{name} is a folder; name a file in it") from None
    except OSError as error:
        raise InputError(f"cannot read {name}: {error.strerror}") from None


def read_stream(pieces: Iterable[bytes], name: str, tail: int | None = None) -> Text:
    """Input of any length, in the memory that one command's output may take."""
    capture, decoder = Capture(), None
    for piece in pieces:
        if not decoder:
            _refuse_binary(piece[:_SNIFFED], _encoding(piece), name, tail)
            decoder = codecs.getincrementaldecoder(_encoding(piece))("replace")
        capture.add(_as_output(decoder.decode(piece)))
    lines = capture.lines()
    return Text(name, lines[-tail:], True) if tail and len(lines) > tail else Text(name, lines)


def _encoding(start: bytes) -> str:
    return {codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}.get(start[:2], "utf-8")


def _lines(data: bytes, encoding: str) -> list[str]:
    return render_lines(_as_output(data.decode(encoding, "replace")))


def _as_output(text: str) -> bytes:
    """Where there is no line feed at all, a carriage return ends a line rather than redraws it."""
    return (text if "\n" in text else text.replace("\r", "\n")).removeprefix("\ufeff").encode()


def _refuse_binary(start: bytes, encoding: str, name: str, tail: int | None) -> None:
    # A log may hold a few stray bytes or a run of NULs, and starts with one if it was truncated in place.
    text = re.sub("\0+", "\0", start.decode(encoding, "replace"))
    odd = len(re.findall("[\0-\x06\x0e-\x1a\ufffd]", text))
    if odd > max(len(text) // (20 if "\0" in text else 3), 2) or (text == "\0" and not tail):
        raise InputError(
            f"{name} is binary, or not in UTF-8; pipe in a readable form, as from zcat, strings or iconv"
        )
