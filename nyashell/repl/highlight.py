"""Colours the line being typed, in the terminal's own palette."""

import asyncio
from collections.abc import Callable
from functools import cache

from prompt_toolkit.document import Document
from prompt_toolkit.formatted_text import StyleAndTextTuples
from prompt_toolkit.formatted_text.utils import split_lines
from prompt_toolkit.lexers import Lexer

from nyashell.repl.lines import claim

MAX_HIGHLIGHTED = 10_000
_LOAD_DELAY = 0.08  # a command that was typed ahead goes first


def _load_pygments() -> Callable[[str], StyleAndTextTuples]:
    from pygments.lexers.shell import BashLexer
    from pygments.token import Comment, Keyword, Name, String, _TokenType, is_token_subtype

    styles = (
        (Comment, "ansibrightblack"),
        (String, "ansiyellow"),
        (Keyword, "ansimagenta"),
        (Name.Variable, "ansicyan"),
        (Name.Builtin, "ansigreen"),
    )

    @cache
    def style(token: _TokenType) -> str:
        return next((name for family, name in styles if is_token_subtype(token, family)), "")

    lexer = BashLexer()
    return lambda text: [(style(token), part) for _, token, part in lexer.get_tokens_unprocessed(text)]


class ShellLexer(Lexer):
    """Plain until ``load`` has run, so that the first prompt does not wait for pygments."""

    def __init__(self) -> None:
        self._colour: Callable[[str], StyleAndTextTuples] | None = None

    async def load(self, redraw: Callable[[], None]) -> None:
        await asyncio.sleep(_LOAD_DELAY)
        self._colour = await asyncio.to_thread(_load_pygments)
        redraw()

    def invalidation_hash(self) -> bool:
        return bool(self._colour)

    def lex_document(self, document: Document) -> Callable[[int], StyleAndTextTuples]:
        text = document.text
        fragments: StyleAndTextTuples
        if claimed := claim(text):
            fragments = [("ansicyan bold", claimed.word), ("", text[len(claimed.word) :])]
        elif self._colour and len(text) <= MAX_HIGHLIGHTED:
            fragments = self._colour(text)
        else:
            fragments = [("", text)]
        return list(split_lines(fragments)).__getitem__
