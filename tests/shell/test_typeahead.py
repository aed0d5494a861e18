"""Keys typed early are kept, and never run unchecked."""

import random
import time

from tests.support.home import NYASHELL

WAIT = "echo wai''ting; until [ -e go ]; do sleep 0.02; done\r"


def test_lines_typed_during_a_command_run_once_in_order(home):
    terminal = home.start()
    terminal.send(WAIT)
    terminal.wait_for("waiting")
    terminal.send("echo one >>log\recho two >>log\recho thr")
    terminal.wait_for("echo thr")
    home.write("go", "")
    terminal.wait_for_last_line("4$ echo thr")
    assert (home.path / "log").read_text() == "one\ntwo\n"


def test_a_line_typed_ahead_meets_the_guard(home, keep):
    terminal = home.start()
    terminal.send(WAIT)
    terminal.wait_for("waiting")
    terminal.send("rm -rf keep\ry\recho after >log\r")
    terminal.wait_for("echo after")
    home.write("go", "")
    terminal.answer("n")
    terminal.wait_for_last_line("3$")
    assert keep.exists()
    assert (home.path / "log").read_text() == "after\n"
    assert "command not found" not in terminal.text


def test_keys_typed_before_the_first_prompt_are_kept(home):
    terminal = home.spawn(NYASHELL)
    terminal.send("echo first >log\recho sec")
    terminal.wait_for_last_line("2$ echo sec")
    assert (home.path / "log").read_text() == "first\n"


def test_random_races_lose_nothing_and_bypass_nothing(home):
    """Plain bash would take `:name x` for a missing program, so a line that slipped past us shows."""
    home.add_to_rc("command_not_found_handle() { echo $1 >>unchecked; }")
    terminal = home.start()
    chance = random.Random(2)
    for number in range(60):
        keys = f"sleep 0.0{chance.randrange(70):02}\r:name n{number}\recho {number} >>log\r"
        while keys:
            size = chance.randint(1, 12)
            terminal.send(keys[:size])
            keys = keys[size:]
            time.sleep(chance.random() * 0.02)  # the timing is the input here
            terminal.pump(0)
    terminal.wait_for_last_line("121$")
    assert (home.path / "log").read_text().split() == [str(number) for number in range(60)]
    assert terminal.text.count("This session is") == 60
    assert not (home.path / "unchecked").exists()
