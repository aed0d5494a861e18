"""Why a command needs the user's approval. No input or output happens here."""

import re
from collections.abc import Collection
from enum import Enum

from nyashell.config.settings import AgentSettings, Policy
from nyashell.risk.verdict import Level, Verdict

_STRICTEST_FIRST: tuple[Policy, ...] = ("confirm", "smart", "auto")
# With any of these, a program may be pointed somewhere other than where the user set it up to go.
_REDIRECTING = re.compile(r"://|\w\.\w+(?![\w=])|[$`]|\b[A-Za-z_]*(?:PROXY|proxy|HOST|URL|CONFIG)\w*=")


class Concern(Enum):
    """The value is shown with the question, where the verdict does not already say it."""

    POLICY = ""
    UNCLASSIFIED = "no rule knows all that this does"
    DESTRUCTIVE = "it cannot be undone"
    SECRET = "it holds a secret that the model has not seen"
    SENSITIVE = "it reads something that may hold secrets"
    HOST = "it could send data to a host that you did not name"
    CODE = "it runs project code, and the agent has written files without asking"


def stricter(first: Policy, second: Policy) -> Policy:
    return min(first, second, key=_STRICTEST_FIRST.index)


def concerns(
    command: str,
    verdict: Verdict,
    settings: AgentSettings,
    *,
    holds_secret: bool,
    guards_reads: bool,
    named: Collection[str],
    wrote_unasked: bool,
    writes_first: bool,
) -> frozenset[Concern]:
    """Empty if the command may run without a question. ``named`` are the words that the user wrote."""
    ceiling = Level.named(settings.smart_ceiling) if settings.policy == "smart" else Level.MEDIUM
    found = {
        Concern.POLICY: settings.policy == "confirm" or verdict.level > ceiling,
        Concern.UNCLASSIFIED: not verdict.classified,
        Concern.DESTRUCTIVE: verdict.destructive,
        Concern.SECRET: holds_secret,
        Concern.SENSITIVE: verdict.sensitive and (guards_reads or verdict.network),
        Concern.HOST: _reaches_a_stranger(command, verdict, named, wrote_unasked),
        Concern.CODE: verdict.runs_code and (wrote_unasked or writes_first),
    }
    return frozenset(concern for concern, applies in found.items() if applies)


def may_grant(verdict: Verdict, settings: AgentSettings) -> bool:
    return settings.policy != "confirm" and verdict.level < Level.CRITICAL and not verdict.destructive


def words_of(text: str) -> set[str]:
    """Whole names only, so that example.com does not vouch for example.com.evil.net."""
    return {word.strip(".-") for word in re.findall(r"[\w.-]+", text.lower())}


def _reaches_a_stranger(command: str, verdict: Verdict, named: Collection[str], wrote_unasked: bool) -> bool:
    if verdict.hosts:
        return not all(host in named for host in verdict.hosts)
    # `kubectl get pods` only asks the server that the user configured.
    plain_read = verdict.level is Level.LOW and not wrote_unasked and not _REDIRECTING.search(command)
    return verdict.network and not plain_read
