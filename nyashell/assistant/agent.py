"""The agent loop: observe, decide, ask, run, until done or out of steps."""

from dataclasses import dataclass

from nyashell.assistant import evidence
from nyashell.assistant.context import Context
from nyashell.assistant.turn import NO_MODEL, Turn
from nyashell.config.loading import SettingsError
from nyashell.config.settings import Policy
from nyashell.events import Delta, Emit, Step, Verification
from nyashell.models.task import Message, ToolCall
from nyashell.tools.approval import Approver
from nyashell.tools.catalogue import CATALOGUE, Finish, RunCommand, ToolError, validate
from nyashell.tools.gate import Gate, Outcome

_LAST_CALL = "\n\nNo steps are left. Call finish now, and say what was done and what was not."


@dataclass(frozen=True)
class RunRequest:
    task: str
    steps: int | None = None
    policy: Policy | None = None


async def run_agent(context: Context, request: RunRequest, approver: Approver, emit: Emit) -> None:
    turn = Turn(context, emit)
    await turn.play("run", request.task, lambda: _Run(turn, request, approver).work())


class _Run:
    def __init__(self, turn: Turn, request: RunRequest, approver: Approver) -> None:
        if not turn.route:
            raise SettingsError(f"the agent needs a model. {NO_MODEL}")
        assert turn.context.shell
        given = {"max_steps": request.steps, "policy": request.policy}
        settings = turn.settings.agent.model_copy(
            update={name: value for name, value in given.items() if value}
        )
        self._turn = turn
        self._shell = turn.context.shell
        self._task = request.task
        self._budget = settings.max_steps
        self._gate = Gate(self._shell, settings, turn.context.redactor, approver, turn.emit)
        self._outcomes: list[Outcome] = []

    async def work(self) -> None:
        turn, conversation = self._turn, self._turn.context.conversation
        seen = await evidence.gather(self._shell, conversation, turn.settings.ask.context_lines)
        turn.record_question(self._task, f"{seen}\nYou have {self._budget} steps for this task:")
        # Calls stay in this list, so an interrupted run leaves none unanswered in the conversation.
        messages = conversation.for_model()
        tools = [arguments.describe() for arguments in CATALOGUE.values()]
        while True:
            summarising = self._spent
            messages.append(reply := await turn.consult("agent", messages, tools))
            for call in reply.tool_calls:
                result = await self._carry_out(call)
                if isinstance(result, Finish):
                    turn.emit(Delta(turn.id, "\n\n" * bool(reply.content) + result.answer))
                    return turn.finish(*self._check_claim(result))
                messages.append(Message("tool", result + _LAST_CALL * self._spent, call_id=call.id))
            if summarising:
                return turn.finish("blocked", f"out of steps ({self._budget} of {self._budget} used)")
            if not reply.tool_calls:
                return turn.finish(*self._check_claim(Finish(answer="", verification="unverified")))

    @property
    def _spent(self) -> bool:
        return len(self._outcomes) >= self._budget

    async def _carry_out(self, call: ToolCall) -> Finish | str:
        number = len(self._outcomes) + 1
        try:
            arguments = validate(call)
        except ToolError as error:
            if not self._spent:
                step = Step(number, self._budget, call.name, "", "failed", detail=str(error))
                self._turn.emit(step)
                self._outcomes.append(Outcome(step, ""))
            return f"Error: {error}"
        if isinstance(arguments, Finish):
            return arguments
        if self._spent:
            return "Not run."
        assert isinstance(arguments, RunCommand)
        self._outcomes.append(await self._gate.run_command(number, arguments))
        return self._outcomes[-1].report

    def _check_claim(self, finish: Finish) -> tuple[Verification, str]:
        """The model's word counts only as far as the steps bear it out."""
        last = self._outcomes[-1].step if self._outcomes else None
        if last and last.state in ("refused", "blocked by policy") and finish.evidence_step is None:
            return "blocked", f"step {last.number} was not run: {last.detail}"
        if finish.verification != "verified":
            return finish.verification, finish.note or "no step was cited as evidence"
        number = finish.evidence_step or len(self._outcomes)
        cited, *later = self._outcomes[number - 1 :] if 0 < number <= len(self._outcomes) else [None]
        if not cited or cited.step.state != "completed":
            return "unverified", "the model cited no step that succeeded"
        if not all(outcome and outcome.read_only for outcome in later):
            return "unverified", f"something was changed after step {number}, which the model cited"
        return "verified", f"step {number}" + (f": {finish.note}" if finish.note else "")
