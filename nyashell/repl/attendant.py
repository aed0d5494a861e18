"""Minds the keyboard while the engine works: Ctrl-C, Ctrl-O, questions, and keys for a running step."""

import asyncio
import contextlib
import time
from collections.abc import Coroutine, Iterator, Sequence
from typing import Any

from nyashell.repl.answer_line import Escape, read_answer
from nyashell.repl.editor import Editor, Signal
from nyashell.repl.keyboard import ENTER, Keyboard
from nyashell.repl.question import BURST_GAP, Offer, Question, keep_commands
from nyashell.repl.run_view import paint_command
from nyashell.repl.stakes import describe_stakes
from nyashell.repl.view import EventView
from nyashell.shell.live import LiveShell
from nyashell.tools.approval import Decision, Request, RunningStep, User
from nyashell.tools.catalogue import UserQuestion

_GRANT, _REASON, _LATER = Offer("a", "allow for this run", True), Offer("r", "reason"), Offer("l", "later")
#: After a password prompt goes unanswered, how long a line is taken to be that password.
_LATE_PASSWORD = 3.0


class Attendant(User):
    """Serves one piece of work at a time."""

    present = True

    def __init__(
        self, shell: LiveShell, keyboard: Keyboard, editor: Editor, view: EventView, *, patient: bool = False
    ) -> None:
        """``patient`` offers to set a waiting run aside; ``resume`` then returns to it."""
        self._shell = shell
        self._keyboard = keyboard
        self._editor = editor
        self._screen = editor.screen
        self._view = view
        self._patient = patient
        self._stray = b""
        self._may_hold_answers = False
        self._password_due_until = 0.0
        self._work: asyncio.Task[Any] | None = None
        self._step: RunningStep | None = None
        self._leaving: asyncio.Future[None] | None = None
        self._returned = asyncio.Event()

    @property
    def is_set_aside(self) -> bool:
        return bool(self._work and not self._work.done())

    async def attend(self, work: Coroutine[Any, Any, Any]) -> None:
        """Returns when the work ends, or the user stops it or sets it aside. Other keys are kept."""
        self._work = asyncio.create_task(work)
        await self.resume()

    async def resume(self) -> None:
        assert self._work
        self._stray, self._may_hold_answers = b"", False
        self._leaving = asyncio.get_running_loop().create_future()
        self._returned.set()
        try:
            with self._keyboard.owned_by(self._on_keys):
                await asyncio.wait([self._work, self._leaving], return_when=asyncio.FIRST_COMPLETED)
        except asyncio.CancelledError:
            await self.abandon()
            raise
        stray = self._take_stray() + await self._late_password()
        if self._may_hold_answers:
            stray = await keep_commands(self._shell, self._screen, stray)
        self._keyboard.put_back(stray)
        if self._work.done() and not self._work.cancelled():
            self._work.result()

    async def abandon(self) -> None:
        if self._work:
            self._work.cancel()
            await asyncio.wait([self._work])

    async def approve(self, request: Request) -> Decision:
        offers = [*[_GRANT] * request.grantable, _REASON, *[_LATER] * self._patient]
        while True:
            if request.step.command != request.command:
                self._screen.print(
                    f"  with its hidden values: {paint_command(self._screen, request.command)}"
                )
            stakes = await describe_stakes(self._shell, request.verdict, request.host)
            answer = await Question(self._keyboard, self._screen).ask(
                request.verdict,
                typing=self._clear_the_way(),
                unprompted=True,
                indent="  ",
                offers=offers,
                notes=[*stakes, *self._notes(request)],
                host=request.host,
            )
            if answer == "interrupt":
                raise asyncio.CancelledError
            if answer == _LATER.label:
                await self._set_aside()
                self._view(request.step)
            elif answer == "edit" and not request.editable:
                self._say("This cannot be edited.")
            else:
                return await self._decision(answer, request.command)

    async def answer(self, questions: Sequence[UserQuestion]) -> list[str] | None:
        answers: list[str] = []
        while len(answers) < len(questions):
            question = questions[len(answers)]
            self._show_question(question, f"{len(answers) + 1}/{len(questions)} " * (len(questions) > 1))
            if not answers:
                await self._let_typing_pass()
            with self._keyboard.owned_by(lambda: None):  # keys wait for the next line
                typed = await self._read_answer(question)
            if typed is Escape.CANCEL:
                return None
            if isinstance(typed, str):
                answers.append(typed)
            else:
                await self._set_aside()
        return answers

    @contextlib.contextmanager
    def typing_into(self, step: RunningStep) -> Iterator[None]:
        self._step = step
        try:
            yield
        finally:
            self._step = None
            self._stray += step.unsent
            if step.wants_secret:
                self._password_due_until = time.monotonic() + _LATE_PASSWORD
                self._may_hold_answers = True

    def show_screen(self, data: bytes) -> None:
        self._screen.write(data)
        self._screen.assume_line_start()

    async def _decision(self, answer: str, command: str) -> Decision:
        if answer == "edit":
            edited = await self._editor.read(b"  $ ", command)
            if not isinstance(edited, Signal) and edited.strip():
                return Decision("edited", edited)
        if answer == _REASON.label:
            reason = await read_answer(self._editor, "  Tell the model why: ")
            return Decision("refused", reason.strip() if isinstance(reason, str) else "")
        return Decision("approved" if answer == "yes" else "granted" if answer == _GRANT.label else "refused")

    def _notes(self, request: Request) -> list[str]:
        size, notes = self._screen.size, list(request.notes)
        if request.directory not in ("", self._shell.state.directory):
            notes.append(f"in {request.directory}")
        rows = sum(len(line.expandtabs()) // size.columns + 1 for line in request.command.split("\n"))
        if rows > size.lines - 5:
            notes.append(f"the command takes {rows} rows; scroll up to read all of it")
        return notes

    def _show_question(self, question: UserQuestion, position: str) -> None:
        paint = self._screen.paint
        self._screen.print(
            f"  {paint(position, 'accent')}{paint(question.question, 'bold')}".replace("\n", "\n  ")
        )
        for number, choice in enumerate(question.choices, 1):
            self._screen.print(f"    {paint(str(number), 'accent')} {paint(' '.join(choice.split()), '')}")
        what = "A number or words" if question.choices else "Your answer"
        self._say(f"{what}, then Enter. Ctrl-C ends the run{'; Ctrl-Z sets it aside' * self._patient}.")

    async def _let_typing_pass(self) -> None:
        """What was being typed as a question appeared is no answer to it."""
        self._stray += await self._late_password()
        self._clear_the_way()
        while keys := await self._keyboard.read(BURST_GAP):
            if b"\x03" in keys:
                raise asyncio.CancelledError
            self._stray += keys

    async def _read_answer(self, question: UserQuestion) -> str | Escape:
        numbered = {str(number): choice for number, choice in enumerate(question.choices, 1)}
        while True:
            typed = await read_answer(self._editor, "  > ", may_set_aside=self._patient)
            if not isinstance(typed, str):
                return typed
            if (typed := typed.strip()) and not (numbered and typed.isdecimal() and typed not in numbered):
                return numbered.get(typed, typed)

    async def _set_aside(self) -> None:
        assert self._leaving
        self._say("The run waits. :attend returns to it.")
        self._returned.clear()
        self._leaving.set_result(None)
        await self._returned.wait()

    async def _late_password(self) -> bytes:
        """Kept from the prompt, where it would be echoed, run and stored."""
        keys = b""
        while (
            not keys.endswith((*ENTER, b"\x03")) and (left := self._password_due_until - time.monotonic()) > 0
        ):
            if more := await self._keyboard.read(left):
                keys += more
                self._password_due_until = time.monotonic() + _LATE_PASSWORD
        self._password_due_until = 0.0
        return b"" if keys.startswith(b"?") and b" " not in keys else keys  # or it would pass for a question

    def _say(self, text: str) -> None:
        self._screen.print("  " + self._screen.paint(text, "dim"))

    def _clear_the_way(self) -> bool:
        """Sets aside the waiting keys, and says whether the user is in the middle of typing."""
        self._may_hold_answers = True
        self._stray = self._take_stray() + self._keyboard.take()
        return time.monotonic() - self._keyboard.last_key_time < BURST_GAP

    def _take_stray(self) -> bytes:
        stray, self._stray = self._stray + self._shell.state.take_typeahead(), b""
        return stray

    def _on_keys(self) -> None:
        assert self._work
        _, interrupted, keys = self._keyboard.take().rpartition(b"\x03")
        if interrupted:
            self._stray = b""
            if self._step:
                self._step.unsent, self._step.wants_secret = b"", False
            if not self._work.cancelling():
                self._work.cancel()
        if self._step and not self._work.cancelling():
            self._may_hold_answers = True
            self._step.type(keys)
            return
        for _ in range(keys.count(b"\x0f")):
            self._view.toggle_reasoning()
        self._stray = self._take_stray() + keys.replace(b"\x0f", b"")
