"""nyashell usage: account limits of coding agents."""

import argparse
import json
import sys
import time
from datetime import datetime
from typing import Any

from nyashell.cli.status import Status
from nyashell.panes.agents import usage
from nyashell.panes.agents.kinds import AgentError, kinds
from nyashell.repl.screen import visible

_NO_DATA = (
    "No account limits yet. Claude Code gives them to its status line, after `nyashell integrations "
    "install`; Codex gives them when it is signed in with ChatGPT."
)


def main(arguments: argparse.Namespace) -> int:
    status = Status.DONE
    if kinds()["codex"].is_installed and (arguments.refresh or not usage.codex_is_fresh()):
        try:
            usage.refresh_codex()
        except AgentError as error:
            if arguments.refresh:
                print(f"nyashell: {visible(str(error))}", file=sys.stderr)
                status = Status.FAILED
    rows = usage.stored_limits()
    for row in rows:
        print(json.dumps(row) if arguments.json else visible(_describe(row)))
    if not rows and not arguments.json:
        print(_NO_DATA)
    return status


def _describe(row: dict[str, Any]) -> str:
    title = kinds()[row["agent"]].title
    reset = ""
    if row["resets"]:
        reset = f"{'resets' if row['resets'] > time.time() * 1000 else 'was reset'} {_when(row['resets'])}"
    figures = f"{row['window']:<8} {row['used_percent']:>3.0f}% used  {reset:<26}"
    return f"{title:<12} {figures}  updated {_when(row['updated'])}  {row['profile']}".rstrip()


def _when(milliseconds: int) -> str:
    return f"{datetime.fromtimestamp(milliseconds / 1000):%Y-%m-%d %H:%M}"
