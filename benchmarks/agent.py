"""What the gate adds to a step, and what an MCP call costs. Prints medians and 99th percentiles in ms."""

import asyncio
import os
import shutil
import statistics
import time
from collections.abc import Awaitable, Callable
from pathlib import Path

from mcp import ClientSession, StdioServerParameters, stdio_client
from rig import NYASHELL, PROMPT, Pty, scratch_environment

from nyashell.config.settings import Settings
from nyashell.privacy.redactor import Redactor
from nyashell.tools.approval import User
from nyashell.tools.catalogue import RunCommand
from nyashell.tools.gate import Gate
from nyashell.tools.other_session import Caller
from nyashell.tools.private_shell import PrivateShell
from nyashell.tools.shell_target import ShellTarget


async def row(name: str, rounds: int, work: Callable[[], Awaitable[object]]) -> None:
    times = []
    for _ in range(rounds + 1):
        start = time.perf_counter()
        await work()
        times.append((time.perf_counter() - start) * 1000)
    times = sorted(times[1:])
    print(f"| {name} | {statistics.median(times):.1f} / {times[int(rounds * 0.99)]:.1f} |", flush=True)


async def steps(program: str, environment: dict[str, str]) -> None:
    private, redactor = PrivateShell(program, environment, os.terminal_size((100, 24))), Redactor()
    await private.ready()
    target, settings = ShellTarget("here", private.shell, redactor), Settings(agent={"policy": "auto"})
    gate = Gate(Caller("agent"), lambda: {"here": target}, settings, redactor, User(), lambda event: None)

    async def step(command: str, background: bool = False) -> None:
        outcome = await gate.call(RunCommand(command=command, risk="low", background=background))
        assert outcome.state == "completed", outcome

    name = os.path.basename(program)
    await row(f"{name}: a step, `true`", 100, lambda: step("true"))
    await row(f"{name}: the same in the background", 30, lambda: step("true", True))
    if name == "bash":
        await row("a step that prints 0.6 MB", 5, lambda: step("seq 100000"))
        await row("a step that prints 7 MB", 3, lambda: step("seq 1000000"))
    await target.close()
    private.close()


async def calls(environment: dict[str, str]) -> None:
    project = Path(environment["HOME"], "project")
    (project / "many").mkdir(parents=True)
    for number in range(50_000):
        (project / "many" / f"file{number}").touch()
    (project / "small").write_text("a line of text\n" * 100)
    (project / "large").write_text("a line of text\n" * 60_000)
    server = StdioServerParameters(command=NYASHELL, args=["mcp"], env=environment, cwd=project)
    with Pty([NYASHELL], environment) as terminal:
        terminal.expect(PROMPT)
        terminal.time(b"cd project; echo $((6*7))\r", b"42", PROMPT)
        started = time.perf_counter()
        async with stdio_client(server) as streams, ClientSession(*streams) as client:
            await client.initialize()
            print(f"| MCP: launch to initialised | {(time.perf_counter() - started) * 1000:.0f} |")

            async def call(tool: str, **arguments: str) -> None:
                result = await client.call_tool(tool, arguments)
                assert not result.is_error, result
                terminal.settle(0)

            await row("MCP: read 1.5 KB", 100, lambda: call("read_text", path="small"))
            await row("MCP: read 900 KB", 5, lambda: call("read_text", path="large"))
            await row("MCP: list 50,000 files", 3, lambda: call("list_directory", path="many"))
            await row("MCP: run `true`", 50, lambda: call("run_command", command="true", risk="low"))
        terminal.send(b"exit\r")
        terminal.child.read()


async def main() -> None:
    with scratch_environment() as environment:
        for name in [name for name in os.environ if name.startswith("XDG_")]:
            del os.environ[name]
        os.environ["HOME"] = home = environment["HOME"]
        os.chdir(home)
        Path(home, ".zshrc").touch()
        Path(home, ".config/nyashell").mkdir(parents=True)
        Path(home, ".config/nyashell/config.toml").write_text('[agent]\npolicy = "auto"\n')
        for program in filter(None, map(shutil.which, ("bash", "zsh", "fish"))):
            await steps(program, environment)
        await calls(environment)


if __name__ == "__main__":
    asyncio.run(main())
