"""What goes to the model with a question, and the ways to point at more."""

import json
import os

import pytest

from tests.support.provider import Reply


def test_one_error_in_100_000_lines_reaches_the_model_in_a_small_request(home, provider):
    home.stub(
        "build",
        "echo ran >>runs; seq -f 'unit %g compiled' 100000 | sed '61234s/.*/FATAL: no quota/'; exit 2",
    )
    provider.script("Quota.")
    terminal = home.start()
    terminal.send("build\r")
    # Read past the emulator, which would take a minute over so many lines.
    terminal.child.expect_exact("2$", searchwindowsize=10_000)
    terminal.send("?\r")
    terminal.child.expect_exact("Quota.")
    request = provider.requests[0]
    assert "\n61234| FATAL: no quota\n" in request.text
    assert len(json.dumps(request.body)) < 16_000
    assert (home.path / "runs").read_text() == "ran\n"


def test_the_signal_the_finding_and_the_locale_go_along(home, provider):
    provider.script("Killed.")
    terminal = home.start()
    terminal.run("LANG=zh_CN.UTF-8; sh -c 'kill -9 $$'")
    terminal.run("?")
    for part in (
        "137 (signal 9, SIGKILL)",
        "A local check suggests: Status 137",
        "locale zh_CN",
        "is bash, on ",
    ):
        assert part in provider.requests[0].text


def test_what_is_withheld_is_sent_once_it_is_mentioned(home, provider):
    home.write(".env", "GREETING=plainlooking\n")
    provider.script("One.", "Two.")
    terminal = home.start()
    terminal.run("cat .env; false")
    terminal.run(" echo off-the-$((6*7))")
    terminal.run("?")
    terminal.run("? compare @1 and @2.")
    terminal.run(":resume")
    first, second = (request.text for request in provider.requests)
    assert ("plainlooking" in first, "off-the-" in first) == (False, False)
    assert ("plainlooking" in second, "off-the-42" in second) == (True, True)
    assert b"off-the-" not in (home.data / "history.db").read_bytes()


def test_mentions_of_lines_and_files(home, provider):
    home.write("my notes.txt", "\ufefffirst\r\nsecond\r\n")
    home.write("types/node", "not to be sent")
    provider.script("Seen.")
    terminal = home.start()
    terminal.run("seq -f 'row%g.' 20")
    for _ in range(5):
        terminal.run("true")
    shown = terminal.run(r"? is @1:10-12, like @./my\ notes.txt? See @types/node, me@1 and @./none")
    text = provider.requests[0].text
    assert "row10.\nrow11.\nrow12.\n" in text and "row13." not in text
    assert "<output>\nfirst\nsecond\n</output>" in text
    assert "See @types/node" in text and "not to be sent" not in text
    assert shown[0] == "@./none is not a file, so it goes as text."


@pytest.mark.parametrize(("mention", "message"), [("@1:5-9", "has 1 lines"), ("@/bin/sh", "is binary")])
def test_a_mention_that_cannot_be_sent_stops_the_question(home, provider, mention, message):
    terminal = home.start()
    terminal.run("echo one")
    assert message in terminal.run(f"? {mention}")[0]
    assert not provider.requests


def test_tab_completes_mentions(home):
    home.write("logs/my app.log", "")
    terminal = home.start()
    terminal.run("true")
    terminal.send("? @1\t")
    terminal.wait_until(lambda: terminal.screen.cursor.x == len("2$ ? @1 "), "the completed number")
    terminal.send("@lo\t")
    terminal.wait_for_last_line("2$ ? @1 @./logs/")
    terminal.send("\t")
    terminal.wait_for_last_line(r"2$ ? @1 @./logs/my\ app.log")
    terminal.send("\x15? @" + "\\a" * 40 + " @lo\t")  # each backslash can be read in two ways
    terminal.wait_for("\\a @./logs/")


def test_the_hint_is_quiet_when_nothing_went_wrong_and_never_nags(home, provider):
    del home.env["NYASHELL_HINTS"]
    terminal = home.start()
    assert terminal.run("echo a | grep b") == []
    terminal.send("sh -c 'echo go$((1+1)); exec sleep 9'\r")
    terminal.wait_for("go2")
    terminal.send("\x03")
    assert terminal.run("(exit 3)") == ["exit 3 · type ? to ask why"]
    assert terminal.run("(exit 4)") == []
    assert terminal.text.count("type ?") == 1
    assert not provider.requests


def test_an_error_in_the_output_gets_the_hint_too(home):
    del home.env["NYASHELL_HINTS"]
    assert "type ?" in home.start().run("echo 'Error: no table'")[-1]


def test_the_failed_command_is_not_offered_back(home, provider):
    provider.script("```sh\nls  --frobnicate # again\n```\n```sh\nls --help\n```")
    terminal = home.start()
    terminal.run("ls --frobnicate")
    terminal.send("?\r")
    terminal.wait_for_last_line("2$ ls --help")
    assert "[2]" not in terminal.text


def test_the_finding_is_shown_when_the_model_fails(home, provider):
    provider.script(Reply("no", status=401))
    terminal = home.start()
    terminal.run("cat none")
    assert "`none` does not exist" in terminal.run("?")[0]


def test_another_session_is_mentioned_while_it_is_busy(home, provider):
    provider.script("Seen.")
    name = f"api{os.getpid()}"
    other, terminal = home.start(), home.start()
    other.run(f":name {name}")
    other.run("export DEPLOY_TOKEN=zebra-stripes-42")
    other.run(" echo off-the-$((6*7))")
    other.send("echo serving-$((6*7)) $DEPLOY_TOKEN; sleep 60\r")
    other.wait_for("serving-42")
    terminal.send(f"? what ails @{name}\r")
    terminal.wait_for("Seen.")
    text = provider.requests[0].text
    assert ("serving-42" in text, "still running" in text) == (True, True)
    assert ("zebra-stripes-42" in text, "off-the-" in text) == (False, False)


def test_what_the_shell_keeps_out_of_history_is_sent_but_not_stored(home, provider):
    home.add_to_rc("HISTIGNORE='vaultish*'")
    home.stub("vaultish", "echo sealed-output; exit 2")
    provider.script("Sealed.")
    terminal = home.start()
    terminal.run("vaultish open")
    terminal.run("?")
    terminal.run(":resume")
    stored = b"".join(path.read_bytes() for path in home.data.rglob("*") if path.is_file())
    assert "sealed-output" in provider.requests[0].text
    assert (b"Sealed." in stored, b"vaultish" in stored, b"sealed-output" in stored) == (True, False, False)
