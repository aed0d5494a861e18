"""nyashell integrations: hooks and a skill for coding agents."""

import argparse
import json
from collections.abc import Callable

from nyashell.cli.status import CommandError, Status
from nyashell.panes.agents.integrations import found_agents, parts_of, plan_for, state_of
from nyashell.panes.agents.kinds import AgentError, Kind, kind_named, kinds
from nyashell.repl.screen import visible


def main(arguments: argparse.Namespace) -> int:
    if arguments.action == "list":
        _list(arguments.json)
        return Status.DONE
    try:
        named = list({kind.name: kind for kind in map(kind_named, arguments.agents)}.values())
    except AgentError as error:
        raise CommandError(str(error), Status.USAGE) from None
    try:
        if arguments.action == "install":
            _install(named or found_agents())
        else:
            _uninstall(named or list(kinds().values()))
    except AgentError as error:
        advice = "" if len(named) == 1 else "\nTo leave an agent out, name the others."
        raise CommandError(visible(f"{error}{advice}")) from None
    return Status.DONE


def offer(confirm: Callable[[str], bool]) -> None:
    """For ``setup``."""
    wanting = [kind for kind in found_agents() if state_of(kind)[0] in ("not installed", "outdated")]
    if wanting and confirm(f"Add nyashell's hooks and skill to {', '.join(kind.title for kind in wanting)}?"):
        try:
            _install(wanting)
        except AgentError as error:
            print(visible(str(error)))


def _install(agents: list[Kind]) -> None:
    if not agents:
        print(f"No coding agent was found. To install for one anyway, name it: {', '.join(kinds())}.")
    before = [state_of(kind)[0] for kind in agents]
    plan_for(agents, installing=True).apply()
    for kind, state in zip(agents, before, strict=True):
        if state in ("installed", "nothing to install"):
            print(f"{kind.title}: {state.replace('installed', 'already installed')}")
            continue
        print(visible(f"{kind.title}: installed {', '.join(parts_of(kind))} in {kind.folder()}"))
        for advice in kind.after_install:
            print(f"  {advice}")


def _uninstall(agents: list[Kind]) -> None:
    present = [kind for kind in agents if plan_for([kind], installing=False).changes]
    plan_for(agents, installing=False).apply()
    print("\n".join(f"{kind.title}: removed" for kind in present) or "Nothing was installed.")


def _list(as_json: bool) -> None:
    found = found_agents()
    for kind in kinds().values():
        state, conflicts = state_of(kind)
        if as_json:
            about = {"agent": kind.name, "title": kind.title, "found": kind in found, "state": state}
            print(json.dumps(about | {"parts": parts_of(kind), "conflicts": conflicts}))
            continue
        state = state if kind in found or state in ("installed", "outdated") else "not found"
        print(f"{kind.name:<9} {kind.title:<13} {state:<19} {', '.join(parts_of(kind))}".rstrip())
        for conflict in conflicts:
            print(f"  {visible(conflict)}")
