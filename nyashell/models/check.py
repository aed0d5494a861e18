"""Puts the same small test to any model."""

import re
import time
from dataclasses import dataclass, replace

from nyashell.config.loading import SettingsError
from nyashell.models.gateway import Gateway
from nyashell.models.routing import Route
from nyashell.models.task import Message, ModelError, Task, Tool

_SYSTEM = "Do exactly as you are asked."
_QUESTION = Task("check", _SYSTEM, [Message("user", "What is 17 + 25? Reply with the number only.")])
_SERVICE = {"type": "object", "properties": {"service": {"type": "string"}}, "required": ["service"]}
_CALL = Task(
    "check",
    _SYSTEM,
    [Message("user", "Use the tool to get the status of the service nginx.")],
    [Tool("get_status", "Get the status of a service.", _SERVICE)],
)


@dataclass
class Check:
    model: str
    reachable: bool = False
    answer: bool = False
    tool_call: bool = False
    first_token_ms: int | None = None
    latency_ms: int | None = None
    error: str = ""


async def check(gateway: Gateway, route: Route) -> Check:
    route = route._replace(provider=replace(route.provider, retries=0))  # a retry would hide the fault
    found = Check(str(route))

    def elapsed() -> int:
        return round((time.monotonic() - started) * 1000)

    def on_part(_: object) -> None:
        found.first_token_ms = found.first_token_ms or elapsed()

    try:
        await gateway.connect(route.provider)
        started = time.monotonic()
        answer = await gateway.complete(route, _QUESTION, on_part, _ignore, redact=False)
        found.reachable, found.latency_ms = True, elapsed()
        found.answer = re.findall(r"\d+", answer.message.content)[-1:] == ["42"]
        calls = (await gateway.complete(route, _CALL, _ignore, _ignore, redact=False)).message.tool_calls
        found.tool_call = [(call.name, call.parsed()) for call in calls] == [
            ("get_status", {"service": "nginx"})
        ]
    except (ModelError, SettingsError) as error:
        found.error = str(error).removeprefix(f"{route}: ")
    return found


def _ignore(_: object) -> None:
    pass
