import asyncio

from tests.panes.user import User
from tests.support.mcp_client import connect
from tests.support.provider import Reply, command, finish


def tool_call(name, **arguments):
    return Reply(calls=[(name, arguments)])


def results(provider):
    return [one["content"] for one in provider.requests[-1].body["messages"] if one["role"] == "tool"]


def test_the_agent_starts_a_server_through_its_gate_and_leaves_it_running(provider, pane_home):
    user = User(pane_home, "app")
    user.terminal.run("export PORT=4001")
    serve = {"command": "echo up at :$PORT; sleep 60", "until": "up at"}
    provider.script(
        tool_call("run_in_pane", command="touch refused"), tool_call("run_in_pane", **serve), finish()
    )
    user.terminal.send("!agent start the server\r")
    user.terminal.answer("n")
    user.terminal.wait_for("echo up at")
    user.terminal.answer("y")
    user.terminal.wait_for_prompt()
    pane = user.pane("list")["pane_id"]
    assert f"still running in {pane}" in results(provider)[1] and "up at :4001" in results(provider)[1]
    assert not (user.folder / "refused").exists()

    provider.script(
        tool_call("control_pane", pane=pane, do="interrupt"),
        tool_call("check_pane", pane=pane),
        tool_call("control_pane", pane=pane, do="close"),
        tool_call("check_pane"),
        finish(),
    )
    user.terminal.run("!agent --policy auto stop it")
    assert "exit 130" in results(provider)[-3] and "no panes" in results(provider)[-1]


def test_a_pane_is_a_target_whose_questions_come_to_the_user(provider, pane_home):
    user = User(pane_home, "app")
    pane = user.split("--name", "build", "--env", "WHERE=in-the-pane")
    provider.script(command("echo $WHERE"), finish())
    user.terminal.send(f"!agent --target {pane} look\r")
    user.terminal.answer("y")
    user.terminal.wait_for_prompt()
    assert results(provider)[0].endswith("in-the-pane")


def test_an_mcp_client_has_the_same_tools(user):
    async def scenario():
        async with connect(user.home, user.folder) as client:
            calling = client.call("run_in_pane", command="echo made-$((6*7))")
            assert "made-42" in await client.answered(calling, user.terminal, "y")
            assert ": idle in" in await client.call("check_pane")
            assert "error" not in await client.call("get_session")  # the pane is no second target

    asyncio.run(scenario())
