"""nyashell risk: a verdict, without running anything."""

import argparse
import json
import sys

from nyashell.cli.status import CommandError, Status
from nyashell.repl.screen import Screen
from nyashell.risk.engine import assess
from nyashell.risk.scope import Definitions
from nyashell.risk.user_rules import load_rules


def main(arguments: argparse.Namespace) -> int:
    if arguments.batch == (arguments.text is not None):
        raise CommandError("give either a COMMAND or --batch", Status.USAGE)
    rules, problems = load_rules()
    if problems:
        raise CommandError("; ".join(problems), Status.USAGE)
    definitions = Definitions(dialect=arguments.syntax, rules=rules)
    if arguments.batch:
        return _batch(definitions)
    verdict = assess(arguments.text, definitions)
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
    if verdict.alternative:
        screen.print(screen.paint(f"       {verdict.alternative}", "accent"))
    return Status.DONE


def _batch(definitions: Definitions) -> int:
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
            print(json.dumps(assess(command, definitions).to_json()), flush=True)
        else:
            print(
                json.dumps({"error": f'line {number} is not a JSON object with a "command" string'}),
                flush=True,
            )
            status = Status.USAGE
    return status
