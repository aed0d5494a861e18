""":attend, and the runs that it returns to."""

from nyashell.repl.attendant import Attendant
from nyashell.repl.colon import Prompt
from nyashell.repl.waiting import OTHERS_WAITING

#: Oldest first. A process serves one session.
SET_ASIDE: list[Attendant] = []


async def on_attend(prompt: Prompt, _: str) -> None:
    if not SET_ASIDE:
        for go_to_next in OTHERS_WAITING:
            if await go_to_next():
                return
        prompt.say("Nothing is waiting for you.")
        return
    await prompt.context.variables()  # the user may have exported a secret meanwhile
    attendant = SET_ASIDE.pop(0)
    await attendant.resume()
    if attendant.is_set_aside:
        SET_ASIDE.append(attendant)
