"""Reads one line of prose: an answer to the agent, or the reason for a refusal."""

from enum import Enum, auto

from prompt_toolkit import PromptSession
from prompt_toolkit.key_binding import KeyBindings, KeyPressEvent

from nyashell.repl.editor import Editor


class Escape(Enum):
    CANCEL = auto()
    SET_ASIDE = auto()


async def read_answer(editor: Editor, prompt: str, *, may_set_aside: bool = False) -> str | Escape:
    keys = KeyBindings()

    @keys.add("c-c")
    @keys.add("c-d")
    def cancel(event: KeyPressEvent) -> None:
        event.app.exit(result=Escape.CANCEL)

    @keys.add("c-z")
    def set_aside(event: KeyPressEvent) -> None:
        if may_set_aside:
            event.app.exit(result=Escape.SET_ASIDE)

    line: PromptSession[str | Escape] = PromptSession(
        prompt, key_bindings=keys, input=editor.input, output=editor.app.output
    )
    editor.screen.fresh_line()
    try:
        return await line.app.run_async(handle_sigint=False, set_exception_handler=False)
    finally:
        editor.screen.assume_line_start()
