"""What names mean at one point of a line: in the live shell, and after what the line did before."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from nyashell.risk import paths
from nyashell.risk.rulebook import BUILT_IN, RuleBook
from nyashell.risk.words import SEPARATOR, Word, expand

#: The value of a variable that holds the name of something which mktemp has just made.
TEMPORARY = "/tmp/(mktemp)"
_SET_BY_SHELL = re.compile(r"_|RANDOM|SECONDS|REPLY|OLDPWD|OPTARG|LINENO|BASH\w*|\d|[@*]")


@dataclass
class Definitions:
    """What is known about the live shell."""

    #: zsh's global and suffix aliases have the keys "-g NAME" and "-s SUFFIX".
    aliases: Mapping[str, str] = field(default_factory=dict)
    functions: dict[str, str] = field(default_factory=dict)
    variables: Mapping[str, str] | None = None
    directory: str | None = None
    home: str = ""
    dialect: str = "bash"
    has_comments: bool = True
    rules: RuleBook = BUILT_IN
    #: Filled in by ``assess``: every name that would be looked up as a function,
    called: set[str] = field(default_factory=set)
    #: and whether the variables would have been of use.
    wants_variables: bool = False


class Scope:
    def __init__(self, definitions: Definitions | None, directory: str | None, home: str = "") -> None:
        """Without ``definitions`` this is a new shell, or one on another machine."""
        self.definitions = definitions
        self.dialect = definitions.dialect if definitions else "bash"
        self._home = home.rstrip("/")
        self.directory = directory and self._from_home(directory)
        self.assigned: dict[str, str | None] = {}
        self.arguments: list[Word] | None = None  # of the function or script being read
        self.sourced = False  # something unseen may have set variables

    def expand(self, words: list[Word]) -> list[Word]:
        expanded: list[Word] = []
        for word in words:
            if not word.computed and "{" not in word.raw:
                expanded.append(word)
            elif self.arguments is not None and word.raw in ('"$@"', "$@", '"${@}"'):
                expanded += self.arguments
            else:
                expanded += expand(word, self.value, splits=self.dialect == "bash")
        if self._home:
            return [word._replace(pattern=self._from_home(word.pattern)) for word in expanded]
        return expanded

    def child(self, dialect: str, *, same_machine: bool, same_directory: bool) -> "Scope":
        """For a command that another program starts, which sees no aliases or functions."""
        scope = Scope(None, self.directory if same_directory else None, self._home if same_machine else "")
        scope.dialect = dialect
        return scope

    def _from_home(self, path: str) -> str:
        inside = self._home and f"{path}/".startswith(f"{self._home}/")
        return "~" + path[len(self._home) :] if inside else path

    def value(self, name: str) -> str | None:
        if name in self.assigned:
            return self.assigned[name]
        if name == "PWD":
            return self.directory and re.sub("^~", lambda _: self._home or "~", self.directory)
        if _SET_BY_SHELL.fullmatch(name):
            return self._argument(name)
        if not self.definitions:
            return None
        if self.definitions.variables is None:
            self.definitions.wants_variables = True
            return None
        # In fish an unset variable removes the whole word, so $DIR/* does not become /*.
        return self.definitions.variables.get(name, None if self.sourced or self.dialect == "fish" else "")

    def _argument(self, name: str) -> str | None:
        if self.arguments is None or not (name in "@*" or name.isdigit()) or name == "0":
            return None
        chosen = self.arguments[int(name) - 1 : int(name)] if name.isdigit() else self.arguments
        return None if any(word.computed for word in chosen) else SEPARATOR.join(w.text for w in chosen)

    def assign(self, word: Word, *, certain: bool) -> None:
        name = re.split(r"[+=\[]", word.raw, maxsplit=1)[0]
        raw = word.raw[len(name) + 1 :]
        if re.fullmatch(r"""\"?(?:\$\(|`)(?:command )?mktemp\b[^;&|`)]*[)`]"?""", raw):
            self.assigned[name] = TEMPORARY
            return
        values = expand(word, self.value, splits=False)
        plain = certain and word.raw[len(name)] == "=" and len(values) == 1 and not raw.startswith("(")
        self.assigned[name] = values[0].text[len(name) + 1 :] if plain and not values[0].computed else None

    def loop_over(self, name: str, values: list[Word]) -> None:
        """The body is rated once, for the value that matters most, if there is one."""
        texts = (word.text for word in self.expand(values) if not word.computed)
        self.assigned[name] = next(filter(_is_notable, texts), None)

    def change_directory(self, operands: list[Word]) -> None:
        target = operands[-1] if operands else Word("~", "~", False, "~")
        moved = self._from_home(paths.resolve(target.text, self.directory))
        known = (not target.computed or moved == "~") and target.text != "-" and moved[:1] in ("/", "~")
        self.directory = moved if known and len(moved) < 4096 else None


def _is_notable(text: str) -> bool:
    return text.startswith("-") or paths.is_disk(text) or paths.is_vital(text) or paths.is_secret(text)
