"""Runs each protocol that llama.cpp's server speaks against a real model.

Usage: check_llama.py MODEL.gguf [TYPE...]. Needs the local extra.
It takes minutes, so the test suite leaves it out.
"""

import asyncio
import sys
from dataclasses import replace

from nyashell.config.settings import ModelSettings
from nyashell.models import embedded_server
from nyashell.models.check import check
from nyashell.models.gateway import Gateway
from nyashell.models.providers import Provider
from nyashell.models.routing import Route
from nyashell.models.task import Message, ModelError, Parameters, Task, Tool
from nyashell.privacy.redactor import Redactor

WINDOW = 1024
PATHS = {"openai_compatible": "/v1", "openai": "/v1", "anthropic": ""}
HOST = "db7.acme.internal"
PING = Tool(
    "ping",
    "Ping a host.",
    {"type": "object", "properties": {"host": {"type": "string"}}, "required": ["host"]},
)


async def examine(provider: Provider) -> dict[str, bool]:
    gateway, parts = Gateway(Redactor()), []
    route = Route(
        provider, "model", ModelSettings(temperature=0, reasoning_effort="none", max_output_tokens=200)
    )

    async def complete(task: Task):
        return await gateway.complete(route, task, parts.append, print, redact=True)

    async def fault(task: Task) -> str:
        try:
            await complete(task)
        except ModelError as error:
            return error.fault
        return ""

    basics = await check(gateway, route)
    task = Task("ping", "Use the tool, then report.", [Message("user", f"Ping {HOST}")], [PING])
    call = (await complete(task)).message
    results = [Message("tool", "Reply in 731 ms", call_id=one.id) for one in call.tool_calls]
    report = await complete(replace(task, messages=[*task.messages, call, *results]))
    print(f"{provider.type}: called", *(one.arguments for one in call.tool_calls), file=sys.stderr)
    hidden = HOST not in str(gateway.sent)
    count = Task("count", "Be thorough.", [Message("user", "Count to 100.")])
    found = {
        "model list": bool(await gateway.list_models(provider, print)),
        "answer": basics.answer,
        "tool call": basics.tool_call,
        "tool result used": "731" in report.message.content,
        "host hidden and restored": hidden and [one.parsed() for one in call.tool_calls] == [{"host": HOST}],
        "streamed": len(parts) > 3,
        "usage": report.usage.input_tokens > 0 and report.usage.output_tokens > 0,
        "output limit": await fault(replace(count, parameters=Parameters(max_output_tokens=4))) == "limit",
        "context overflow": await fault(replace(count, system="word " * 2 * WINDOW)) == "overflow",
    }
    await gateway.close()
    return found


def main() -> int:
    server, failures = embedded_server.start(sys.argv[1], WINDOW, "127.0.0.1"), 0
    for kind in sys.argv[2:] or PATHS:
        found = asyncio.run(
            examine(Provider("llama", kind, server.listening_address + PATHS[kind], timeout=300))
        )
        failed = [name for name, passed in found.items() if not passed]
        failures += len(failed)
        print(
            f"{kind}: {len(found) - len(failed)} of {len(found)}",
            *(f"failed: {name}" for name in failed),
            sep="; ",
            flush=True,
        )
    return bool(failures)


if __name__ == "__main__":
    sys.exit(main())
