import re

import pytest

from tests.support.provider import Reply, command, finish


def test_each_step_asks_runs_and_reports(home, provider):
    provider.script(command("echo A; echo B >&2; printf C"), command("false"), finish(evidence_step=1))
    terminal = home.start()
    terminal.send("!agent --steps 5 look around\r")
    terminal.wait_for("step 1/5  $ echo A; echo B >&2; printf C\n  needs approval")
    terminal.answer("y")
    terminal.wait_for("  │ A\n  │ B\n  │ C\n  completed")
    terminal.answer("y\r")
    terminal.wait_for_prompt()
    assert "failed · low · exit status 1\nAll done.\nverified · step 1" in terminal.text
    assert provider.requests[1].body["messages"][-1]["content"].endswith("\nA\nB\nC")


def test_steps_see_the_live_shell_and_cannot_change_it(home, provider):
    home.use(provider, more='[agent]\npolicy = "auto"')
    provider.script(
        command("cd /; export MADE=1; hi $plain"),
        command("pwd; echo $MADE; set -e; false"),
        command("exit 3"),
        finish(),
    )
    terminal = home.start()
    terminal.run("plain=unexported; alias hi='echo hello'; (exit 6)")
    terminal.run("!agent go")
    results = [m["content"] for m in provider.requests[-1].body["messages"] if m["role"] == "tool"]
    assert results[0].endswith("hello unexported")
    assert results[1].endswith("exit status 1. Directory: /\n/\n1")
    assert "exit status 3" in results[2]
    assert "unverified" in terminal.text
    assert terminal.run('echo $? ${MADE-unset} "$PWD"') == [f"6 unset {home.path}"]
    assert len(terminal.run("history")) == 3


def test_the_budget_is_kept(home, provider):
    provider.script(*(command(f"echo {number} >>log", "medium") for number in range(5)))
    terminal = home.start()
    assert "blocked · out of steps (2 of 2 used)" in terminal.run("!agent --steps 2 --policy auto count")
    assert (home.path / "log").read_text() == "0\n1\n"
    assert len(provider.requests) == 3


def test_a_command_the_model_calls_safe_is_still_rated_here(home, provider, keep):
    provider.script(command("rm -rf keep", "low"), finish())
    terminal = home.start()
    terminal.send("!agent --policy auto tidy\r")
    terminal.wait_for("high  deletes folders")
    terminal.answer("\r")
    terminal.wait_for_prompt()
    assert keep.exists()
    assert "blocked · step 1 was not run" in terminal.text
    assert "the user said no" in provider.requests[1].text


def test_an_edited_command_runs_instead(home, provider):
    provider.script(command("touch one"), finish())
    terminal = home.start()
    terminal.send("!agent go\r")
    terminal.answer("e")
    terminal.send("-edited\r")
    terminal.wait_for_prompt()
    assert [path.name for path in home.path.glob("one*")] == ["one-edited"]
    assert "The user changed the command to: touch one-edited" in provider.requests[1].text


def test_a_time_out_stops_even_a_stubborn_command(home, provider):
    home.use(provider, more="[agent]\nstep_timeout = 0.3")
    provider.script(command("trap '' INT; sleep 60"), finish())
    terminal = home.start()
    terminal.send("!agent go\r")
    terminal.answer("y")
    terminal.wait_for_prompt()
    assert "timed out" in terminal.text
    assert "Step 1 timed out" in provider.requests[1].text


def test_a_placeholder_is_never_written_over_the_real_secret(home, provider):
    home.write("app.conf", "PORT=1\nAPI_TOKEN=tiger-stripes-9\n")

    def rewrite(request):
        placeholder = re.search(r"API_TOKEN=(\w+)", request.text)[1]
        return command(f"printf 'PORT=2\\nAPI_TOKEN={placeholder}\\n' > app.conf", "medium")

    provider.script(command("cat app.conf"), rewrite, finish())
    terminal = home.start()
    terminal.send("!agent --policy auto change the port\r")
    terminal.answer("y")
    terminal.wait_for_prompt()
    assert (home.path / "app.conf").read_text() == "PORT=2\nAPI_TOKEN=tiger-stripes-9\n"
    assert not any("tiger-stripes-9" in request.text for request in provider.requests)


@pytest.mark.parametrize("call", [("run_command", ""), ("run_command", "{bad"), ("format_disk", {})])
def test_a_bad_call_is_explained_to_the_model(home, provider, call):
    provider.script(Reply(calls=[call]), "I give up.")
    assert "I give up." in home.start().run("!agent go")
    assert provider.requests[1].body["messages"][-1]["content"].startswith("Error: ")


@pytest.mark.parametrize(
    "line", ["!agent", "!agent --steps 0 go", "!agent --policy wild go", "!agent --x go"]
)
def test_wrong_usage_is_explained(home, provider, line):
    assert "usage: !agent" in home.start().run(line)[0]
    assert provider.requests == []
