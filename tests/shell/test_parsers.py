from hypothesis import given
from hypothesis import strategies as st

from nyashell.shell.blocks import HEAD_BYTES, TAIL_BYTES, Capture
from nyashell.shell.marks import Mark, MarkParser
from nyashell.shell.transcript import render_lines

NONCE = "0123456789abcdef"
output = st.lists(st.sampled_from([b"a", b"\x1b", b"]7717;", b"0123", b"\a", b"\r\n", b"\xff"])).map(b"".join)
field = st.binary().filter(lambda data: b"\0" not in data)
marks = st.builds(Mark, st.sampled_from(["done", "reply"]), st.lists(field, min_size=1).map(tuple))


def on_the_wire(piece):
    if isinstance(piece, bytes):
        return piece
    body = f"\x1b]7717;{NONCE};{piece.kind};".encode() + b"\0".join(piece.fields) + f"{NONCE}\a\n".encode()
    return body.replace(b"\n", b"\r\n")


@given(st.lists(output | marks), st.integers(1, 40))
def test_marks_are_found_and_other_bytes_kept_however_the_stream_is_cut(pieces, size):
    stream = b"".join(map(on_the_wire, pieces)) + b"end"
    parser = MarkParser(NONCE)
    found = [
        piece for start in range(0, len(stream), size) for piece in parser.feed(stream[start : start + size])
    ]
    assert [vars(p) for p in found if isinstance(p, Mark)] == [vars(p) for p in pieces if isinstance(p, Mark)]
    assert b"".join(map(on_the_wire, found)) == stream


def test_output_reads_as_the_terminal_showed_it():
    data = b"\x1b[31mred\x1b[0m\r\n10%\r99%\r\x1b[Kok\r\n\x1b[?1049hvim\x1b[?1049l\x1b]0;title\aab\bc\r\n"
    assert render_lines(data) == ["red", "ok", "ac"]


@given(st.binary())
def test_rendered_output_holds_no_control_characters(data):
    assert not any(ord(c) < 32 and c != "\t" for line in render_lines(data) for c in line)


def test_capture_is_bounded_and_states_its_loss():
    capture = Capture()
    for data in [b"first\n", *[b"x" * 65535 + b"\n"] * 400, b"last\n"]:
        capture.add(data)
    lines = capture.lines()
    assert capture.size <= HEAD_BYTES + TAIL_BYTES
    assert (lines[0], lines[-1], capture.last_lines(1)) == ("first", "last", ["last"])
    assert f"[{capture.lost:,} bytes of output were not kept]" in lines


def test_an_error_line_outlives_the_output_around_it():
    capture = Capture()
    chunk = (b"fine " * 40 + b"\n") * 300
    for data in [*[chunk] * 50, b"FATAL: quota exceeded\n", *[chunk] * 250]:
        capture.add(data)
    assert capture.lost
    assert "FATAL: quota exceeded" in capture.lines()


def test_a_display_that_redraws_several_lines_keeps_its_last_frame():
    frames = [b"\x1b[2K\ra: %d%%\n\x1b[2K\rb: %d%%\n" % (n, n) for n in (100, 50, 7)]
    assert render_lines(b"pull\n" + b"\x1b[2A".join(frames) + b"done\n") == ["pull", "a: 7%", "b: 7%", "done"]


def test_a_title_for_tmux_is_no_output():
    assert render_lines(b"\x1bkmake\x1b\\built\n") == ["built"]
