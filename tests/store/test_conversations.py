import contextlib
import json
import sqlite3
import stat
import subprocess

from tests.support.home import NYASHELL


def listed(home):
    return [json.loads(line) for line in home.cli("history", "list", "--json").stdout.splitlines()]


def test_a_conversation_survives_a_restart(home, provider):
    provider.script("Because of gremlins.", "Feed them less.")
    first = home.start()
    first.run(":name deploys")
    first.run("echo clue-$((6*7))")
    first.run("? why is it slow")
    first.send("exit\r")
    first.wait_for_exit()
    (stored,) = listed(home)
    assert (stored["subject"], stored["session"]) == ("why is it slow", "deploys")

    second = home.start()
    assert "Because of gremlins." in second.run(f":resume {stored['id'][:4]}")
    second.run("? what now")
    assert "gremlins" in provider.requests[1].text
    assert "clue-42" in provider.requests[1].text


def test_each_session_and_new_has_its_own_conversation(home, provider):
    provider.script("One.", "Two.", "Three.")
    first, second = home.start(), home.start()
    first.run("? apples")
    second.run("? pears")
    second.run(":new")
    second.run("? plums")
    assert second.run(":resume") and len(listed(home)) == 3
    assert "apples" not in provider.requests[1].text
    assert "pears" not in provider.requests[2].text


def test_files_are_private_and_versioned(home, provider):
    provider.script("Hi.")
    home.cli("ask", "hi")
    database = home.data / "history.db"
    assert [stat.S_IMODE(path.stat().st_mode) for path in (home.data, database)] == [0o700, 0o600]
    with contextlib.closing(sqlite3.connect(database)) as connection:
        assert connection.execute("PRAGMA user_version").fetchone()[0] >= 1


def test_a_deleted_conversation_is_gone_from_the_file(home, provider):
    provider.script("Unforgettable.")
    home.cli("ask", "hi")
    assert home.cli("history", "delete", listed(home)[0]["id"]).returncode == 0
    assert listed(home) == []
    assert not any(b"Unforge" in path.read_bytes() for path in home.data.rglob("*") if path.is_file())


def test_recording_can_be_switched_off(home, provider):
    home.use(provider, more="[privacy]\nrecord_history = false")
    provider.script("Hi.")
    assert home.cli("ask", "hi").stdout == "Hi.\n"
    assert [path.name for path in home.data.iterdir()] == ["welcomed"]


def test_a_corrupt_database_costs_one_message_and_is_left_alone(home, provider):
    junk = home.write(".data/nyashell/history.db", "not a database" * 100)
    provider.script("One.", "Two.")
    terminal = home.start(columns=200)
    terminal.run("? a")
    terminal.run("? b")
    assert "not a database" in "".join(terminal.run(":history"))
    assert terminal.text.count("not being saved") == 1
    assert "Two." in terminal.lines
    assert junk.read_text() == "not a database" * 100


def test_a_database_from_a_newer_release_is_refused(home):
    with contextlib.closing(sqlite3.connect(home.data / "history.db")) as connection:
        connection.execute("PRAGMA user_version = 999")
    result = home.cli("history", "list")
    assert (result.returncode, "newer nyashell" in result.stderr) == (1, True)


def test_a_full_disk_costs_one_message_and_nothing_that_was_stored(home, provider):
    provider.script("Hi.", "Still answered.")
    home.cli("ask", "hi")
    limited = ["sh", "-c", 'ulimit -f 0; exec "$0" ask again', NYASHELL]  # every write to a file fails
    result = subprocess.run(limited, env=home.env, input="", capture_output=True, text=True, timeout=30)
    assert (result.returncode, result.stdout) == (0, "Still answered.\n")
    assert [line.count("not being saved") for line in result.stderr.splitlines()] == [1]
    assert [stored["subject"] for stored in listed(home)] == ["hi"]
