"""The one gate: rate, apply the policy, ask, check again, run, and report."""

import asyncio
from dataclasses import dataclass, replace

from nyashell.config.loading import load_settings
from nyashell.config.settings import AgentSettings
from nyashell.events import Emit, Step, StepState
from nyashell.privacy.redactor import Redactor, has_placeholder
from nyashell.risk.verdict import Level, Verdict
from nyashell.shell.blocks import Block
from nyashell.shell.excerpt import excerpt
from nyashell.shell.live import LiveShell, StepScope
from nyashell.tools.approval import Approver
from nyashell.tools.catalogue import RunCommand
from nyashell.tools.judge import judge
from nyashell.tools.policy import needs_approval

RESULT_LINES = 400
_PROGRESS_INTERVAL = 0.05
_SWITCHED_OFF = "agent.execution_enabled is false"


@dataclass(frozen=True)
class Outcome:
    step: Step
    report: str  # for the model
    read_only: bool = True


class Gate:
    """Serves one run, whose steps share a directory and exports."""

    def __init__(
        self, shell: LiveShell, settings: AgentSettings, redactor: Redactor, approver: Approver, emit: Emit
    ) -> None:
        self._shell = shell
        self._settings = settings
        self._redactor = redactor
        self._approver = approver
        self._emit = emit
        self._scope = StepScope(directory=shell.state.directory)

    async def run_command(self, number: int, call: RunCommand) -> Outcome:
        # The user approves, and the shell runs, the command with its real secrets in place.
        command = self._redactor.restore(call.command)
        verdict = (await judge(self._shell, command)).with_model_rating(Level.named(call.risk))
        step = Step(number, self._settings.max_steps, call.tool, call.command, "running", str(verdict.level))
        if has_placeholder(command):
            return self._not_run(step, "blocked by policy", "it holds a placeholder whose value is unknown")
        if not self._settings.execution_enabled:
            return self._not_run(step, "blocked by policy", _SWITCHED_OFF)
        asking = needs_approval(verdict, self._settings, holds_secret=command != call.command)
        while asking:
            self._emit(replace(step, state="needs approval", detail=verdict.reason))
            decision = await self._approver(command, verdict)
            if decision.answer == "refused":
                return self._not_run(step, "refused", "the user said no")
            if decision.answer == "nobody to ask":
                return self._not_run(step, "blocked by policy", "it needs approval, and there is no terminal")
            asking = False
            if decision.answer == "edited":
                # Enter in the editor is approval, as far as it would be for a typed line.
                command, verdict = decision.command, await judge(self._shell, decision.command)
                step = replace(step, command=command, level=str(verdict.level))
                asking = verdict.level >= Level.HIGH
        if not load_settings().agent.execution_enabled:
            return self._not_run(step, "blocked by policy", _SWITCHED_OFF)
        outcome = await self._execute(step, command, verdict)
        if step.command != call.command:
            return replace(outcome, report=f"The user changed the command to: {command}\n{outcome.report}")
        return outcome

    def _not_run(self, step: Step, state: StepState, why: str) -> Outcome:
        self._emit(step := replace(step, state=state, detail=why))
        return Outcome(step, f"Step {step.number} was not run: {why}.")

    async def _execute(self, step: Step, command: str, verdict: Verdict) -> Outcome:
        block = Block(command, self._scope.directory)
        loop = asyncio.get_running_loop()
        refresh: asyncio.TimerHandle | None = None

        def report(state: StepState, detail: str = "") -> Step:
            nonlocal refresh
            if refresh:
                refresh.cancel()
            refresh = None
            output = tuple(block.output.last_lines(self._settings.output_lines))
            self._emit(
                now := replace(step, state=state, detail=detail, exit_status=block.status, output=output)
            )
            return now

        def on_progress() -> None:
            nonlocal refresh
            refresh = refresh or loop.call_later(_PROGRESS_INTERVAL, report, "running")

        report("running")
        try:
            async with asyncio.timeout(self._settings.step_timeout):
                await self._shell.run_step(block, self._scope, on_progress)
        except TimeoutError:
            step = report("timed out", f"stopped after {self._settings.step_timeout:g}s")
        except asyncio.CancelledError:
            report("stopped")
            raise
        else:
            status = "unknown" if block.status is None else block.status
            step = report("completed" if block.status == 0 else "failed", f"exit status {status}")
        output = excerpt(block.output.lines(), RESULT_LINES) or "(no output)"
        summary = f"Step {step.number} {step.state}, {step.detail}. Directory: {self._scope.directory}"
        return Outcome(step, f"{summary}\n{output}", read_only=verdict.level is Level.LOW)
