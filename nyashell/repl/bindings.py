"""The keys that act differently from prompt_toolkit's defaults."""

import asyncio
import os
from collections.abc import Callable

from prompt_toolkit.buffer import CompletionState
from prompt_toolkit.completion import Completion
from prompt_toolkit.document import Document
from prompt_toolkit.filters import Condition, has_focus, is_searching, vi_navigation_mode
from prompt_toolkit.key_binding import KeyPress, KeyPressEvent
from prompt_toolkit.keys import Keys
from prompt_toolkit.search import accept_search

from nyashell.repl.editor import Editor, Signal
from nyashell.repl.lines import COLON_COMMANDS, claim
from nyashell.repl.screen import visible
from nyashell.risk.syntax import is_plainly_finished
from nyashell.shell import queries
from nyashell.shell.live import LiveShell

# Keys typed behind Tab wait this long for the completion, so that a fast typist's line comes out right.
_COMPLETION_HOLD = 0.25
_MAX_CANDIDATES = 500


def install_bindings(editor: Editor, shell: LiveShell, reasoning: Callable[[], str] = str) -> None:
    keys = editor.keys
    app, buffer = editor.app, editor.buffer
    editing = has_focus(buffer)
    card_offered = Condition(lambda: bool(editor.card) and not buffer.text)
    keeping_card = False

    @keys.add("enter", filter=editing)
    def enter(event: KeyPressEvent) -> None:
        if buffer.complete_state and buffer.complete_state.current_completion:
            buffer.complete_state = None
        elif (
            shell.state.continuing
            or claim(buffer.text)
            or (shell.state.dialect.name != "fish" and is_plainly_finished(buffer.text))
        ):
            finish(buffer.text)
        else:
            editor.input.pause()
            app.create_background_task(enter_if_finished())

    @keys.add("enter", filter=is_searching)
    def enter_found_line(event: KeyPressEvent) -> None:
        accept_search()
        if shell.state.dialect.name != "fish":
            event.key_processor.feed(KeyPress(Keys.Enter, "\r"), first=True)

    @keys.add(" ", filter=editing & ~vi_navigation_mode & Condition(lambda: abbreviated()))
    def space(event: KeyPressEvent) -> None:
        editor.input.pause()
        app.create_background_task(expand_then_space())

    def abbreviated() -> bool:
        line = buffer.document.text_before_cursor
        return queries.may_abbreviate(shell, line) and not claim(line)

    async def expand() -> None:
        line = await queries.expand_abbreviation(shell, buffer.document.text_before_cursor)
        buffer.document = Document(line + buffer.document.text_after_cursor, len(line))

    async def expand_then_space() -> None:
        await expand()
        buffer.insert_text(" ")
        editor.input.resume()

    async def enter_if_finished() -> None:
        if abbreviated():
            await expand()
        if await queries.is_unfinished(shell, buffer.text):
            buffer.document = Document(buffer.text + "\n")
        else:
            finish(buffer.text)
        editor.input.resume()

    def finish(result: str | Signal) -> None:
        editor.offer("")
        buffer.complete_state = None
        app.exit(result=result)

    @keys.add("escape", "enter", filter=editing & Condition(lambda: not shell.state.vi_mode))
    def new_line(event: KeyPressEvent) -> None:
        buffer.insert_text("\n")

    @keys.add("c-c", filter=editing, eager=True)
    def interrupt(event: KeyPressEvent) -> None:
        buffer.document = Document(buffer.text + "^C")
        finish(Signal.INTERRUPT)

    @keys.add("c-d", filter=editing & Condition(lambda: not buffer.text))
    def end_of_input(event: KeyPressEvent) -> None:
        finish(Signal.END_OF_INPUT)

    @keys.add("c-z")
    def ignore(event: KeyPressEvent) -> None:
        """As at the shell's own prompt."""

    @keys.add("c-l")
    def clear_screen(event: KeyPressEvent) -> None:
        editor.clear_screen()

    @keys.add("c-o", filter=editing)
    def toggle_reasoning(event: KeyPressEvent) -> None:
        nonlocal keeping_card
        keeping_card = True
        editor.panel = "" if editor.panel else reasoning().strip()

    @keys.add("tab", filter=editing)
    def tab(event: KeyPressEvent) -> None:
        if buffer.complete_state:
            buffer.complete_next()
        elif buffer.text.strip():
            editor.input.pause()
            app.create_background_task(_complete(editor, shell))

    suggested = Condition(
        lambda: bool(buffer.suggestion and buffer.text) and buffer.document.is_cursor_at_the_end
    )
    # Elsewhere people press End from habit, just before Enter.
    in_fish = Condition(lambda: shell.state.dialect.name == "fish")

    @keys.add("right", filter=editing & suggested)
    @keys.add("c-f", filter=editing & suggested)
    @keys.add("end", filter=editing & suggested & in_fish)
    @keys.add("c-e", filter=editing & suggested & in_fish)
    def accept_suggestion(event: KeyPressEvent) -> None:
        assert buffer.suggestion
        buffer.insert_text(buffer.suggestion.text)

    @keys.add("tab", filter=card_offered)
    @keys.add("right", filter=card_offered)
    def accept_card(event: KeyPressEvent) -> None:
        buffer.insert_text(editor.card)

    def reject_card(sender: object) -> None:
        nonlocal keeping_card
        if editor.card and not keeping_card:
            editor.offer("")
        keeping_card = False

    app.key_processor.after_key_press += reject_card


async def _candidates(editor: Editor, shell: LiveShell, line: str) -> tuple[int, list[str]]:
    for completer in editor.completers:
        if (found := await completer(line)) is not None:
            return found
    own = [f":{name} " for name in COLON_COMMANDS if line[:1] == ":" and f":{name}".startswith(line)]
    return (0, own) if own else await queries.completions(shell, line)


async def _complete(editor: Editor, shell: LiveShell) -> None:
    buffer, asked = editor.buffer, editor.buffer.document
    line = asked.text_before_cursor
    release = asyncio.get_running_loop().call_later(_COMPLETION_HOLD, editor.input.resume)
    try:
        start, candidates = await _candidates(editor, shell, line)
    finally:
        release.cancel()
        editor.input.resume()
    if buffer.document != asked or not candidates:
        return
    shared = os.path.commonprefix(candidates)
    if len(candidates) == 1 or len(shared) > len(line) - start:
        line = line[:start] + shared
        buffer.document = Document(line + asked.text_after_cursor, len(line))
    if len(candidates) > 1:
        folder = shared.rfind("/") + 1
        menu = [Completion(text, start - len(line), visible(text[folder:])) for text in candidates]
        buffer.complete_state = CompletionState(buffer.document, menu[:_MAX_CANDIDATES])
    editor.app.invalidate()
