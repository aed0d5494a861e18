"""The read, check, run loop of one interactive session."""

import asyncio
import contextlib
import gc
import logging
import os
import signal
from collections.abc import Awaitable
from typing import NamedTuple

from nyashell.config import paths
from nyashell.config.checking import settings_problem
from nyashell.repl import features, terminal_marks
from nyashell.repl.bindings import install_bindings
from nyashell.repl.editor import Signal
from nyashell.repl.forwarding import forward_keys
from nyashell.repl.host import Host
from nyashell.repl.keyboard import Keyboard
from nyashell.repl.lines import Claim, Draft, claim
from nyashell.repl.recall import Recall, bind_search
from nyashell.repl.screen import Screen
from nyashell.repl.widgets import Widgets
from nyashell.shell.drawing import is_only_titles
from nyashell.shell.live import LiveShell, ShellExitedError
from nyashell.shell.local import LocalShell
from nyashell.shell.protocol import Offered
from nyashell.shell.transport import LocalTransport
from nyashell.shell.watchdog import watch_hooks

_FOLLOW_INTERVAL = 0.25


class Handover(NamedTuple):
    """What happened before the editor had loaded."""

    keys: bytes
    echoed: bytes | None  # None if no prompt was shown


class _Loop(asyncio.SelectorEventLoop):
    def _check_signal(self, sig: int) -> None:
        """The stock check lists every signal anew, and prompt_toolkit sets one twice at each prompt."""


def run_session(local: LocalShell, screen: Screen, shell_ended: int, handover: Handover) -> None:
    async def main() -> None:
        loop = asyncio.get_running_loop()
        transport = LocalTransport(local)
        shell = LiveShell(transport, local.protocol)
        session = Session(shell, Keyboard(0, transport.close), screen)
        gc.freeze()
        gc.enable()
        following = asyncio.create_task(_lead_keeper(shell)) if "TMUX" in os.environ else None

        def end() -> None:
            loop.remove_reader(shell_ended)
            transport.close()

        loop.add_reader(shell_ended, end)
        for number in (signal.SIGHUP, signal.SIGTERM):
            loop.add_signal_handler(number, end)
        await session.run(handover)
        if following:
            following.cancel()

    # Not asyncio.run: on the way out it would wait for a thread that is still importing an SDK.
    _Loop().run_until_complete(main())


async def _lead_keeper(shell: LiveShell) -> None:
    """tmux reads a pane's directory off its first process, so that one follows the shell about."""
    keeper = os.getppid()
    with contextlib.suppress(ShellExitedError, OSError):
        while True:
            os.kill(keeper, signal.SIGURG)
            await shell.until_busy()
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(shell.until_idle(), _FOLLOW_INTERVAL)
            await asyncio.sleep(_FOLLOW_INTERVAL / 10)


class Session:
    def __init__(self, shell: LiveShell, keyboard: Keyboard, screen: Screen) -> None:
        self._shell = shell
        self._keyboard = keyboard
        self._screen = screen
        host = self.host = Host(shell, keyboard, screen)
        self.features = features.MODULES
        self._editor = host.editor
        self._recall = Recall(shell)
        self._unfinished = ""  # the lines that the shell holds while it asks for more
        self._plain_reason = ""
        self._warmed_up = False
        self._at_prompt = False  # the editor holds the shell's prompt, and no other
        self._relaying = False
        shell.on_output = self._show
        self._editor.on_resize = self._resize
        install_bindings(
            self._editor, shell, lambda: host.assistance.view.reasoning if host.assistance else ""
        )
        bind_search(self._editor, self._recall)
        self._widgets = Widgets(self._editor, shell)
        self._editor.buffer.on_text_changed += self._anticipate

    async def run(self, handover: Handover) -> None:
        self.host.start(watch_hooks(self._shell))
        if self._screen.colour:
            self.host.start(self._editor.lexer.load(self._editor.app.invalidate))
        asyncio.get_running_loop().add_signal_handler(signal.SIGWINCH, self._resize)
        self._resize()
        self._keyboard.put_back(handover.keys)
        if handover.echoed is not None:
            self._editor.adopt(self._shell.state.prompt, handover.echoed)
        for module in self.features:
            module.install(self.host)
        self._relaying = True
        self._work = asyncio.create_task(self._loop())
        self._watch()
        try:
            with self._shell.watched_by(self._watch), contextlib.suppress(ShellExitedError):
                while True:
                    await asyncio.wait([self._work])
                    if not self._work.cancelled():
                        self._work.result()
                    if self._shell.exited:
                        return
                    self._work = asyncio.create_task(self._loop())
        finally:
            self._work.cancel()
            await self.host.close()

    def _watch(self) -> None:
        state = self._shell.state
        if self._shell.exited:
            self._work.cancel()
        elif state.plain_reason != self._plain_reason:
            self._plain_reason = state.plain_reason
            if self._plain_reason:
                self.host.notice(f"{self._plain_reason}; it runs plainly, without the guard.")
                if not self._relaying:
                    self._work.cancel()  # it waits for an answer that will not come
        elif self._at_prompt:
            self._editor.change_prompt(self._marked_prompt(), state.right_prompt)

    def _show(self, data: bytes) -> None:
        if is_only_titles(data):
            self._screen.signal(data)
        else:
            self._editor.above(lambda: self._screen.write(data))

    def _marked_prompt(self) -> bytes:
        return terminal_marks.PROMPT_START + self._shell.state.prompt + terminal_marks.PROMPT_END

    async def _loop(self) -> None:
        await self._relay(self._shell.until_idle())
        await self._widgets.refresh()
        if os.path.exists(paths.config_file()):
            self.host.start(self._check_settings())
        draft = Draft()
        while True:
            entered = await self._read(draft)
            draft = Draft()
            if entered is Signal.INTERRUPT:
                await self._relay(self._shell.interrupt())
            elif entered is Signal.END_OF_INPUT:
                await self._relay(self._shell.end_input())
            elif isinstance(entered, Signal):
                await self._relay(self._widgets.run_chosen())
            elif not self._shell.state.continuing and (claimed := claim(entered)):
                self._recall.entries.append(entered)
                draft = await self._assist(claimed)
            else:
                draft = await self._submit(entered)

    async def _read(self, draft: Draft) -> str | Signal:
        self._warmed_up = False
        for callback in self.host.before_prompt:
            callback()
        state, editor = self._shell.state, self._editor
        line, card = Offered(draft.text, None, draft.enter), draft.card
        while True:
            async with self.host.at_prompt():
                line = state.take_offered() or line
                self._keyboard.put_back(b"\r" * line.enter + state.take_typeahead())
                if self._shell.transport.local:
                    self._screen.signal(terminal_marks.directory(state.directory))
                editor.input.stop_at_spaces, self._at_prompt = bool(state.abbreviations), True
                try:
                    entered = await editor.read(
                        self._marked_prompt(),
                        line.text,
                        self._recall.entries,
                        card=card,
                        vi=state.vi_mode,
                        cursor=line.cursor,
                        right=state.right_prompt,
                    )
                finally:
                    self._at_prompt = False
            if entered is not Signal.SET_ASIDE:
                return entered
            line, card = Offered(editor.buffer.text, editor.buffer.cursor_position), editor.card

    async def _submit(self, line: str) -> Draft:
        text = f"{self._unfinished}\n{line}" if self._shell.state.continuing else line
        rating = self.host.assistance.rating_of(line) if self.host.assistance else None
        answer, set_aside = await self.host.guard.check(text, rating)
        if answer == "yes":
            self._unfinished = text
            await self._run(line)
        self._keyboard.put_back(set_aside)
        return Draft((self.host.guard.replacement or line) if answer == "edit" else "")

    async def _run(self, line: str) -> None:
        state, marked = self._shell.state, bool(line.strip())
        self._screen.signal(terminal_marks.OUTPUT_START * marked)
        await self._relay(self._shell.run(line))
        self._screen.signal(terminal_marks.command_end(None if state.continuing else state.status) * marked)
        if not state.continuing:
            await self._widgets.refresh(line)

    async def _relay(self, until: Awaitable[None]) -> None:
        self._relaying = True
        try:
            await forward_keys(self._keyboard, self._shell, until)
        finally:
            self._relaying = False
        await self._recall.refresh()
        self._keyboard.put_back(self._shell.state.take_typeahead())

    async def _assist(self, claimed: Claim) -> Draft:
        try:
            return await (await self.host.load_assistance()).handle(claimed)
        except ShellExitedError:
            raise
        except Exception as error:  # no fault in the engine may cost the user their shell
            logging.getLogger(__name__).debug("%s failed", claimed.word, exc_info=True)
            self._screen.notice(f"{claimed.word} failed: {type(error).__name__}: {error}")
            return Draft()

    def _anticipate(self, _: object) -> None:
        """Start the slow imports as soon as the line looks like a question."""
        if not self._warmed_up and self._editor.buffer.text.startswith(("?", "!ag")):
            self._warmed_up = True
            self.host.start(self._warm_up())

    async def _warm_up(self) -> None:
        with contextlib.suppress(Exception):  # the question itself will report it
            await (await self.host.load_assistance()).warm_up()

    async def _check_settings(self) -> None:
        if problem := await asyncio.to_thread(settings_problem):
            self.host.notice(problem)

    def _resize(self) -> None:
        self._shell.transport.resize(self._screen.size)
