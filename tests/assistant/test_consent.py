"""A run at the keyboard, in each shell: passwords, stray keys, Ctrl-C and history."""

import re
import subprocess
import threading
import time

import pytest

from tests.support.provider import Reply, finish
from tests.support.runs import AUTO, approve_until_done, results, start_run, step

pytestmark = pytest.mark.usefixtures("shell")

ASK_PASSWORD = "exec </dev/tty; sleep 0.3; stty -echo; printf 'Password: ' >/dev/tty; {read}; stty echo; echo"


def stored(home):
    return b"".join(file.read_bytes() for file in home.path.rglob("*") if file.is_file())


def test_a_password_reaches_the_command_and_nothing_else(home, provider):
    home.use(provider, more="[agent]\nstep_timeout = 2\noutput_lines = 0")
    home.stub("login-stub", ASK_PASSWORD.format(read="read p") + '; echo "length ${#p}, you said $p"')
    home.stub("hasty-stub", ASK_PASSWORD.format(read="timeout --foreground 1 head -1"))
    provider.script(step("login-stub"), step("login-stub"), step("hasty-stub"), finish(), step("login-stub"))
    terminal = home.start()
    start_run(terminal)
    terminal.answer("y\r")
    terminal.send("hunter-early\r")  # before echo is off
    terminal.wait_for("step 2/20")
    terminal.answer("y\r")
    terminal.wait_for_last_line("  │ Password:")
    time.sleep(2.2)  # longer than the step may take
    terminal.send("hunter-slow\r")
    terminal.wait_for("step 3/20")
    terminal.answer("y\r")
    terminal.wait_for("All done.")
    terminal.send("hunter-late\r")
    terminal.wait_for("Dropped typed-ahead text")
    assert [told.split("\n")[-1][:9] for told in results(provider)[:2]] == ["length 12", "length 11"]
    start_run(terminal)
    terminal.answer("y\r")
    terminal.wait_for_last_line("  │ Password:")
    terminal.send("\x03")
    assert terminal.run("echo back") == ["back"]
    assert "hunter" not in terminal.text + "".join(request.text for request in provider.requests)
    assert b"hunter" not in stored(home)


def test_keys_typed_before_and_during_a_question_approve_nothing(home, provider, keep):
    release = threading.Event()
    provider.script(Reply(calls=step("rm -rf ./keep").calls, hold=release), finish())
    terminal = home.start()
    start_run(terminal)
    terminal.wait_until(lambda: provider.requests)
    terminal.send("y\r")
    release.set()
    terminal.wait_until(lambda: terminal.send("y") or b"[y/N" in terminal.raw)
    terminal.send("y\r")
    terminal.answer("\r")
    terminal.wait_for("blocked · step 1 was not run")
    assert keep.exists()


def test_a_grant_covers_one_command_and_quoted_text_is_no_command(home, provider, keep):
    home.use(provider, more=AUTO)
    script = "git init -q; git config user.name A; git config user.email a@b.test; git add keep"
    subprocess.run(script, shell=True, cwd=home.path, env=home.env, check=True)
    destructive = ["git reset --hard", "git checkout -- .", "git clean -fd keep", "true && rm -rf ./keep"]
    provider.script(
        step("git commit -qm 'docs: warn about rm -rf'"),
        *[step("git status -s keep", "high")] * 2,
        *map(step, destructive),
        finish(),
    )
    terminal = home.start()
    start_run(terminal)
    terminal.answer("a\r", "a=allow")
    (keep / "file").write_text("changed")
    for _ in destructive:
        terminal.answer("\r")
    terminal.wait_for_prompt()
    assert ["completed" in told for told in results(provider)] == [True] * 3 + [False] * 4
    assert (terminal.text.count("[y/N"), terminal.text.count("a=allow")) == (5, 1)
    assert (keep / "file").read_text() == "changed"


def test_ctrl_c_ends_the_run_and_its_commands_stay_out_of_history(home, provider):
    home.use(provider, more=AUTO)
    home.write("scratch", "")
    both = Reply(calls=step("echo st''arted; sleep 60").calls + step("touch second").calls)
    provider.script(step("rm scratch"), finish(), both, "Still here.")
    terminal = home.start()
    terminal.run("echo mine")
    start_run(terminal)
    approve_until_done(terminal)
    start_run(terminal)
    terminal.wait_for("│ started")
    terminal.send("\x03")
    assert terminal.run("? again")[0] == "Still here."
    assert not any("tool_calls" in message for message in provider.requests[-1].body["messages"])
    assert not any((home.path / name).exists() for name in ("second", "scratch"))
    history = "\n".join(terminal.run("history | cat"))
    assert "echo mine" in history
    assert not re.search("scratch|sleep|nyashell", history)
    terminal.send("exit\r")
    terminal.wait_for_exit()
    for file in home.path.rglob("*history"):
        assert not re.search(b"rm scratch|sleep|__nyashell", file.read_bytes())
