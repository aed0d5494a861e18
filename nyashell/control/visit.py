"""What a session answers on its socket. No method approves anything: tools go through the session's gate."""

import asyncio
import contextlib
import os
from typing import Any

import psutil

from nyashell.assistant import evidence
from nyashell.assistant.context import Context
from nyashell.config.loading import SettingsError, load_settings
from nyashell.config.settings import Settings
from nyashell.control.questions import read_request
from nyashell.control.secrets import teach
from nyashell.events import Emit
from nyashell.panes.service import own
from nyashell.sessions.registry import SessionError, project_of
from nyashell.tools.abilities import abilities
from nyashell.tools.approval import NobodyToAskError, User
from nyashell.tools.catalogue import SHARED_TOOLS, ToolError, validate
from nyashell.tools.gate import Gate
from nyashell.tools.other_session import Caller
from nyashell.tools.outcome import NotRunError
from nyashell.tools.policy import stricter
from nyashell.tools.shell_target import ShellTarget

_QUERY_PATIENCE = 2.0


class Guest(User):
    """The user as another program meets them. ``caller`` is set before the terminal is asked for."""

    caller = ""


class Visit:
    """One connection. Its grants, directory and exports end with it."""

    def __init__(self, context: Context, user: Guest, emit: Emit) -> None:
        assert context.shell
        self._context = context
        self._user = user
        self._emit = emit
        self._target = ShellTarget(context.session, context.shell, context.redactor)
        self._gate: tuple[tuple[Caller, Settings], Gate] | None = None

    async def answer(self, method: str, params: dict[str, Any]) -> Any:
        methods = {"recent_blocks": self._recent_blocks, "call_tool": self._call_tool, "ask": self._ask}
        if method not in methods:
            raise SessionError(f"no method is called {method!r}")
        try:
            return await methods[method](**params)  # type: ignore[operator]
        except (SettingsError, ToolError, NobodyToAskError) as error:
            raise SessionError(str(error)) from None

    async def close(self) -> None:
        await self._target.close()

    async def _recent_blocks(self, lines: int) -> str:
        await self._learn_secrets()
        text = await evidence.describe_session(self._target.shell, lines)
        return self._context.redactor.mask_secrets(text) if load_settings().privacy.redact else text

    async def _call_tool(self, caller: dict[str, Any], tool: str, arguments: str, step: list[int]) -> Any:
        gate = self._gate_for(Caller(**caller))
        self._user.caller = gate.caller.name
        self._target.name = self._context.session
        if gate.caller.is_mcp:  # a connection can last for days, while the user moves about
            self._target.forget()
        await self._learn_secrets()
        tools = SHARED_TOOLS if tool in SHARED_TOOLS else abilities(load_settings())
        return (await gate.call_unpaged(validate(tools, tool, arguments), *step))._asdict()

    async def _ask(self, caller: str, request: dict[str, Any]) -> Any:
        """Lends the terminal to a gate that has none, such as that of an MCP server for an SSH host."""
        asked, self._user.caller = read_request(request), caller

        async def ask() -> Any:
            self._emit(asked.step)
            return await self._user.approve(asked)

        try:
            return await self._user.with_terminal(ask)
        except NotRunError:
            return ["refused", ""]

    def _gate_for(self, caller: Caller) -> Gate:
        def scope() -> dict[str, ShellTarget]:
            project = own.record.project if own.record else project_of(self._target.shell.state.directory)
            inside = caller.project in (None, project)
            return {self._target.name: self._target} if inside else {}

        settings = load_settings()
        if not self._gate or self._gate[0] != (caller, settings):
            agent = settings.agent.model_copy(
                update={"policy": stricter(settings.agent.policy, caller.policy)}
            )
            limited = settings.model_copy(update={"agent": agent})
            gate = Gate(caller, scope, limited, self._context.redactor, self._user, self._emit)
            self._gate = (caller, settings), gate
        return self._gate[1]

    async def _learn_secrets(self) -> None:
        asking: asyncio.Future[Any] | None = None
        while not self._target.is_busy:  # the user may start a command before the question is sent
            asking = asking or asyncio.ensure_future(self._context.variables())
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(asyncio.shield(asking), _QUERY_PATIENCE)
                return
        if asking:
            asking.cancel()
        # A busy shell answers no question, but what it runs has its exports.
        for process in psutil.Process(os.getppid()).children(recursive=True):
            with contextlib.suppress(psutil.Error):
                teach(self._context.redactor, load_settings(), process.environ())
