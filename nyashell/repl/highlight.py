"""Colours the line being typed, in the terminal's own palette."""

from collections.abc import Callable
from functools import cache

from prompt_toolkit.document import Document
from prompt_toolkit.formatted_text import StyleAndTextTuples
from prompt_toolkit.formatted_text.utils import split_lines
from prompt_toolkit.lexers import Lexer
from pygments.lexers.shell import BashLexer
from pygments.token import Comment, Keyword, Name, String, _TokenType, is_token_subtype

from nyashell.repl.lines import claim

MAX_HIGHLIGHTED = 10_000
_STYLES = (
    (Comment, "ansibrightblack"),
    (String, "ansiyellow"),
    (Keyword, "ansimagenta"),
    (Name.Variable, "ansicyan"),
    (Name.Builtin, "ansigreen"),
)


@cache
def _style(token: _TokenType) -> str:
    return next((style for family, style in _STYLES if is_token_subtype(token, family)), "")


class ShellLexer(Lexer):
    def __init__(self) -> None:
        self._lexer = BashLexer()

    def lex_document(self, document: Document) -> Callable[[int], StyleAndTextTuples]:
        text = document.text
        fragments: StyleAndTextTuples
        if claimed := claim(text):
            fragments = [("ansicyan bold", claimed.word), ("", text[len(claimed.word) :])]
        elif len(text) > MAX_HIGHLIGHTED:
            fragments = [("", text)]
        else:
            fragments = [(_style(token), part) for _, token, part in self._lexer.get_tokens_unprocessed(text)]
        return list(split_lines(fragments)).__getitem__
