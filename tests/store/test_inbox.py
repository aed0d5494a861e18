import contextlib
import json
import sqlite3
import subprocess
import sys
import time

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from nyashell.store import conversations
from nyashell.store.conversations import StoredMessage
from nyashell.store.database import transaction

TALKS = [  # id, days ago, question, answer
    ("aaaa0001", 40, "nginx will not reload", "The certificate path is wrong."),
    ("bbbb0002", 3, "为什么数据库连接失败", "连接池已满。"),
    ("cccc0003", 1, "kubernetes pod is pending", "No node has room."),
    ("dddd0004", 0, "reload the page", "Press xylophonic keys."),
]


@pytest.fixture
def inbox(home, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", home.env["XDG_DATA_HOME"])
    with transaction(write=True) as database:
        for name, days, question, answer in TALKS:
            for message in (
                StoredMessage("user", question),
                StoredMessage("assistant", answer, "", "lab/coder", 1000, 500),
            ):
                conversations.insert(
                    database, name, "tofu", message, int((time.time() - days * 86_400) * 1000)
                )


def ids(home, *arguments):
    return "".join(
        json.loads(line)["id"][0] for line in home.cli("history", *arguments, "--json").stdout.splitlines()
    )


def test_search_forgives_typos_and_reads_chinese(inbox):
    expected = {
        "reload": "da",
        "NGINX certificate": "a",
        "kuber": "c",
        "kuberentes pendign": "c",
        "netes": "c",
        "数据库": "b",
        "池": "b",
        "数剧库连接": "b",
        "nginx room": "",
        "zebra": "",
        "%": "",
    }
    assert {query: "".join(s.id[0] for s in conversations.summaries(query)) for query in expected} == expected


@settings(suppress_health_check=list(HealthCheck))
@given(
    st.lists(st.text(max_size=3) | st.sampled_from(['"', "*", " OR ", "NEAR(", "#", "连接", "reload"])).map(
        "".join
    )
)
def test_any_query_is_only_text(inbox, query):
    assert len(conversations.summaries(query)) <= len(TALKS)


def test_tags_and_the_archive(home, inbox):
    assert home.cli("history", "tag", "cccc", "Prod", "k8s").stdout == "#k8s #prod\n"
    assert ids(home, "list", "--tag", "prod") == "c"
    home.cli("history", "archive", "cccc")
    assert (ids(home, "list"), ids(home, "list", "--archived"), ids(home, "search", "pod")) == (
        "dba",
        "c",
        "c",
    )


def test_a_deleted_conversation_leaves_no_word_behind(home, inbox):
    conversations.delete("dddd")
    assert ids(home, "search", "xylophonic") == ""
    assert ids(home, "search", "relaod") == "a"
    assert b"ylophon" not in (home.data / "history.db").read_bytes()


def test_export_and_stats(home, inbox):
    home.configure('[models."lab/coder"]\ninput_price = 2\noutput_price = 10\n')
    assert "## Answer\n\nNo node has room." in home.cli("history", "export", "cccc").stdout
    exported = [
        json.loads(line) for line in home.cli("history", "export", "--format", "jsonl").stdout.splitlines()
    ]
    assert [record["text"] for record in exported] == [text for talk in TALKS for text in talk[2:]]
    stats = json.loads(home.cli("history", "stats", "--json").stdout)
    assert (stats["input_tokens"], stats["output_tokens"], stats["cost"]) == (
        4000,
        2000,
        pytest.approx(0.028),
    )


def test_retention(home, inbox):
    home.configure("[privacy]\nretention_days = 30")
    assert ids(home, "list") == "dcb"
    assert b"nginx" not in (home.data / "history.db").read_bytes()


def test_the_picker_groups_narrows_deletes_and_resumes(home, inbox):
    terminal = home.start()
    terminal.send(":history\r")
    terminal.wait_for_last_line("search:")
    assert terminal.lines[1:9:2] == ["Today", "Yesterday", "Last 7 days", "Earlier"]
    terminal.send("relaod\x1b[B\x18\x18\r")
    terminal.wait_for("Resumed dddd0004")
    assert "Deleted aaaa0001." in terminal.lines
    assert "Yesterday" not in terminal.text
    terminal.wait_for_prompt()
    terminal.send(":history\r")
    terminal.wait_for_last_line("search:")
    terminal.send("\x1b")
    assert terminal.run("echo back") == ["back"]


def test_twenty_writers_at_once_lose_nothing(home, monkeypatch):
    script = (
        "import sys; from nyashell.store.conversations import *; print(flush=True); sys.stdin.read()\n"
        "for n in range(5): append(sys.argv[1], 's', StoredMessage('user', f'word{n}'))"
    )
    options = {"env": home.env, "stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with contextlib.ExitStack() as stack:
        writers = [
            stack.enter_context(subprocess.Popen([sys.executable, "-c", script, f"id{n:02}"], **options))
            for n in range(20)
        ]
        for writer in writers:
            writer.stdout.readline()
        for writer in writers:
            writer.stdin.close()
    monkeypatch.setenv("XDG_DATA_HOME", home.env["XDG_DATA_HOME"])
    assert [summary.messages for summary in conversations.summaries("word0 word4")] == [5] * 20


def test_what_a_locked_database_refused_is_saved_later(home, provider, inbox):
    provider.script("One.", "Two.")
    terminal = home.start(columns=200)
    with contextlib.closing(sqlite3.connect(home.data / "history.db")) as holder:
        holder.execute("BEGIN EXCLUSIVE")
        assert terminal.run("? first")[0] == "One."
        terminal.wait_for("database is locked")
    terminal.run("? second")
    terminal.run(":resume")
    assert conversations.summaries("first second")[0].messages == 4
    assert terminal.text.count("not being saved") == 1
