"""`nyashell mcp` with the SDK's own client, against real sessions."""

import asyncio
import contextlib
import json
import os
import re
import stat
import subprocess

import pytest

from nyashell.control.questions import UserElsewhere
from nyashell.events import Step
from nyashell.risk.verdict import Level, Verdict
from nyashell.sessions.client import Connection, recent_blocks
from nyashell.sessions.registry import SessionError, find_session, live_sessions, project_of
from nyashell.tools.approval import NobodyToAskError, Request
from tests.support.home import NYASHELL, require
from tests.support.mcp_client import connect, session_in
from tests.support.runs import AUTO


@pytest.fixture
def project(home):
    (home.path / "app/.git").mkdir(parents=True)
    return home.write("app/src/notes", "hello\n").parent.parent


def test_a_client_works_through_the_gate_on_the_sessions_terminal(home, project):
    terminal = session_in(home, project / "src", "work")
    terminal.run("export DEPLOY_TOKEN=$(echo tiger)-stripes-9")
    terminal.run("echo $DEPLOY_TOKEN")
    home.write("app/src/.env", "PORT=1\n")

    async def scenario():
        async with connect(home, project) as client:
            assert [tool.name for tool in (await client.session.list_tools()).tools][:8] == [
                *("get_environment", "get_session", "run_command", "recent_output"),
                *("list_directory", "stat_path", "read_text", "read_output_page"),
            ]
            assert "target: work" in await client.call("get_environment")
            assert await client.call("read_text", path="notes") == "hello\n"
            assert "\nREDACTED_" in await client.call("recent_output", count=1)
            assert "invalid arguments" in await client.call("run_command", command="ls")
            terminal.send("echo half")
            assert (await client.answered(client.run("touch made; echo ok"), terminal, "y")).endswith("\nok")
            assert "the user said no" in await client.answered(client.run("touch no"), terminal, "n")
            assert "said no" in await client.answered(client.call("read_text", path=".env"), terminal, "n")
            terminal.wait_until(lambda: terminal.lines[-1].endswith("$ echo half"))
            terminal.send("-typed\r")
            terminal.wait_for("\nhalf-typed\n")

            withdrawn = asyncio.create_task(client.run("touch withdrawn"))
            await asyncio.to_thread(terminal.wait_for, "[y/N", 4)
            withdrawn.cancel()
            await asyncio.to_thread(terminal.wait_for_prompt)

            terminal.send("echo $DEPLOY_TOKEN serving; cat\r")
            terminal.wait_for("9 serving")
            assert re.match("error: .*is busy. Try again", await client.run("touch busy"))
            assert re.search(r"still running.*\nREDACTED_\w+ serving", await client.call("recent_output"))

    asyncio.run(scenario())
    assert sorted(os.listdir(project / "src")) == [".env", "made", "notes"]
    records = [json.loads(line) for line in home.cli("audit", "--json").stdout.splitlines()]
    assert {record["caller"] for record in records} == {"mcp:mcp"}
    decisions = [record["decision"] for record in records if record["tool"] == "run_command"]
    assert decisions == ["invalid", "approved", "refused", "none", "blocked"]


def test_a_client_reaches_its_project_or_what_the_user_named(home, project):
    home.configure(AUTO)
    inside, at_home = session_in(home, project, "inside"), session_in(home, home.path, "outside")

    async def scenario():
        async with connect(home, project) as client, connect(home, project, "--target", "outside") as named:
            assert "not one of your targets: inside" in await client.run("pwd", target="outside")
            assert "not one of your targets: outside" in await named.run("pwd", target="inside")
            assert (await named.run("pwd")).endswith(f"\n{home.path}")
            identity = re.search(r"output_id (\w+)", await client.run("seq 20000"))[1]
            assert (await client.call("read_output_page", output_id=identity)).endswith("\n20000")
            assert "no such paged output" in await named.call("read_output_page", output_id=identity)
            inside.run("cd /")
            assert "no nyashell session is open in this project" in await client.run("pwd")
            at_home.send("exit\r")
            at_home.wait_for_exit()
            assert "outside has ended" in await named.run("pwd")

    asyncio.run(scenario())
    assert home.cli("mcp", "--target", "outside").returncode == 2


def test_the_inspector_can_call_a_tool(home, project):
    inspector = [require("mcp-inspector"), "--cli", NYASHELL, "mcp"]
    home.configure(AUTO)
    session_in(home, project, "work")
    call = ["--method", "tools/call", "--tool-name", "run_command", "--tool-arg", "command=ls", "risk=low"]
    environment = home.env | {"PATH": os.environ["PATH"]}
    ran = subprocess.run([*inspector, *call], env=environment, cwd=project, capture_output=True, timeout=90)
    assert json.loads(ran.stdout)["content"][0]["text"].endswith("\nsrc")


def test_a_gate_with_no_terminal_asks_on_a_sessions(home, monkeypatch):
    monkeypatch.setenv("HOME", str(home.path))
    terminal = session_in(home, home.path, "work")
    user = UserElsewhere(lambda: "mcp:x", live_sessions)
    step = Step(0, 0, "run_command", "uptime", "needs approval", target="web1")
    request = Request(step, "uptime", Verdict(Level.LOW, "only looks"))

    async def scenario():
        return await asyncio.gather(user.approve(request), asyncio.to_thread(terminal.answer, "y"))

    assert asyncio.run(scenario())[0].answer == "approved"
    assert "call on web1  $ uptime" in terminal.text
    terminal.wait_for_prompt()
    terminal.send("echo bu''sy; cat\r")
    terminal.wait_for("busy")
    with pytest.raises(NobodyToAskError):
        asyncio.run(user.approve(request))


def test_the_socket_is_private_and_ends_with_its_session(home, monkeypatch):
    monkeypatch.setenv("HOME", str(home.path))
    terminal = session_in(home, home.path, "work")
    terminal.run("echo shared")
    record = find_session("work")
    assert stat.S_IMODE(os.stat(os.path.dirname(record.socket_path)).st_mode) == 0o700

    async def scenario():
        assert "shared" in await recent_blocks("work", 50)
        for session, method, problem in [
            (record._replace(credential="wrong"), "recent_blocks", "credential"),
            (record, "approve", "no method"),
            (record, "call_tool", "missing"),
        ]:
            with (
                contextlib.closing(Connection(session)) as connection,
                pytest.raises(SessionError, match=problem),
            ):
                await connection.call(method)

    asyncio.run(scenario())
    assert terminal.run("echo fine") == ["fine"]
    for process in terminal.processes():
        process.kill()
    terminal.wait_until(lambda: not live_sessions())
    assert not os.path.exists(record.socket_path)


def test_home_and_root_are_no_project(home, project, monkeypatch):
    monkeypatch.setenv("HOME", str(home.path))
    (home.path / ".git").mkdir()
    plain = home.write("plain/file", "").parent
    found = [project_of(str(folder)) for folder in (project / "src", plain, home.path, "/")]
    assert found == [str(project), str(plain), None, None]
