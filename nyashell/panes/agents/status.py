"""One agent's status from its three sources: native events, then reports, then its screen. No I/O."""

from typing import Literal, NamedTuple

from nyashell.panes.agents.native import NativeEvent, Subtask

State = Literal["idle", "working", "blocked", "done"]
Source = Literal["native", "report", "inferred"]

REPORT_SECONDS = 120
MAX_SUBTASKS = 50


class Status(NamedTuple):
    state: State
    source: Source
    reason: str = ""  # why it waits
    message: str = ""
    percent: int | None = None
    subtasks: tuple[Subtask, ...] = ()
    #: How the last turn ended: done, failed or stopped. Unlike the state, viewing does not change it.
    outcome: str = ""


class Evidence:
    def __init__(self) -> None:
        self.native: Status | None = None
        self.reported: Status | None = None
        self.inferred = Status("idle", "inferred")
        self._expiry = 0.0
        self._viewed = False
        self._turn = ""
        self._questions: dict[tuple[str, str], str] = {}  # by sub-agent and request
        self._plan: tuple[Subtask, ...] = ()
        self._subagents: dict[str, Subtask] = {}

    @property
    def status(self) -> Status:
        status = self.native or self.reported or self.inferred
        if self.native:
            status = status._replace(subtasks=(*self._plan, *self._subagents.values())[:MAX_SUBTASKS])
            if self._plan:
                finished = sum(step.state == "done" for step in self._plan)
                status = status._replace(percent=100 * finished // len(self._plan))
            if report := self.reported:  # it adds detail, but the agent's own events give the state
                status = status._replace(
                    message=status.message or report.message,
                    percent=report.percent if status.percent is None else status.percent,
                    subtasks=status.subtasks or report.subtasks,
                )
            if self._questions:
                return status._replace(
                    state="blocked", reason=next(iter(self._questions.values())), outcome=""
                )
        return status._replace(state="idle") if status.state == "done" and self._viewed else status

    def hear(self, event: NativeEvent) -> None:
        ending = event.happening in ("finished", "failed", "stopped")
        if ending and not event.subagent and self._turn and event.turn not in ("", self._turn):
            return  # an earlier turn's end, delivered late
        self.native = self.native or Status("idle", "native")
        if event.happening == "asked":
            if event.request or not self._questions:  # a notification may repeat a known question
                self._questions[event.subagent, event.request] = event.text or "it asks for permission"
        elif event.happening == "answered":
            self._questions.pop((event.subagent, event.request), None)
            self._questions.pop((event.subagent, ""), None)
        elif ending or event.happening in ("opened", "prompted"):
            self._questions = {key: text for key, text in self._questions.items() if key[0] != event.subagent}
        if event.subagent:
            self._hear_subagent(event, ending)
        else:
            self._hear_root(event, self.native)

    def _hear_subagent(self, event: NativeEvent, ending: bool) -> None:
        known = self._subagents.get(event.subagent)
        if known or (not ending and len(self._subagents) < MAX_SUBTASKS):
            title = known.title if known else event.subagent_title or "sub-agent"
            self._subagents[event.subagent] = Subtask(title, "done" if ending else "working")

    def _hear_root(self, event: NativeEvent, before: Status) -> None:
        if event.happening in ("opened", "prompted"):
            self._plan, self._subagents, self._turn, self.reported = (), {}, event.turn, None
        self._plan = self._plan if event.plan is None else event.plan
        match event.happening:
            case "opened":
                self.native = Status("idle", "native")
            case "prompted" | "working" | "asked":
                self.native, self._turn = Status("working", "native"), event.turn or self._turn
            case "answered" if before.outcome in ("", "done"):  # a tool may end after an interrupt
                self.native, self._turn = Status("working", "native"), event.turn or self._turn
            case "finished" | "failed":
                outcome = "done" if event.happening == "finished" else "failed"
                self.native, self._viewed = (
                    Status("done", "native", message=event.text, outcome=outcome),
                    False,
                )
            case "stopped" if before.state == "working":
                self.native, self._questions = Status("idle", "native", outcome="stopped"), {}

    def report(self, status: Status, now: float) -> None:
        self.reported, self._expiry = status, now + REPORT_SECONDS
        if not self.native:
            self._viewed = False

    def expire(self, now: float) -> None:
        if now >= self._expiry:
            self.reported = None

    def view(self) -> None:
        self._viewed = True

    def forget_turn(self) -> None:
        """A prompt is on its way, and the last turn's end must not pass for the end of this one."""
        self.reported = None
        self.native = self.native and Status("idle", "native")
