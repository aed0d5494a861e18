import pytest

from tests.support.provider import Reply


def test_a_question_carries_the_failure_and_streams_markdown(home, provider):
    home.add_to_rc("PROMPT_COMMAND=('seen=$?' true)")
    home.stub("build", r"printf '\033[31mlinker exploded\033[0m\n'; exit 7")
    provider.script("The **linker** failed on `<main>`.\n\n- one\n- two")
    terminal = home.start()
    terminal.run("build --fast")
    shown = terminal.run("? why did this fail, what's in *.log")
    assert shown[:4] == ["The linker failed on <main>.", "", " • one", " • two"]
    assert shown[4].startswith("error analysis · lab/coder")
    for part in ("build --fast", "Exit status: 7", str(home.path), "\nlinker exploded\n", "what's in *.log"):
        assert part in provider.requests[0].text
    assert terminal.run("echo $? $seen") == ["7 7"]


def test_secrets_reach_neither_the_model_nor_the_disk(home, provider):
    token = "ghp_" + "Ab1x" * 9
    home.write(".env", "GREETING=plainlooking\n")
    provider.script("Noted.")
    terminal = home.start()
    terminal.run("export DEPLOY_TOKEN=zebra-stripes-42")
    terminal.run("cat .env")
    terminal.run(" echo off-the-record")
    terminal.run(f"echo $DEPLOY_TOKEN $LAB_API_KEY; echo {token}; false")
    terminal.run("? why is zebra-stripes-42 wrong")
    terminal.run(":resume")
    stored = (home.data / "history.db").read_bytes().decode(errors="ignore")
    assert "REDACTED_" in provider.requests[0].text
    for secret in ("zebra-stripes-42", token, "lab-key-123456", "plainlooking", "off-the-record"):
        assert secret not in provider.requests[0].text
        assert secret not in stored


def test_reasoning_is_one_line_until_asked_for(home, provider):
    provider.script(Reply("Answer.", reasoning="deep private thoughts"))
    terminal = home.start()
    assert terminal.run("? hi")[:2] == ["▸ reasoning, 3 words (Ctrl-O)", "Answer."]
    terminal.send("\x0f")
    terminal.wait_for("deep private thoughts")
    terminal.send("\x0f")
    terminal.wait_until(lambda: "deep private" not in terminal.text)
    assert terminal.run(":reasoning") == ["  deep private thoughts"]


@pytest.mark.parametrize("key", ["\t", "\x1b[C"])
def test_an_accepted_card_runs_in_the_live_shell_and_enters_its_history(home, provider, key):
    provider.script("Try:\n```sh\n$ export FIXED=yes\n```")
    terminal = home.start()
    terminal.send("? how\r")
    terminal.wait_for_last_line("1$ export FIXED=yes")
    terminal.send(key + "\r")
    terminal.wait_for_last_line("2$")
    assert terminal.run("echo $FIXED; history")[:2] == ["yes", "    1  export FIXED=yes"]


@pytest.mark.parametrize("keys", ["\r", "x\x7f\t\r", "\x1b[D\t\r"])
def test_any_other_key_rejects_a_card(home, provider, keys):
    provider.script("```bash\ntouch made\n```")
    terminal = home.start()
    terminal.send("? how\r")
    terminal.wait_for_last_line("1$ touch made")
    terminal.send(keys)
    terminal.wait_for_last_line("2$")
    assert not (home.path / "made").exists()


def test_a_card_has_the_higher_of_the_two_ratings(home, provider, keep):
    provider.script("```sh risk=low\nrm -rf keep\n```\nor\n```sh risk=high\ntouch made\n```")
    terminal = home.start()
    terminal.send("? how\r")
    terminal.wait_for("[1] high  rm -rf keep")
    terminal.wait_for("[2] high  touch made")
    terminal.send(":run 2\r")
    terminal.answer("y")
    terminal.wait_for_last_line("2$")
    assert keep.exists()
    assert (home.path / "made").exists()


def test_ctrl_c_stops_an_answer_and_a_follow_up_keeps_the_context(home, provider):
    provider.script(Reply("First part\n```sh\ntouch partial\n```\n", ending="hang"), "Second.")
    terminal = home.start()
    terminal.run("echo clue-$((6*7))")
    terminal.send("? first question\r")
    terminal.wait_for("touch partial")
    terminal.send("\x03")
    assert terminal.run("? and then")[0] == "Second."
    assert "[1]" not in terminal.text
    text = provider.requests[1].text
    assert (text.count("clue-42"), "first question" in text, "First part" in text) == (1, True, True)


def test_keys_typed_during_an_answer_wait_for_the_prompt(home, provider):
    provider.script("Answer.")
    terminal = home.start()
    terminal.send("? hi\recho ne''xt\r")
    terminal.wait_for_last_line("2$")
    assert terminal.lines[-2] == "next"


def test_a_long_answer_is_shown_once_and_scrollback_is_intact(home, provider):
    items = [f"item {number}" for number in range(400)]
    provider.script(Reply("```text\n" + "\n".join(items) + "\n```\n\n" + "\n\n".join(items[:30]), piece=50))
    terminal = home.start()
    terminal.run("echo earlier")
    shown = [line.strip() for line in terminal.run("? list") if "item" in line]
    assert shown == items + items[:30]
    assert terminal.lines[1] == "earlier"


def test_a_model_cannot_drive_the_terminal(home, provider):
    provider.script(Reply("a\x1b]0;owned\x07b\x1b[2J\n```sh\necho \x1b[8mhidden\n```", reasoning="\x1b[2J"))
    terminal = home.start()
    terminal.send("? hi\r")
    terminal.wait_for_last_line("1$ echo \\x1b[8mhidden")
    assert not any(code in terminal.raw for code in (b"\x1b]0;owned", b"\x1b[2J", b"\x1b[8m"))


def test_a_failing_model_costs_only_the_answer(home, provider):
    provider.script(Reply("Incorrect API key lab-key-123456", status=401))
    terminal = home.start()
    assert "the key was refused" in terminal.run("? hi")[0]
    assert "lab-key-123456" not in terminal.text
    assert terminal.run("echo alive") == ["alive"]


def test_a_key_exported_in_the_session_works_and_is_not_displaced(home, provider):
    home.configure("")
    provider.script("One.", "Two.")
    terminal = home.start()
    terminal.run(f"export ANTHROPIC_API_KEY=first-key ANTHROPIC_BASE_URL={provider.url}")
    assert "One." in terminal.run("? hi")
    terminal.run(f"export OPENAI_API_KEY=later-key OPENAI_BASE_URL={provider.url}/v1")
    assert terminal.run("? again")[0] == "Two."
    assert [request.path for request in provider.requests] == ["/v1/messages"] * 2
