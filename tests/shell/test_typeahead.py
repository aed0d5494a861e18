"""Keys typed early are kept, and never run unchecked."""

import random
import time

from tests.support.home import NYASHELL
from tests.support.races import race


def start_waiting(home):
    home.stub("linger", "echo waiting; until [ -e go ]; do sleep 0.02; done")
    terminal = home.start()
    terminal.send("linger\r")
    terminal.wait_for("waiting")
    return terminal


def test_lines_typed_during_a_command_run_once_in_order(home, shell):
    terminal = start_waiting(home)
    terminal.send("echo one >>log\recho two >>log\recho thr")
    terminal.wait_for("echo thr")
    home.write("go", "")
    terminal.wait_for_last_line("4$ echo thr")
    assert (home.path / "log").read_text() == "one\ntwo\n"


def test_a_line_typed_ahead_meets_the_guard(home, keep):
    terminal = start_waiting(home)
    terminal.send("rm -rf keep\ry\recho after >log\r")
    terminal.wait_for("echo after")
    home.write("go", "")
    terminal.answer("n")
    terminal.wait_for_last_line("3$")
    assert keep.exists()
    assert (home.path / "log").read_text() == "after\n"
    assert "command not found" not in terminal.text


def test_keys_typed_before_the_first_prompt_are_kept(home, shell):
    terminal = home.spawn(NYASHELL)
    terminal.send("echo first >log\recho sec")
    terminal.wait_for_last_line("2$ echo sec")
    assert (home.path / "log").read_text() == "first\n"


def test_a_paste_during_a_command_meets_the_guard(home, shell, keep):
    terminal = start_waiting(home)
    terminal.send("echo one >log\rrm -rf keep\r")
    terminal.wait_for("rm -rf")
    home.write("go", "")
    terminal.answer("n")
    assert keep.exists()


def test_random_races_lose_nothing_and_bypass_nothing(home, shell):
    assert race(home, random.Random(2), 25) == ([], [])


def test_ctrl_c_into_a_stalled_shell_does_not_strand_it(home, shell):
    home.add_to_rc("trap '' INT")  # so that no new prompt follows by itself
    terminal = home.start()
    terminal.run("true")
    process = next(process for process in terminal.processes() if process.name() == shell)
    process.suspend()
    terminal.send("\r\x03")
    time.sleep(1)  # the stall is the input here: Ctrl-C is passed on, and discards the request
    process.resume()
    terminal.send("echo al''ive\r")
    terminal.wait_for("\nalive")
