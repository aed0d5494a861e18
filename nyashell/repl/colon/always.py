""":always lists and revokes the guard's standing approvals."""

from nyashell.repl import always
from nyashell.repl.colon import Prompt, UsageError


async def on_always(prompt: Prompt, argument: str) -> None:
    try:
        prompt.say(_carry_out(argument.split()))
    except always.UnusableError as error:
        raise UsageError(str(error)) from None


def _carry_out(words: list[str]) -> str:
    match words:
        case []:
            rows = [f"{number:>3}  {name}\n" for number, name in enumerate(always.load(), start=1)]
            return "".join(rows) + (":always revoke N asks again." if rows else "Nothing is always approved.")
        case ["revoke", "all"]:
            always.save([])
            return "Revoked every approval."
        case ["revoke", _, *_]:
            names, chosen = always.load(), " ".join(words[1:])
            name = {str(number): name for number, name in enumerate(names, start=1)}.get(chosen, chosen)
            if name not in names:
                raise UsageError(f"there is no approval {chosen}; :always lists them")
            always.save([other for other in names if other != name])
            return f"Revoked {name}."
    raise UsageError("usage: :always [revoke N|NAME|all]")
