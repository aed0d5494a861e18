"""The agent loop: observe, decide, ask, run, until done or out of steps."""

import contextlib
from dataclasses import dataclass, replace

from nyashell.assistant import evidence, mentions
from nyashell.assistant.context import Context
from nyashell.assistant.plan import Checklist
from nyashell.assistant.turn import NO_MODEL, Turn
from nyashell.assistant.verification import Taken, check_claim
from nyashell.config.loading import SettingsError
from nyashell.config.settings import Policy
from nyashell.events import Delta, Emit, Plan, Step
from nyashell.models.task import Message, ToolCall
from nyashell.sessions.registry import SessionRecord
from nyashell.tools import audit
from nyashell.tools.abilities import abilities
from nyashell.tools.approval import NobodyToAskError, User
from nyashell.tools.catalogue import (
    AGENT_TOOLS,
    Arguments,
    AskUser,
    Finish,
    RunCommand,
    ToolError,
    UpdatePlan,
    describe,
    validate,
)
from nyashell.tools.gate import Gate
from nyashell.tools.other_session import Caller, OtherSession
from nyashell.tools.outcome import Outcome
from nyashell.tools.target import Target, TargetError
from nyashell.tools.targets import find_target, own_target

_LAST_CALL = "\n\nNo steps are left. Call finish now, and say what was done and what was not."


@dataclass(frozen=True)
class RunRequest:
    task: str
    steps: int | None = None
    policy: Policy | None = None
    targets: tuple[str, ...] = ()
    caller: str = "agent"  # as the audit log names it


async def run_agent(context: Context, request: RunRequest, user: User, emit: Emit) -> None:
    turn = Turn(context, emit)

    async def work() -> None:
        if not turn.route:
            raise SettingsError(f"the agent needs a model. {NO_MODEL}")
        async with contextlib.AsyncExitStack() as opened:
            targets: dict[str, Target | OtherSession] = {}
            for name in dict.fromkeys(request.targets or [context.session]):
                targets[name] = await _open_target(turn, name)
                opened.push_async_callback(targets[name].close)
            await _Run(turn, request, targets, user).work()

    await turn.play("run", request.task, work)


async def _open_target(turn: Turn, name: str) -> Target | OtherSession:
    context = turn.context
    assert context.shell
    if name == context.session:
        return own_target(name, context.shell, context.redactor)
    try:
        found = await find_target(name, turn.settings, context.redactor)
    except TargetError as error:
        raise SettingsError(str(error)) from None
    return OtherSession(found) if isinstance(found, SessionRecord) else found


class _Run:
    def __init__(
        self, turn: Turn, request: RunRequest, targets: dict[str, Target | OtherSession], user: User
    ) -> None:
        given = {"max_steps": request.steps, "policy": request.policy}
        agent = turn.settings.agent.model_copy(update={name: one for name, one in given.items() if one})
        settings = turn.settings.model_copy(update={"agent": agent})
        caller = Caller(request.caller, agent.policy)
        self._turn = turn
        self._request = request
        self._user = user
        self._budget = agent.max_steps
        self._gate = Gate(caller, lambda: targets, settings, turn.context.redactor, user, turn.emit)
        at_home = turn.context.session in targets and not (turn.context.shell and turn.context.shell.host)
        self._tools = {**AGENT_TOOLS, **(abilities(settings) if at_home else {})}
        self._has_one_target = len(targets) == 1
        self._plan = Checklist()
        self._steps: list[Taken] = []
        self._cancelled = False

    async def work(self) -> None:
        turn = self._turn
        # Calls stay in this list, so an interrupted run leaves none unanswered in the conversation.
        messages = await self._opening()
        tools = [describe(arguments, one_target=self._has_one_target) for arguments in self._tools.values()]
        while True:
            summarising = self._spent
            messages.append(reply := await turn.consult("agent", messages, tools))
            for call in reply.tool_calls:
                result = await self._carry_out(call)
                if isinstance(result, Finish):
                    turn.emit(Delta(turn.id, "\n\n" * bool(reply.content) + result.answer))
                    return self._conclude(result)
                if self._cancelled:
                    return turn.finish("blocked", "you cancelled the agent's question")
                messages.append(Message("tool", result + _LAST_CALL * self._spent, call_id=call.id))
            if summarising or not reply.tool_calls:
                return self._conclude(Finish(answer="", verification="unverified"))

    async def _opening(self) -> list[Message]:
        turn, request = self._turn, self._request
        assert turn.context.shell
        conversation = turn.conversation
        attached = await mentions.attach(turn.context, request.task, turn.settings)
        seen = [await evidence.gather(turn.context.shell, conversation, turn.settings.ask.context_lines)]
        seen += [attached.text] if attached.text else []
        if request.targets:
            seen.append(f"Your commands run only on these targets:\n{await self._gate.environment()}")
        turn.record_question(
            request.task, "\n\n".join([*seen, f"You have {self._budget} steps for this task:"])
        )
        self._gate.consent.hear(" ".join([request.task, *request.targets]))
        return conversation.for_model()

    @property
    def _spent(self) -> bool:
        return len(self._steps) >= self._budget

    def _conclude(self, finish: Finish) -> None:
        verification, note = check_claim(finish, self._steps, self._plan.unfinished)
        if self._spent and verification == "unverified":
            verification, note = "blocked", f"out of steps ({self._budget} of {self._budget} used)"
        self._turn.finish(verification, note)

    async def _carry_out(self, call: ToolCall) -> Finish | str:
        arguments: Arguments | ToolError
        try:
            arguments = validate(self._tools, call.name, call.arguments)
        except ToolError as error:
            arguments = error
        if isinstance(arguments, Finish):
            return arguments
        if self._spent:
            return "Not run."
        number, tool = len(self._steps) + 1, call.name if call.name in self._tools else "unknown"
        if isinstance(arguments, ToolError | UpdatePlan | AskUser):
            outcome = await self._own_step(Step(number, self._budget, tool, "", "running"), arguments)
        else:
            outcome = await self._gate.call(arguments, number, self._budget)
        command = arguments.command if isinstance(arguments, RunCommand) else ""
        self._steps.append(Taken(number, tool, command, outcome))
        return f"Error: {arguments}" if isinstance(arguments, ToolError) else outcome.report(f"Step {number}")

    async def _own_step(self, step: Step, arguments: ToolError | UpdatePlan | AskUser) -> Outcome:
        """A step that touches no target."""
        entry, outcome = audit.Entry(self._request.caller, step.tool, decision="allowed"), Outcome("stopped")
        try:
            if isinstance(arguments, ToolError):
                raise arguments
            self._turn.emit(step)
            outcome = (
                await self._ask(arguments) if isinstance(arguments, AskUser) else self._replan(arguments)
            )
        except ToolError as error:
            entry.decision, outcome = "invalid", Outcome("failed", str(error))
        except NobodyToAskError as error:
            entry.decision, outcome = "blocked", Outcome("blocked by policy", str(error))
        finally:
            self._turn.emit(replace(step, state=outcome.state, detail=outcome.detail))
            self._gate.record(replace(entry, outcome=outcome.state))
        return outcome

    def _replan(self, change: UpdatePlan) -> Outcome:
        self._plan.update(change)
        self._turn.emit(Plan(self._plan.items))
        return Outcome("completed", text=str(self._plan))

    async def _ask(self, asked: AskUser) -> Outcome:
        answers = await self._user.answer(asked.questions)
        if answers is None:
            self._cancelled = True
            return Outcome("stopped")
        pairs = list(zip(asked.questions, answers, strict=True))
        # A choice is in the model's words, so a host in one was not named by the user.
        self._gate.consent.hear(" ".join(answer for one, answer in pairs if answer not in one.choices))
        return Outcome(
            "completed", text="\n".join(f"{one.question}\nThe user: {answer}" for one, answer in pairs)
        )
