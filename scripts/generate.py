"""Writes man/ and completions/ from the command table. Run it with .venv/bin/python."""

import os
from pathlib import Path

import shtab
from argparse_manpage.manpage import Manpage

from nyashell import __version__
from nyashell.cli.main import build_parser
from nyashell.repl.lines import COLON_COMMANDS, PROMPT_HELP

ROOT = Path(__file__).resolve().parent.parent
_SETTINGS = """\
No file is needed: OPENAI_API_KEY or ANTHROPIC_API_KEY is enough. For any other server, write
config.toml in nyashell's config folder (~/.config/nyashell on Linux):
.PP
.nf
default_model = "lab/coder"

[providers.lab]
type = "openai_compatible"
base_url = "http://127.0.0.1:8080/v1"
api_key = "${LAB_API_KEY}"
.fi"""


def _man_page() -> str:
    os.environ["COLUMNS"] = "100"  # argparse wraps the synopsis to the terminal
    parser = build_parser()
    parser.man_short_description = "your own shell, with a risk guard, answers and an agent"
    page = Manpage(parser, _data={"project_name": "nyashell", "version": __version__})
    page.date = ""
    commands = [(f":{name} {usage}", meaning) for name, (usage, meaning) in COLON_COMMANDS.items()]
    rows = (f".TP\n.B {typed}\n{meaning}" for typed, meaning in [*PROMPT_HELP, *commands])
    page.add_section("at the prompt", ">", "\n".join(rows))
    page.add_section("settings", ">", _SETTINGS)
    return str(page)


def generated_files() -> dict[str, str]:
    completions = {"nyashell.bash": "bash", "_nyashell": "zsh", "nyashell.fish": "fish"}
    return {"man/nyashell.1": _man_page()} | {
        f"completions/{name}": shtab.complete(build_parser(), shell) for name, shell in completions.items()
    }


if __name__ == "__main__":
    for path, text in generated_files().items():
        (ROOT / path).write_text(text, encoding="utf-8")
