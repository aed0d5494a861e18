"""Decides whether a line entered at the prompt may run."""

import asyncio
import os
from collections.abc import Callable

from nyashell.config import paths
from nyashell.repl import always
from nyashell.repl.keyboard import Keyboard
from nyashell.repl.question import Answer, Offer, Question, keep_commands
from nyashell.repl.screen import Screen
from nyashell.risk.user_rules import load_rules
from nyashell.risk.verdict import Level, Verdict
from nyashell.shell import queries
from nyashell.shell.live import LiveShell
from nyashell.tools.judge import judge

_ALWAYS = Offer("a", "always", approves=True)
_SAFER = Offer("s", "safer")


class Guard:
    def __init__(self, shell: LiveShell, keyboard: Keyboard, screen: Screen, host: str = "") -> None:
        """``host`` names the machine that the shell runs on, if that is not this one."""
        self._host = host
        #: After the answer "edit": the line to edit, if it is not the one that was entered.
        self.replacement = ""
        #: Each is told True when a question opens, and False when it closes.
        self.on_question: list[Callable[[bool], None]] = []
        self._shell = shell
        self._keyboard = keyboard
        self._screen = screen
        self._reported: set[str] = set()

    async def check(self, text: str, rating: Level | None) -> tuple[Answer, bytes]:
        """The answer, and the type-ahead that was set aside so that it could not give one."""
        chosen, self.replacement = self.replacement, ""
        for problem in load_rules()[1]:
            self._report_once(problem)
        expanded = await queries.expand_history(self._shell, text)
        verdict = (await judge(self._shell, expanded)).with_model_rating(rating)
        # The safer line that was just chosen, and then entered, needs no second question.
        if verdict.level < (Level.CRITICAL if chosen and text == chosen == expanded else Level.HIGH):
            return "yes", b""
        wanted = self._not_yet_approved(verdict)
        if (verdict.approvals and not wanted) or verdict.level < await lowest_guarded_level():
            return "yes", b""
        if expanded != text:
            self._screen.print(self._screen.paint(expanded, "bold"))
        if self._shell.state.continuing:  # the shell already holds the earlier lines
            verdict = verdict._replace(alternative="")
        # Imported late: ordinary commands never need it.
        from nyashell.repl.stakes import describe_stakes

        notes = await describe_stakes(self._shell, verdict, self._host)
        early = self._keyboard.take()
        answer = await self._ask(verdict, notes, wanted[-1] if wanted else "", typing=bool(early))
        return answer, await keep_commands(self._shell, self._screen, early)

    async def _ask(self, verdict: Verdict, notes: list[str], approval: str, *, typing: bool) -> Answer:
        """``approval`` is the outermost one that is missing, so a wrapper's never covers what it runs."""
        offers = [_SAFER] * bool(verdict.alternative) + [_ALWAYS] * bool(approval)
        question = Question(self._keyboard, self._screen)
        self._announce(True)
        try:
            answer = await question.ask(verdict, typing=typing, offers=offers, notes=notes, host=self._host)
        finally:
            self._announce(False)
        if answer == _SAFER.label:
            self.replacement = verdict.alternative
            return "edit"
        if answer != _ALWAYS.label:
            return answer
        try:
            always.save([*always.load(), approval])
        except always.UnusableError as error:
            self._screen.notice(str(error))
        else:
            told = f"No more questions about {approval} itself. :always lists and revokes."
            self._screen.print(self._screen.paint(told, "dim"))
        return "yes"

    def _not_yet_approved(self, verdict: Verdict) -> list[str]:
        try:
            approved = always.load() if verdict.approvals else []
        except always.UnusableError as error:
            self._report_once(str(error))
            approved = []
        names = [f"{name} on {self._host}" if self._host else name for name in verdict.approvals]
        return [name for name in names if name not in approved]

    def _announce(self, is_open: bool) -> None:
        for listener in self.on_question:
            listener(is_open)

    def _report_once(self, problem: str) -> None:
        if problem not in self._reported:
            self._reported.add(problem)
            self._screen.notice(problem)


async def lowest_guarded_level() -> int:
    """Above every level if the guard is off."""
    return await asyncio.to_thread(_read_settings) if os.path.exists(paths.config_file()) else Level.HIGH


def _read_settings() -> int:
    # Imported late: ordinary commands never wait for pydantic.
    from nyashell.config.loading import SettingsError, load_settings

    try:
        settings = load_settings().guard
    except SettingsError:
        return Level.HIGH
    return Level.named(settings.confirm_from) if settings.enabled else Level.CRITICAL + 1
