import json
import logging

from nyashell.privacy import debug_log
from tests.support.provider import Reply


def examine(home):
    result = home.cli("doctor", "--json")
    return result.returncode, {row["check"]: row for row in map(json.loads, result.stdout.splitlines())}


def test_a_sound_install_passes_and_is_left_as_it_was(home, shell, provider):
    provider.models = [{"id": "coder"}]
    history = home.write(".bash_history", "mine\n")
    status, found = examine(home)
    assert [found[check]["state"] for check in ("settings", "shell", "hooks", "model", "database")] == [
        "ok"
    ] * 5
    assert (status, provider.requests, history.read_text()) == (0, [], "mine\n")
    assert not (home.data / "history.db").exists()


def test_each_fault_is_named_with_its_fix(home, provider):
    provider.close()
    home.add_to_rc("exit")
    home.write(".data/nyashell/history.db", "not a database" * 100).chmod(0o600)
    home.write(".config/nyashell/rules/mine.toml", "[[tool]")
    status, found = examine(home)
    assert status == 1
    expected = {"hooks": "`exit`", "model": "base_url", "database": "move it aside", "risk rules": "Mend"}
    for check, advice in expected.items():
        assert (found[check]["state"], advice in found[check]["fix"]) == ("fail", True), found[check]


def test_wrong_settings_and_a_missing_key_are_told(home, provider):
    del home.env["LAB_API_KEY"]
    assert "LAB_API_KEY is not set" in examine(home)[1]["model"]["detail"]
    home.configure("[guard]\nenable = true")
    found = examine(home)[1]
    assert ("did you mean enabled?" in found["settings"]["detail"], found["hooks"]["state"]) == (True, "ok")


def test_the_debug_log_tells_what_happened_and_holds_no_secret(home, provider):
    provider.script(Reply("no access for tulip-fern-4471 from db1.corp.acme.io", status=400))
    terminal = home.start("--debug")
    terminal.run("export DEPLOY_TOKEN=tulip-fern-4471; echo private-words")
    terminal.run("? a private question")
    log = home.data / "debug.log"
    text = log.read_text()
    assert "mark done" in text and "no access for REDACTED_" in text and "event error" in text
    assert not any(word in text for word in ("tulip", "private-words", "private question", "acme"))
    assert log.stat().st_mode & 0o777 == 0o600


def test_without_the_option_there_is_no_log_and_dash_c_ignores_it(home):
    home.start().run("true")
    assert home.cli("--debug", "-c", "echo hi").stdout == "hi\n"
    assert not (home.data / "debug.log").exists()


def test_the_log_is_bounded(home, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", home.env["XDG_DATA_HOME"])
    for name in ("nyashell", "asyncio"):
        monkeypatch.setattr(logging.getLogger(name), "handlers", [])
    debug_log.start()
    for _ in range(300):
        logging.getLogger("nyashell.test").debug("word " * 3000)
    logging.getLogger("nyashell").setLevel(logging.NOTSET)
    sizes = [file.stat().st_size for file in home.data.glob("debug.log*")]
    assert len(sizes) == 2 and max(sizes) <= debug_log.MAX_BYTES
