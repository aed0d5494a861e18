"""Renders Markdown as it streams in, at a cost that does not grow with the answer."""

import re
from typing import ClassVar

from markdown_it import MarkdownIt
from rich.console import Console, ConsoleOptions, RenderResult
from rich.markdown import CodeBlock, Heading, Markdown, MarkdownElement
from rich.segment import Segment
from rich.syntax import Syntax
from rich.theme import Theme

from nyashell.repl.screen import Screen, visible

MAX_WIDTH = 110
_LIVE_ROWS = 8
_LONGEST_BLOCK = 4000  # characters; a longer one is rendered in pieces
_FENCE = re.compile(r"\s*(`{3,}|~{3,})")
_PARSER = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])
_CODE_THEME = "ansi_light"  # it has no bright colours, so it can be read on dark too
_THEME = Theme({"markdown.code": "cyan", "markdown.item.bullet": "dim", "markdown.item.number": "dim"})


class _CompactCode(CodeBlock):
    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        code = str(self.text).rstrip()
        yield Syntax(code, self.lexer_name, theme=_CODE_THEME, word_wrap=True, padding=(0, 0, 0, 2))


class _LeftHeading(Heading):
    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        self.text.stylize("bold")
        yield self.text


class _Markdown(Markdown):
    elements: ClassVar[dict[str, type[MarkdownElement]]] = Markdown.elements | {
        "fence": _CompactCode,
        "code_block": _CompactCode,
        "heading_open": _LeftHeading,
    }

    def __init__(self, text: str) -> None:
        super().__init__("", hyperlinks=False)
        self.parsed = _PARSER.parse(text)  # the stock parser would swallow <placeholders> as HTML


def render(text: str, screen: Screen) -> list[str]:
    console = Console(width=min(screen.size.columns, MAX_WIDTH), theme=_THEME, color_system="standard")
    rows = [_row(line, screen) for line in console.render_lines(_Markdown(visible(text)), pad=False)]
    while rows and not rows[-1]:
        rows.pop()
    return rows[next((index for index, row in enumerate(rows) if row), 0) :]


def _row(segments: list[Segment], screen: Screen) -> str:
    width = Segment.get_line_length(segments) - _trailing_spaces(segments)
    return "".join(
        style.render(visible(text)) if style and screen.colour else visible(text)
        for text, style, _ in Segment.simplify(Segment.adjust_line_length(segments, width) if width else [])
    )


def _trailing_spaces(segments: list[Segment]) -> int:
    text = "".join(segment.text for segment in segments)
    return len(text) - len(text.rstrip(" "))


class MarkdownStream:
    """Finished blocks are printed once. Only the last rows of the open block are redrawn."""

    def __init__(self, screen: Screen) -> None:
        self._screen = screen
        self._block = ""
        self._line = ""
        self._fence = ""  # the line that opened the fence we are in
        self._printed = 0  # rows of the open block
        self._gap = False

    def feed(self, text: str) -> None:
        *lines, self._line = (self._line + text).split("\n")
        for line in lines:
            self._add_line(line.removesuffix("\r"))
        if len(self._line) > _LONGEST_BLOCK:
            line, _, self._line = self._line.rpartition(" ") if " " in self._line else (self._line, "", "")
            self._add_line(line)

    def draw(self) -> None:
        rows = self._rows(self._block + self._line)
        self._print(rows[:-_LIVE_ROWS])
        self._screen.show_live(rows[self._printed :])

    def finish(self) -> None:
        self._block, self._line, self._fence = self._block + self._line, "", ""
        self._settle()
        self._gap = False

    def _add_line(self, line: str) -> None:
        fence = _FENCE.match(line)
        if not self._fence and line[:1].strip() and self._block.endswith("\n\n"):
            self._settle()
        if fence and not self._fence:
            self._fence = line
        elif fence and not line[fence.end() :].strip() and fence[1].startswith(self._fence.strip()[:3]):
            self._fence = ""
        self._block += line + "\n"
        if len(self._block) > _LONGEST_BLOCK:
            self._settle()
            self._block, self._gap = self._fence and self._fence + "\n", False

    def _settle(self) -> None:
        rows = self._rows(self._block)
        self._print(rows)
        self._block, self._printed, self._gap = "", 0, self._gap or bool(rows)

    def _rows(self, text: str) -> list[str]:
        rows = render(text, self._screen) if text.strip() else []
        return ["", *rows] if rows and self._gap else rows

    def _print(self, rows: list[str]) -> None:
        if len(rows) > self._printed:
            self._screen.print("\n".join(rows[self._printed :]))
            self._printed = len(rows)
