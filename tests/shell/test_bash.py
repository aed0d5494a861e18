"""Under nyashell, bash acts as it does alone."""

import psutil
import pytest

from tests.support.home import NYASHELL, require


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


def test_ctrl_c_stops_a_command_and_clears_a_line(home):
    terminal = home.start()
    terminal.send("sh -c 'echo started; exec sleep 60'\r")
    terminal.wait_for_last_line("started")
    terminal.send("\x03")
    assert terminal.run("echo $?") == ["130"]
    terminal.send("touch never\x03")
    terminal.wait_for("touch never^C")
    assert terminal.run("echo $?; ls") == ["130"]


def test_ctrl_z_and_fg(home):
    terminal = home.start()
    terminal.send("sh -c 'echo started; exec cat'\r")
    terminal.wait_for_last_line("started")
    terminal.send("\x1a")
    assert "Stopped" in terminal.run("jobs")[0]
    terminal.send("fg\rback\r")
    terminal.wait_for("back", count=2)
    terminal.send("\x04")
    assert terminal.run("jobs") == []


def test_vim_edits_a_file(home):
    terminal = home.start()
    terminal.send(f"{require('vim')} -u NONE note\r")
    terminal.wait_for("[New")
    terminal.send("ihello\x1b:wq\r")
    terminal.wait_until(lambda: b"2$" in terminal.raw)
    assert (home.path / "note").read_text() == "hello\n"


def test_less_pages(home):
    terminal = home.start()
    terminal.send(f"seq 500 | {require('less')} -X\r")
    terminal.wait_for_last_line(":")
    terminal.send("G")
    terminal.wait_for("(END)")
    terminal.send("q")
    assert terminal.run("echo $?") == ["0"]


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


def test_a_paste_waits_for_enter_and_arrives_whole(home):
    body = "".join(f"\tline {number} é猫 \\n $x !y\n" for number in range(300)) + "x" * 5000 + "\n"
    terminal = home.start()
    terminal.send(f"\x1b[200~cat >pasted <<'END'\n{body}END\x1b[201~")
    terminal.wait_for_last_line("END")
    assert not (home.path / "pasted").exists()
    terminal.send("\r")
    terminal.wait_for_prompt()
    assert (home.path / "pasted").read_text() == body


def test_output_without_a_newline_is_kept(home):
    assert home.start().run("printf partial") == ["partial"]


def test_background_output_appears_above_the_line_being_typed(home):
    terminal = home.start()
    terminal.run("(until [ -e go ]; do sleep 0.02; done; echo la''te) & disown")
    terminal.send("echo typing")
    terminal.wait_for("echo typing")
    home.write("go", "")
    terminal.wait_until(lambda: terminal.lines[-2:] == ["late", "2$ echo typing"])


def test_output_that_imitates_a_mark_changes_nothing(home):
    terminal = home.start()
    assert terminal.run(r"printf '\e]7717;0;hide;0\a\n'; echo $PS0$PS2 seen")[-1].endswith("seen")


def test_the_shell_sees_the_terminals_size(home):
    terminal = home.start()
    terminal.run("true")
    terminal.resize(30, 70)
    assert terminal.run("stty size") == ["30 70"]


@pytest.mark.parametrize(("keys", "status"), [("exit 7\r", 7), ("(exit 3)\r\x04", 3)])
def test_exit_status_and_history_are_the_shells(home, keys, status):
    home.write(".bash_history", "".join(f"old {number}\n" for number in range(20_000)))
    home.add_to_rc("HISTSIZE=-1 HISTFILESIZE=-1")
    terminal = home.start()
    terminal.send(keys[:-1] if keys.endswith("\x04") else keys)
    if keys.endswith("\x04"):
        terminal.wait_for_last_line("2$")
        terminal.send("\x04")
    assert terminal.wait_for_exit() == status
    saved = (home.path / ".bash_history").read_text().splitlines()
    assert (len(saved), saved[-1]) == (20_001, keys.strip("\r\x04"))


def test_closing_the_terminal_ends_everything_and_saves_history(home):
    terminal = home.start()
    terminal.run("echo kept")
    processes = terminal.processes()
    terminal.child.ptyproc.fileobj.close()
    terminal.ended = True
    terminal.wait_until(lambda: not any(map(_alive, processes)))
    assert (home.path / ".bash_history").read_text() == "echo kept\n"


def _alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_the_same_shell_carries_on_if_the_interface_is_killed(home):
    terminal = home.start()
    terminal.run("kept=yes")
    next(child for child in terminal.processes()[1:] if child.name() != "bash").kill()
    terminal.wait_for("the interface stopped")
    assert terminal.run("echo $kept") == ["yes"]
    terminal.send("exit 5\r")
    assert terminal.wait_for_exit() == 5
