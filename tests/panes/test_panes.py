import shutil

import psutil
import pytest

from nyashell.panes import keys, tmux
from nyashell.panes.tasks import check_command
from nyashell.sessions.registry import SessionError
from tests.panes.user import Job, User, sessions_of


def test_a_task_has_its_own_status_output_and_duration(shell, user):
    user.home.write(".zshrc", "HISTFILE=~/.zsh_history SAVEHIST=99; setopt inc_append_history\n", "a")
    pane = user.split("--env", "COLOUR=teal; #{x}", "--name", "tests")
    done = user.finish("tests", "echo $COLOUR; pwd; sleep 0.2; sh -c 'exit 7'")
    assert (done["exit_code"], done["output"]) == (7, f"teal; #{{x}}\n{user.folder}")
    assert done["duration_ms"] >= 200
    assert user.finish(pane, "echo one\necho two")["output"] == "one\ntwo"
    unfinished = user.call("+pane", "run", "--pane", pane, "--command", "echo 'open")
    if shell == "zsh":  # it finds out only by reading the line
        unfinished = user.call("+pane", "wait", "--task", unfinished.json["task_id"])
    assert unfinished.status == 1 and "left open" in unfinished.error
    assert user.pane("list")["state"] == "idle"
    user.pane("close", "--pane", pane)
    assert user.call("+pane", "list").lines == []
    assert not [file for file in user.home.path.rglob("*history") if "COLOUR" in file.read_text()]


def test_a_command_outlasts_a_time_out_and_can_be_read_and_typed_into(user):
    pane = user.split()
    task = user.run(pane, "echo http://localhost:$((4000+1)); read -r word; echo got:$word")
    assert user.pane("wait-output", "--pane", pane, "--regex", r"http\S+")["match"] == "http://localhost:4001"
    assert (
        user.call("+pane", "wait-output", "--pane", pane, "--text", "read -r", "--timeout", "50").status
        == 124
    )
    assert user.call("+pane", "wait", "--task", task, "--timeout", "50").status == 124
    assert "is running a command" in user.call("+pane", "run", "--pane", pane, "--command", "true").error
    user.pane("send", "--pane", pane, "--text", "hello", "--key", "enter")
    assert user.pane("wait", "--task", task)["output"].endswith("got:hello")
    assert user.pane("read", "--pane", pane, "--lines", "2")["text"] == "got:hello\n2$"


def test_output_is_bounded_and_secrets_are_masked(user):
    pane = user.split()
    done = user.finish(pane, "export DEPLOY_TOKEN=k9$((1+1))vQ7mZp4Lw; seq 100000; echo is $DEPLOY_TOKEN")
    assert done["truncated"] and len(done["output"]) < 70_000
    for text in (done["output"], user.pane("read", "--pane", pane)["text"]):
        assert "100000\nis REDACTED" in text


def test_a_question_waits_in_the_pane_for_the_user_alone(user, keep):
    pane = user.split()
    task = user.run(pane, f"rm -rf {keep}")
    user.terminal.wait_for(f"a question waits for you; type :panes {pane}")
    assert user.call("+pane", "wait", "--task", task, "--timeout", "50").json["state"] == "asking"
    assert (
        "question waiting"
        in user.call("+pane", "send", "--pane", pane, "--text", "y", "--key", "Enter").error
    )
    stream = user.subscribe("--pane", pane)
    user.terminal.send(f":panes {pane}\r")
    stream.event("focus.changed", focused=True)
    user.terminal.wait_for("[y/N")
    assert keep.exists()
    user.terminal.send("y")
    stream.event("command.task.finished", task_id=task, exit_code=0)
    assert not keep.exists()
    user.terminal.send("\x1d")
    stream.event("focus.changed", focused=False)


def test_a_visit_counts_though_it_ends_before_the_pane_hears_of_it(user):
    pane = user.split()
    stream = user.subscribe("--pane", pane)
    [record] = (one for one in sessions_of(user.home) if one.pane == pane)
    [interface] = (one for one in psutil.Process(record.pid).children() if one.pid != record.shell)
    interface.suspend()
    try:
        viewer = user.home.spawn(*tmux.viewer_command(record))
        viewer.wait_for("Ctrl-] goes back")
        viewer.send("\x1d")
        viewer.wait_for("detached")
    finally:
        interface.resume()
    stream.event("focus.changed", focused=False)
    changes = [one["data"]["focused"] for one in stream.lines if one["event"] == "focus.changed"]
    assert changes == [True, False]


def test_send_cannot_get_round_the_guard(user, keep):
    pane = user.split()

    def send(*words):
        return user.call("+pane", "send", "--pane", pane, *words)

    assert "use run" in send("--text", "touch typed\n").error
    task = user.run(pane, "(echo $((6*7)); until [ -e go ]; do sleep 0.02; done)")  # not an inner shell
    user.pane("wait-output", "--pane", pane, "--text", "42")
    assert send("--text", "r").status == 0
    assert "approval" in send("--text", f"m -rf {keep}\n").error
    assert send("--key", "Backspace").status == 0
    assert send("--text", "touch unread\n").status == 0
    (user.folder / "go").touch()
    user.pane("wait", "--task", task)
    task = user.run(pane, "PS1='inner$((1+1))' bash --norc")
    user.pane("wait-output", "--pane", pane, "--text", "inner2")
    assert "without the guard" in send("--text", "touch nested\n").error
    assert send("--key", "C-d").status == 0
    user.pane("wait", "--task", task)
    user.run(pane, "read -rsp 'Word? ' word")
    user.pane("wait-output", "--pane", pane, "--text", "Word?")
    assert "password" in send("--text", "guess\n").error
    assert [file.name for file in user.folder.iterdir()] == ["go"]


def test_projects_are_apart_whatever_the_variables_say(user, pane_home):
    other = User(pane_home, "other")
    pane = user.split()
    task = user.run(pane, "cd ~/other; nyashell +pane current")
    assert f'"project": "{user.folder}"' in user.pane("wait", "--task", task)["output"]
    assert f'"project": "{user.folder}"' in user.finish(pane, "nyashell +pane current")["output"]
    for prefix in ("env -i", f"env -C {user.folder} HOME=/ PWD={user.folder}"):
        assert other.call("+pane", "list", prefix=prefix) == (0, [], "")
        assert "no pane is called" in other.call("+pane", "close", "--pane", pane, prefix=prefix).error
    assert "has no task" in other.call("+pane", "wait", "--task", task).error
    assert user.call("+pane", "list", prefix="env -i").json["pane_id"] == pane
    assert "inside a nyashell session" in pane_home.cli("+pane", "list").stderr


def test_a_program_started_with_cd_on_one_line_is_in_the_new_project(user, pane_home):
    pane, other = user.split(), User(pane_home, "other")
    other.terminal.run(f"cd {user.folder} && nyashell +pane list >~/listed")
    assert pane in (pane_home.path / "listed").read_text()


def test_sessions_in_the_home_folder_share_nothing(pane_home):
    first, second = User(pane_home), User(pane_home)
    pane = first.split()
    assert first.pane("list")["pane_id"] == pane
    assert second.call("+pane", "list").lines == []
    assert any(pane in row for row in second.terminal.run(":panes"))


def test_a_pane_has_its_callers_variables_but_its_sessions_settings(user):
    user.call("+pane", "split", prefix="FIRST_ONLY=1")
    pane = user.call("+pane", "split", prefix="MINE=2 XDG_CONFIG_HOME=/nowhere").json["pane_id"]
    shown = user.finish(pane, 'echo "$FIRST_ONLY,$MINE,$XDG_CONFIG_HOME"')["output"]
    assert shown == f",2,{user.home.path}/.config"


def test_the_switch_and_a_missing_tmux_are_explained(user):
    assert "apt install tmux" in user.call("+pane", "split", prefix="PATH=/nowhere").error
    user.home.configure("[automation]\nenabled = false\n")
    for words in (("+pane", "split"), ("+events",)):
        result = user.call(*words, prefix="XDG_CONFIG_HOME=/nowhere")
        assert result.status == 1 and "automation.enabled" in result.error


def test_a_pane_can_be_viewed_from_inside_the_users_own_tmux(pane_home):
    (pane_home.path / "app").mkdir()
    own = [shutil.which("tmux"), "-S", str(pane_home.path / "own"), "-f", "/dev/null"]
    terminal = pane_home.spawn(*own, "new-session", "-c", str(pane_home.path / "app"), "nyashell")
    try:
        terminal.wait_for("1$")
        terminal.send("nyashell +pane split --name dev --focus\r")
        terminal.wait_for("Ctrl-] goes back")
        terminal.send("\x1d")
        terminal.wait_for("2$")
        terminal.send("nyashell +pane focus --pane dev </dev/null\r")  # as a coding agent would
        terminal.wait_for("Ctrl-] goes back")
    finally:
        pane_home.spawn(*own, "kill-server").wait_for_exit()


def test_focus_waits_for_the_prompt_of_a_terminal_that_is_in_use(user):
    pane = user.split("--name", "dev")
    user.terminal.send(f"nyashell +pane focus --pane {pane} >shown\r")
    user.terminal.wait_for("Ctrl-] goes back")
    assert "at the next prompt" in (user.folder / "shown").read_text()
    user.terminal.send("\x1d")
    user.terminal.wait_until(lambda: b"detached" in user.terminal.raw)
    user.terminal.send("echo back-$((6*7))\r")
    user.terminal.wait_for("back-42")


def test_a_waiter_hears_when_the_pane_ends(user):
    pane = user.split()
    waiting = Job(user, f"nyashell +pane wait --task {user.run(pane, 'sleep 60')}")
    user.pane("close", "--pane", pane)
    assert waiting.result().status == 1


@pytest.mark.parametrize(
    "command",
    [
        "exit",
        "true; exit 1",
        "make || exit",
        "exec ls",
        "A=1 builtin exit",
        "\\logout",
        "{ e'x'it; }",
        "eval 'exit 2'",
    ],
)
def test_a_direct_exit_is_refused(command):
    with pytest.raises(SessionError, match="end the pane's shell"):
        check_command(command)


def test_other_exits_and_shells_with_work_of_their_own_are_let_be():
    for command in ("(exit 3)", "sh -c 'exit 3'", "echo exit", "docker exec web ls", "find . -exec ls {} +"):
        check_command(command)
    lines = ["bash", "bash -o vi", "sh -s x", "zsh -il", "ssh web", "docker exec -it web /bin/sh"]
    others = ["bash build.sh", "sh -c ls", "python3", "docker logs web"]
    assert [
        line for line in lines + others if keys.takes_commands(line.split()[0], line.split()[1:])
    ] == lines
