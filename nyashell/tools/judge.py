"""The verdict on a command as the live shell would read it. Typed lines, cards and steps all use it."""

import asyncio
import os

from nyashell.risk.engine import assess
from nyashell.risk.scope import Definitions
from nyashell.risk.user_rules import load_rules
from nyashell.risk.verdict import Level, Verdict
from nyashell.shell import queries
from nyashell.shell.live import LiveShell

_INLINE_LENGTH = 10_000


def known_definitions(shell: LiveShell | None, directory: str = "") -> Definitions:
    """What can be had without asking the shell."""
    rules, _ = load_rules()
    if not shell:
        return Definitions(rules=rules)
    state = shell.state
    return Definitions(
        state.aliases,
        directory=directory or state.directory or None,
        home=os.path.expanduser("~") if shell.transport.local else "",
        dialect=state.dialect.name,
        has_comments=state.has_comments,
        rules=rules,
    )


async def judge(shell: LiveShell | None, command: str, directory: str = "") -> Verdict:
    """``directory`` is where the command starts, if that is not the shell's own."""
    definitions = known_definitions(shell, directory)
    asked: set[str] = set()
    while True:
        verdict = await rate_with(definitions, command)
        if not shell:
            return verdict
        names = definitions.called - asked
        asked |= names
        found = await queries.functions(shell, names) if names else {}
        definitions.functions |= found
        if definitions.wants_variables and definitions.variables is None:
            definitions.variables = await queries.variables(shell)
        elif not found:
            return verdict


async def rate_with(definitions: Definitions, command: str) -> Verdict:
    try:
        if len(command) <= _INLINE_LENGTH:
            return assess(command, definitions)
        return await asyncio.to_thread(assess, command, definitions)
    except Exception as error:  # no fault in a rule may cost the user their shell
        return Verdict(Level.HIGH, f"could not be checked ({type(error).__name__})", classified=False)
