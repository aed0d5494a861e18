"""The state machine alone, for moments that a real shell reaches only by chance."""

import pytest

from nyashell.shell.dialect import dialect_for
from nyashell.shell.protocol import ShellProtocol

NONCE = b"1f56b6ea3d9790f0"


def mark(kind, field=b""):
    return b"\x1b]7717;%b;%b;%b%b\x1b\\" % (NONCE, kind, field, NONCE)


@pytest.mark.parametrize("swallowed", range(len(NONCE) + 4))
def test_no_piece_of_an_interrupted_fences_token_is_taken_for_keys(swallowed):
    protocol = ShellProtocol(dialect_for("bash"), NONCE.decode())
    protocol.feed(mark(b"fence", b"11") + mark(b"fence", b"12"))
    first, second, _ = protocol.take_outgoing().split(b"\0")
    protocol.feed(mark(b"typed", first[swallowed:] + second))
    assert protocol.take_typeahead() == b""


def test_the_echo_of_the_last_token_is_not_shown():
    protocol = ShellProtocol(dialect_for("bash"), NONCE.decode(), leaving=True)
    protocol.feed(mark(b"fence", b"3"))
    assert protocol.feed(protocol.take_outgoing().replace(b"\0", b"^@") + b"3$ ") == [b"3$ "]


def test_readlines_newline_for_a_request_is_hidden_behind_a_late_redraw():
    protocol = ShellProtocol(dialect_for("bash"), NONCE.decode())
    protocol.feed(mark(b"reply"))
    protocol.request("submit", b"ls")
    pieces = protocol.feed(mark(b"prompt") + b"$ " + mark(b"ready") + b"\r\n" + mark(b"echo"))
    assert not any(isinstance(piece, bytes) for piece in pieces)


def test_an_overdue_fence_is_nudged_and_the_nudge_is_not_taken_for_keys():
    protocol = ShellProtocol(dialect_for("fish"), NONCE.decode())
    assert protocol.nudge() == b""
    protocol.feed(mark(b"done", b"0\0/\0000\0emacs\0"))
    nudge = protocol.nudge()
    assert nudge.endswith(b"\0")
    protocol.feed(mark(b"fence", b"1"))
    assert protocol.nudge() == b""
    protocol.feed(mark(b"typed", (b"ls" + nudge + protocol.take_outgoing()).replace(b"\0", b"")))
    assert protocol.take_typeahead() == b"ls"


@pytest.mark.parametrize(
    "stream",
    [b"job\r\necho hi\r\r\n", b"echo hi\rjob\r\n\r\n", b"echo hi\r\r\njob\r\n"],
)
def test_a_line_printed_into_the_hidden_echo_is_shown(stream):
    protocol = ShellProtocol(dialect_for("bash"), NONCE.decode())
    protocol.request("submit", b"echo hi")
    pieces = protocol.feed(mark(b"echo") + stream + b"\x1b[?2004l\r")
    assert b"".join(piece for piece in pieces if isinstance(piece, bytes)) == b"job\r\n"
