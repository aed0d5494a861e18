"""What a step does in each real shell, through the gate."""

import subprocess

import pytest

from tests.support.home import require


@pytest.fixture
def bench(shell, open_bench):
    return open_bench()


@pytest.mark.parametrize("background", [False, True])
def test_a_step_sees_the_live_shell_and_changes_only_its_run(home, shell, bench, background):
    home.write("venv/bin/tool", "#!/bin/sh\necho from-venv\n").chmod(0o755)
    bench.type(
        "set plain 'a b'; function fn; echo in-fn; end; alias hi='echo hello'; set -p PATH $PWD/venv/bin"
        if shell == "fish"
        else "plain='a b'; fn() { echo in-fn; }; alias hi='echo hello'; export PATH=$PWD/venv/bin:$PATH"
    )
    bench.type("cd venv")
    bench.new_run()
    first = bench.step('hi "$plain"; fn; tool; pwd; echo ~; cd bin; export MADE=1', background=background)
    assert first.text == f"hello a b\nin-fn\nfrom-venv\n{home.path}/venv\n{home.path}"
    for away in (False, True):
        later = bench.step('echo "$MADE $PWD $HOME"', background=away)
        assert later.text == f"1 {home.path}/venv/bin {home.path}"
    assert bench.type('echo "[$MADE] $PWD"') == f"[] {home.path}/venv"
    bench.new_run()
    assert bench.step('echo "[$MADE] $PWD"').text == f"[] {home.path}/venv"


def test_pagers_never_hang_a_step(home, bench):
    require("less")
    commits = "".join(
        f"commit refs/heads/main\ncommitter A <a@b.test> {number} +0000\ndata <<E\nchange {number}\nE\n"
        for number in range(1, 301)
    )
    script = "git init -qb main repo && cd repo && git config core.pager less && git fast-import --quiet"
    subprocess.run(script, shell=True, cwd=home.path, env=home.env, input=commits.encode(), check=True)
    log = bench.step("cd repo && git log")
    assert (log.state, log.text.count("change ")) == ("completed", 300)
    assert bench.step("seq 300 | less").text.split() == [str(number) for number in range(1, 301)]
    assert bench.step("echo next").text == "next"
    assert bench.type("git -C repo var GIT_PAGER") == "less"


def test_a_child_left_running_neither_holds_its_step_nor_speaks_in_a_later_one(home, bench):
    home.stub("lingerer", "while [ ! -e $1 ]; do sleep 0.02; done; echo late; touch $1.said")
    home.stub("releaser", "touch $1; while [ ! -e $1.said ]; do sleep 0.02; done; echo mine")
    for name in ("first", "second"):
        outcome = bench.step(f"echo go; lingerer {name} &")
        assert (outcome.state, outcome.text) == ("completed", "go")
    assert [bench.step(f"releaser {name}").text for name in ("first", "second")] == ["mine", "mine"]


def test_strict_mode_and_exit_leave_the_shell_alone(shell, bench):
    probe = "echo $fish_pid $kept" if shell == "fish" else "echo $$ $kept $-"
    bench.type("set kept 1" if shell == "fish" else "kept=1")
    before = bench.type(probe)
    strict = "set kept 2; false" if shell == "fish" else "kept=2; set -euo pipefail; false"
    statuses = [bench.step(command).exit_status for command in (strict, "exit 3", "exec sh -c 'exit 4'")]
    assert statuses == [1, 3, 4]
    assert bench.type(probe) == before


def test_a_prompt_theme_does_not_hide_the_end(shell, bench):
    themes = {
        "bash": "PROMPT_COMMAND='PS1=\"$RANDOM> \"'",
        "zsh": 'precmd() { PS1="$RANDOM> " }',
        "fish": "function fish_prompt; echo (random)'> '; end",
    }
    bench.type(themes[shell])
    assert bench.step("sleep 0.2; false").detail == "exit status 1"


def test_no_output_is_ever_lost(shell, bench):
    rounds = 200 if shell == "zsh" else 25
    assert {bench.step("echo A; echo B >&2; printf C").text for _ in range(rounds)} == {"A\nB\nC"}


def test_a_long_command_arrives_byte_for_byte(home, shell, bench):
    body = "".join(f'\tline {number} $HOME `x` !! "é猫"\t\n' for number in range(500)) + "x" * 5000 + "\n"
    writing = f"printf %s '{body}' >big" if shell == "fish" else f"cat >big <<'END'\n{body}END"
    for background in (False, True):
        assert bench.step(f"{writing}\necho done", background=background).text == "done"
        assert (home.path / "big").read_text() == body
        (home.path / "big").unlink()


def test_nothing_of_ours_follows_the_command(home, shell, bench):
    bench.step("echo 'one' >a" if shell == "fish" else "cat >a <<END\none\nEND")
    bench.step("echo two >b # note")
    assert [(home.path / name).read_text() for name in "ab"] == ["one\n", "two\n"]
    assert bench.step("echo 'open >c").state == "failed"
    assert bench.step("echo next").text == "next"


@pytest.mark.parametrize("background", [False, True])
def test_reading_input_with_nobody_there_is_no_success(home, bench, background):
    home.stub("confirm", "printf 'Sure? '; read answer; echo went on")
    outcome = bench.step("confirm", background=background)
    assert (outcome.state, "waited for input" in outcome.detail) == ("failed", True)
    assert "went on" not in outcome.text


def test_a_time_out_stops_the_command(home, bench):
    home.stub("stubborn", "trap '' INT; echo $$ >pid; printf 'Working: '; sleep 30; touch outlived")
    bench.new_run(step_timeout=1.5)
    assert bench.step("stubborn").state == "timed out"
    assert not (home.path / "outlived").exists()
    pid = (home.path / "pid").read_text().strip()
    assert bench.type(f"ps -o stat= -p {pid}") in ("", "Z")
