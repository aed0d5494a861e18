"""Commands that reach the shell here name only scratch folders and stub programs."""

import time

import pytest


def test_high_asks_with_the_reason_and_y_runs_it(home, keep):
    terminal = home.start()
    terminal.send("rm -rf keep\r")
    terminal.wait_for("high  deletes folders and everything in them")
    terminal.answer("y")
    terminal.wait_for_last_line("2$")
    assert not keep.exists()


@pytest.mark.parametrize("keys", ["n", "\r", "\x1b", "\x03", "x", "yellow-password\r", "y\rls\r"])
def test_anything_else_refuses_and_reaches_nothing(home, keep, keys):
    terminal = home.start()
    terminal.send("rm -rf keep\r")
    terminal.answer(keys)
    assert terminal.run("history") == ["    1  history"]
    assert keep.exists()
    assert b"password" not in terminal.raw


def test_a_password_typed_with_the_line_is_dropped(home):
    home.stub("sudo", "echo sudo ran")
    terminal = home.start()
    terminal.send("sudo true\ryour-password\r")
    terminal.answer("n")
    terminal.wait_for_prompt()
    assert b"your-password" not in terminal.raw


def test_enter_after_y_does_not_answer_the_commands_own_question(home):
    home.stub("sudo", "printf 'Really? '; read -r answer; echo got:$answer")
    terminal = home.start()
    terminal.send("sudo true\r")
    terminal.answer("y")
    terminal.send("\r")
    terminal.wait_for("Really?")
    time.sleep(0.1)  # two separate key presses
    terminal.send("no\r")
    terminal.wait_for("got:no")


def test_e_returns_the_line_to_the_editor(home, keep):
    terminal = home.start()
    terminal.send("rm -rf keep\r")
    terminal.answer("e")
    terminal.wait_for_last_line("1$ rm -rf keep")
    assert keep.exists()


@pytest.mark.parametrize(("keys", "runs"), [("yes\r", True), ("y\r", False), ("yesterday\r", False)])
def test_critical_needs_the_word_yes(home, keys, runs):
    home.stub("mkfs.scratch", "touch ran")
    terminal = home.start()
    terminal.send("mkfs.scratch\r")
    terminal.wait_for("critical  erases a disk")
    terminal.answer(keys, "type yes")
    terminal.wait_for_prompt()
    assert (home.path / "ran").exists() == runs


@pytest.mark.parametrize(
    "line", ["tidy keep", "sweep keep", "!rm", "true && rm -rf keep", "echo $(tidy keep)"]
)
def test_what_will_really_run_is_judged(home, keep, line):
    home.add_to_rc("alias wipe='rm -rf' tidy=wipe\nsweep() { rm -r \"$@\"; }")
    home.write(".bash_history", "rm -rf keep\n")
    terminal = home.start()
    terminal.send(line + "\r")
    terminal.answer("n")
    assert keep.exists()


def test_a_mention_of_danger_asks_nothing(home):
    assert home.start().run("echo 'never rm -rf keep'") == ["never rm -rf keep"]


@pytest.mark.parametrize("setting", ["enabled = false", 'confirm_from = "critical"'])
def test_settings_can_quieten_the_guard(home, keep, setting):
    home.configure(f"[guard]\n{setting}\n")
    home.start().run("rm -rf keep")
    assert not keep.exists()


def test_broken_settings_leave_the_guard_on_and_the_key_unprinted(home, keep):
    home.configure('[guard]\nenabled = false\n\n[providers.lab]\napi_key = "c2VjcmV0=="\nretries\n')
    terminal = home.start()
    terminal.wait_for("line 6")
    terminal.send("rm -rf keep\r")
    terminal.answer("n")
    assert keep.exists()
    assert b"c2VjcmV0" not in terminal.raw


@pytest.mark.parametrize(("name", "setting"), [("zsh", ""), ("bash", "shopt -u interactive_comments")])
def test_what_follows_a_hash_is_rated_where_it_is_no_comment(home, keep, name, setting):
    home.use_shell(name)
    home.add_to_rc(setting)
    terminal = home.start()
    terminal.send("echo a # b; rm -r keep\r")
    terminal.answer("n")
    assert keep.exists()


def test_a_real_comment_in_zsh_asks_nothing(home, keep):
    home.use_shell("zsh")
    home.add_to_rc("setopt interactive_comments")
    assert home.start().run("echo a # b; rm -r keep") == ["a"]
