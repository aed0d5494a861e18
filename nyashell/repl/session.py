"""The read, check, run loop of one interactive session."""

import asyncio
import contextlib
import importlib
import os
import random
import signal
from collections.abc import Awaitable, Coroutine
from typing import TYPE_CHECKING, Any, NamedTuple

from nyashell.config import paths
from nyashell.repl.bindings import install_bindings
from nyashell.repl.editor import Editor, Signal
from nyashell.repl.forwarding import forward_keys
from nyashell.repl.guard import Guard
from nyashell.repl.keyboard import Keyboard
from nyashell.repl.lines import Claim, Draft, claim
from nyashell.repl.recall import Recall
from nyashell.repl.screen import Screen
from nyashell.shell.live import LiveShell, ShellExitedError
from nyashell.shell.local import LocalShell
from nyashell.shell.transport import LocalTransport

if TYPE_CHECKING:
    from nyashell.repl.assistance import Assistance

_NAMES = ("mochi", "miso", "tofu", "yuzu", "nori", "kuro", "momo", "sora", "tama", "hana", "kiki", "maru")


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
        self._editor = Editor(keyboard, screen)
        self._guard = Guard(shell, keyboard, screen)
        self._recall = Recall(shell)
        self._assistance: Assistance | None = None
        self._background: set[asyncio.Task[None]] = set()
        self._unfinished = ""  # the lines that the shell holds while it asks for more
        self._plain_reason = ""
        self._warmed_up = False
        shell.on_output = lambda data: self._editor.above(lambda: screen.write(data))
        install_bindings(
            self._editor, shell, lambda: self._assistance.view.reasoning if self._assistance else ""
        )
        self._editor.buffer.on_text_changed += self._anticipate

    async def run(self, handover: Handover) -> None:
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
            if self._assistance:
                await self._assistance.context.close()

    async def _loop(self, handover: Handover) -> None:
        self._keyboard.put_back(handover.keys)
        await self._relay(self._shell.until_idle())
        if os.path.exists(paths.config_file()):
            self._start(self._check_settings())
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
        state = self._shell.state
        entered = await self._editor.read(
            prompt, draft.text, self._recall.entries, card=draft.card, vi=state.vi_mode
        )
        self._resize()
        return entered

    async def _submit(self, line: str) -> Draft:
        text = f"{self._unfinished}\n{line}" if self._shell.state.continuing else line
        rating = self._assistance.rating_of(line) if self._assistance else None
        answer, set_aside = await self._guard.check(text, rating)
        if answer == "yes":
            self._unfinished = text
            await self._relay(self._shell.run(line))
        self._keyboard.put_back(set_aside)
        return Draft(line if answer == "edit" else "")

    async def _relay(self, until: Awaitable[None]) -> None:
        await forward_keys(self._keyboard, self._shell, until)
        await self._recall.refresh()
        self._keyboard.put_back(self._shell.state.take_typeahead())

    async def _assist(self, claimed: Claim) -> Draft:
        try:
            return await (await self._load_assistance()).handle(claimed)
        except ShellExitedError:
            raise
        except Exception as error:  # no fault in the engine may cost the user their shell
            self._screen.notice(f"{claimed.word} failed: {type(error).__name__}: {error}")
            return Draft()

    async def _load_assistance(self) -> "Assistance":
        if not self._assistance:
            module = await asyncio.to_thread(importlib.import_module, "nyashell.repl.assistance")
            name = f"{random.choice(_NAMES)}{os.getpid() % 100:02}"
            self._assistance = self._assistance or module.Assistance(
                name, self._shell, self._keyboard, self._editor
            )
        return self._assistance

    def _anticipate(self, _: object) -> None:
        """Start the slow imports as soon as the line looks like a question."""
        if not self._warmed_up and self._editor.buffer.text.startswith(("?", "!ag")):
            self._warmed_up = True
            self._start(self._warm_up())

    async def _warm_up(self) -> None:
        with contextlib.suppress(Exception):  # the question itself will report it
            await (await self._load_assistance()).context.warm_up()

    async def _check_settings(self) -> None:
        if problem := await asyncio.to_thread(_settings_problem):
            self._editor.above(lambda: self._screen.notice(problem))

    def _start(self, work: Coroutine[Any, Any, None]) -> None:
        task = asyncio.create_task(work)
        self._background.add(task)
        task.add_done_callback(self._background.discard)

    def _resize(self) -> None:
        self._shell.transport.resize(self._screen.size)


def _settings_problem() -> str:
    from nyashell.config.loading import SettingsError, load_settings

    try:
        load_settings()
    except SettingsError as error:
        return str(error)
    return ""
