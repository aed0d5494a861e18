"""The conversation with the hook script, as a state machine without I/O.

It decides which of the shell's bytes the user should see, answers the hooks' fence, and remembers
what the shell last reported about itself.
"""

import os
import re
from enum import Enum, auto

from nyashell.shell.dialect import Dialect
from nyashell.shell.marks import Mark, MarkParser


class Phase(Enum):
    RUNNING = auto()  # a command or a start-up file has the terminal: the only phase that gets keys
    PROMPTING = auto()  # the command is over and the prompt is being worked out
    DRAWING = auto()  # the hidden editor is printing the prompt
    IDLE = auto()
    HIDDEN = auto()  # the hidden editor is working on a request
    ECHOING = auto()  # the hidden editor is printing the line it was given
    SUBMITTED = auto()  # the shell has a line and has not started it


_EDITOR_PHASES = (Phase.IDLE, Phase.HIDDEN, Phase.ECHOING)
_PHASE_AFTER = {
    "start": Phase.RUNNING,
    "plain": Phase.RUNNING,
    "done": Phase.PROMPTING,
    "fence": Phase.PROMPTING,
    "prompt": Phase.DRAWING,
    "more": Phase.DRAWING,
    "ready": Phase.IDLE,
    "hide": Phase.HIDDEN,
    "reply": Phase.IDLE,
    "echo": Phase.ECHOING,
}


class ShellProtocol:
    def __init__(self, dialect: Dialect, nonce: str, *, leaving: bool = False) -> None:
        """With ``leaving``, the next fence tells the hooks to stand down for good."""
        self.dialect = dialect
        self.nonce = nonce
        self.phase = Phase.RUNNING
        self.prompt = b""
        self.continuing = False  # the prompt asks for the rest of an unfinished command
        self.status = 0
        self.directory = ""
        self.history_number = 0
        self.vi_mode = False
        self.aliases: dict[str, str] = {}
        self.plain_reason = ""  # why the hooks cannot work just now
        self._leaving = leaving
        self._parser = MarkParser(nonce)
        self._outgoing = b""
        self._typeahead = b""
        self._echo_tail = b""
        self._last_fence = b""
        self._prompt_again = False
        self._redrawing = False

    def feed(self, data: bytes) -> list[bytes | Mark]:
        """Output to show and marks to act on, in order."""
        pieces: list[bytes | Mark] = []
        for piece in self._parser.feed(data):
            if self._is_redrawn_prompt(piece):
                continue
            if isinstance(piece, Mark):
                self._apply(piece)
                pieces.append(piece)
            elif visible := self._visible(piece):
                pieces.append(visible)
        return pieces

    def take_outgoing(self) -> bytes:
        data, self._outgoing = self._outgoing, b""
        return data

    def take_typeahead(self) -> bytes:
        """Keys that were sent to a command which never read them."""
        data, self._typeahead = self._typeahead, b""
        return data

    def _is_redrawn_prompt(self, piece: bytes | Mark) -> bool:
        """The hidden editor sometimes draws its whole prompt again; that is no new prompt."""
        if not isinstance(piece, Mark):
            return self._redrawing
        was_redrawing = self._redrawing
        self._redrawing = piece.kind in ("prompt", "more") and self.phase in _EDITOR_PHASES
        return self._redrawing or (was_redrawing and piece.kind == "ready")

    def _visible(self, data: bytes) -> bytes:
        match self.phase:
            case Phase.RUNNING:
                return data
            case _ if self._leaving:
                return data
            case Phase.HIDDEN:
                return b""
            case Phase.DRAWING:
                self.prompt += data
                return b""
            case Phase.ECHOING:
                echo, ended, data = (self._echo_tail + data).partition(self.dialect.echo_end)
                self._echo_tail = b"" if ended else echo[-len(self.dialect.echo_end) :]
                if ended:
                    self.phase = Phase.SUBMITTED
        data = self.dialect.editor_noise.sub(b"", data)
        return data if data.strip(b"\r ") else b""

    def _apply(self, mark: Mark) -> None:
        if mark.kind == "fence" and mark.fields[0] == self._last_fence:
            return  # the hooks repeat a fence while they wait
        self.phase = _PHASE_AFTER.get(mark.kind, self.phase)
        match mark.kind, mark.fields:
            case "done", (status, directory, history_number, mode):
                self.status, self.history_number = int(status), int(history_number)
                self.directory, self.vi_mode = os.fsdecode(directory), mode == b"vi"
                self.plain_reason = ""
            case "aliases", fields:
                texts = [os.fsdecode(field) for field in fields]
                half = len(texts) // 2
                self.aliases = dict(zip(texts[:half], texts[half:], strict=False))
            case "again", _:
                self._prompt_again = not self._leaving
            case "fence", (number,):
                self._answer_fence(number)
            case "typed", (keys,):
                self._typeahead += re.sub(self.nonce.encode() + rb":\d+\x1f", b"", keys)
                if self._prompt_again:
                    self.phase, self._prompt_again = Phase.HIDDEN, False
            case "prompt" | "more", _:
                self.prompt, self.continuing = b"", mark.kind == "more"
            case "plain", (reason,):
                self.plain_reason = os.fsdecode(reason)

    def _answer_fence(self, number: bytes) -> None:
        self._last_fence = number
        self._outgoing += b"%b:%b%b\x1f" % (self.nonce.encode(), number, b":leave" * self._leaving)
        if self._prompt_again:
            self._outgoing += self.dialect.accept_key
