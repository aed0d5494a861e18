"""Every command here is only text for the classifier."""

import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nyashell.risk.engine import MAX_LENGTH, Definitions, assess
from nyashell.risk.verdict import Level

LABELLED = [
    json.loads(line) for line in Path(__file__).with_name("model_labelled.jsonl").read_text().splitlines()
]


def test_labelled_commands_are_in_range():
    verdicts = [(row, assess(row["command"])) for row in LABELLED]
    assert [
        (row["command"], verdict[:2])
        for row, verdict in verdicts
        if not Level.named(row["min"]) <= verdict.level <= Level.named(row["max"])
    ] == []


@pytest.mark.parametrize(
    "text",
    ["./ls", "$cmd a", "ls 'open", "acmectl", "PATH=. ls", "$(" * 3000 + ")" * 3000, "a" * (MAX_LENGTH + 1)],
    ids=lambda text: text[:12],
)
def test_it_fails_closed(text):
    verdict = assess(text)
    assert (verdict.level > Level.LOW, verdict.classified) == (True, False)


def test_aliases_expand_as_in_the_shell():
    aliases = {"ls": "ls --color", "please": "nice ", "nuke": "rm -rf", "a": "b", "b": "a"}
    levels = [assess(text, Definitions(aliases)).level for text in ("ls", "please nuke x", "\\nuke x", "a")]
    assert levels == [Level.LOW, Level.HIGH, Level.MEDIUM, Level.MEDIUM]


def test_flags_say_what_is_at_stake():
    assert assess("rm notes.txt").destructive
    assert assess("cat ~/.ssh/id_rsa").sensitive
    assert assess("curl https://example.com").network


@given(st.text(st.sampled_from("ab rm-f/;|&$(){}<>'\"`\\\n#=![]\udcff") | st.characters()))
def test_any_text_gets_a_verdict(text):
    assert assess(text).reason


@given(
    st.lists(st.sampled_from(["ls", "echo a | wc -l | cat", "cd /tmp", "ps 2>/dev/null"]), max_size=4),
    st.sampled_from(["; ", "\n", " && ", " || ", " | "]),
    st.sampled_from(
        ["{}", "( {} )", "echo $({})", "echo `{}`", "sh -c '{}'", "if true; then {}; fi", "nice {}"]
    ),
)
def test_danger_is_found_wherever_it_stands(harmless, separator, frame):
    assert assess(separator.join([*harmless, frame.format("rm -rf build")])).level is Level.HIGH


def test_text_that_stalls_the_parser_is_still_read_roughly():
    verdict = assess("for a (" * 30_000 + "; rm -rf build")
    assert (verdict.level, verdict.classified) == (Level.HIGH, False)


@pytest.mark.parametrize(
    "text",
    [
        "echo a >> ~/.bashrc",
        "sed -i s/a/b/ ~/.config/nyashell/config.toml",
        "cp a .git/hooks/pre-commit",
        "git config core.pager ./a",
        "export HTTPS_PROXY=a",
        "export DOCKER_HOST=a",
    ],
)
def test_changing_what_runs_later_is_never_classified(text):
    verdict = assess(text)
    assert (verdict.level, verdict.classified) == (Level.MEDIUM, False)
