"""Writes man/ and completions/ from the command table. Run it with .venv/bin/python."""

import os
import re
from pathlib import Path

import shtab
from argparse_manpage.manpage import Manpage

from nyashell import __version__
from nyashell.cli.config import reference
from nyashell.cli.main import build_parser
from nyashell.repl.lines import COLON_COMMANDS, PROMPT_HELP

ROOT = Path(__file__).resolve().parent.parent
_SETTINGS_PAGE = """\
.TH NYASHELL-CONFIG 5 "" "nyashell {version}" "File Formats Manual"
.SH NAME
nyashell-config \\- the settings of nyashell
.SH SYNOPSIS
~/.config/nyashell/config.toml
.SH DESCRIPTION
No file is needed. $XDG_CONFIG_HOME moves its folder.
.B nyashell config
shows and changes it, and
.B nyashell config init
writes the text below.
.PP
.nf
{reference}.fi
.SH SEE ALSO
.BR nyashell (1)
"""


def _man_page() -> str:
    os.environ["COLUMNS"] = "1000"  # each Python version wraps the synopsis in its own way
    parser = build_parser()
    parser.man_short_description = "your own shell, with a risk guard, answers and an agent"
    about = {"project_name": "nyashell", "version": __version__, "manual_title": "General Commands Manual"}
    page = Manpage(parser, _data=about)
    page.date = ""
    commands = [(f":{name} {row.usage}".strip(), row.meaning) for name, row in COLON_COMMANDS.items()]
    rows = (f".TP\n.B {typed}\n{meaning}" for typed, meaning in [*PROMPT_HELP, *commands])
    page.add_section("at the prompt", ">", "\n".join(rows))
    page.add_section("see also", ">", ".BR nyashell-config (5)")
    # The lists of actions are long words: they need no justifying, and may break at a comma.
    return re.sub(r",(?=[+\w])", r",\\:", str(page)).replace(".SH NAME", ".ad l\n.SH NAME", 1)


def _settings_page() -> str:
    text = reference().replace("\\", "\\e").replace("-", "\\-").replace("'", "\\(aq")
    return _SETTINGS_PAGE.format(version=__version__, reference=text)


def generated_files() -> dict[str, str]:
    completions = {"nyashell.bash": "bash", "_nyashell": "zsh", "nyashell.fish": "fish"}
    return {"man/nyashell.1": _man_page(), "man/nyashell-config.5": _settings_page()} | {
        f"completions/{name}": shtab.complete(build_parser(), shell) for name, shell in completions.items()
    }


if __name__ == "__main__":
    for path, text in generated_files().items():
        (ROOT / path).write_text(text, encoding="utf-8")
