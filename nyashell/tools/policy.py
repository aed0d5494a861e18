"""Which of the agent's commands need the user's approval."""

from nyashell.config.settings import AgentSettings
from nyashell.risk.verdict import Level, Verdict


def needs_approval(verdict: Verdict, settings: AgentSettings, *, holds_secret: bool) -> bool:
    if settings.policy == "confirm" or holds_secret:
        return True
    if not verdict.classified or verdict.destructive or verdict.network or verdict.sensitive:
        return True
    ceiling = Level.named(settings.smart_ceiling) if settings.policy == "smart" else Level.MEDIUM
    return verdict.level > ceiling
