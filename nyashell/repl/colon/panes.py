""":panes. The user names what they view, so it reaches every project."""

import asyncio
import os

from nyashell.panes import actions, tmux
from nyashell.repl.colon import Prompt, UsageError
from nyashell.repl.pane_view import view
from nyashell.sessions.registry import SessionError, live_sessions


async def on_panes(prompt: Prompt, name: str) -> None:
    panes = [session for session in live_sessions() if session.pane]
    try:
        tmux.program()
        if name:
            found = [pane for pane in panes if name in (pane.pane, pane.name)]
            if len(found) != 1:
                raise UsageError(f"{len(found) or 'no'} panes are called {name}; :panes lists them")
            await view(prompt.keyboard, found[0])
            return
    except SessionError as error:
        raise UsageError(str(error)) from None
    paint, home = prompt.screen.paint, os.path.expanduser("~")
    described = await asyncio.to_thread(actions.describe_all, panes)
    width = max((len(pane["session"]) for pane in described), default=0)
    for pane in described:
        folder = pane["directory"]
        folder = "~" + folder[len(home) :] if f"{folder}/".startswith(f"{home}/") else folder
        command = (pane["command"] or "").partition("\n")[0]
        rest = f"{folder}  {command}"[: max(prompt.screen.size.columns - width - 13, 10)]
        state = paint(f"{pane['state']:<8}", "medium" if pane["state"] == "asking" else "dim")
        prompt.screen.print(f"{paint(pane['session'].ljust(width), 'accent')}  {state} {paint(rest, '')}")
    prompt.say(":panes NAME views one, and Ctrl-] comes back." if described else "No panes are open.")
