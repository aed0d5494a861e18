"""Programs that run another command, and where in their arguments that command is."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from nyashell.risk.arguments import split_arguments
from nyashell.risk.syntax import Word
from nyashell.risk.verdict import Level, Verdict

SHELLS = {"sh", "bash", "dash", "ash", "ksh", "zsh", "fish"}
_AS_ROOT = Verdict(Level.HIGH, "runs with another user's privileges, by default root's")
_OVER_NETWORK = Verdict(Level.LOW, "runs a command on another machine", network=True)


class Wrapper(NamedTuple):
    valued_flags: str = ""
    own_operands: int = 0  # before the inner command: a duration, a host
    joins_words: bool = False  # the inner words become one string for a shell
    verdict: Verdict | None = None  # what the wrapper adds by itself
    inert_flags: tuple[str, ...] = ()  # with one of these, the inner command is only named
    verb: str = ""  # the subcommand that makes the program a wrapper


_WRAPPERS = {
    "sudo": Wrapper("-u -g -h -p -C -D -R -T -U -r -t --user --group --chdir", verdict=_AS_ROOT),
    "doas": Wrapper("-u -C", verdict=_AS_ROOT),
    "pkexec": Wrapper("--user", verdict=_AS_ROOT),
    "env": Wrapper("-u -C --unset --chdir"),
    "command": Wrapper(inert_flags=("-v", "-V")),
    "builtin": Wrapper(),
    "exec": Wrapper("-a", verdict=Verdict(Level.MEDIUM, "replaces the shell")),
    "time": Wrapper("-f"),
    "{": Wrapper(),
    "nohup": Wrapper(verdict=Verdict(Level.MEDIUM, "may write nohup.out")),
    "setsid": Wrapper(),
    "busybox": Wrapper(),
    "nice": Wrapper("-n"),
    "ionice": Wrapper("-c -n"),
    "stdbuf": Wrapper("-i -o -e"),
    "timeout": Wrapper("-k -s --signal --kill-after", own_operands=1),
    "xargs": Wrapper("-I -n -P -L -d -a -s -E"),
    "watch": Wrapper("-n --interval", joins_words=True),
    "eval": Wrapper(joins_words=True),
    "ssh": Wrapper("-p -i -l -o -F -J -L -R -D -b -c -E -S -W", 1, joins_words=True, verdict=_OVER_NETWORK),
    "docker": Wrapper("-e -u -w -H --env --user --workdir --context", 1, verb="exec"),
    "podman": Wrapper("-e -u -w --env --user --workdir", 1, verb="exec"),
    "kubectl": Wrapper("-n -c --namespace --container --context", 1, verdict=_OVER_NETWORK, verb="exec"),
}


class Wrapped(NamedTuple):
    verdict: Verdict | None
    commands: Sequence[Sequence[Word]] = ()
    scripts: Sequence[str] = ()


def unwrap(program: str, words: Sequence[Word]) -> Wrapped | None:
    """What ``program`` would run, given these arguments. None if it is to be judged by the rules alone."""
    if program in SHELLS or program == "su":
        return _shell_script(program, words)
    wrapper = _WRAPPERS.get(program)
    if not wrapper or (wrapper.inert_flags and words and words[0].text in wrapper.inert_flags):
        return None
    words = _after_flags(words, wrapper)
    if wrapper.verb:
        if not words or words[0].text != wrapper.verb:
            return None
        words = _after_flags(words[1:], wrapper)
    if wrapper.own_operands:
        words = _after_flags(words[wrapper.own_operands :], wrapper)
    while words and not wrapper.joins_words and re.match(r"\w+=", words[0].text):
        words = words[1:]
    if not words:
        return Wrapped(_AS_ROOT) if wrapper.verdict is _AS_ROOT else None
    if wrapper.joins_words:
        return Wrapped(wrapper.verdict, scripts=[" ".join(word.text for word in words)])
    return Wrapped(wrapper.verdict, commands=[words])


def find_actions(words: Sequence[Word]) -> list[list[Word]]:
    """The commands after find's -exec and its like."""
    actions: list[list[Word]] = []
    inside = False
    for word in words:
        if inside and word.text not in (";", "+"):
            actions[-1].append(word)
        elif inside := word.text in ("-exec", "-execdir", "-ok", "-okdir"):
            actions.append([])
    return actions


def _after_flags(words: Sequence[Word], wrapper: Wrapper) -> Sequence[Word]:
    texts = [word.text for word in words]
    return words[split_arguments(texts, wrapper.valued_flags.split(), in_order=True).first_operand :]


def _shell_script(program: str, words: Sequence[Word]) -> Wrapped | None:
    texts = [word.text for word in words]
    if program == "su":
        return Wrapped(_AS_ROOT, scripts=split_arguments(texts, ["-c"]).values.get("-c", ()))
    arguments = split_arguments(texts, ["-o", "-O"], in_order=True)
    return Wrapped(None, scripts=arguments.operands[:1]) if "-c" in arguments.flags else None
