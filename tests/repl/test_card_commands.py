import base64
import threading

from tests.support.provider import Reply


def test_copy_sends_the_card_to_the_clipboard_unless_it_hides_something(home, provider):
    provider.script("```sh\necho 猫\n```\n```sh\necho \x1b[201~\n```")
    terminal = home.start()
    terminal.send("? how\r:copy 1\r:copy 2\r")
    terminal.wait_for("holds control characters")
    assert terminal.raw.count(b"\x1b]52;") == 1
    assert b"\x1b]52;c;" + base64.b64encode("echo 猫".encode()) + b"\a" in terminal.raw


def test_a_quick_command_outlives_the_session_and_keeps_its_rating(home, provider):
    provider.script("```sh risk=high\ntouch made\n```")
    first = home.start()
    first.send("? how\r:save 1 maker\r")
    first.wait_for("Saved")
    terminal = home.start()
    assert terminal.run(":quick")[0] == "maker  high  touch made"
    terminal.send(":quick ma\t")
    terminal.wait_for_last_line("1$ :quick maker")
    terminal.send("\r")
    terminal.answer("y")
    terminal.wait_for_last_line("2$")
    assert (home.path / "made").exists()
    assert terminal.run(":quick --delete maker") == ["Deleted maker."]
    assert "no quick command" in terminal.run(":quick maker")[0]
    home.use(provider, more="[ask]\nallow_quick_commands = false")
    assert "switched off" in terminal.run(":quick")[0]


def test_a_card_with_a_secret_is_not_saved(home, provider):
    provider.script("```sh\necho ghp_" + "Ab1x" * 9 + "\n```")
    terminal = home.start()
    terminal.send("? how\r:save 1 leak\r")
    terminal.wait_for("holds a secret")
    assert b"Ab1xAb1x" not in (home.data / "history.db").read_bytes()


def test_ctrl_g_turns_words_into_a_command_and_runs_nothing(home, provider):
    hold = threading.Event()
    provider.script(Reply("```sh\ntouch made\n```", hold=hold))
    terminal = home.start()
    terminal.send("mkdir for me\x07\r")
    terminal.wait_until(lambda: provider.requests)
    hold.set()
    terminal.wait_for_last_line("1$ touch made")
    assert "mkdir for me" in provider.requests[0].text
    terminal.send("\x1f")
    terminal.wait_for_last_line("1$ mkdir for me")
    assert not {"made", "for"} & {path.name for path in home.path.iterdir()}


def test_ctrl_g_keeps_the_words_when_it_is_stopped_or_fails(home, provider):
    provider.script(Reply("", ending="hang"), Reply("no", status=401))
    terminal = home.start()
    terminal.send("some words\x07")
    terminal.wait_until(lambda: provider.requests)
    terminal.send("\x03")
    terminal.wait_for_last_line("1$ some words")
    terminal.send("\x07")
    terminal.wait_for("refused")
    terminal.wait_for_last_line("1$ some words")


def test_a_high_card_shows_a_safer_way_only_if_it_is_safer(home, provider, keep):
    provider.script(
        "```sh\nrm -rf keep\n```\nSafer: `ls keep`\n```sh\nrm -fr keep\n```\nSafer: `rm -Rf keep`"
    )
    terminal = home.start()
    terminal.send("? how\r:run 1s\r")
    terminal.wait_for_last_line("2$")
    assert "[1s] safer  ls keep" in terminal.lines
    assert "safer  rm -Rf" not in terminal.text
    assert terminal.lines[-2] == "file"
