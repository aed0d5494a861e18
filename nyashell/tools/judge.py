"""The verdict on a command as the live shell would read it. Typed lines, cards and steps all use it."""

import asyncio

from nyashell.risk.engine import Definitions, assess
from nyashell.risk.verdict import Verdict
from nyashell.shell import queries
from nyashell.shell.live import LiveShell

_INLINE_LENGTH = 10_000


async def judge(shell: LiveShell | None, command: str) -> Verdict:
    definitions = Definitions(shell.state.aliases if shell else {})
    asked: set[str] = set()
    while True:
        if len(command) <= _INLINE_LENGTH:
            verdict = assess(command, definitions)
        else:
            verdict = await asyncio.to_thread(assess, command, definitions)
        names = definitions.called - asked
        asked |= names
        if not (shell and names and (found := await queries.functions(shell, names))):
            return verdict
        definitions.functions |= found
