"""Jobs, signals, pastes, output and endings come out as they do in the plain shell."""

import time

import psutil
import pytest

from tests.support.home import require

HISTORY = {
    "bash": ("HISTSIZE=-1 HISTFILESIZE=-1", ".bash_history", "{}\n"),
    "zsh": ("HISTFILE=~/.history HISTSIZE=999999 SAVEHIST=999999", ".history", "{}\n"),
    "fish": ("", ".data/fish/fish_history", "- cmd: {}\n  when: 1700000000\n"),
}


def status(terminal, shell):
    return terminal.run("echo $status" if shell == "fish" else "echo $?")


def old_history(home, count):
    setting, name, entry = HISTORY[home.shell]
    home.add_to_rc(setting)
    return home.write(name, "".join(entry.format(f"echo old {number}.") for number in range(count)))


def test_ctrl_c_stops_a_command_and_clears_a_line(home, shell):
    terminal = home.start()
    terminal.send("sh -c 'echo started; exec sleep 60'\r")
    terminal.wait_for_last_line("started")
    terminal.send("\x03")
    assert status(terminal, shell) == ["130"]
    terminal.send("touch never\x03")
    terminal.wait_for("touch never^C")
    assert status(terminal, shell) == ["0" if shell == "fish" else "130"]
    assert not (home.path / "never").exists()


def test_ctrl_z_and_fg(home, shell):
    terminal = home.start()
    terminal.send("sh -c 'echo started; exec cat'\r")
    terminal.wait_for_last_line("started")
    terminal.send("\x1a")
    assert "exec cat" in terminal.run("jobs")[-1]
    terminal.send("fg\rback\r")
    terminal.wait_for("back", count=2)
    terminal.send("\x04")
    assert "exec cat" not in "".join(terminal.run("jobs"))


def test_vim_edits_a_file(home, shell):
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


def test_a_large_paste_waits_for_enter_and_arrives_whole(home, shell):
    body = (
        "".join(f"\tline {number} é猫 \\n $x !y {'z' * 300}\n" for number in range(300)) + "x" * 5000 + "\n"
    )
    line = f"printf %s >pasted '{body}'; : END" if shell == "fish" else f"cat >pasted <<'END'\n{body}END"
    terminal = home.start()
    terminal.send(f"\x1b[200~{line}\x1b[201~")
    terminal.wait_until(lambda: terminal.lines[-1].endswith("END"))
    assert not (home.path / "pasted").exists()
    terminal.send("\r")
    terminal.wait_for_prompt()
    assert (home.path / "pasted").read_text() == body


def test_output_without_a_newline_is_kept(home, shell):
    (row,) = home.start().run("printf partial")
    assert row.rstrip("%#⏎") == "partial"


def test_background_output_appears_above_the_whole_prompt(home):
    home.add_to_rc(r"PS1='top\n'$PS1")
    terminal = home.start()
    terminal.run("(until [ -e go ]; do sleep 0.02; done; echo la''te) & disown")
    terminal.send("echo typing")
    terminal.wait_for("echo typing")
    home.write("go", "")
    terminal.wait_until(lambda: terminal.lines[-3:] == ["late", "top", "2$ echo typing"])
    assert terminal.lines.count("top") == 2


def test_no_line_of_a_busy_background_job_is_lost(home, shell):
    home.stub(
        "chatter", 'n=0; until [ -e stop ]; do n=$((n+1)); echo "<$n>"; sleep 0.005; done; echo "last $n."'
    )
    terminal = home.start()
    terminal.send("chatter &\r")
    for number in range(2, 22):
        terminal.wait_until(lambda: b"m%d$" % number in terminal.raw)  # noqa: B023
        terminal.send("true some words\r" if number % 2 else "test -e /us\t\r")
    home.write("stop", "")
    terminal.wait_until(lambda: b"last " in terminal.raw and b".\r\n" in terminal.raw.partition(b"last ")[2])
    last = int(terminal.raw.partition(b"last ")[2].partition(b".")[0])
    assert [number for number in range(1, last + 1) if terminal.raw.count(b"<%d>" % number) != 1] == []


def test_output_that_imitates_a_mark_changes_nothing(home, shell):
    terminal = home.start()
    assert terminal.run(r"printf '\e]7717;0;hide;0\a\e]133;D;9\a\n'; echo $PS0 seen")[-1].endswith("seen")
    assert terminal.run(":blocks")[0].split()[1:3] == ["exit", "0"]


def test_the_shell_sees_the_terminals_size(home, shell):
    terminal = home.start()
    terminal.run("true")
    terminal.resize(30, 70)
    assert terminal.run("stty size") == ["30 70"]


def test_ctrl_d_ends_the_shell_with_its_status_and_whole_history(home, shell):
    file = old_history(home, 20_000)
    terminal = home.start()
    terminal.send("ls /us\t\r")
    terminal.wait_for_last_line("2$")
    terminal.run("sh -c 'exit 3'")
    terminal.send("\x04")
    plain = home.spawn(home.env["SHELL"])
    plain.run("sh -c 'exit 3'")
    plain.send("\x04")
    assert terminal.wait_for_exit() == plain.wait_for_exit()
    assert file.read_text().count("echo old") == 20_000


def test_ctrl_r_reaches_the_oldest_entry(home, shell):
    old_history(home, 20_000)
    terminal = home.start()
    terminal.send("\x12old 7.\r" + "\r" * (shell == "fish"))
    terminal.wait_for("\nold 7.\n")


@pytest.mark.parametrize(("name", "setting"), [("bash", "IGNOREEOF=5"), ("zsh", "setopt ignore_eof")])
def test_a_shell_may_refuse_ctrl_d(home, name, setting):
    home.use_shell(name)
    home.add_to_rc(setting)
    terminal = home.start()
    terminal.send("\x04")
    terminal.wait_for("exit")
    assert terminal.run("echo here") == ["here"]


def test_ctrl_d_warns_of_a_stopped_job(home, shell):
    terminal = home.start()
    terminal.run("sh -c 'kill -STOP $$'")
    terminal.send("\x04")
    terminal.wait_for("jobs")
    assert terminal.run("echo here") == ["here"]


def test_closing_the_terminal_ends_everything_and_saves_history(home, shell):
    file = old_history(home, 1)
    terminal = home.start()
    terminal.run("echo kept")
    processes = terminal.processes()
    terminal.child.ptyproc.fileobj.close()
    terminal.ended, closed = True, time.monotonic()
    terminal.wait_until(lambda: not any(map(_alive, processes)))
    assert time.monotonic() - closed < 3
    assert file.read_text().count("echo kept\n") == 1


def test_closing_the_terminal_ends_a_command_that_is_still_printing(home, shell):
    terminal = home.start()
    terminal.send("sh -c 'while echo more; do :; done'\r")
    terminal.wait_for("more\nmore")
    processes = terminal.processes()
    # Unread output holds the command up, so there is more to show when the terminal goes.
    terminal.ended = True
    terminal.wait_until(lambda: all(process.status() != psutil.STATUS_RUNNING for process in processes))
    terminal.child.ptyproc.fileobj.close()
    try:
        terminal.wait_until(lambda: not any(map(_alive, processes)))
    finally:
        for process in filter(_alive, processes):
            process.kill()


def _alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def _kill_interface(terminal, shell):
    next(child for child in terminal.processes()[0].children() if child.name() != shell).kill()
    terminal.wait_for("the interface stopped")


def test_the_same_shell_carries_on_if_the_interface_is_killed(home, shell):
    terminal = home.start()
    terminal.run("export kept=yes; sleep 60 &")
    _kill_interface(terminal, shell)
    assert terminal.run("echo $kept") == ["yes"]
    assert "sleep 60" in terminal.run("jobs; kill %1; wait")[1 if shell == "fish" else 0]
    assert b"7717" not in terminal.raw
    terminal.send("exit 5\r")
    assert terminal.wait_for_exit() == 5


def test_keys_typed_just_after_the_interface_is_killed_reach_the_shell(home, shell):
    slow_prompt = {
        "bash": "PROMPT_COMMAND='sleep 0.2'",
        "zsh": "precmd() { sleep 0.2 }",
        "fish": "function slow --on-event fish_prompt; sleep 0.2; end",
    }
    home.add_to_rc(slow_prompt[shell])
    terminal = home.start()
    terminal.run("export kept=yes")
    _kill_interface(terminal, shell)
    terminal.send("echo said $kept\r")
    terminal.wait_for("said yes")
