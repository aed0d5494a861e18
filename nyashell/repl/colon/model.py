""":model and :sent."""

import json

from nyashell.assistant.turn import NO_MODEL
from nyashell.config.loading import load_settings
from nyashell.models import catalogue
from nyashell.repl.colon import Prompt

_LISTED = 8


async def on_model(prompt: Prompt, name: str) -> None:
    context = prompt.context
    route = await (context.switch_model(name) if name else context.current_route())
    prompt.say(f"The model is {route}." if route else NO_MODEL)
    others = [other for other in catalogue.enabled_names(load_settings()) if other != str(route)]
    if others and not name:
        more = "; `nyashell models list` shows all" * (len(others) > _LISTED)
        prompt.say(f"Others: {', '.join(others[:_LISTED])}{more}")


async def on_sent(prompt: Prompt, _: str) -> None:
    if not (sent := prompt.context.gateway.sent):
        prompt.say("Nothing has been sent to a model.")
        return
    prompt.say(f"Sent to {sent.model}, as POST {sent.url}")
    prompt.screen.print(prompt.screen.paint(json.dumps(sent.body, indent=2, ensure_ascii=False), ""))
