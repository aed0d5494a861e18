"""Rates one program with its arguments by the rules, and finds what it would run in turn."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple, cast

from nyashell.risk import languages, paths
from nyashell.risk.arguments import split_arguments
from nyashell.risk.hosts import named_hosts
from nyashell.risk.rule import Call, Rule
from nyashell.risk.rulebook import Program
from nyashell.risk.scope import TEMPORARY
from nyashell.risk.verdict import Level, Stake, StakeKind, Verdict, unclassified
from nyashell.risk.words import Word, literal

READS_SECRET = Verdict(Level.LOW, "reads a file that may hold a secret", sensitive=True)
_HELP = Verdict(Level.LOW, "prints help or a version")
_STEERS = Verdict(Level.MEDIUM, "changes a file that decides what runs later", classified=False, writes=True)
_FOUND = Word("{}", "{}", True, "{}")  # an argument that xargs or find supplies
_FIND_ACTIONS = ("-exec", "-execdir", "-ok", "-okdir")


class Inner(NamedTuple):
    """A command, or else a script, that a program runs."""

    words: Sequence[Word] = ()
    script: str = ""
    elsewhere: bool = False
    repeated: bool = False  # once for each of some things that the line does not name
    arguments: list[Word] | None = None  # the script's $1, $2 and so on


def rate(name: str, program: Program, call: Call) -> Iterator[Verdict | Inner]:
    """What it runs comes first, so that the inner reason is shown when levels tie."""
    words, tool = call.words, program.tool
    if len(words) == 1 and words[0].text in (
        "--help",
        "--version",
        "-version" if tool.whole_flags else "--help",
    ):
        yield _HELP
        return
    findings, rules = _apply_rules(name, program, call)
    if (not rules or not rules[0][0].subcommands) and (other := _without_flag_value(call)):
        # An unknown flag may have taken the first operand as its value. That can only make things worse.
        found, others = _apply_rules(name, program, other)
        if others and others[0][0].subcommands and others[0][0].verdict.level > Level.LOW:
            findings, rules, call = findings + found, others, other
    if rules and _only_asks_for_help(program, call, *rules[0]):
        yield _HELP
        return
    yield from findings
    for rule, taken in rules:
        yield _verdict(name, program, call, rule, taken)
    if rules and rules[0][0].writes:
        operands = call.arguments.operands
        if any(paths.steers_programs(paths.resolve(word.text, call.directory)) for word in operands):
            yield _STEERS
    if not rules:
        yield unclassified(f"no rule covers this use of {name}")._replace(network=tool.network)
    for target in call.arguments.at(tool.outputs) if tool.outputs else ():
        if target.text != "-" and (verdict := write_verdict(target, call.directory)):
            yield verdict
    if _reveals_secret(program, call):
        yield READS_SECRET
    if tool.network or (rules and rules[0][0].network):
        remote = call.arguments.operands if tool.remote_paths else ()
        if hosts := named_hosts(words, call.arguments.at(tool.hosts), remote):
            yield Verdict(Level.LOW, "uses the network", network=True, hosts=hosts)
    elif tool.hosts and (hosts := named_hosts(words, call.arguments.at(tool.hosts), ())):
        yield Verdict(Level.LOW, "uses the network", network=True, hosts=hosts)


def write_verdict(target: Word, directory: str | None) -> Verdict | None:
    path = paths.resolve(target.text, directory)
    if paths.is_sink(path) or target.raw.startswith(">("):
        return None
    if paths.is_disk(path):
        return Verdict(Level.CRITICAL, "overwrites a disk", destructive=True, writes=True)
    if path == "/proc/sysrq-trigger":
        return Verdict(Level.CRITICAL, "can restart or crash the machine at once", writes=True)
    if paths.is_system_file(path):
        return Verdict(Level.HIGH, "changes a file that the system needs", destructive=True, writes=True)
    if paths.steers_programs(path):
        return _STEERS
    if path.startswith(("/dev/tcp/", "/dev/udp/")):
        hosts = named_hosts((), [literal(path.split("/")[3])], ())
        return Verdict(Level.MEDIUM, "sends data over the network", network=True, hosts=hosts)
    # A variable's value stays out of the reason, which is stored and may reach a model.
    return Verdict(
        Level.MEDIUM, "writes a file" if "$" in target.raw else f"writes to {target.text}", writes=True
    )


def _apply_rules(
    name: str, program: Program, call: Call
) -> tuple[list[Verdict | Inner], list[tuple[Rule, int]]]:
    """The first rule that fits. If it is above low, also the first that looks inside the arguments."""
    rules: list[tuple[Rule, int]] = []
    for rule, taken in program.fitting(call):
        if rule.inner:
            if (findings := _look_inside(name, program, rule, call)) is not None:
                return findings, [*rules, (rule, taken)]
        elif not rules:
            rules.append((rule, taken))
            if rule.level == "low" or not program.inner_rules:
                break
    return [], rules


def _without_flag_value(call: Call) -> Call | None:
    arguments = call.arguments
    if 0 not in arguments.doubtful or len(arguments.texts) < 2:
        return None
    kept = [index for index in range(len(arguments.texts)) if index not in arguments.doubtful or index > 1]
    other = split_arguments([literal("--"), *(arguments.operands[index] for index in kept)], ())
    other.flags, other.values = arguments.flags, arguments.values
    return call._replace(arguments=other)


def _only_asks_for_help(program: Program, call: Call, rule: Rule, taken: int) -> bool:
    arguments = call.arguments
    return (
        bool(taken)
        and call.words[-1].text in ("--help", "-h")
        and len(call.words) == taken + 1
        and not (program.tool.passes_help or rule.runs_code or rule.inner or arguments.rest)
    )


def _verdict(name: str, program: Program, call: Call, rule: Rule, taken: int) -> Verdict:
    verdict, arguments = rule.verdict, call.arguments
    if program.tool.network and not verdict.network:
        verdict = verdict._replace(network=True)
    if rule.stake in ("deleted", "changed"):
        targets = arguments.operands[rule.stake == "changed" and "--reference" not in arguments.flags :]
        if targets and all(word.text == TEMPORARY for word in targets):
            return Verdict(Level.MEDIUM, "changes or deletes only what mktemp has just made", writes=True)
        words = tuple("" if word.computed else word.pattern for word in targets)
    else:
        words = tuple(word.text for word in call.words) if rule.stake else ()
    if rule.stake:
        verdict = verdict._replace(stakes=(Stake(cast(StakeKind, rule.stake), words, call.directory),))
    if verdict.level is Level.HIGH and verdict.classified and not verdict.destructive:
        subcommand = [word.text for word in arguments.operands[:taken]]
        verdict = verdict._replace(approvals=(" ".join([name, *(subcommand or _deciding_flag(rule, call))]),))
    if rule.rewrite:
        typed = " ".join([name, *(word.raw for word in call.words if word.raw)])
        if (safer := re.sub(rule.rewrite[0], rule.rewrite[1], typed, count=1)) != typed:
            verdict = verdict._replace(alternative=f"{typed}\0{safer}")  # the engine puts it into the line
    return verdict


def _deciding_flag(rule: Rule, call: Call) -> list[str]:
    return [flag for flag in rule.flags if flag in call.arguments.flags][:1]


def _reveals_secret(program: Program, call: Call) -> bool:
    unread, arguments = program.tool.unread, call.arguments
    if "all" in unread or not paths.could_name_secret(" ".join([word.text for word in call.words])):
        return False
    words = [*arguments.operands, *(value for values in arguments.values.values() for value in values)]
    skipped = set(arguments.at(unread))
    if "first" in unread and not arguments.flags.isdisjoint(("-e", "-f", "--regexp", "--file")):
        skipped -= set(arguments.operands[:1])  # the pattern came from a flag, so this is a file
    return any(paths.is_secret(paths.resolve(word.text, call.directory)) for word in set(words) - skipped)


def _look_inside(name: str, program: Program, rule: Rule, call: Call) -> list[Verdict | Inner] | None:
    """None if there is nothing inside."""
    if rule.inner == "find":
        return list(_find_actions(call.words, rule))
    if rule.inner == "subcommand":  # it has rules of its own, under a name such as "docker compose"
        at = call.words.index(call.arguments.operands[0])
        return [Inner([literal(f"{name} {call.words[at].text}"), *call.words[at + 1 :]])]
    if rule.inner == "module":
        at = next((index for index, word in enumerate(call.words) if word.text == "-m"), len(call.words))
        is_own = at < len(call.words) - max(len(call.arguments.rest), 1) and "-c" not in call.arguments.flags
        return [Inner(call.words[at + 1 :])] if is_own or (at == 0 and call.words[1:]) else None
    rest: Sequence[Word] = ()
    texts = [word.text for word in call.arguments.values_of(rule.inner_flags)]
    if not texts and rule.inner_at is not None:
        rest = program.split(call.words, rule.inner_at, rule.valued_flags).rest
    if rest and rule.inner == "command":
        return [Inner(rest, elsewhere=rule.elsewhere)]
    if rest and rule.inner == "xargs":
        return [Inner(_with_piped_arguments(rest, call), repeated=True)]
    if rest and rule.inner == "shell":
        return [Inner(script=rest[0].text, arguments=list(rest[2:]))]
    if rest and rule.inner in ("script", "redis"):
        texts = [" ".join(word.text for word in rest)]
    elif rest:
        chosen = call.arguments.operands[rule.inner_at :]
        texts = [word.text for word in (chosen if rule.inner == "sql" else chosen[:1])]
    if not texts and rule.inner_input and call.input:
        texts = [call.input]
    if not texts:
        return None
    if rule.inner in ("command", "script", "shell"):
        return [Inner(script=text, elsewhere=rule.elsewhere) for text in texts]
    computed = {word.text for word in call.words if word.computed}
    if any(text in computed and re.fullmatch(r"(?s)\$\{?\w+\}?|\$\(.*\)|`.*`", text) for text in texts):
        return [unclassified(f"what {name} is told to do is computed")]
    findings = languages.read(rule.inner, (";\n" if rule.inner == "sql" else "\n").join(texts))
    return [Inner(script=found) if isinstance(found, str) else found for found in findings if found]


def _with_piped_arguments(words: Sequence[Word], call: Call) -> list[Word]:
    piped = [literal(text) for text in (call.input or "").split()] or [_FOUND]
    marks = [word.text for word in call.arguments.values_of(("-I", "-J", "--replace"))]
    if not marks and call.arguments.flags.isdisjoint(("-i", "--replace")):
        return [*words, *piped]
    mark = marks[0] if marks else "{}"
    first = next((index for index, word in enumerate(words) if word.text == mark), None)
    return list(words) if first is None else [*words[:first], *piped, *words[first + 1 :]]


def _find_actions(words: Sequence[Word], rule: Rule) -> Iterator[Inner]:
    action: list[Word] | None = None
    for word in words:
        if action is None:
            action = [] if word.text in (rule.inner_flags or _FIND_ACTIONS) else None
        elif word.text == ";" or (word.text == "+" and action[-1:] == [_FOUND]):
            yield Inner(action, repeated=True)
            action = None
        else:
            action.append(_FOUND if word.text == "{}" else word)
    if action:
        yield Inner(action, repeated=True)
