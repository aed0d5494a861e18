"""The hooks live beside the user's own, come back when removed, and say so when they cannot."""

import signal

import pytest

from tests.support.home import NYASHELL, RC_FILES, require

# The parts of bash-preexec that meet our hooks: a DEBUG trap, armed by the last prompt command.
PREEXEC = """
__bp_preexec_interactive_mode=
__bp_interactive_mode() { __bp_preexec_interactive_mode=on; }
on_debug() {
    [[ $__bp_preexec_interactive_mode && $BASH_COMMAND != before ]] || return 0
    __bp_preexec_interactive_mode=
    history 1 | cut -c8- >>~/preexec
}
before() { echo $? >>~/statuses; __bp_preexec_interactive_mode=; }
PROMPT_COMMAND=(before __bp_interactive_mode)
trap on_debug DEBUG
"""


def assert_guarded(terminal, keep):
    assert terminal.run("sh -c 'echo fine; exit 6'")[-1] == "fine"
    assert terminal.run(":blocks")[-1].split()[1:3] == ["exit", "6"]
    terminal.send("rm -rf keep\r")
    terminal.answer("n")
    assert keep.exists()


@pytest.mark.parametrize(
    ("name", "change"),
    [
        ("bash", "unset PROMPT_COMMAND"),
        ("bash", "exec bash"),
        ("bash", "exec zsh"),
        ("bash", "alias reload='exec $SHELL'\rreload"),
        ("zsh", "exec zsh"),
        ("zsh", "exec fish"),
        ("zsh", "precmd_functions=(count) preexec_functions=(); zle -D zle-line-init; source ~/.zshrc"),
        ("zsh", "bindkey -d; bindkey -v"),
        ("zsh", "setopt no_unset ksh_arrays sh_word_split warn_create_global err_return no_clobber"),
        ("fish", "exec fish"),
        ("fish", "exec bash"),
        ("fish", f"source ~/{RC_FILES['fish']}; fish_vi_key_bindings; function fish_mode_prompt; end"),
    ],
)
def test_the_guard_survives(home, keep, name, change):
    require(change.split()[-1] if change.startswith("exec") else name)
    home.use_shell(name)
    terminal = home.start()
    for line in change.split("\r"):
        assert terminal.run(line) == []
    assert_guarded(terminal, keep)


def test_exec_still_redirects(home):
    terminal = home.start()
    terminal.run("exec 3>log")
    assert terminal.run("echo hi >&3; cat log") == ["hi"]


@pytest.mark.parametrize(
    ("line", "notice"), [("exec bash --noprofile", "replaced by bash"), ("drop", "hooks were removed")]
)
def test_lost_hooks_are_announced_and_keys_still_pass(home, line, notice):
    home.add_to_rc("drop() { unset PROMPT_COMMAND; }")
    terminal = home.start()
    terminal.send(line + "\r")
    terminal.wait_for(notice)
    terminal.send("echo st''ill\r")
    terminal.wait_for("\nstill\n")


def test_a_long_command_raises_no_alarm(home, shell):
    assert home.start().run("sleep 1.6") == []


def test_a_deleted_directory_does_no_harm(home, shell):
    terminal = home.start()
    terminal.run("mkdir gone; cd gone; rmdir ../gone")
    assert terminal.run("echo here")[-1] == "here"
    terminal.run("cd")
    assert terminal.run("pwd") == [str(home.path)]


def test_a_shell_that_stops_answering_is_brought_back(home, keep):
    home.use_shell("zsh")
    home.add_to_rc("TRAPUSR1() { bindkey -d; : >~/dropped }")
    terminal = home.start()
    terminal.run("true")
    next(process for process in terminal.processes() if process.name() == "zsh").send_signal(signal.SIGUSR1)
    terminal.wait_until((home.path / "dropped").exists)
    terminal.send("rm -rf keep\r")
    terminal.answer("n")
    assert keep.exists()


@pytest.mark.parametrize(("name", "on"), [("zsh", "set -x"), ("fish", "set fish_trace 1")])
def test_tracing_shows_nothing_of_the_hooks(home, name, on):
    home.use_shell(name)
    terminal = home.start()
    terminal.run(on)
    rows = terminal.run("echo hi")
    assert "hi" in rows
    assert "nyashell" not in "".join(rows)
    assert b"7717" not in terminal.raw


def test_preexec_and_other_prompt_commands_see_what_they_would_alone(home):
    home.add_to_rc(PREEXEC)

    def logs(terminal):
        for line in ["echo 1", "echo 1", "sh -c 'exit 7'", "", "ls /us\t >/dev/null", "echo 2 | cat"]:
            terminal.run(line)
        found = [(home.path / name).read_text() for name in ("preexec", "statuses")]
        terminal.close()
        for name in ("preexec", "statuses"):
            (home.path / name).unlink()
        return found

    plain = logs(home.spawn(home.env["SHELL"]))
    assert plain[0].count("\n") == 5
    assert logs(home.start()) == plain


def test_a_nested_shell_gets_the_keys_and_tracking_resumes(home, shell):
    terminal = home.start()
    terminal.send("env PS1='inner> ' bash --norc\r")
    terminal.wait_for_last_line("inner>")
    terminal.send("cd /tmp; :blocks; false\r")
    terminal.wait_for("command not found")
    terminal.send("exit\r")
    assert terminal.run("pwd") == [str(home.path)]
    assert terminal.run(":blocks")[0].split()[1:3] == ["exit", "1"]


@pytest.mark.parametrize(
    ("name", "question"), [("zsh", "read 'a?refresh? '"), ("fish", "read -P 'refresh? ' a")]
)
def test_a_start_up_file_can_ask_a_question(home, name, question):
    home.use_shell(name)
    home.add_to_rc(f"{question}; echo got:$a")
    terminal = home.spawn(NYASHELL)
    terminal.wait_for("refresh?")
    terminal.send("n\r")
    terminal.wait_for("got:n")
    assert terminal.run("echo ok") == ["ok"]


def test_fish_can_read_a_line(home):
    home.use_shell("fish")
    terminal = home.start()
    terminal.send("read -P 'na''me: ' name; echo got $name\r")
    terminal.wait_for_last_line("name:")
    terminal.send("cat\r")
    terminal.wait_for("got cat")


def test_another_shell_runs_plainly_with_one_notice(home):
    home.env |= {"SHELL": require("dash"), "PS1": "1$ "}
    terminal = home.start()
    assert terminal.run("echo ok") == ["ok"]
    assert terminal.text.count("without the guard") == 1
