"""Shows the events that only an agent run has."""

from nyashell.events import Done, Event, Started, Step
from nyashell.repl.screen import Screen

_STATE_STYLES = {"completed": "good", "failed": "bad", "timed out": "bad", "running": "dim"}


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
            case Done():
                self._show_verification(event)

    def _show_step(self, step: Step) -> None:
        screen, paint = self._screen, self._screen.paint
        if self._heading != (step.number, step.command):
            self._heading = (step.number, step.command)
            action = f"$ {step.command}".replace("\n", "\n    ") if step.command else step.tool
            screen.print(f"{paint(f'step {step.number}/{step.budget}', 'accent')}  {paint(action, 'bold')}")
        width = screen.size.columns - 5
        rows = [paint("  │ ", "dim") + paint(_clip(line.expandtabs(), width), "") for line in step.output]
        state = "  " + paint(step.state, _STATE_STYLES.get(step.state, "medium"))
        if step.state == "needs approval":
            screen.print(state)
        elif step.state == "running":
            screen.show_live([state, *rows])  # the output comes last: it may end in a question
        else:
            details = [step.level] if step.state == "completed" else [step.level, step.detail]
            screen.print("\n".join([*rows, state + paint("".join(f" · {d}" for d in details if d), "dim")]))

    def _show_verification(self, done: Done) -> None:
        paint = self._screen.paint
        if done.verification:
            style = {"verified": "good", "unverified": "medium", "blocked": "bad"}[done.verification]
            self._screen.print(paint(done.verification, style) + paint(f" · {done.note}", "dim"))


def _clip(line: str, width: int) -> str:
    return line if len(line) <= width else line[: width - 1] + "…"
