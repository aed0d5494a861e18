""":attend, and the runs that it returns to."""

from weakref import WeakKeyDictionary

from nyashell.repl.attendant import Attendant
from nyashell.repl.colon import Prompt
from nyashell.repl.waiting import OTHERS_WAITING
from nyashell.shell.live import LiveShell

#: Oldest first, for each shell: :ssh opens a second one in the same process.
_SET_ASIDE: WeakKeyDictionary[LiveShell, list[Attendant]] = WeakKeyDictionary()


def set_aside(prompt: Prompt) -> list[Attendant]:
    return _SET_ASIDE.setdefault(prompt.shell, [])


async def on_attend(prompt: Prompt, _: str) -> None:
    if not (waiting := set_aside(prompt)):
        for go_to_next in OTHERS_WAITING:
            if await go_to_next():
                return
        prompt.say("Nothing is waiting for you.")
        return
    await prompt.context.variables()  # the user may have exported a secret meanwhile
    attendant = waiting.pop(0)
    await attendant.resume()
    if attendant.is_set_aside:
        waiting.append(attendant)
