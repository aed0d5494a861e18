import io
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nyashell.assistant.files import InputError, read_stream, read_text

ENCODINGS = [("", "utf-8"), ("\ufeff", "utf-8"), ("\ufeff", "utf-16-le"), ("\ufeff", "utf-16-be")]


@given(
    st.lists(st.sampled_from(["a", "上\u0a0a\u0100", "🐱 b" * 20]), min_size=1, max_size=5),
    st.sampled_from([1, 1500]),
    st.sampled_from(ENCODINGS),
    st.sampled_from(["\n", "\r\n"]),
    st.booleans(),
    st.sampled_from([None, 1, 7, 4000]),
)
def test_a_file_reads_the_same_however_it_was_saved(lines, times, encoding, newline, is_ended, tail):
    lines = lines * times
    data = (encoding[0] + newline.join(lines) + newline * is_ended).encode(encoding[1])
    expected = lines[-tail:] if tail else lines
    assert read_text(io.BytesIO(data), "f", 1 << 24, tail).lines == expected
    assert read_stream([data[:1001], data[1001:]], "f", tail).lines == expected


def test_stray_bytes_are_no_reason_to_refuse_a_log():
    data = b"caf\xe9 opened\n" + b"\0" * 3000 + b"restarted after the crash\n"
    assert read_text(io.BytesIO(data), "f", 1 << 20).lines == [
        "caf\ufffd opened",
        "restarted after the crash",
    ]


def test_lines_that_end_in_a_carriage_return_alone():
    assert read_text(io.BytesIO(b"one\rtwo\r"), "f", 100).lines == ["one", "two"]


def test_a_tail_is_bounded_too():
    with pytest.raises(InputError, match="ask for fewer"):
        read_text(io.BytesIO(b"a" * 500_000), "f", 1000, 1)


def test_the_tail_of_a_10_gb_file(home, provider):
    with (home.path / "error.log").open("wb") as log:
        log.write(b"first line\n")
        log.seek(10 << 30)  # a hole, which takes no space
        log.write(b"".join(b"\nrow %d." % number for number in range(1, 301)))
    provider.script("**Rows.**")
    result = home.cli("ask", "--scene", "log_analysis", "--file", "error.log", "--tail", "200")
    assert (result.returncode, result.stdout) == (0, "**Rows.**\n")
    assert "<output>\n" + "".join(f"row {n}.\n" for n in range(101, 301)) in provider.requests[0].text
    assert json.loads(home.cli("history", "list", "--json").stdout)["scene"] == "log_analysis"


@pytest.mark.parametrize(
    ("name", "message"), [("/bin/sh", "binary"), ("big", "--tail"), (".", "folder"), ("none", "No such")]
)
def test_a_file_that_cannot_be_sent_gets_the_cause(home, provider, name, message):
    home.write("big", "line\n" * 300_000)
    result = home.cli("ask", "--file", name, "why")
    assert (result.returncode, message in result.stderr, provider.requests) == (1, True, [])
