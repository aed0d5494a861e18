"""The one gate: scope, risk, policy, approval, a second check, execution, masking, paging and audit."""

import asyncio
import functools
from collections.abc import Callable, Mapping
from dataclasses import replace

from nyashell.config.settings import Settings
from nyashell.events import Emit, Notice, Step
from nyashell.privacy.redactor import Redactor
from nyashell.risk.verdict import Level, Verdict
from nyashell.tools import audit, reading
from nyashell.tools.abilities import Ability
from nyashell.tools.approval import NobodyToAskError, User
from nyashell.tools.catalogue import (
    Arguments,
    GetEnvironment,
    ListDirectory,
    ReadOutputPage,
    ReadText,
    RunCommand,
    StatPath,
    Targeted,
    ToolError,
)
from nyashell.tools.consent import Cleared, Consent, Proposal
from nyashell.tools.other_session import Caller, OtherSession
from nyashell.tools.outcome import NotRunError, Outcome
from nyashell.tools.pages import PAGE_BYTES, Pages
from nyashell.tools.shell_target import ShellTarget
from nyashell.tools.supervision import Supervision
from nyashell.tools.target import Target, TargetError

#: The targets that the caller may use at this moment, by name.
Scope = Callable[[], Mapping[str, Target | OtherSession]]

_ENDING_LINES = 20
_ENDING_LENGTH = 2000
_NO_TARGETS = (
    "no nyashell session is open in this project. Ask the user to start nyashell there, "
    "or to name a session with `nyashell mcp --target NAME`"
)


class _Call:
    """One call's step, as last shown, and its audit entry."""

    def __init__(self, step: Step, entry: audit.Entry, emit: Emit) -> None:
        self.step = step
        self.entry: audit.Entry = entry
        self.audited_elsewhere = False
        self._emit = emit

    def show(self, step: Step) -> None:
        self.step = step
        self._emit(step)

    def announce(self, command: str, verdict: Verdict) -> Step:
        self.show(replace(self.step, state="needs approval", command=command, level=str(verdict.level)))
        return self.step


class Gate:
    """Serves one run or one connection, and keeps its grants and pages."""

    def __init__(
        self, caller: Caller, scope: Scope, settings: Settings, redactor: Redactor, user: User, emit: Emit
    ) -> None:
        self.caller = caller
        self.consent = Consent(settings.agent, redactor, user, outside=caller.is_mcp)
        self._scope = scope
        self._settings = settings
        self._redactor = redactor
        self._user = user
        self._emit = emit
        self._pages = Pages()
        self._audit_failed = False

    async def call(self, arguments: Arguments, number: int = 0, budget: int = 0) -> Outcome:
        outcome = await self.call_unpaged(arguments, number, budget)
        if isinstance(arguments, ReadOutputPage):
            return outcome
        if outcome.state != "completed" and len(outcome.text) > PAGE_BYTES:
            ending = outcome.text[-_ENDING_LENGTH:].split("\n")[1:][-_ENDING_LINES:]
            outcome = outcome._replace(
                preface="\n".join([outcome.preface, "It ended with:", *ending]).strip()
            )
        return outcome._replace(text=self._pages.first(outcome.text))

    async def call_unpaged(self, arguments: Arguments, number: int, budget: int) -> Outcome:
        command = arguments.command if isinstance(arguments, RunCommand) else ""
        subject = arguments.path if isinstance(arguments, ListDirectory | StatPath | ReadText) else ""
        step = Step(number, budget, arguments.tool, command, "running", subject=subject)
        call = _Call(step, audit.Entry(self.caller.name, arguments.tool), self._emit)
        outcome = Outcome("stopped")
        try:
            outcome = await self._dispatch(call, arguments)
        except NotRunError as error:
            outcome = Outcome(error.state, str(error), changed=bool(command) and error.state == "stopped")
        except NobodyToAskError as error:
            outcome = Outcome("blocked by policy", str(error))
        except (ToolError, TargetError) as error:
            outcome = Outcome("failed", str(error))
        finally:
            ended = replace(call.step, state=outcome.state, detail=outcome.detail, prompt=None)
            call.show(replace(ended, exit_status=outcome.exit_status))
            if not call.audited_elsewhere:
                if outcome.state == "blocked by policy":
                    call.entry.decision = "blocked"
                self.record(replace(call.entry, outcome=outcome.state))
        if call.audited_elsewhere or isinstance(arguments, ReadOutputPage):
            return outcome
        # Before paging, so that no secret is cut in two.
        large = len(outcome.text) > PAGE_BYTES
        text = await asyncio.to_thread(self.mask, outcome.text) if large else self.mask(outcome.text)
        return outcome._replace(
            text=text, detail=self.mask(outcome.detail), preface=self.mask(outcome.preface)
        )

    def mask(self, text: str) -> str:
        """The agent's own way out to a model hides hosts and addresses; an MCP client has no such stage."""
        if not self._settings.privacy.redact:
            return text
        return self._redactor.redact(text) if self.caller.is_mcp else self._redactor.mask_secrets(text)

    def record(self, entry: audit.Entry) -> None:
        try:
            audit.record(entry)
        except OSError as error:
            if not self._audit_failed:
                self._emit(Notice(f"the audit log is not being written: {error}"))
            self._audit_failed = True

    async def environment(self) -> str:
        sections = []
        for name, target in self._scope().items():
            try:
                if isinstance(target, OtherSession):
                    sections.append((await target.call(self.caller, GetEnvironment(), 0, 0)).text)
                else:
                    sections.append(
                        f"{await reading.describe_target(target)}\npolicy: {self._settings.agent.policy}"
                    )
            except TargetError as error:
                sections.append(f"target: {name}\nunreachable: {error}")
        return "\n\n".join(sections) or _NO_TARGETS

    async def _dispatch(self, call: _Call, arguments: Arguments) -> Outcome:
        if isinstance(arguments, Ability):
            first = self._choose(next(iter(self._scope()), ""))
            if self.caller.is_mcp and isinstance(first, OtherSession):  # an MCP server has no shell
                return await self._forward(call, first, arguments)
            return await self._perform(call, arguments)
        if not isinstance(arguments, Targeted):
            call.entry.decision = "allowed"
            if isinstance(arguments, ReadOutputPage):
                return Outcome("completed", text=self._pages.read(arguments.output_id, arguments.page))
            return Outcome("completed", text=await self.environment())
        target = self._choose(arguments.target)
        call.entry.target = target.name
        if len(self._scope()) > 1 or not isinstance(target, ShellTarget):
            call.step = replace(call.step, target=target.name)
        if isinstance(target, OtherSession):
            return await self._forward(call, target, arguments)
        if isinstance(arguments, RunCommand):
            return await self._run_command(call, target, arguments)
        return await self._look(call, target, arguments)

    def _choose(self, name: str) -> Target | OtherSession:
        targets = self._scope()
        name = self._redactor.reveal_names(name)
        if name in targets:
            return targets[name]
        if not name and len(targets) == 1:
            return next(iter(targets.values()))
        problem = f"{name[:60]} is not one of your targets" if name else "name a target"
        why = f"{problem}: {', '.join(targets)}" if targets else _NO_TARGETS
        raise NotRunError("blocked by policy", why)

    def _check_still_in_scope(self, target: Target) -> None:
        if self._scope().get(target.name) is not target:
            raise NotRunError("blocked by policy", f"{target.name} is no longer one of your targets")

    async def _forward(self, call: _Call, session: OtherSession, arguments: Arguments) -> Outcome:
        call.show(replace(call.step, detail=f"any question appears in {session.name}"))
        call.audited_elsewhere = True
        try:
            outcome = await session.call(self.caller, arguments, call.step.number, call.step.budget)
        except TargetError as error:
            call.audited_elsewhere = False
            return Outcome("failed", f"outcome unknown: {error}", changed=isinstance(arguments, RunCommand))
        if isinstance(arguments, RunCommand) and (count := self._settings.agent.output_lines):
            call.step = replace(call.step, output=tuple(outcome.text[-PAGE_BYTES:].splitlines()[-count:]))
        return outcome

    async def _look(self, call: _Call, target: Target, arguments: Targeted) -> Outcome:
        async def ask_first(what: str) -> None:
            await self.consent.for_sensitive_read(what, call.entry, call.announce)
            self._check_still_in_scope(target)

        if call.step.subject:
            arguments = arguments.model_copy(update={"path": self._redactor.reveal_names(call.step.subject)})
        call.entry.decision = "allowed"
        text = await reading.look(target, arguments, ask_first, self._settings.ask.max_file_bytes)
        return Outcome("completed", text=text)

    async def _perform(self, call: _Call, ability: Ability) -> Outcome:
        target = next(one for one in self._scope().values() if isinstance(one, ShellTarget) and one.is_local)
        call.entry.target, action, changes = target.name, ability.action(), False
        if action:
            identity = (target.name, ability.tool, ability.model_dump_json())
            judge = functools.partial(ability.judge, target)
            proposal = Proposal(action, None, judge, target.directory, identity, ability.editable)
            call.step = replace(call.step, command=action)
            action, shown, verdict = cleared = await self._user.with_terminal(
                lambda: self.consent.for_command(proposal, call.entry, call.announce)
            )
            call.step, changes = replace(call.step, command=shown, level=str(verdict.level)), cleared.changes
        else:
            call.entry.decision = "allowed"
        call.show(replace(call.step, state="running"))
        outcome = await ability.perform(target, action)
        return outcome._replace(changed=outcome.changed or changes)

    async def _run_command(self, call: _Call, target: Target, arguments: RunCommand) -> Outcome:
        host = "" if isinstance(target, ShellTarget) and target.is_local else target.name
        identity = (target.name, arguments.tool, str(arguments.background))
        proposal = Proposal(
            arguments.command,
            Level.named(arguments.risk),
            target.judge,
            target.directory,
            identity,
            host=host,
        )

        async def clear() -> Cleared:
            cleared = await self.consent.for_command(proposal, call.entry, call.announce)
            self._check_still_in_scope(target)
            return cleared

        async def clear_and_execute() -> Outcome:
            return await self._execute(call, target, arguments, await clear())

        call.entry.risk = arguments.risk
        if arguments.background:
            return await self._execute(call, target, arguments, await self._user.with_terminal(clear))
        return await self._user.with_terminal(clear_and_execute)

    async def _execute(self, call: _Call, target: Target, arguments: RunCommand, cleared: Cleared) -> Outcome:
        settings, verdict = self._settings.agent, cleared.verdict
        watch = Supervision(target, cleared.command, arguments.background, self._user)

        def current() -> Step:
            return replace(call.step, output=watch.last_lines(settings.output_lines), prompt=watch.prompt)

        detail = "in the background" * arguments.background
        call.show(
            replace(
                call.step, state="running", command=cleared.shown, level=str(verdict.level), detail=detail
            )
        )
        try:
            outcome = await watch.run(settings.step_timeout, lambda: call.show(current()))
        finally:
            call.step = current()
        edited = f"The user changed the command to: {cleared.shown}\n" * (cleared.shown != arguments.command)
        return outcome._replace(
            text=outcome.text or "(no output)",
            changed=cleared.changes,
            preface=f"{edited}Directory: {target.directory}",
        )
