"""Every operation of the hook scripts, in each shell, without the interface."""

import asyncio
import os

import pytest

from nyashell.shell import queries
from nyashell.shell.blocks import Block
from nyashell.shell.dialect import dialect_for
from nyashell.shell.live import LiveShell, StepScope
from nyashell.shell.local import LocalShell
from nyashell.shell.transport import LocalTransport
from tests.support.terminal import TIMEOUT


@pytest.fixture
def drive(home, shell, monkeypatch):
    monkeypatch.chdir(home.path)

    def drive(script):
        path = home.env["SHELL"]
        local = LocalShell(path, dialect_for(path), home.env, os.terminal_size((80, 24)))

        async def main():
            live = LiveShell(LocalTransport(local), local.protocol)
            await live.until_idle()
            await script(live)

        try:
            asyncio.run(asyncio.wait_for(main(), TIMEOUT))
        finally:
            local.discard()

    return drive


async def step(live, command, scope=None):
    block = Block(command, "")
    await live.run_step(block, scope or StepScope(), lambda: None)
    return block.status, block.output.lines()


async def typed(live, line):
    await live.run(line)
    block = live.blocks.recent[-1]
    return block.status, block.output.lines()


def test_queries(home, shell, drive):
    home.add_to_rc(
        "function hi; echo hey; end; set -g quiet 'a b'"
        if shell == "fish"
        else "hi() { echo hey; }; quiet='a b'"
    )
    home.write("some folder/one", "")
    home.write("some folder/two", "")

    async def script(live):
        assert await typed(live, "printf 'a\\nb'") == (0, ["a", "b"])
        assert await typed(live, "sh -c 'exit 7'") == (7, [])
        assert (await queries.variables(live))["quiet"] == "a b"
        found = await queries.functions(live, ["hi", "ls", "absent"])
        assert list(found) == ["hi"]
        assert "echo hey" in found["hi"]
        assert [await queries.is_command(live, name) for name in ("hi", "absent")] == [True, False]
        assert {"hi", "sort"} <= set(await queries.command_names(live))
        assert await queries.history(live, 10) == ["printf 'a\\nb'", "sh -c 'exit 7'"]
        assert await queries.completions(live, "cat som") == (0, ["cat some\\ folder/"])
        assert await queries.completions(live, "cat some\\ folder/") == (
            4,
            ["some\\ folder/one", "some\\ folder/two"],
        )
        assert await queries.expand_history(live, "x !!") == (
            "x !!" if shell == "fish" else "x sh -c 'exit 7'"
        )
        assert await typed(live, "echo $status" if shell == "fish" else "echo $?") == (0, ["7"])

    drive(script)


def test_steps_cannot_change_the_shell(home, shell, drive):
    home.add_to_rc(
        "function hi; echo hey $quiet; end; set -g quiet you"
        if shell == "fish"
        else "hi() { echo hey $quiet; }; quiet=you"
    )
    home.write("sub/file", "echo sourced\n")

    async def script(live):
        scope = StepScope()
        await typed(live, "sh -c 'exit 7'")
        assert await step(live, "hi; echo B >&2; printf C") == (0, ["hey you", "B", "C"])
        assert await step(live, "cd sub; export A='x y'; exit 3", scope) == (3, [])
        assert await step(live, "echo $A; source ./file; less file # note", scope) == (
            0,
            ["x y", "sourced", "echo sourced"],
        )
        assert scope.directory == str(home.path / "sub")
        assert await step(live, "exec echo gone") == (0, ["gone"])
        assert await step(live, "echo go; sleep 20 >/dev/null &") == (0, ["go"])
        assert (await step(live, "echo 'open"))[0] != 0
        assert await step(live, f"printf %s '{'é' * 9000}\n\t' | wc -c") == (0, ["18002"])
        assert await queries.history(live, 10) == ["sh -c 'exit 7'"]
        assert live.state.directory == str(home.path)
        assert await typed(live, "echo $status $A" if shell == "fish" else "echo $? $A") == (0, ["7"])

    drive(script)


def test_a_block_knows_whether_history_kept_it(home, shell, drive):
    home.add_to_rc({"bash": "HISTIGNORE='*hush*:&'", "zsh": "HISTORY_IGNORE='*hush*'", "fish": ""}[shell])

    async def script(live):
        for line in ("true", "true", "true hush", "false"):
            await live.run(line)
        assert [block.kept_out for block in live.blocks.recent] == [False, False, shell != "fish", False]

    drive(script)


def test_a_cancelled_step_stops(drive):
    async def script(live):
        started = asyncio.Event()
        block = Block("sh -c 'echo started; exec sleep 60'; touch after", "")
        running = asyncio.create_task(live.run_step(block, StepScope(), started.set))
        await started.wait()
        running.cancel()
        await asyncio.wait([running])
        assert await typed(live, "ls") == (0, [])

    drive(script)


def test_the_shell_can_ask_for_more_and_be_interrupted(shell, drive):
    async def script(live):
        if shell != "fish":  # it keeps an unfinished line in its editor
            await live.run("echo 'one")
            assert live.state.continuing
            assert await typed(live, "two'") == (0, ["one", "two"])
            await live.run("echo 'open")
        await live.interrupt()
        assert await typed(live, "echo ok") == (0, ["ok"])

    drive(script)
