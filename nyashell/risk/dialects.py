"""Rewrites zsh and fish text as bash text that runs the same commands. The result is only ever rated."""

import re
import shlex

_UNKNOWN_CODE = "$(${code})"  # rated as a computed program name
_LITERAL = r"""\\.|\$'(?:\\.|[^'\\])*+'|'[^']*'"""
_STRING = r'"(?:\\.|[^"\\])*+"'
_ZSH = (
    rf"(?s)(?P<kept>{_LITERAL}|\$\(\(|\(\(|\(\))|(?P<string>{_STRING})"
    r"|(?P<disown>&[!|])|(?P<clobber>>[!|]|>&[!|])|(?P<file>(?<!\S)=\()|(?P<path>(?<![^\s;|&])=(?=[a-z]))"
    r"|(?P<numbers><\d*-\d*>)|(?P<flags>\$\{(?:\([^()]*\)|[=~^+]+))|(?P<always>\}\s*always\s*\{)"
    r"|(?P<brace>(?<=[^\s;&])[ \t]+\}(?![^\s;&|)]))"
    r"|\bfor(?:each)?\s+(?P<loop>\w+)\s*\((?P<values>[^()]*)\)\s*(?P<body>;?\s*do\b)?"
    r"|(?P<glob>(?<=[^\s$<>=(;&|!])\([^()\s]+\)|(?<=\s)\([\w.-]+(?:\|[\w.-]+)+\)(?=[\w.*/]))"
)
_HASH = rf"(?s){_LITERAL}|{_STRING}|(?<![^\s;&|()`])#"
_FISH_TOKEN = (
    r"""(?s)(?P<single>'(?:\\.|[^'\\])*+')|(?P<double>"(?:\\.|[^"\\])*+")|(?P<code>\\[xX][0-9a-fA-F]{1,2})"""
    r"|(?P<space>[ \t]+|\\\n)|(?P<escaped>\\.)|(?P<open>\$?\()|(?P<close>\))|(?P<comment>(?<![^\s;])#[^\n]*)"
    r"|(?P<pipe>&&|\|\||&\||\d*>\||\|)|(?P<redirect>&>>?|[<>]&|[<>]\?)|(?P<end>[;\n&])"
    r"""|(?P<plain>[^\s'"\\()|&;<>$`]+|.)"""
)
_FISH_BLOCKS = {"if": ("then", "fi"), "while": ("do", "done"), "for": ("do", "done")}
_FISH_PREFIXES = {"and": "true &&", "or": "false ||", "not": "", "!": ""}


def as_bash(text: str, dialect: str) -> str:
    if dialect == "zsh":
        return re.sub(_ZSH, _from_zsh, text)
    return _FishReader(text).statements() if dialect == "fish" else text


def escape_comments(text: str) -> str:
    """As a shell without interactive comments reads it."""
    return re.sub(_HASH, lambda found: "\\#" if found[0] == "#" else found[0], text)


def _from_zsh(found: re.Match[str]) -> str:
    text = found[0]
    if found["loop"]:
        opening = f"for {found['loop']} in {found['values']}; do"
        return opening if found["body"] else opening + " :; done; "
    match found.lastgroup:
        case "string":
            return re.sub(r"\$\{(?:\([^()]*\)|[=~^+]+)", lambda flags: _parameter_flags(flags[0]), text)
        case "flags":
            return _parameter_flags(text)
        case "glob":  # the e and + qualifiers run code for each file
            return _UNKNOWN_CODE if re.search(r"e\W|\+[A-Za-z_]", text[1:-1]) and "|" not in text else "*"
        case "kept":
            return text
    plain = {"disown": "&", "clobber": ">", "file": "<(", "numbers": "*", "always": "}; {", "brace": "; }"}
    return plain.get(found.lastgroup or "", "")


def _parameter_flags(opening: str) -> str:
    return _UNKNOWN_CODE + "${" if "e" in opening else "${"


class _FishReader:
    def __init__(self, text: str) -> None:
        self._tokens = re.finditer(_FISH_TOKEN, text)

    def statements(self, *, inside: bool = False) -> str:
        """Up to the end of the text or, ``inside`` a substitution, its closing parenthesis."""
        done: list[str] = []
        closers: list[str] = []
        words: list[list[str]] = [[]]
        waiting = ""  # then or do, due when the condition ends

        def finish(separator: str, ends: bool) -> None:
            nonlocal words, waiting
            texts = ["".join(word) for word in words if word]
            words = [[]]
            if texts:
                statement, opens = _fish_statement(texts, closers)
                waiting = opens or waiting
                done.append(statement + separator)
                if ends and waiting:
                    done.append(f"{waiting} :\n")
                    waiting = ""

        for token in self._tokens:
            kind = token.lastgroup
            if kind == "close" and inside:
                break
            if kind == "space":
                words.append([])
            elif kind == "end":
                finish(" &\n" if token[0] == "&" else "\n", True)
            elif kind == "pipe":
                finish(f" {token[0] if token[0] in ('&&', '||') else '|'} ", False)
            elif kind == "open":
                words[-1].append(f"$({self.statements(inside=True).strip() or ':'})")
            elif kind != "comment":
                words[-1].append(_fish_piece(kind or "", token[0]))
        else:
            done.append("( " * inside)  # unclosed, and so it must not parse
        finish("\n", True)
        return "".join(done)


def _fish_piece(kind: str, text: str) -> str:
    if kind == "single":
        return shlex.quote(re.sub(r"\\(['\\])", r"\1", text[1:-1]))
    if kind == "code":
        return shlex.quote(chr(int(text[2:], 16)))
    if kind == "redirect":
        return text.rstrip("?")
    return text if kind == "escaped" else text.replace("`", "\\`")


def _fish_statement(words: list[str], closers: list[str]) -> tuple[str, str]:
    """The statement, and the keyword that must follow the condition which it opens."""
    lead, opens = [], ""
    words = [re.sub(r"\$argv(?:\[(\d)\]|\b(?!\[))", _fish_argument, word) for word in reversed(words)]
    while words:
        first = words[-1]
        if first in _FISH_PREFIXES:
            lead.append("" if opens else _FISH_PREFIXES[first])
        elif first in _FISH_BLOCKS:
            opens, closer = _FISH_BLOCKS[first]
            if lead[-1:] == ["else :;"]:
                lead[-1] = "elif"
            else:
                lead.append(first)
                closers.append(closer)
        elif first == "begin":
            lead.append("{ :;")
            closers.append("}")
        elif first == "else":
            lead.append("else :;")
        else:
            break
        words.pop()
    return " ".join([*lead, _fish_command(words[::-1], closers)]).strip().removesuffix(";"), opens


def _fish_argument(found: re.Match[str]) -> str:
    return f"${{{found[1]}}}" if found[1] else "$@"


def _fish_command(words: list[str], closers: list[str]) -> str:
    match words:
        case ["end", *rest] if closers:
            return " ".join([closers.pop(), *rest])
        case ["function", name, *_]:
            closers.append("}")
            return f"{name}() {{ :"
        case ["switch", subject]:
            closers.append(";; esac")
            return f"case {subject} in _) :"
        case ["case", *patterns]:
            return f";; {'|'.join(pattern.replace(chr(39), '') or '_' for pattern in patterns)}) :"
        case ["set", *rest]:
            return _fish_set(rest)
    return " ".join(words)


def _fish_set(words: list[str]) -> str:
    count = next((index for index, word in enumerate(words) if not word.startswith("-")), len(words))
    flags, rest = " ".join(words[:count]), words[count:]
    if not rest or re.search(r"(?<!-)-[a-z]*[qnS]|--(query|names|show)", flags):
        return " ".join(["test" if rest else "set", *rest])
    name = rest[0].partition("[")[0]
    if re.search(r"(?<!-)-[a-z]*e|--erase", flags) or not name.isidentifier():
        return " ".join(["unset", *rest])
    lasting = "export " if re.search(r"(?<!-)-[a-z]*[xU]|--(export|universal)", flags) else ""
    return f"{lasting}{name}={rest[1]}" if len(rest) == 2 else f"{lasting}{name}=({' '.join(rest[1:])})"
