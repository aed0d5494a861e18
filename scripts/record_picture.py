"""Records docs/picture.svg from the real program, with a scripted model. Run it with .venv/bin/python."""

import contextlib
import html
import itertools
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
sys.path.insert(0, str(ROOT))
from tests.support.home import Home  # noqa: E402
from tests.support.provider import Provider, command, finish  # noqa: E402

COLUMNS, CELL_WIDTH, CELL_HEIGHT, MARGIN = 80, 8.4, 19, 14
COLOURS = {
    "red": "#f47067",
    "green": "#6bc46d",
    "brown": "#daaa3f",
    "cyan": "#56d4dd",
    "magenta": "#dcbdfb",
    "brightblack": "#8b949e",
}
PROJECT = (
    "mkdir shop; cd shop; git init -qb main; echo 1 >app.py; git add .;"
    "git -c user.name=dev -c user.email=dev@example.com commit -qm start; echo 2 >app.py;"
    "mkdir logs; head -c 48M /dev/zero >logs/debug.log; head -c 2M /dev/zero >logs/app.log"
)


def perform(home: Home, provider: Provider):
    home.write(".bashrc", f"{PROJECT}\nPS1='\\[\\e[32m\\]\\W\\[\\e[0m\\] $ '\n")
    terminal = home.spawn(str(Path(sys.executable).with_name("nyashell")), rows=40, columns=COLUMNS)

    def enter(keys: str, awaited: str) -> None:
        terminal.send(keys)
        terminal.wait_for(awaited)

    terminal.wait_for("shop $")
    enter("git stauts -s\r", "status\nshop $")
    enter("?\r", "[1]")
    terminal.wait_for("shop $ git status")
    enter("\t\r", "logs/\nshop $")
    enter("git reset --hard\r", "[y/N")
    enter("n\r", "] no\nshop $")
    home.configure(f'default_model = "lab/coder"\n[providers.lab]\nbase_url = "{provider.url}/v1"\n')
    answer = "`logs/debug.log` takes 48 MB of the 50."
    provider.script(command("du -h logs/*"), finish(answer, note="measured with du"))
    enter("!agent what fills this folder?\r", "needs approval")
    terminal.answer("y\r", "l=later]")
    terminal.wait_for("tokens")
    terminal.wait_for_last_line("shop $")
    return terminal.screen


def draw(screen) -> str:
    rows = []
    for y in range(screen.cursor.y + 1):
        x = 0
        cells = (screen.buffer[y][column] for column in range(COLUMNS))
        for (colour, bold), run in itertools.groupby(cells, lambda cell: (cell.fg, cell.bold)):
            text = "".join(cell.data for cell in run)
            if shown := text.strip():
                left = MARGIN + (x + text.index(shown)) * CELL_WIDTH
                rows.append(
                    f'<text x="{left:.1f}" y="{MARGIN + (y + 0.75) * CELL_HEIGHT:.0f}" '
                    f'textLength="{len(shown) * CELL_WIDTH:.1f}" fill="{COLOURS.get(colour, "#e6edf3")}"'
                    + ' font-weight="bold"' * bold
                    + f">{html.escape(shown).replace(' ', '&#160;')}</text>"
                )
            x += len(text)
    width, height = COLUMNS * CELL_WIDTH + 2 * MARGIN, (screen.cursor.y + 1) * CELL_HEIGHT + 2 * MARGIN
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{width:.0f}" height="{height}" '
            'font-family="monospace" font-size="14">',
            '<rect width="100%" height="100%" rx="8" fill="#161b22"/>',
            *rows,
            "</svg>\n",
        ]
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch, contextlib.closing(Provider()) as server:
        user = Home(Path(scratch))
        try:
            (ROOT / "docs/picture.svg").write_text(draw(perform(user, server)), encoding="utf-8")
        finally:
            for started in user.terminals:
                started.close()
