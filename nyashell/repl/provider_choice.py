"""With keys for several providers and no settings, the first question asks which to use."""

from nyashell.assistant.context import Context
from nyashell.repl.keyboard import Keyboard
from nyashell.repl.screen import Screen

_KEYS = "123456789abcdefghijklm"
_REST_OF_BURST = 0.3


async def choose_provider(context: Context, keyboard: Keyboard, screen: Screen) -> bool:
    """False if the user would rather send nothing."""
    presets = await context.providers_to_choose_from()
    if len(presets) < 2:
        return True
    screen.print("There are keys for several providers. Which should get your questions and output?")
    variables = await context.variables()
    for key, preset in zip(_KEYS, presets, strict=False):
        screen.print(f"  {screen.paint(key, 'accent')}  {preset.offer(variables)}")
    screen.print(screen.paint(f"Choose [1-{_KEYS[len(presets) - 1]}]: ", "bold"), end="")
    typed_ahead = keyboard.take()
    keys = await keyboard.read()
    while not keys.endswith((b"\r", b"\n")) and (more := await keyboard.read(_REST_OF_BURST)):
        keys += more
    keyboard.drop_next_enter(within=1)
    keyboard.put_back(typed_ahead)
    chosen = dict(zip(_KEYS, presets, strict=False)).get(keys.decode(errors="replace").strip())
    said = f"{chosen.name}. {context.pin(chosen.name)}" if chosen else "none, so nothing was sent."
    screen.print(screen.paint(said, "dim"))
    return bool(chosen)
