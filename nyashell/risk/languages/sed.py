"""sed scripts: only w and e, as commands or as flags of s, do more than print."""

import re

from nyashell.risk.languages import Findings
from nyashell.risk.verdict import Level, Verdict, unclassified


def _up_to(name: str) -> str:
    return rf"(?:\\.|\[\^?\]?(?:\[:\w+:\]|[^\]\n]){{0,200}}+\]|(?!(?P={name})).)*+(?P={name})"


def _address(name: str) -> str:
    return rf"(?:(?:\d+|\$\{{\w+\}}|\$\w{{2,}}|[+~])++|\$|(?:(?=/)|\\)(?P<{name}>.){_up_to(name)}[IM]*)"


_COMMAND = re.compile(
    rf"[\s;]*+\Z|[\s;]*+(?:{_address('a')}(?:\s*,\s*{_address('b')})?)?[\s!]*+(?:"
    rf"s(?P<s>[^\\\n]){_up_to('s')}(?:\\.|(?!(?P=s)).)*+(?P=s)(?P<flags>[gpiImMe\d]*)(?P<saves>\s*w[^\n]*)?"
    rf"|y(?P<y>[^\\\n])(?:(?:\\.|(?!(?P=y)).)*+(?P=y)){{2}}"
    r"|(?P<write>[wW][^\n]*)|e(?P<execute>[^\n]*)|[aic](?:\\.|[^\n])*+|[rR#][^\n]*|[:btT][^\n;]*"
    r"|[qQl]\s*\d*|[{}=dDgGhHnNpPxzF])",
    re.DOTALL,
)
_TO_TERMINAL = re.compile(r"\s*[wW]\s*/dev/(?:stdout|stderr|null)\s*")


def read(script: str) -> Findings:
    position = 0
    while position < len(script):
        if not (command := _COMMAND.match(script, position)):
            yield unclassified("the sed script could not be read")
            return
        position = command.end()
        if (write := command["write"] or command["saves"]) and not _TO_TERMINAL.fullmatch(write):
            yield Verdict(Level.MEDIUM, "the sed script writes a file", writes=True)
        if command["execute"] is not None or "e" in (command["flags"] or ""):
            yield unclassified("the sed script runs commands")
            yield command["execute"] or ""
