"""The conversation with the hook script, as a state machine without I/O.

It decides which of the shell's bytes the user should see, answers the hooks' fence, and remembers
what the shell last reported about itself.
"""

import os
import re
from enum import Enum, auto

from nyashell.shell.dialect import Dialect, dialect_for
from nyashell.shell.drawing import Drawing, without_noise
from nyashell.shell.marks import Mark, MarkParser


class Phase(Enum):
    RUNNING = auto()  # a command or a start-up file has the terminal: the only phase that gets keys
    PROMPTING = auto()  # the command is over and the prompt is being worked out
    IDLE = auto()
    HIDDEN = auto()  # the hidden editor is working on a request
    ECHOING = auto()  # the hidden editor is printing the line it was given
    SUBMITTED = auto()  # the shell has a line and has not started it


class Offered:
    """A line that the shell, or a widget of the user's, has put in its editor."""

    def __init__(self, text: str = "", cursor: int | None = None, enter: bool = False) -> None:
        self.text, self.cursor, self.enter = text, cursor, enter


_EDITOR_PHASES = (Phase.IDLE, Phase.HIDDEN, Phase.ECHOING)
_PHASE_AFTER = {
    "hello": Phase.RUNNING,
    "start": Phase.RUNNING,
    "plain": Phase.RUNNING,
    "done": Phase.PROMPTING,
    "fence": Phase.PROMPTING,
    "ready": Phase.IDLE,
    "hide": Phase.HIDDEN,
    "reply": Phase.IDLE,
    "echo": Phase.ECHOING,
    "submitted": Phase.SUBMITTED,
}


class ShellProtocol:
    def __init__(self, dialect: Dialect, nonce: str, *, leaving: bool = False) -> None:
        """With ``leaving``, the next fence tells the hooks to stand down for good."""
        self.dialect = dialect
        self.nonce = nonce
        self.phase = Phase.RUNNING
        self.prompt = b""
        self.right_prompt = b""
        self.prompt_is_stale = False  # a theme has changed the prompt behind the marks' back
        self.continuing = False  # the prompt asks for the rest of an unfinished command
        self.status = 0
        self.directory = ""
        self.history_number = 0
        self.latest_entry = ""  # the last line that the shell's history kept
        self.vi_mode = False
        self.has_comments = True  # by default, zsh takes a typed # for an ordinary word
        self.aliases: dict[str, str] = {}
        self.abbreviations: set[str] = set()  # "*" stands for those given by a pattern
        self.plain_reason = ""  # why the hooks cannot work just now
        self.latest_output = (b"", b"")  # the last two reads
        self._leaving = leaving
        self._parser = MarkParser(nonce)
        self._outgoing = b""
        self._typeahead = b""
        self._offered: Offered | None = None
        self._drawing = Drawing()
        self._echo_tail = b""
        self._unanswered = 0  # requests that no mark has followed yet
        self._last_fence = b""
        self._tokens: list[bytes] = []  # sent, and not yet handed back
        self._fenced = False
        self._prompt_again = False
        self._reordering = False
        self._capturing = ""  # which prompt the hidden editor is printing
        self._captured = b""

    @property
    def has_answered_a_fence(self) -> bool:
        return bool(self._last_fence)

    def feed(self, data: bytes) -> list[bytes | Mark]:
        """Output to show and marks to act on, in order."""
        pieces: list[bytes | Mark] = []
        self.latest_output = (self.latest_output[1], data)
        for piece in self._parser.feed(data):
            if isinstance(piece, Mark):
                pieces.append(self._apply(piece))
            elif visible := self._visible(piece):
                pieces.append(visible)
        return pieces

    def request(self, operation: str, argument: bytes = b"") -> bytes:
        """The keys for a request that is about to be sent."""
        self._drawing = Drawing(b"^C" if operation == "interrupt" else argument)
        self._unanswered += 1
        return self.dialect.request(operation, argument)

    def give_up(self, reason: str) -> None:
        """Relay plainly until the hooks are heard from again."""
        self.phase, self.plain_reason, self._capturing, self._fenced = Phase.RUNNING, reason, "", False

    def nudge(self) -> bytes:
        """Keys that bring on a fence which Ctrl-C has cut off. One that is only late swallows them."""
        overdue = self.phase is Phase.PROMPTING and not self._fenced and not self._tokens
        return (self.dialect.accept_key + b"\0") * overdue

    def revive(self) -> bytes:
        """Keys that bring on a prompt after Ctrl-C has thrown away a token, a request or its marks."""
        if self._tokens and self._tokens.count(self._tokens[-1]) == 1:
            self._tokens.append(self._tokens[-1])
            return self._tokens[-1] + b"\0"
        self.phase, self._capturing = Phase.HIDDEN, ""
        return self.request("submit") + self.dialect.accept_key

    def take_outgoing(self) -> bytes:
        data, self._outgoing = self._outgoing, b""
        return data

    def take_typeahead(self) -> bytes:
        """Keys that were sent to a command which never read them."""
        data, self._typeahead = self._typeahead, b""
        return data

    def take_offered(self) -> Offered | None:
        offered, self._offered = self._offered, None
        return offered

    def _visible(self, data: bytes) -> bytes:
        if self._leaving:  # a token that comes between two of the fence's reads is echoed
            return re.sub(self.nonce.encode() + rb":\d+:leave\^@", b"", data)
        if self._capturing:
            self._captured += data
            return b""
        match self.phase:
            case Phase.RUNNING:
                return data
            case Phase.HIDDEN:
                return self._drawing.foreign(data)
            case Phase.ECHOING:
                return self._after_echo(data)
            case Phase.SUBMITTED:
                data = data.removeprefix(b"\r\n")  # our editor has already left its line
            case Phase.IDLE:
                # On a terminal that it does not know, readline starts a new line for each request.
                while self._unanswered and data.startswith(b"\r\n"):
                    data, self._unanswered = data[2:], self._unanswered - 1
        for token in self._tokens:  # echoed, if Ctrl-C ended the fence first
            data = data.replace(token + b"^@", b"")
        if pattern := self.dialect.unmarked_prompt:
            data, count = pattern.subn(b"", data)
            self.prompt_is_stale |= bool(count) and self.phase is Phase.IDLE
        return without_noise(data)

    def _after_echo(self, data: bytes) -> bytes:
        end = self.dialect.echo_end
        joined, held = self._echo_tail + data, len(self._echo_tail)
        if not end or (found := joined.find(end)) < 0:
            self._echo_tail = joined[-len(end) :] if end else b""
            return self._drawing.foreign(data)
        self.phase, self._echo_tail = Phase.SUBMITTED, b""
        return self._drawing.foreign(joined[held:found]) + self._visible(joined[found + len(end) :])

    def _apply(self, mark: Mark) -> Mark:
        """Returns the mark as others should see it: "ready" only for a prompt that is new and safe."""
        self._capture(mark.kind)
        if mark.kind not in ("prompt", "more", "ready"):  # those may be the last request's redrawing
            self._unanswered = 0
        if mark.kind == "fence" and mark.fields[0] == self._last_fence:
            return Mark("waiting", ())  # the hooks repeat a fence while they wait
        if mark.kind == "ready" and not self._is_new_prompt():
            return Mark("drawn", ())
        self.phase = _PHASE_AFTER.get(mark.kind, self.phase)
        match mark.kind, mark.fields:
            case "hello", (name,):
                self.dialect = dialect_for(name.decode()) or self.dialect
                self.aliases, self.abbreviations, self._last_fence = {}, set(), b""
                self.history_number, self._fenced = -1, False
            case "start", _:
                self._fenced = False
            case "done", (status, directory, history_number, mode, entry):
                self.status, self.history_number = int(status), int(history_number)
                self.directory, self.vi_mode = os.fsdecode(directory), mode.startswith(b"vi")
                self.has_comments = b"no-comments" not in mode
                self.latest_entry = "".join(self.dialect.parse_history(os.fsdecode(entry)))
                self.plain_reason, self._fenced = "", False
            case "prompts", (left, right):
                self.prompt, self.right_prompt, self.continuing = left, right, False
            case "aliases", fields:
                texts = [os.fsdecode(field) for field in fields]
                half = len(texts) // 2
                self.aliases = dict(zip(texts[:half], texts[half:], strict=False))
            case "abbreviations", fields:
                self.abbreviations = {os.fsdecode(field) for field in fields if field}
            case "buffer", (left, right, *entered):
                self._offered = Offered(os.fsdecode(left + right), len(os.fsdecode(left)), any(entered))
            case "again", _:
                self._prompt_again = not self._leaving
            case "reorder", _:
                self._reordering = not self._leaving
            case "fence", (number,):
                self._last_fence, self._fenced = number, False
                self._tokens.append(b"%b:%b" % (self.nonce.encode(), number))
                self._outgoing += self._tokens[-1] + b":leave" * self._leaving + b"\0"
                self._outgoing += self.dialect.accept_key * self._reordering
            case "typed", (keys,):
                self._typeahead += self._without_tokens(keys)
                self._fenced = True
                if self._reordering:  # the next prompt may have no marks, and is not to be seen
                    self.phase, self._reordering, self._drawing = Phase.HIDDEN, False, Drawing(b"\0")
            case "plain", (reason,):
                self.plain_reason = os.fsdecode(reason)
        return mark

    def _without_tokens(self, keys: bytes) -> bytes:
        tokens, self._tokens = self._tokens, []
        broken = [token for token in tokens[:-1] if token not in keys]
        for token in tokens:
            keys = keys.replace(token, b"", 1)
        for token in broken:  # a fence that Ctrl-C ended has swallowed the start of it
            keys = keys[max(size for size in range(len(token)) if token.endswith(keys[:size])) :]
        for own in (self.dialect.request("submit")[:-1], self.dialect.accept_key):
            keys = keys.replace(own, b"")
        return keys

    def _is_new_prompt(self) -> bool:
        if self.phase in _EDITOR_PHASES:
            return False
        if self._leaving or self.continuing or (self._fenced and not self._prompt_again):
            return True
        # Either one more prompt was asked for, or this one came without its hook, which must be put back.
        self._prompt_again, self.phase = False, Phase.HIDDEN
        self._outgoing += self.request("reseat") + self.dialect.accept_key
        return False

    def _capture(self, kind: str) -> None:
        if self._capturing and kind in ("drawn", "ready"):
            if self._capturing == "right":
                self.right_prompt = self._captured
            else:
                self.prompt, self.right_prompt = self._captured, b""
                self.continuing = self._capturing == "more"
        self._capturing, self._captured = kind if kind in ("prompt", "more", "right") else "", b""
