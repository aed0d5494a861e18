"""Questions for the live shell. None of them runs any part of the text it is given."""

import re
from collections.abc import Iterable

from nyashell.shell.live import LiveShell


async def variables(shell: LiveShell) -> dict[str, str]:
    """Every variable, exported or not."""
    pairs = (entry.partition("=") for entry in (await _insist(shell, "variables")).split("\0") if entry)
    return {name: value for name, _, value in pairs}


async def functions(shell: LiveShell, names: Iterable[str]) -> dict[str, str]:
    """The definitions of those names that are shell functions."""
    reply = await _insist(shell, "functions", "".join(f"{name}\n" for name in names))
    fields = reply.split("\0")
    return dict(zip(fields[::2], fields[1::2], strict=False))


async def expand_history(shell: LiveShell, text: str) -> str:
    """The text with ``!!`` and its like expanded, line by line as the shell does it."""
    return "\n".join(
        [
            await _insist(shell, "expand", line) if "!" in line or line.startswith("^") else line
            for line in text.split("\n")
        ]
    )


async def _insist(shell: LiveShell, operation: str, argument: str = "") -> str:
    # The guard and the redactor depend on these answers: a late Ctrl-C must not mean "nothing found".
    while (reply := await shell.query(operation, argument)) is None:
        pass
    return reply


async def is_command(shell: LiveShell, name: str) -> bool:
    return bool(await shell.query("known", name))


async def command_names(shell: LiveShell) -> list[str]:
    return (await shell.query("commands") or "").splitlines()


async def is_unfinished(shell: LiveShell, text: str) -> bool:
    """Whether the shell would ask for another line."""
    if shell.state.dialect.name == "zsh":
        return False  # it cannot tell without reading the line, so it asks for the rest at its own prompt
    backslashes = len(text) - len(text.rstrip("\\"))
    return backslashes % 2 == 1 or bool(await shell.query("syntax", text))


async def history(shell: LiveShell, count: int) -> list[str]:
    return shell.state.dialect.parse_history(await shell.query("history", str(count)) or "")


async def widgets(shell: LiveShell) -> dict[bytes, str]:
    return shell.state.dialect.parse_widgets(await shell.query("widgets") or "")


def may_abbreviate(shell: LiveShell, line: str) -> bool:
    """Whether the line may end in one of fish's abbreviations."""
    names = shell.state.abbreviations
    return bool(names) and not names.isdisjoint(("*", re.split(r"[\s;|&(]", line[-200:])[-1]))


async def expand_abbreviation(shell: LiveShell, line: str) -> str:
    return await shell.query("abbreviate", line) or line


async def completions(shell: LiveShell, line: str) -> tuple[int, list[str]]:
    """Where the last word starts, and what the shell would put there."""
    listing = await shell.query("candidates", line)
    if not listing:
        return len(line), []
    start, candidates = shell.state.dialect.parse_completions(line, listing)
    if len(candidates) == 1:
        # Only the shell knows whether a slash, a space or nothing follows.
        return 0, [await shell.query("complete", line) or line]
    return start, candidates
