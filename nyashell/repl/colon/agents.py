""":agents."""

import asyncio
from typing import Any

from nyashell.panes import actions
from nyashell.panes.agents import delegation
from nyashell.panes.agents.changes import git_changes
from nyashell.panes.scope import caller_scope
from nyashell.repl.agent_bar import AgentBar
from nyashell.repl.colon import Prompt, UsageError
from nyashell.sessions.registry import SessionError

_STYLES = {"blocked": "medium", "done": "good", "working": "accent"}
_MARKS = {"done": "[x]", "working": "[>]", "blocked": "[!]", "pending": "[ ]"}
_LISTED_FILES = 10


async def on_agents(prompt: Prompt, wanted: str) -> None:
    try:
        await asyncio.to_thread(actions.require_enabled, scope := caller_scope())
        if wanted:
            session = delegation.session_of(scope, wanted)
            await AgentBar.current.go_to(await asyncio.to_thread(delegation.get, session))
            return
        agents = await asyncio.to_thread(delegation.agents, scope)
    except SessionError as error:
        raise UsageError(str(error)) from None
    if not agents:
        prompt.say("No coding agent runs in this project. Start one: nyashell +agent start claude")
    for agent in agents:
        _show(prompt, agent)
        if agent["outcome"] and (changes := await asyncio.to_thread(git_changes, agent["directory"])):
            _show_changes(prompt, changes)


def _show(prompt: Prompt, agent: dict[str, Any]) -> None:
    paint = prompt.screen.paint
    state = "failed" if agent["outcome"] == "failed" else agent["state"]
    style = "bad" if state == "failed" else _STYLES.get(state, "dim")
    percent = "" if agent["percent"] is None else f" {agent['percent']}%"
    who = f"{paint(agent['agent_id'], 'accent')}  {paint(agent['provider'] or 'agent', 'bold')}"
    about = paint(f"({agent['source']})  {agent['directory']}", "dim")
    prompt.screen.print(f"{who}  {paint(state + percent, style)} {about}")
    said = " ".join((agent["reason"] or agent["message"]).split())
    rows = [said] * bool(said) + [f"{_MARKS[step['state']]} {step['title']}" for step in agent["subtasks"]]
    width = max(prompt.screen.size.columns - 4, 20)
    for row in rows:
        prompt.screen.print("  " + paint(row[:width] + "…" * (len(row) > width), ""))


def _show_changes(prompt: Prompt, changes: dict[str, Any]) -> None:
    for line in changes["files"][:_LISTED_FILES]:
        prompt.screen.print("  " + prompt.screen.paint(line, ""))
    if (more := changes["count"] - _LISTED_FILES) > 0:
        prompt.say(f"  and {more} more")
    if summary := changes["summary"] if changes["count"] else "no uncommitted changes":
        prompt.say(f"  {summary}")
