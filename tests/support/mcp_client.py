"""The MCP SDK's own client, connected to `nyashell mcp`."""

import asyncio
import contextlib

from mcp import ClientSession, StdioServerParameters, stdio_client

from tests.support.home import NYASHELL


class Client:
    def __init__(self, session):
        self.session = session

    async def call(self, tool, **arguments):
        result = await asyncio.wait_for(self.session.call_tool(tool, arguments), 30)
        return "error: " * result.is_error + result.content[0].text

    async def run(self, command, **more):
        return await self.call("run_command", command=command, risk="low", **more)

    async def answered(self, calling, terminal, keys):
        return (await asyncio.gather(calling, asyncio.to_thread(terminal.answer, keys)))[0]


@contextlib.asynccontextmanager
async def connect(home, folder, *arguments):
    server = StdioServerParameters(command=NYASHELL, args=["mcp", *arguments], env=home.env, cwd=folder)
    async with stdio_client(server) as streams, ClientSession(*streams) as session:
        await session.initialize()
        yield Client(session)


def session_in(home, folder, name):
    terminal = home.start()
    terminal.run(f"cd {folder}")
    terminal.run(f":name {name}")
    return terminal
