"""Under nyashell, bash acts as it does alone."""

import pytest

from tests.support.home import NYASHELL


def test_the_environment_is_the_users_own(home):
    del home.env["LANG"]
    listing = "env | sort; trap -p; grep SigIgn /proc/self/status"
    plain = home.spawn(home.env["SHELL"]).run(listing)
    assert [line for line in home.start().run(listing) if "RETURN" not in line] == plain


def test_login_shell_reads_the_profile(home):
    home.write(".profile", "MARK=profile; . ~/.bashrc")
    assert home.start("-l").run("echo $MARK; shopt login_shell | grep -c on") == ["profile", "1"]


def test_a_prompt_of_several_lines_keeps_its_colours_and_title(home):
    home.add_to_rc(r"PS1='\[\e]0;my title\a\]top \W\n\[\e[35m\]$((++prompts))$\[\e[0m\] '")
    terminal = home.start()
    assert terminal.run("cd /") == ["top /"]
    assert terminal.screen.title == "my title"
    assert terminal.screen.buffer[terminal.screen.cursor.y][0].fg == "magenta"
    assert len(terminal.lines) == 4


def test_an_rc_file_can_ask_a_question(home):
    home.add_to_rc("read -r -p 'refresh? ' a; echo got:$a")
    terminal = home.spawn(NYASHELL)
    terminal.wait_for("refresh?")
    terminal.send("n\r")
    terminal.wait_for("got:n")
    assert terminal.run("echo ok") == ["ok"]


@pytest.mark.parametrize(
    "change",
    [
        "PROMPT_COMMAND=true",
        "source ~/again",
        "PROMPT_COMMAND+=('PS1=\"$((++prompts))$ \"')",
        "set -eu -o vi",
    ],
)
def test_the_guard_survives_a_changed_shell(home, keep, change):
    home.write("again", "source ~/.bashrc; PROMPT_COMMAND=(true :)")
    terminal = home.start()
    assert terminal.run(change) == []
    assert terminal.run("echo fine") == ["fine"]
    terminal.send("rm -rf keep\r")
    terminal.answer("n")
    assert keep.exists()


def test_tracing_shows_nothing_of_the_hooks(home):
    terminal = home.start()
    terminal.run("set -x")
    assert terminal.run("echo hi") == ["+ echo hi", "hi"]


def test_a_password_is_read_and_never_shown(home):
    terminal = home.start()
    terminal.send("read -rs -p 'Pass'word: secret; echo; echo ${#secret}\r")
    terminal.wait_for_last_line("Password:")
    terminal.send("hunter22\r")
    terminal.wait_for_prompt()
    assert terminal.lines[-2] == "8"
    assert b"hunter22" not in terminal.raw


def test_unfinished_lines_continue_in_the_editor(home):
    terminal = home.start()
    terminal.send("for n in 1 2; do\recho n$n \\\rend\rdone\rcat <<E\rbody\rE\r")
    terminal.wait_for_last_line("3$")
    assert terminal.lines[4:] == ["n1 end", "n2 end", "2$ cat <<E", "body", "E", "body", "3$"]
