"""Hosts as the agent's targets, and their files in questions."""

import asyncio

import pytest

from tests.support.mcp_client import connect, session_in
from tests.support.provider import Reply, finish


def on(target, tool, **arguments):
    return Reply(calls=[(tool, {"target": target, **arguments})])


def results(provider):
    return [
        message["content"] for message in provider.requests[-1].body["messages"] if message["role"] == "tool"
    ]


def test_two_hosts_each_over_one_connection(home, start_sshd, provider):
    servers = {"web1": start_sshd(), "web2": start_sshd(shell="sh")}
    for name, server in servers.items():
        server.admit(home, name)
        (server.home / "logs").mkdir()
        (server.home / "logs/name").write_text(f"this is {name[-1]}\n")
    provider.script(
        on("web1", "run_command", command="cd logs; cat name", risk="low"),
        on("web2", "run_command", command="cat logs/name; false", risk="low", background=True),
        on("web1", "read_text", path="name"),
        on("web2", "list_directory", path="~/logs"),
        on("web2", "stat_path", path="missing"),
        on("web3", "run_command", command="true", risk="low"),
        finish(),
    )
    home.start().run("!agent --policy auto --target web1 --target web2 compare")
    first, second, read, listed, missing, unnamed = results(provider)
    assert (first.endswith("this is 1"), "this is 2" in second, "exit status 1" in second) == (
        True,
        True,
        True,
    )
    assert ("this is 1" in read, "name" in listed, "No such file" in missing) == (True, True, True)
    assert "completed" not in unnamed
    assert [server.logins for server in servers.values()] == [1, 1]


def test_a_step_that_is_cut_off_has_an_unknown_outcome_and_is_not_retried(home, web1, provider):
    step = on("web1", "run_command", command="echo once >>log; echo st''arted; sleep 60", risk="medium")
    provider.script(step, step, finish())
    terminal = home.start()
    terminal.send("!agent --policy auto --target web1 go\r")
    terminal.wait_for("│ started")
    web1.kill()
    terminal.wait_for_prompt()
    cut_off, again = results(provider)
    assert ("unknown" in cut_off, "connection was lost" in cut_off, "not run" in again) == (True, True, True)
    assert (web1.home / "log").read_text() == "once\n"


def test_with_nobody_to_ask_an_unknown_host_key_is_refused(home, start_sshd, provider):
    start_sshd().admit(home, "web1", known=False)
    result = home.cli("run", "--target", "web1", "go")
    assert (result.returncode, "nobody to ask" in result.stderr, provider.requests) == (2, True, [])


def test_a_remote_file_is_completed_and_sent(home, web1, provider):
    (web1.home / "error.log").write_text("upstream timed out\n")
    provider.script("Noted.")
    terminal = home.start()
    terminal.send("? is @other:x or @we\t")
    terminal.wait_for("@web1:")
    terminal.send("err\t")
    terminal.wait_for("@web1:error.log")
    terminal.send("\x7f?\r")
    terminal.wait_for("Noted.")
    assert "upstream timed out" in provider.requests[0].text
    assert web1.logins == 1


def test_a_tail_does_not_download_the_file(home, slow, provider):
    with (slow.home / "big.log").open("w") as file:
        file.write("first line\n" * 1000)
        file.seek(10 << 30)
        file.write("".join(f"\nlate line {number}" for number in range(50_000)))
    provider.script("Noted.")
    assert home.cli("ask", "--file", "web1:big.log", "--tail", "200", "why").stdout == "Noted.\n"
    assert "late line 49999" in provider.requests[0].text
    assert slow.link.bytes_down < 1 << 20


@pytest.mark.parametrize(
    ("path", "cause"), [("big", "too large"), ("gone", "No such file"), (".", "Not a regular")]
)
def test_a_file_that_cannot_be_sent_is_explained(home, web1, provider, path, cause):
    (web1.home / "big").write_text("x\n" * (1 << 20))
    result = home.cli("ask", "--file", f"web1:{path}", "why")
    assert (result.returncode > 0, cause in result.stderr, provider.requests) == (True, True, [])


def test_an_mcp_client_reaches_a_named_host_through_the_gate(home, web1):
    (home.path / "app").mkdir()
    (web1.home / "notes").write_text("from afar\n")
    terminal = session_in(home, home.path / "app", "work")

    async def scenario():
        async with connect(home, home.path / "app", "--target", "web1") as client:
            assert await client.call("read_text", path="notes") == "from afar\n"
            assert "said no" in await client.answered(client.run("touch made"), terminal, "n\r")
            assert not (web1.home / "made").exists()
            assert "yes" in await client.answered(client.run("echo $remote"), terminal, "y\r")

    asyncio.run(scenario())
