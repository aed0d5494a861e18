"""Shows the events that only an agent run has."""

import re

from nyashell.events import Done, Event, Plan, Started, Step
from nyashell.repl.screen import Screen

_STATE_STYLES = {"completed": "good", "failed": "bad", "timed out": "bad", "running": "dim"}
_PLAN_MARKS = {
    "pending": ("[ ]", "dim"),
    "in_progress": ("[>]", "bold"),
    "completed": ("[x]", "good"),
    "blocked": ("[!]", "bad"),
}
# Python counts these as printable, but a terminal shows nothing for them.
_BLANK = re.compile(
    "[\u034f\u115f\u1160\u17b4\u17b5\u180b-\u180f\u2800\u3164\ufe00-\ufe0f\uffa0\U000e0100-\U000e01ef]"
)


def paint_command(screen: Screen, command: str) -> str:
    """All of it, with each character that would not show as itself spelled out and marked."""
    pieces = []
    for piece in re.split(r"([^\t -~])", command):
        if piece == "\n":
            pieces.append("\n    ")
        elif len(piece) == 1 and piece != "\t" and (not piece.isprintable() or _BLANK.match(piece)):
            pieces.append(screen.paint(ascii(piece)[1:-1], "critical"))
        else:
            pieces.append(screen.paint(piece, "bold"))
    return screen.paint("$ ", "bold") + "".join(pieces)


class RunView:
    def __init__(self, screen: Screen) -> None:
        self._screen = screen
        self._heading: tuple[int, str] | None = None

    def __call__(self, event: Event) -> None:
        match event:
            case Started():
                self._heading = None
            case Step():
                self._show_step(event)
            case Plan():
                self._show_plan(event)
            case Done():
                self._show_verification(event)

    def _show_step(self, step: Step) -> None:
        screen, paint = self._screen, self._screen.paint
        if self._heading != (step.number, step.command) or step.state == "needs approval":
            self._show_heading(step)
        self._heading = None if step.is_over else (step.number, step.command)
        state = "  " + paint(step.state, _STATE_STYLES.get(step.state, "medium"))
        if step.state == "needs approval":
            screen.print(state)
        elif step.state == "running":
            self._show_progress(step, state)
        else:
            details = [step.level] if step.state == "completed" else [step.level, step.detail]
            ending = state + paint("".join(f" · {detail}" for detail in details if detail), "dim")
            screen.print("\n".join([*map(self._row, step.output), ending]))

    def _show_heading(self, step: Step) -> None:
        screen, paint = self._screen, self._screen.paint
        label = f"step {step.number}/{step.budget}" if step.budget else "call"
        label += f" on {step.target}" * bool(step.target)
        tool = f"{step.tool} {step.subject}".strip().replace("\n", "\\n")
        action = paint_command(screen, step.command) if step.command else paint(tool, "bold")
        screen.fresh_line()
        screen.print(f"{paint(label, 'accent')}  {action}")

    def _show_progress(self, step: Step, state: str) -> None:
        note = step.detail if step.prompt is None else "waiting for your input (Ctrl-C stops it)"
        rows = [state + self._screen.paint(f" · {note}" * bool(note), "dim"), *map(self._row, step.output)]
        if step.prompt:  # whole and last, so that the cursor stands after it
            rows = rows[:-1] if step.output else rows
            width = max(self._screen.size.columns - 5, 1)
            rows += [self._row(step.prompt[at : at + width]) for at in range(0, len(step.prompt), width)]
        self._screen.show_live(rows)

    def _row(self, line: str) -> str:
        line, width = line.expandtabs(), self._screen.size.columns - 5
        clipped = line if len(line) <= width else line[: width - 1] + "…"
        return self._screen.paint("  │ ", "dim") + self._screen.paint(clipped, "")

    def _show_plan(self, plan: Plan) -> None:
        for item in plan.items:
            mark, style = _PLAN_MARKS[item.status]
            self._screen.print("  " + self._screen.paint(f"{mark} {' '.join(item.title.split())}", style))

    def _show_verification(self, done: Done) -> None:
        paint = self._screen.paint
        if done.verification:
            style = {"verified": "good", "unverified": "medium", "blocked": "bad"}[done.verification]
            self._screen.print(paint(done.verification, style) + paint(f" · {done.note}", "dim"))
