import random
import re
import string

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nyashell.shell.excerpt import excerpt

WORDS = ["cache", "worker", "queue", "index", "flush", "shard", "sync", "token", "route", "merge", "batch"]


def name(rng):
    return "".join(rng.choices(string.ascii_lowercase, k=8))


NOISE = {
    "counter": lambda rng, n: f"compiling unit {n}",
    "hashes": lambda rng, n: (
        f"12:{n % 60:02} INFO request {rng.getrandbits(64):x} took {n % 97} ms, 0 errors"
    ),
    "names": lambda rng, n: f"CC src/{name(rng)}/error.c -Werror -o {name(rng)}.o",
    "prose": lambda rng, n: " ".join(rng.choices(WORDS, k=7)),
    "other errors": lambda rng, n: (
        f"ERROR retrying {name(rng)}: upstream failed" if n % 9 == 0 else f"ok {n}"
    ),
    "wide": lambda rng, n: f"处理第 {n} 项 {name(rng)} " + "数据" * 60,
}
NEEDLES = [
    "FATAL: quota exceeded on volume 7",
    "ERROR lease for shard 4 is held elsewhere",
    "checksum differs in ledger",
]


@pytest.mark.parametrize("noise", NOISE)
def test_one_line_anywhere_is_kept_with_its_number(noise):
    rng = random.Random(noise)
    clean = [NOISE[noise](rng, number) for number in range(20_000)]
    for needle in NEEDLES:
        lines, index = clean.copy(), rng.randrange(len(clean))
        lines[index] = needle
        text = excerpt(lines, 200, 10_000)
        assert f"{index + 1}| {needle}" in text.split("\n")
        assert text.startswith(f"1| {lines[0]}\n") and text.endswith(lines[-1])
        assert len(text.encode()) <= 10_000


def test_a_status_code_sets_a_line_apart():
    lines = [f'10.0.0.{n % 200} "GET /item/{n} HTTP/1.1" {503 if n == 700 else 200} 512' for n in range(2000)]
    assert f"701| {lines[700]}" in excerpt(lines, 40)


def test_alike_lines_are_folded_with_a_count():
    text = excerpt([f"compiling unit {number}" for number in range(6000)], 200)
    assert "[lines 4-5990 left out; 5,987 like line 3]" in text
    assert excerpt(["a", *["b"] * 50], 200) == "a\nb\n[the same line 50 times in all]"


def test_an_error_at_the_far_end_of_a_long_line_is_kept():
    assert "error: no such table" in excerpt(["word " * 9000 + "error: no such table " + "word " * 9000], 10)


def test_no_part_of_a_private_key_is_kept_without_its_first_line():
    rng = random.Random(1)
    key = [name(rng) * 8 for _ in range(25)]
    lines = [
        *["ok"] * 500,
        "-----BEGIN RSA PRIVATE KEY-----",
        *key,
        "-----END RSA PRIVATE KEY-----",
        *["ok"] * 500,
    ]
    assert not any(part in excerpt(lines, 30) for part in key)


@given(
    st.lists(st.sampled_from(["", "a 1", "a 2", "error: b", "İ c" * 300]), max_size=80), st.integers(3, 30)
)
def test_every_line_is_shown_or_accounted_for(lines, limit):
    rows = excerpt(lines, limit).split("\n")
    assert len(rows) <= limit
    if len(lines) > limit:
        spans = [re.match(r"(?:\[lines? )?(\d+)(?:-(\d+))?", row).groups() for row in rows]
        numbers = [n for first, last in spans for n in range(int(first), int(last or first) + 1)]
        assert numbers == list(range(1, len(lines) + 1))
