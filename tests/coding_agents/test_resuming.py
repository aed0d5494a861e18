import json
import shutil

from nyashell.sessions.registry import live_sessions


def finished(user, *words):
    agent = user.start("claude", *words)
    return agent, user.agent("wait", "--agent", agent)["conversation"]


def test_a_conversation_comes_back_in_its_own_directory_and_profile(new_user, home):
    home.env["CLAUDE_CONFIG_DIR"] = str(home.path / "job's profile")
    home.cli("integrations", "install", "claude")
    user = new_user()
    del home.env["CLAUDE_CONFIG_DIR"]
    (folder := user.project / "api").mkdir()
    agent, saved = finished(user, "--prompt", "Mend the Parser", "--cwd", "api")
    assert user.agent("resume", saved[:6])["agent_id"] == agent
    user.call("+pane", "close", "--pane", agent)

    def outside(*words):
        result = home.cli("+agent", *words, "--project", str(user.project))
        return [json.loads(line) for line in result.stdout.splitlines()] or result.stderr

    assert json.loads(home.cli("+agent", "history", "projects").stdout)["project"] == str(user.project)
    assert home.cli("+agent", "history").returncode == 2
    (found,) = outside("history", "parser", "CLAUDE", "job's", "api")
    outside("archive", saved)
    assert (outside("history"), len(outside("history", "--archived"))) == ("", 1)
    outside("unarchive", saved)

    shutil.move(found["file"], home.path / "aside")
    assert "session file" in outside("resume", saved)
    shutil.move(home.path / "aside", found["file"])
    folder.rmdir()
    assert "directory" in outside("resume", saved)
    assert user.call("+pane", "list")[1] == []
    folder.mkdir()
    assert outside("resume", saved)[0]["reused"] is False
    user.wait_to_hear(f"started ['--resume', '{found['session_id']}'] in {folder} with job's profile")
    outside("delete", saved)
    assert outside("history", "--all") == ""
    assert (home.path / found["file"]).exists()


def test_panes_that_died_come_back_each_with_its_own(user, new_user, home):
    home.configure("[automation]\nresume_agents = true")
    first, conversation = finished(user, "--prompt", "one")
    closed, _ = finished(user, "--prompt", "the most recent")
    user.call("+pane", "close", "--pane", closed)
    plain = user.start("gemini", "--prompt", "two")
    user.wait_to_hear("] two")
    session = user.agent("history", conversation)["session_id"]
    user.kill_panes()
    user.terminal.wait_until(lambda: not any(one.pane for one in live_sessions(str(home.path))))
    home.write("heard", "")
    later = new_user()
    later.terminal.wait_for(f"{first} is back with its Claude Code conversation")
    later.terminal.wait_for(f"{plain} is back with a fresh shell")
    later.wait_to_hear("started")
    assert later.heard() == f"started ['--resume', '{session}'] in {user.project} with .claude\n"
    assert {pane["pane_id"] for pane in later.call("+pane", "list")[1]} == {first, plain}
