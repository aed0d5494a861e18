"""Rates each simple command and redirection in a line, and takes the highest. It fails closed."""

import re
from collections.abc import Sequence
from fnmatch import fnmatchcase

from nyashell.risk import paths
from nyashell.risk.dialects import as_bash, escape_comments
from nyashell.risk.programs import READS_SECRET, Inner, rate, write_verdict
from nyashell.risk.scope import Definitions as Definitions
from nyashell.risk.scope import Scope
from nyashell.risk.script import Command, Reach
from nyashell.risk.streams import input_of, is_fetched, runs_download
from nyashell.risk.syntax import parse
from nyashell.risk.verdict import Level, Verdict, combine, unclassified
from nyashell.risk.words import Word, literal

MAX_LENGTH = 1 << 20
MAX_DEPTH = 12
#: A longer function is a program with many paths, like nvm. Only what it always runs is rated.
MAX_FUNCTION_LENGTH = 1000

_SYSTEM_FOLDERS = frozenset(
    {"/bin", "/sbin", "/usr/bin", "/usr/sbin", "/usr/local/bin", "/usr/local/sbin", "/opt/homebrew/bin"}
)
_KEYWORDS = frozenset({"{", "}", "!", "if", "then", "elif", "else", "fi", "while", "until", "do", "done"})
_DECLARING = frozenset({"export", "local", "declare", "typeset", "readonly"})
_SETTING = frozenset({"read", "mapfile", "readarray", "getopts", "unset", "printf"})
_ASSIGNMENT = re.compile(r"[A-Za-z_]\w*(?:\[[^\]]*\])?\+?=")
_STEERING = (
    r"(?:PATH|path|LD_\w+|DYLD_\w+|(?:BASH_)?ENV|PROMPT_COMMAND|PS[0-4]|\w*(?:EDITOR|ASKPASS)|VISUAL|BROWSER"
    r"|GIT_(?:SSH|EXTERNAL|EXEC|CONFIG|PROXY|TRACE)\w*|LESS(?:OPEN|CLOSE)|MANOPT|NODE_OPTIONS|PERL5\w+|RUBYOPT"
    r"|PYTHON(?:PATH|STARTUP)|\w+_EXTERNAL_DIFF|RIPGREP_CONFIG_PATH|TAR_OPTIONS"
    r"|(?i:(?:https?|all)_proxy)|NYASHELL_(?:SHELL|HOOKS)|XDG_CONFIG_HOME)\+?=|\w*PAGER=(?!(?:cat|less)?$)"
)
_VERSIONED = r"(python|pypy|pip|ruby|perl|php|lua|gcc|clang|g\+\+)-?[\d.]+|(mkfs|fsck|newfs)[._][\w.]+"
_SECRET_VARIABLE = r"\$\{?\w*(?:TOKEN|SECRET|PASSWORD|_KEY)"
#: After one of these, the present state says nothing about the cluster or the repository.
_REDIRECTING = r"KUBECONFIG|HELM_\w+=|GIT_(?:DIR|WORK_TREE)|\b(?:use-context|set-context|kubectx|kubens)\b"
#: fish wraps ls, cd and others in functions of its own, which do what those programs do.
_SHIPPED_WITH_FISH = r"# Defined in (?:embedded:|/(?:usr|opt|nix)/(?:\S*/)?share/fish/)functions/"
_ON_FILES = ("deleted", "changed")
_TOO_DEEP = Verdict(Level.HIGH, "is nested too deeply to check", classified=False)
_COMPUTED = unclassified("the program's name is computed")
_RUNS_DOWNLOAD = Verdict(
    Level.HIGH,
    "runs a download unread",
    network=True,
    runs_code=True,
    safer="save it to a file and read it first",
)


def findings(text: str, definitions: Definitions | None = None) -> list[Verdict]:
    """A verdict for each part of the line."""
    if len(text) > MAX_LENGTH:
        return [
            Verdict(Level.HIGH, f"is too long to check (over {MAX_LENGTH:,} characters)", classified=False)
        ]
    definitions = definitions or Definitions()
    home = (definitions.variables or {}).get("HOME", definitions.home)
    walk = _Walk(definitions, budget=4 * len(text) + 200_000)
    try:
        # Without comments, a typed line runs what follows a #, while a step's eval still skips it.
        for reading in dict.fromkeys([text, text if definitions.has_comments else escape_comments(text)]):
            walk.script(reading, Scope(definitions, definitions.directory, home), 0)
    except RecursionError:
        walk.found.append(_TOO_DEEP)
    return walk.found


def assess(text: str, definitions: Definitions | None = None) -> Verdict:
    verdict = combine(parts := findings(text, definitions))
    if verdict.stakes and re.search(_REDIRECTING, text):
        unsure = [stake._replace(directory=None) for stake in verdict.stakes if stake.kind not in _ON_FILES]
        verdict = verdict._replace(stakes=(*(s for s in verdict.stakes if s.kind in _ON_FILES), *unsure))
    if verdict.alternative:
        # With two things to lose, a line that spares one of them would only seem safe.
        is_sole = sum(part.destructive and part.level >= Level.HIGH for part in parts) <= 1
        return verdict._replace(alternative=_rewritten(text, verdict.alternative) if is_sole else "")
    return verdict


def _rewritten(text: str, replacement: str) -> str:
    typed, _, safer = replacement.partition("\0")
    stands_alone = re.search(rf"(?<![^\s;&|(]){re.escape(typed[:500])}", text) and text.count(typed) == 1
    line = text.replace(typed, safer)
    return line if stands_alone and not (typed in safer and safer in text) else ""


class _Walk:
    def __init__(self, definitions: Definitions, budget: int) -> None:
        self.found: list[Verdict] = []
        self._rules = definitions.rules
        self._budget = budget  # characters still to be parsed: aliases and functions can multiply them
        self._open: list[str] = []  # aliases and functions being expanded
        self._in_function = 0

    def script(self, text: str, scope: Scope, depth: int, fed: Command | None = None, body: str = "") -> None:
        """``fed`` is the command whose input this script gets; ``body`` the function that it defines."""
        self._budget -= len(text) + 20
        if depth > MAX_DEPTH or self._budget < 0:
            self.found.append(unclassified(_TOO_DEEP.reason) if self._in_function else _TOO_DEEP)
            return
        script = parse(as_bash(text, scope.dialect))
        if not script.understood:
            self.found.append(unclassified("could not be parsed"))
        if script.self_spawning:
            self.found.append(Verdict(Level.CRITICAL, "is a fork bomb"))
        elif script.defines_function and not body:
            self.found.append(Verdict(Level.MEDIUM, "defines a function"))
            scope.sourced = True
        skims = bool(body) and len(text) > MAX_FUNCTION_LENGTH
        if skims:
            self.found.append(unclassified(f"{body} is a long shell function"))
        directories = {0: scope.directory}
        for command in script.commands:
            if (skims and command.reach) or (body and not _arm_is_taken(command, scope)):
                scope.sourced = True
                continue
            if fed and not command.upstream and command.stdin is None and command.words:
                command.upstream, command.stdin = fed.upstream, fed.stdin
            subshell = command.subshell
            while subshell not in directories:
                subshell = script.parents[subshell]
            scope.directory = directories[subshell]
            self._command(command, scope, depth)
            directories[command.subshell] = scope.directory
            if fed:
                fed.carries_download |= command.carries_download
        scope.directory = directories[0]

    def _command(self, command: Command, scope: Scope, depth: int) -> None:
        if command.nested:
            directory = scope.directory
            self.script(command.nested, scope, depth + 1)
            scope.directory = directory
        if command.loop:
            scope.loop_over(*command.loop)
        if command.upstream:
            command.carries_download = command.upstream.carries_download
            if any(re.search(_SECRET_VARIABLE, word.raw) for word in command.upstream.words):
                self.found.append(READS_SECRET._replace(reason="passes on a variable that may hold a secret"))
        for writes, word in command.redirects:
            for target in scope.expand([word]):
                self._redirect(command, writes, target, scope)
        words = command.words
        start = 0
        while start < len(words) and words[start].raw in _KEYWORDS:
            start += 1
        start, assignments = self._assignments(words, start)
        if start < len(words):
            self._typed(words[start:], command, scope, depth)
        else:
            for word in assignments:
                scope.assign(word, certain=command.reach < Reach.BRANCH)

    def _assignments(self, words: Sequence[Word], start: int) -> tuple[int, Sequence[Word]]:
        end = start
        while end < len(words) and "=" in words[end].text and _ASSIGNMENT.match(words[end].text):
            if re.match(_STEERING, words[end].text):
                self.found.append(unclassified("sets a variable that decides which programs run"))
            end += 1
        return end, words[start:end]

    def _redirect(self, command: Command, writes: bool, target: Word, scope: Scope) -> None:
        verdict = write_verdict(target, scope.directory)
        if verdict and writes:
            empties = [word.text for word in command.words] in ([":"], ["true"], ["cat", "/dev/null"])
            self.found.append(verdict._replace(destructive=True) if empties else verdict)
        elif verdict and verdict.network:
            self.found.append(verdict)
        elif not writes and paths.is_secret(target.text):
            self.found.append(READS_SECRET)
        if not writes and is_fetched(target.raw):
            command.upstream = Command(carries_download=True)

    def _typed(self, words: list[Word], command: Command, scope: Scope, depth: int) -> None:
        """A command as the live shell reads it: alias, then function, then program."""
        live = scope.definitions
        if live and live.aliases and (expansion := self._alias(words, live)):
            self._open.append(expansion[0])
            start = len(self.found)
            self.script(expansion[1], scope, depth + 1, command)
            self._open.pop()
            for index, verdict in enumerate(self.found[start:], start):
                expanded, _, safer = verdict.alternative.partition("\0")
                if expanded == expansion[1]:  # the safer command is to replace what was typed
                    typed = " ".join(word.raw for word in words)
                    self.found[index] = verdict._replace(alternative=f"{typed}\0{safer}")
            return
        if words[0].computed:
            self.found.append(_RUNS_DOWNLOAD if is_fetched(words[0].raw) else _COMPUTED)
        name = words[0].text
        if name in _DECLARING:
            for index in range(1, len(words)):
                if _ASSIGNMENT.match(words[index].raw):
                    self._assignments(words[index : index + 1], 0)
                    if words[index].raw.startswith(("DOCKER_HOST=", "KUBECONFIG=")):
                        self.found.append(unclassified("changes where later commands are sent"))
                    scope.assign(words[index], certain=command.reach < Reach.BRANCH)
        if not (words := scope.expand(words)):
            return
        name = words[0].text
        if live:
            live.called.add(name)
            if (
                name in live.functions
                and name not in self._open
                and self._function(words, command, scope, depth)
            ):
                return
        self._program(words, command, scope, depth)

    def _alias(self, words: list[Word], live: Definitions) -> tuple[str, str] | None:
        """The alias that applies, and the command with it replaced."""
        raws = [word.raw for word in words]
        keys = [(0, raws[0])]
        if live.dialect == "zsh":
            keys += [(index, f"-g {raw}") for index, raw in enumerate(raws)]
            keys += [(-1, f"-s {raws[0].rpartition('.')[2]}")] * ("." in raws[0])
        for index, key in keys:
            if key in live.aliases and f"alias {key}" not in self._open:
                value = live.aliases[key]
                raws[max(index, 0)] = f"{value} {raws[0]}" if index < 0 else value
                if value.endswith(" ") and index + 1 < len(raws):
                    raws[index + 1] = live.aliases.get(raws[index + 1], raws[index + 1])
                return f"alias {key}", " ".join(raws)
        return None

    def _function(self, words: list[Word], command: Command, scope: Scope, depth: int) -> bool:
        """Whether its body tells all. If not, it may well wrap the program of the same name."""
        assert scope.definitions
        name, start, outer = words[0].text, len(self.found), scope.arguments
        if re.match(_SHIPPED_WITH_FISH, scope.definitions.functions[name]) and self._rules.program(name):
            return False
        self._open.append(name)
        self._in_function += 1
        scope.arguments = words[1:]
        self.script(scope.definitions.functions[name], scope, depth + 1, command, body=name)
        scope.arguments = outer
        self._in_function -= 1
        self._open.pop()
        return all(verdict.classified for verdict in self.found[start:])

    def _program(self, words: Sequence[Word], command: Command, scope: Scope, depth: int) -> None:
        folder, slash, name = words[0].text.rpartition("/")
        if folder == "/etc/init.d":
            words, slash, name = [words[0], literal(name), *words[1:]], "", "service"
        if words[0].computed:
            self.found.append(_COMPUTED)
        elif slash and folder not in _SYSTEM_FOLDERS:
            reason = f"{words[0].raw[:80]} is not a system program"
            self.found.append(Verdict(Level.MEDIUM, reason, classified=False, runs_code=True))
        arguments = words[1:]
        self._note_effect(name, arguments, scope)
        built_in, own = self._rules.program(name), self._rules.program(name, own=True)
        if not built_in and (versioned := re.fullmatch(_VERSIONED, name)):
            built_in = self._rules.program(versioned[1] or versioned[2])
        if not (program := own or built_in):
            shown = words[0].raw[:80]
            self.found.append(unclassified(f"no rule covers {shown}"))
            if any(paths.is_secret(word.text) for word in arguments):
                self.found.append(READS_SECRET)
            return
        known_input = input_of(command)
        call = program.call(arguments, known_input, scope.directory)
        findings = list(rate(name, program, call))
        if own and built_in:  # the user's rules cannot hide what is critical, or what a wrapper runs
            usual = rate(name, built_in, built_in.call(arguments, known_input, scope.directory))
            findings += [
                found
                for found in usual
                if found not in findings and (isinstance(found, Inner) or found.level is Level.CRITICAL)
            ]
        command.carries_download |= program.tool.downloads
        if program.tool.interprets and runs_download(program, call.arguments.rest, arguments, command):
            self.found.append(_RUNS_DOWNLOAD)
        for found in findings:
            if isinstance(found, Verdict):
                self.found.append(found)
            else:
                self._inner(name, found, command, scope, depth + 1)

    def _inner(self, name: str, inner: Inner, command: Command, scope: Scope, depth: int) -> None:
        start = len(self.found)
        if name not in ("eval", "command", "builtin", "time"):
            dialect, here = name if name in ("zsh", "fish") else "bash", not inner.elsewhere
            scope = scope.child(dialect, same_machine=here, same_directory=here and not inner.repeated)
            scope.arguments = inner.arguments
        if inner.repeated:
            command = Command()
        self._budget -= len(inner.words)
        if inner.script:
            self.script(inner.script, scope, depth, None if inner.script == input_of(command) else command)
        elif depth > MAX_DEPTH:
            self.found.append(_TOO_DEEP)
        elif words := inner.words[self._assignments(inner.words, 0)[0] :]:
            if name in ("time", "noglob", "nocorrect", "coproc"):  # keywords, so aliases still apply
                self._command(Command(words=list(words), upstream=command.upstream), scope, depth)
            else:
                self._program(words, command, scope, depth)
        for index in range(start, len(self.found)):
            verdict = self.found[index]
            if verdict.alternative and (inner.script or inner.repeated):
                verdict = self.found[index] = verdict._replace(alternative="")
            if inner.elsewhere and (verdict.stakes or verdict.approvals):
                approvals = tuple(f"{approval} through {name}" for approval in verdict.approvals)
                self.found[index] = verdict._replace(stakes=(), approvals=approvals)

    def _note_effect(self, name: str, arguments: Sequence[Word], scope: Scope) -> None:
        if name in ("cd", "pushd"):
            scope.change_directory([word for word in arguments if word.text not in ("-P", "-L", "--")])
        elif name in ("popd", "z", "j"):
            scope.directory = None
        elif name in ("source", ".", "eval"):
            scope.sourced = True
        elif name in ("shift", "set"):
            scope.arguments = None
        elif name in _SETTING:
            scope.assigned |= {word.text: None for word in arguments if word.text.isidentifier()}


def _arm_is_taken(command: Command, scope: Scope) -> bool:
    if not command.case or not command.case[1] or not re.search(r"\$\{?1", command.case[0].raw):
        return True
    subjects = scope.expand([command.case[0]])
    if len(subjects) != 1 or subjects[0].computed:
        return True
    return any(word.computed or fnmatchcase(subjects[0].text, word.pattern) for word in command.case[1])
