"""Rates each simple command and redirection in a line, and takes the highest. It fails closed."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from nyashell.risk import paths
from nyashell.risk.arguments import split_arguments
from nyashell.risk.rulebook import rule_book
from nyashell.risk.syntax import Command, Word, parse
from nyashell.risk.verdict import Level, Verdict, combine, unclassified
from nyashell.risk.wrappers import SHELLS, find_actions, unwrap

MAX_LENGTH = 1 << 20
MAX_DEPTH = 12
#: A longer function is a program with many paths, like nvm; its worst path says little about one call.
MAX_FUNCTION_LENGTH = 1000

_SYSTEM_FOLDERS = {"/bin", "/sbin", "/usr/bin", "/usr/sbin", "/usr/local/bin", "/opt/homebrew/bin"}
_INTERPRETERS = SHELLS | {"python", "perl", "ruby", "node", "php", "source", "."}
_DOWNLOADERS = {"curl", "wget"}
_STEERING_VARIABLE = re.compile(r"PATH|LD_\w+|BASH_ENV|PROMPT_COMMAND|\w*(?:PAGER|EDITOR)|GIT_\w+|LESSOPEN")
_TOO_DEEP = Verdict(Level.HIGH, "is nested too deeply to check", classified=False)
_RUNS_DOWNLOAD = Verdict(
    Level.HIGH, "runs a download unread", network=True, safer="save it to a file and read it first"
)
_READS_SECRET = Verdict(Level.LOW, "reads a file that may hold a secret", sensitive=True)


@dataclass
class Definitions:
    """What names mean in the live shell."""

    aliases: Mapping[str, str] = field(default_factory=dict)
    functions: dict[str, str] = field(default_factory=dict)
    #: Filled in by ``assess``: every name that would be looked up as a function.
    called: set[str] = field(default_factory=set)


def assess(text: str, definitions: Definitions | None = None) -> Verdict:
    if len(text) > MAX_LENGTH:
        return Verdict(Level.HIGH, f"is too long to check (over {MAX_LENGTH:,} characters)", classified=False)
    try:
        return combine(_Scope(definitions or Definitions()).script(text))
    except RecursionError:
        return _TOO_DEEP


@dataclass(frozen=True)
class _Scope:
    definitions: Definitions
    depth: int = 0
    open_names: frozenset[str] = frozenset()  # aliases and functions being expanded

    def script(self, text: str, fed: Command | None = None) -> Iterator[Verdict]:
        if self.depth > MAX_DEPTH:
            yield _TOO_DEEP
            return
        script = parse(text)
        if fed and script.commands and not script.commands[0].upstream:
            script.commands[0] = replace(fed, words=script.commands[0].words)
        if not script.understood:
            yield unclassified("could not be parsed")
        if script.self_spawning:
            yield Verdict(Level.CRITICAL, "is a fork bomb")
        if any(map(_STEERING_VARIABLE.fullmatch, script.assigned)):
            yield unclassified("sets a variable that decides which programs run")
        for command in script.commands:
            yield from self._typed(command)
        yield from filter(None, map(_write_verdict, script.writes))
        if any(map(paths.is_secret, script.reads)):
            yield _READS_SECRET
        for inner in script.nested:
            yield from self._deeper().script(inner)

    def _deeper(self, name: str = "") -> "_Scope":
        return _Scope(self.definitions, self.depth + 1, self.open_names | {name})

    def _typed(self, command: Command) -> Iterator[Verdict]:
        """A command as the live shell reads it: alias, then function, then program."""
        if not command.words:
            return
        name, *rest = command.words
        aliases = self.definitions.aliases
        if name.raw in aliases and f"alias {name.raw}" not in self.open_names:
            value, raw = aliases[name.raw], [word.raw for word in rest]
            if value.endswith(" ") and raw:
                raw[0] = aliases.get(raw[0], raw[0])
            yield from self._deeper(f"alias {name.raw}").script(" ".join([value, *raw]), command)
            return
        self.definitions.called.add(name.text)
        body = self.definitions.functions.get(name.text)
        if body and name.text not in self.open_names:
            yield unclassified(f"{name.text} is a shell function")
            if len(body) <= MAX_FUNCTION_LENGTH:
                passed_on = " ".join(word.raw for word in rest)
                body = re.sub(r'"?\$[@*]"?', lambda found: passed_on, body)
                yield from self._deeper(name.text).script(body)
        yield from self._program(command)

    def _program(self, command: Command) -> Iterator[Verdict]:
        name, *words = command.words
        if name.text == "}":
            return
        if self.depth > MAX_DEPTH:
            yield _TOO_DEEP
            return
        folder, _, program = name.text.rpartition("/")
        program = re.sub(r"^(python|pip)[\d.]+$|^(mkfs)\.\w+$", r"\1\2", program)
        if name.computed:
            runs_download = re.match(r"[$`(\s]+(?:curl|wget)\s", name.text)
            yield _RUNS_DOWNLOAD if runs_download else unclassified("the program's name is computed")
        elif "/" in name.text and folder not in _SYSTEM_FOLDERS:
            yield unclassified(f"{name.text} is not a system program")
        if program == "python" and words[1:] and words[0].text == "-m" and words[1].text == "pip":
            program, words = "pip", words[2:]
        if wrapped := unwrap(program, words):
            yield from filter(None, [wrapped.verdict])
            yield from self._inner(wrapped.commands, command)
            for text in wrapped.scripts:
                yield from self._deeper().script(text, command)
            if program == "xargs":
                yield from self._with_piped_arguments(wrapped.commands[0], command)
            return
        if program == "find":
            yield from self._inner(find_actions(words), Command())
        if program in _INTERPRETERS:
            yield from self._interpreter(program, words, command)
        yield _by_rules(program, words, _known_input(command))
        if any(paths.is_secret(word.text) for word in words) and program not in ("ls", "stat", "echo"):
            yield _READS_SECRET

    def _inner(self, commands: Sequence[Sequence[Word]], outer: Command) -> Iterator[Verdict]:
        for words in filter(None, commands):
            yield from self._deeper()._program(replace(outer, words=list(words)))

    def _with_piped_arguments(self, words: Sequence[Word], outer: Command) -> Iterator[Verdict]:
        piped = [Word(text, text, False) for text in _known_input(outer).split()]
        if piped:
            yield from self._inner([[*words, *piped]], Command())

    def _interpreter(self, program: str, words: list[Word], command: Command) -> Iterator[Verdict]:
        if any(re.match(r"<\(\s*(?:curl|wget)\s", word.raw) for word in words):
            yield _RUNS_DOWNLOAD
        arguments = split_arguments([word.text for word in words], (), in_order=True)
        if arguments.operands[:1] not in ([], ["-"]) and "-s" not in arguments.flags:
            return  # its program is an operand, so its input is only data
        source = command.upstream
        while source:
            if any(word.text.rpartition("/")[2] in _DOWNLOADERS for word in source.words[:2]):
                yield _RUNS_DOWNLOAD
            source = source.upstream
        if program in SHELLS and (text := _known_input(command)):
            yield from self._deeper().script(text)


def _known_input(command: Command) -> str:
    """Standard input, where the line spells it out."""
    source = command.upstream
    if command.stdin is not None or not source or not source.words:
        return command.stdin or ""
    if source.words[0].text in ("echo", "printf"):
        return " ".join(word.text for word in source.words[1:] if word.text not in ("-n", "-e"))
    return source.stdin or ""


def _by_rules(program: str, words: list[Word], known_input: str) -> Verdict:
    book = rule_book()
    texts = [word.text for word in words]
    if program in book.by_program and texts in (["--help"], ["--version"]):
        return Verdict(Level.LOW, "prints help or a version")
    arguments = split_arguments(texts, book.valued_flags.get(program, ()))
    rule = book.find(program, arguments, "\n".join([*texts, known_input]))
    return rule.verdict() if rule else unclassified(f"no rule covers this use of {program}")


def _write_verdict(path: str) -> Verdict | None:
    if paths.is_disk(path):
        return Verdict(Level.CRITICAL, "overwrites a disk", destructive=True)
    network = path.startswith(("/dev/tcp/", "/dev/udp/"))
    return None if paths.is_sink(path) else Verdict(Level.MEDIUM, f"writes to {path}", network=network)
