"""Rates a command, applies the policy, asks, and checks again. It remembers one run's grants."""

from collections.abc import Awaitable, Callable
from typing import NamedTuple

from nyashell.config.loading import SettingsError, load_settings
from nyashell.config.settings import AgentSettings
from nyashell.events import Step
from nyashell.privacy.redactor import Redactor, has_placeholder
from nyashell.risk.verdict import Level, Verdict
from nyashell.tools.approval import Decision, Request, User
from nyashell.tools.audit import Entry
from nyashell.tools.authorship import authorship
from nyashell.tools.outcome import NotRunError
from nyashell.tools.policy import Concern, concerns, may_grant, words_of

#: Shows the step as needing approval, given its command as it may be stored and its verdict.
Announce = Callable[[str, Verdict], Step]


class Proposal(NamedTuple):
    command: str  # as the model wrote it
    rating: Level | None  # the model's
    judge: Callable[[str], Awaitable[Verdict]]
    directory: str
    #: The target, the tool and its other arguments, which a grant is tied to as well.
    identity: tuple[str, ...]
    editable: bool = True
    host: str = ""  # unless it is this machine


class Cleared(NamedTuple):
    command: str  # what runs
    shown: str  # the same, with the model's placeholders still in it
    verdict: Verdict

    @property
    def changes(self) -> bool:
        return self.verdict.level > Level.LOW or self.verdict.writes or self.verdict.runs_code


class Consent:
    def __init__(self, settings: AgentSettings, redactor: Redactor, user: User, *, outside: bool) -> None:
        """``outside`` is for a caller that is another program, whose sensitive reads always ask."""
        self._settings = settings
        self._redactor = redactor
        self._user = user
        self._guards_reads = outside or settings.policy == "confirm"
        self._named: set[str] = set()
        self._grants: dict[tuple[str, ...], frozenset[Concern]] = {}
        self._wrote_unasked = False

    def hear(self, text: str) -> None:
        """Only for what the user typed: a host named in it may be contacted."""
        self._named |= words_of(text)

    async def for_command(self, proposal: Proposal, entry: Entry, announce: Announce) -> Cleared:
        """Returns only what may run now. Raises NotRunError."""
        # The user approves, and the shell runs, the command with its real secrets in place.
        command, shown = self._redactor.restore_command(proposal.command), proposal.command
        rating = proposal.rating
        approved: Verdict | None = None
        while True:
            verdict = (await proposal.judge(command)).with_model_rating(rating)
            entry.risk = str(verdict.level)
            self._check_allowed(command)
            if verdict == approved:  # or else an alias or a function changed while the question waited
                return Cleared(command, shown, verdict)
            key = (*proposal.identity, command)
            authored = await authorship(command, verdict)
            found = self._concerns(command, shown, verdict, authored.writes_first)
            grantable = may_grant(verdict, self._settings)
            if entry.decision == "edited":
                # Enter in the editor is approval, as far as it would be for a typed line.
                if verdict.level < Level.HIGH and not verdict.destructive:
                    return Cleared(command, shown, verdict)
            elif not (found or approved):
                entry.decision = "allowed"
                self._wrote_unasked |= authored.writes
                return Cleared(command, shown, verdict)
            elif grantable and key in self._grants and found <= self._grants[key]:
                entry.decision = "granted"
                return Cleared(command, shown, verdict)
            notes = tuple(concern.value for concern in Concern if concern in found and self._is_news(concern))
            request = Request(
                announce(shown, verdict),
                command,
                verdict,
                notes,
                grantable,
                proposal.directory,
                proposal.editable,
                proposal.host,
            )
            decision = await self._ask(request, entry)
            if decision.answer == "edited":
                assert proposal.editable
                command, shown, rating, approved = decision.text, decision.text, None, None
            else:
                approved = verdict
            if decision.answer == "granted" and grantable:
                self._grants[key] = found

    async def for_sensitive_read(self, what: str, entry: Entry, announce: Announce) -> None:
        verdict = Verdict(Level.MEDIUM, f"reads {what}, which may hold secrets", sensitive=True)
        entry.risk = str(verdict.level)

        async def ask() -> None:
            await self._ask(Request(announce("", verdict), "", verdict, editable=False), entry)

        if self._guards_reads:
            entry.decision = "none"
            await self._user.with_terminal(ask)

    def _concerns(self, command: str, shown: str, verdict: Verdict, writes_first: bool) -> frozenset[Concern]:
        return concerns(
            command,
            verdict,
            self._settings,
            holds_secret=self._redactor.holds_secret(shown),
            guards_reads=self._guards_reads,
            named=self._named,
            wrote_unasked=self._wrote_unasked,
            writes_first=writes_first,
        )

    def _is_news(self, concern: Concern) -> bool:
        """Under confirm everything asks, so only what the verdict does not show needs saying."""
        if self._settings.policy == "confirm":
            return concern is Concern.SECRET
        return concern not in (Concern.POLICY, Concern.UNCLASSIFIED, Concern.DESTRUCTIVE)

    async def _ask(self, request: Request, entry: Entry) -> Decision:
        decision = await self._user.approve(request)
        entry.decision = decision.answer
        if decision.answer == "refused":
            raise NotRunError("refused", "the user said no" + (f": {decision.text}" if decision.text else ""))
        return decision

    def _check_allowed(self, command: str) -> None:
        if has_placeholder(command):
            raise NotRunError("blocked by policy", "it holds a placeholder whose value is unknown")
        try:
            enabled = self._settings.execution_enabled and load_settings().agent.execution_enabled
        except SettingsError as error:
            raise NotRunError("blocked by policy", str(error)) from None
        if not enabled:
            raise NotRunError("blocked by policy", "agent.execution_enabled is false")
