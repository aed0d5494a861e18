""":model and :sent."""

from nyashell.assistant.turn import NO_MODEL
from nyashell.config.loading import load_settings
from nyashell.models.routing import choose_route
from nyashell.repl.colon import Prompt


async def on_model(prompt: Prompt, name: str) -> None:
    settings, variables = load_settings(), await prompt.context.variables()
    if name:
        prompt.context.model = str(choose_route(settings, variables, name))
    route = prompt.context.route(settings, variables)
    prompt.say(f"The model is {route}." if route else NO_MODEL)


async def on_sent(prompt: Prompt, _: str) -> None:
    if not prompt.context.gateway.last_sent:
        prompt.say("Nothing has been sent to a model.")
        return
    route, task = prompt.context.gateway.last_sent
    prompt.say(f"Sent to {route} at {route.provider.base_url}")
    for role, content in [("system", task.system), *((m.role, m.content) for m in task.messages)]:
        prompt.screen.print(f"{prompt.screen.paint(role, 'accent')}\n{prompt.screen.paint(content, '')}")
