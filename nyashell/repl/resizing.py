"""What a change of width does to rows that are already on the screen."""

import os

from prompt_toolkit.renderer import Renderer

_REFLOWING_VARIABLES = ("TMUX", "STY", "VTE_VERSION", "TERM_PROGRAM", "KONSOLE_VERSION", "WT_SESSION")
_REFLOWING_TERMS = ("tmux", "screen", "alacritty", "foot", "wezterm", "xterm-kitty", "xterm-ghostty")


def terminal_reflows() -> bool:
    """When in doubt, no: a stale row does less harm than erased output."""
    named = os.environ.get("TERM", "").startswith(_REFLOWING_TERMS)
    return named or any(name in os.environ for name in _REFLOWING_VARIABLES)


def rows_added(renderer: Renderer, columns: int) -> int:
    """How many more rows the editor takes above its cursor, once its rows are wrapped at ``columns``."""
    drawn, cursor = renderer.last_rendered_screen, renderer._cursor_pos
    if not drawn:
        return 0
    ends = (
        max((x for x, cell in drawn.data_buffer[y].items() if cell.char != " "), default=0)
        for y in range(cursor.y)
    )
    return sum(end // columns for end in ends) + cursor.x // columns
