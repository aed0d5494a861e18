"""nyashell risk: a verdict, without running anything."""

import argparse
import json
import sys

from nyashell.cli.status import CommandError, Status
from nyashell.repl.screen import Screen
from nyashell.risk.engine import assess


def main(arguments: argparse.Namespace) -> int:
    if arguments.batch == (arguments.text is not None):
        raise CommandError("give either a COMMAND or --batch", Status.USAGE)
    if arguments.batch:
        return _batch()
    verdict = assess(arguments.text)
    screen = Screen()
    if arguments.json:
        screen.print(json.dumps(verdict.to_json()))
        return Status.DONE
    flags = [name for name in ("destructive", "network", "sensitive") if getattr(verdict, name)]
    flags += ["unclassified"] * (not verdict.classified)
    level, notes = str(verdict.level), f"  ({', '.join(flags)})" if flags else ""
    screen.print(
        f"{screen.paint(level, level)}  {screen.paint(verdict.reason, '')}{screen.paint(notes, 'dim')}"
    )
    if verdict.safer:
        screen.print(screen.paint(f"safer: {verdict.safer}", "dim"))
    return Status.DONE


def _batch() -> int:
    """A bad line gets an error in its place, so that answers stay in step with questions."""
    status = Status.DONE
    for number, line in enumerate(sys.stdin.buffer, start=1):
        if not line.strip():
            continue
        try:
            command = json.loads(line)["command"]
        except (ValueError, LookupError, TypeError, RecursionError):
            command = None
        if isinstance(command, str):
            print(json.dumps(assess(command).to_json()), flush=True)
        else:
            print(
                json.dumps({"error": f'line {number} is not a JSON object with a "command" string'}),
                flush=True,
            )
            status = Status.USAGE
    return status
