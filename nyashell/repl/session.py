"""The read, check, run loop of one interactive session."""

import asyncio
import contextlib
import os
import signal
from collections.abc import Awaitable
from typing import NamedTuple

from nyashell.config import paths
from nyashell.repl import features
from nyashell.repl.bindings import install_bindings
from nyashell.repl.editor import Signal
from nyashell.repl.forwarding import forward_keys
from nyashell.repl.host import Host
from nyashell.repl.keyboard import Keyboard
from nyashell.repl.lines import Claim, Draft, claim
from nyashell.repl.recall import Recall
from nyashell.repl.screen import Screen
from nyashell.shell.live import LiveShell, ShellExitedError
from nyashell.shell.local import LocalShell
from nyashell.shell.transport import LocalTransport


class Handover(NamedTuple):
    """What happened before the editor had loaded."""

    keys: bytes
    echoed: bytes | None  # None if no prompt was shown


def run_session(local: LocalShell, screen: Screen, shell_ended: int, handover: Handover) -> None:
    async def main() -> None:
        loop = asyncio.get_running_loop()
        transport = LocalTransport(local)
        session = Session(LiveShell(transport, local.protocol), Keyboard(0, transport.close), screen)

        def end() -> None:
            loop.remove_reader(shell_ended)
            transport.close()

        loop.add_reader(shell_ended, end)
        for number in (signal.SIGHUP, signal.SIGTERM):
            loop.add_signal_handler(number, end)
        await session.run(handover)

    # Not asyncio.run: on the way out it would wait for a thread that is still importing an SDK.
    asyncio.new_event_loop().run_until_complete(main())


class Session:
    def __init__(self, shell: LiveShell, keyboard: Keyboard, screen: Screen) -> None:
        self._shell = shell
        self._keyboard = keyboard
        self._screen = screen
        host = self._host = Host(shell, keyboard, screen)
        self._editor = host.editor
        self._recall = Recall(shell)
        self._unfinished = ""  # the lines that the shell holds while it asks for more
        self._plain_reason = ""
        self._warmed_up = False
        shell.on_output = lambda data: self._editor.above(lambda: screen.write(data))
        install_bindings(
            self._editor, shell, lambda: host.assistance.view.reasoning if host.assistance else ""
        )
        self._editor.buffer.on_text_changed += self._anticipate

    async def run(self, handover: Handover) -> None:
        for module in features.MODULES:
            module.install(self._host)
        work = asyncio.create_task(self._loop(handover))

        def watch() -> None:
            if self._shell.exited:
                work.cancel()
            elif self._shell.state.plain_reason != self._plain_reason:
                self._plain_reason = self._shell.state.plain_reason
                if self._plain_reason:
                    self._screen.notice(f"{self._plain_reason}; it runs plainly, without the guard.")

        # prompt_toolkit keeps this signal to itself while it runs, so _read catches up afterwards.
        asyncio.get_running_loop().add_signal_handler(signal.SIGWINCH, self._resize)
        self._resize()
        watch()
        try:
            with self._shell.watched_by(watch), contextlib.suppress(asyncio.CancelledError, ShellExitedError):
                await work
        finally:
            await self._host.close()

    async def _loop(self, handover: Handover) -> None:
        self._keyboard.put_back(handover.keys)
        await self._relay(self._shell.until_idle())
        if os.path.exists(paths.config_file()):
            self._host.start(self._check_settings())
        prompt, draft = self._shell.state.prompt, Draft()
        if handover.echoed is not None:
            prompt = self._editor.adopt(prompt, handover.echoed)
        while True:
            entered = await self._read(prompt, draft)
            draft = Draft()
            if entered is Signal.INTERRUPT:
                await self._relay(self._shell.interrupt())
            elif entered is Signal.END_OF_INPUT:
                await self._relay(self._shell.end_input())
            elif isinstance(entered, Signal):
                continue
            elif not self._shell.state.continuing and (claimed := claim(entered)):
                self._recall.entries.append(entered)
                draft = await self._assist(claimed)
            else:
                draft = await self._submit(entered)
            prompt = self._shell.state.prompt

    async def _read(self, prompt: bytes, draft: Draft) -> str | Signal:
        if draft.enter:
            self._keyboard.put_back(b"\r")
        self._warmed_up = False
        for callback in self._host.before_prompt:
            callback()
        state, text, cursor, card = self._shell.state, draft.text, None, draft.card
        while True:
            async with self._host.at_prompt():
                entered = await self._editor.read(
                    prompt, text, self._recall.entries, card=card, vi=state.vi_mode, cursor=cursor
                )
            self._resize()
            if entered is not Signal.SET_ASIDE:
                return entered
            buffer = self._editor.buffer
            prompt, text, cursor, card = state.prompt, buffer.text, buffer.cursor_position, self._editor.card

    async def _submit(self, line: str) -> Draft:
        text = f"{self._unfinished}\n{line}" if self._shell.state.continuing else line
        rating = self._host.assistance.rating_of(line) if self._host.assistance else None
        answer, set_aside = await self._host.guard.check(text, rating)
        if answer == "yes":
            self._unfinished = text
            await self._relay(self._shell.run(line))
        self._keyboard.put_back(set_aside)
        return Draft((self._host.guard.replacement or line) if answer == "edit" else "")

    async def _relay(self, until: Awaitable[None]) -> None:
        await forward_keys(self._keyboard, self._shell, until)
        await self._recall.refresh()
        self._keyboard.put_back(self._shell.state.take_typeahead())

    async def _assist(self, claimed: Claim) -> Draft:
        try:
            return await (await self._host.load_assistance()).handle(claimed)
        except ShellExitedError:
            raise
        except Exception as error:  # no fault in the engine may cost the user their shell
            self._screen.notice(f"{claimed.word} failed: {type(error).__name__}: {error}")
            return Draft()

    def _anticipate(self, _: object) -> None:
        """Start the slow imports as soon as the line looks like a question."""
        if not self._warmed_up and self._editor.buffer.text.startswith(("?", "!ag")):
            self._warmed_up = True
            self._host.start(self._warm_up())

    async def _warm_up(self) -> None:
        with contextlib.suppress(Exception):  # the question itself will report it
            await (await self._host.load_assistance()).context.warm_up()

    async def _check_settings(self) -> None:
        if problem := await asyncio.to_thread(_settings_problem):
            self._host.notice(problem)

    def _resize(self) -> None:
        self._shell.transport.resize(self._screen.size)


def _settings_problem() -> str:
    from nyashell.config.loading import SettingsError, load_settings

    try:
        load_settings()
    except SettingsError as error:
        return str(error)
    return ""
