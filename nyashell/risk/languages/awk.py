"""awk programs: they only print, unless they redirect, pipe, call system or load code."""

import re

from nyashell.risk.languages import Findings
from nyashell.risk.verdict import Level, Verdict, unclassified

_TOKEN = re.compile(r'"(?:\\.|[^"\\])*+"|#[^\n]*|\\\n|\w+|\|\||&&|\+\+|--|>=|>>|\n|\S')
_REGEX = re.compile(r"(?:\\.|\[\^?\]?[^\]\n]{0,200}+\]|[^/\\\n])*+/")
_BEFORE_REGEX = frozenset({"", "print", "printf", "return", "in", "case", "&&", "||", *"(,~!{};=?:\n"})
_CONTINUES = frozenset({",", "&&", "||", "?", ":"})
_TERMINAL = frozenset({'"/dev/stderr"', '"/dev/stdout"', '"/dev/null"', '"/dev/tty"'})


def read(program: str) -> Findings:
    tokens = _tokens(program)
    printing_at: int | None = None  # the depth of parentheses at which a print began
    depth = 0
    for before, token, after in zip(["", *tokens], tokens, [*tokens[1:], ""], strict=False):
        depth += (token == "(") - (token == ")")
        if token in ("print", "printf"):
            printing_at = depth
        elif token in (";", "}") or (token == "\n" and before not in _CONTINUES):
            printing_at = None
        elif token in (">", ">>") and printing_at == depth and after not in _TERMINAL:
            yield Verdict(Level.MEDIUM, "the awk program writes a file", writes=True)
        elif token in ("system", "|", "@"):
            yield unclassified("the awk program runs commands")
            if token == "|":
                yield _string(before if after == "getline" else after)
        elif token.startswith('"/inet') or token in ('"', "`"):
            yield unclassified("the awk program could not be read")
    for call, opening, argument in zip(tokens, tokens[1:], tokens[2:], strict=False):
        if call == "system" and opening == "(":
            yield _string(argument)


def _tokens(program: str) -> list[str]:
    tokens: list[str] = []
    position = 0
    while found := _TOKEN.search(program, position):
        token, position = found[0], found.end()
        if token == "/" and (tokens[-1] if tokens else "") in _BEFORE_REGEX:
            if not (regex := _REGEX.match(program, position)):
                return [*tokens, '"']
            token, position = "//", regex.end()
        if token[0] != "#" and token != "\\\n":
            tokens.append(token)
        if token == '"':  # unclosed
            break
    return tokens


def _string(token: str) -> str:
    return re.sub(r"\\(.)", r"\1", token[1:-1]) if token.startswith('"') else ""
