import json

from tests.support.provider import Reply, finish

TOKEN = "ghp_" + "a1B2c3D4e5" * 3 + "f6G7h8"


def test_a_question_goes_to_the_user_and_done_shows_the_changes(user):
    agent = user.start("claude", "--prompt", "it's $(odd); ask")
    blocked = user.agent("wait", "--agent", agent, status=3)
    assert (blocked["source"], blocked["reason"]) == ("native", "permission for Bash: touch made")
    assert "It approves nothing.] it's $(odd); ask" in user.heard()
    assert "waits for the user" in user.agent("prompt", "--agent", agent, "--prompt", "y", status=3)
    assert "waits for the user" in user.call("+pane", "send", "--pane", agent, "--text", "y")[2]
    assert "alone" in user.agent("clear", "--agent", agent, status=1)
    user.wait_for_toolbar("claude blocked")
    assert b"\a" in user.terminal.raw.replace(b"\a\x1b", b"")
    user.terminal.send("\x1ba")
    user.terminal.wait_for("Allow execution")
    user.terminal.send("mine\r")
    user.terminal.wait_for("Task complete")
    user.leave_pane()
    assert "answered mine" in user.heard()
    assert user.agent("wait", "--agent", agent)["state"] == "idle"  # the user watched it finish

    user.agent("prompt", "--agent", agent, "--prompt", f"use {TOKEN}\nslowly")
    done = user.agent("wait", "--agent", agent)
    assert done["state"] == "done"
    assert done["message"].endswith("slowly")
    assert TOKEN not in json.dumps(read := user.agent("read", "--agent", agent))
    assert read["changes"]["files"] == ["?? made"]
    user.wait_for_toolbar("claude done")
    user.terminal.send(":agents\r")
    user.terminal.wait_for("?? made")
    user.terminal.send(":attend\r")
    user.terminal.wait_for("Ctrl-] goes back")
    user.leave_pane()  # with no toolbar below it


def test_a_screen_is_only_a_guess_and_a_report_is_not(user):
    agent = user.start("gemini", "--prompt", "ask")
    user.wait_for_toolbar("gemini blocked (inferred)")
    assert "blocked (inferred)" in user.agent("wait", "--agent", agent, "--timeout", "200", status=124)
    user.agent("prompt", "--agent", agent, "--prompt", "y", status=3)
    assert "needs you" not in user.terminal.text
    assert "answered" not in user.heard()

    agent = user.start("aider", "--prompt", "typed in")
    user.wait_to_hear("typed in")
    user.agent("wait", "--agent", agent, "--timeout", "200", status=124)
    assert "control characters" in user.agent("prompt", "--agent", agent, "--prompt", "a\x1b[Z", status=1)
    user.agent("prompt", "--agent", agent, "--prompt", "report")
    assert user.agent("wait", "--agent", agent)["source"] == "report"
    user.agent("prompt", "--agent", agent, "--prompt", "crash")
    assert user.agent("wait", "--agent", agent, status=1)["outcome"] == "exited"
    assert "no coding agent" in user.agent("prompt", "--agent", agent, "--prompt", "touch x", status=1)


def test_a_report_is_published_and_ends_with_its_process(user, home):
    pane = user.call("+pane", "split")[1][0]["pane_id"]
    script = "nyashell +agent report working --percent 40 --subtask done:a --subtask b:c; read x\n"
    home.write("job", script + "nyashell +agent report blocked --reason 'which one?'; exec sleep 60")
    user.terminal.send("nyashell +events >~/events &\r")
    events = home.write("events", "", "a")
    user.terminal.wait_until(lambda: "stream.ready" in events.read_text())
    user.call("+pane", "run", "--pane", pane, "--command", "sh ~/job")
    user.wait_for_toolbar("working 40%")
    subtasks = user.agent("get", "--agent", pane)["subtasks"]
    assert subtasks == [{"title": "a", "state": "done"}, {"title": "b:c", "state": "pending"}]
    assert user.call("+pane", "send", "--pane", pane, "--key", "Enter")[0] == 0
    assert user.agent("wait", "--agent", pane, status=3)["reason"] == "which one?"
    assert user.agent("next")["agent_id"] == pane
    user.terminal.send(":attend\r")
    user.terminal.wait_for("Ctrl-] goes back")
    user.terminal.send("\x03")
    user.terminal.wait_until(lambda: '"exited"' in events.read_text())
    names = [json.loads(line)["event"].partition("agent.")[2] for line in events.read_text().splitlines()]
    assert list(filter(None, names)) == ["status", "progress", "status", "progress", "attention", "status"]


def test_a_nested_agent_and_another_project_have_no_say(user, new_user):
    agent = user.start("claude", "--prompt", "nest")
    user.wait_to_hear("nested")
    assert user.agent("get", "--agent", agent)["state"] == "working"
    assert "it is working" in user.agent("prompt", "--agent", agent, "--prompt", "y", status=1)
    (saved,) = user.call("+agent", "history")[1]
    assert (saved["title"], saved["agent_id"]) == ("nest", agent)
    stranger = new_user("other")
    assert stranger.call("+agent", "list")[1] == stranger.call("+agent", "history", "--all")[1] == []
    assert "has no agent" in stranger.agent("read", "--agent", agent, status=1)
    assert "no conversations" in stranger.agent("resume", saved["id"], status=1)
    assert "only its own" in stranger.agent("history", "--project", str(user.project), status=1)


def test_the_built_in_agent_delegates_through_the_gate(provider, user, home):
    def review(request):
        agent = request.text.rpartition("agent_id: ")[2].partition(".")[0]
        return Reply(calls=[("review_agent", {"agent_id": agent})])

    home.use(provider, more='[agent]\npolicy = "auto"')
    delegate = Reply(calls=[("delegate", {"agent": "claude", "prompt": "fix the bug"})])
    provider.script(delegate, review, finish(verification="unverified"))
    user.terminal.send("!agent hand this to Claude\r")
    user.terminal.wait_for("ask claude: fix the bug")
    assert not user.heard()
    user.terminal.answer("y")
    user.terminal.wait_for("All done.")
    assert '"outcome": "done"' in provider.requests[-1].text
    assert '"answer": "Finished [From another agent' in provider.requests[-1].text


def test_automation_can_be_switched_off(user, home):
    assert "not installed" in user.agent("start", "amp", status=1)
    home.configure("[automation]\nenabled = false")
    for words in (["start", "claude"], ["list"], ["report", "done"], ["history"]):
        assert "automation.enabled" in user.agent(*words, status=1)


def test_a_report_from_an_ordinary_session_shows_until_it_is_attended(user):
    user.terminal.send("nyashell +agent report done --message $'built\\e]0;x\\a'\r")
    user.wait_for_toolbar("done   Alt-A")
    user.terminal.send(":agents\r")
    user.terminal.wait_for("built\\x1b]0;x")
    user.terminal.send(":attend\r")
    user.terminal.wait_for("is ready for review")
    user.terminal.wait_for_prompt()
    assert user.call("+agent", "list")[1] == user.call("+agent", "next")[1] == []
