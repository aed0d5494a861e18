"""What flows into a command: text that the line spells out, or a download."""

import re
from collections.abc import Sequence

from nyashell.risk.rulebook import Program
from nyashell.risk.script import Command
from nyashell.risk.words import Word

_FETCHED = r"""["'\s]*(?:[$<]\(|`)\s*(?:\S*/)?(?:curl|wget|fetch)\s"""


def is_fetched(word: str) -> bool:
    """Whether it is a substitution that downloads, such as $(curl ...)."""
    return bool(re.match(_FETCHED, word))


def runs_download(program: Program, rest: Sequence[Word], words: Sequence[Word], command: Command) -> bool:
    if any(is_fetched(word.raw) for word in words[: len(words) - len(rest) + 1]):
        return True
    if not (command.upstream and command.upstream.carries_download):
        return bool(command.stdin and is_fetched(command.stdin))
    flags = program.call(words, "", None).arguments.flags
    if not flags.isdisjoint(program.valued.intersection(("-c", "-e", "-E", "-m", "-p", "-r", "--eval"))):
        return False  # its program is an argument, so its input is only data
    return not rest or rest[0].text in ("-", "/dev/stdin") or "-s" in flags


def input_of(command: Command) -> str | None:
    """Standard input, as far as the line spells it out; None if it is the terminal."""
    source = command.upstream
    if command.stdin is not None:
        return command.stdin
    if not source:
        return "" if any(not writes for writes, _ in command.redirects) else None
    if source.words and source.words[0].text in ("echo", "printf"):
        texts = [word.text for word in source.words[1:] if word.text not in ("-n", "-e", "%s", "%s\\n")]
        return " ".join(texts).replace("\\n", "\n").replace("\\r", "")
    return (source.stdin or "") if [word.text for word in source.words] in (["cat"], ["cat", "-"]) else ""
