"""The few lines that are nyashell's. Everything else is the shell's."""

import re
from typing import NamedTuple

PROMPT_HELP = (
    ("? QUESTION", "ask, with recent commands and output as context"),
    ("?", "explain the last failure, or else the last output"),
    ("@3 @3:10-20 @NAME @./F", "in a question: a block, its lines, a session, a file"),
    ("!agent [OPTIONS] TASK", "work on a task; takes --steps, --policy and --target"),
    ("Ctrl-G", "turn the words typed so far into a command"),
    ("Tab, Right", "accept the command offered in grey"),
    ("Ctrl-O", "expand or collapse the model's reasoning"),
    ("Alt-A", "go to the next coding agent that needs you"),
    ("Ctrl-C", "stop an answer or a run"),
    ("Alt-Enter", "start a new line without running"),
)


class ColonCommand(NamedTuple):
    module: str  # in repl/colon/; it has a function on_WORD, and is imported when the word is first used
    usage: str  # in [brackets] if the argument may be left out
    meaning: str


COLON_COMMANDS = {
    "help": ColonCommand("session", "", "show this"),
    "blocks": ColonCommand("session", "", "list this session's commands"),
    "name": ColonCommand("session", "[NAME]", "show or change this session's name"),
    "run": ColonCommand("cards", "N", "run card N"),
    "edit": ColonCommand("cards", "N", "put card N in the editor"),
    "copy": ColonCommand("cards", "N", "copy card N to the clipboard"),
    "save": ColonCommand("cards", "N NAME", "keep card N as a quick command"),
    "quick": ColonCommand("cards", "[NAME]", "list quick commands, or run, --edit or --delete one"),
    "new": ColonCommand("history", "", "start a new conversation"),
    "history": ColonCommand("history", "[QUERY]", "search and pick a stored conversation"),
    "resume": ColonCommand("history", "[ID]", "continue a conversation, by default the latest"),
    "tag": ColonCommand("history", "[TAG|-TAG]...", "tag this conversation"),
    "archive": ColonCommand("history", "[ID]", "archive a conversation, by default this one"),
    "delete": ColonCommand("history", "ID", "delete a conversation"),
    "reasoning": ColonCommand("session", "", "show the last reasoning"),
    "always": ColonCommand("always", "[revoke N|all]", "list or revoke what you answered always to"),
    "attend": ColonCommand("attend", "", "go to whatever waits for you"),
    "agents": ColonCommand("agents", "[ID]", "list coding agents and their changes, or go to one"),
    "panes": ColonCommand("panes", "[PANE]", "list background panes, or view one"),
    "model": ColonCommand("model", "[PROVIDER/MODEL]", "show or switch the model"),
    "ssh": ColonCommand("ssh", "HOST", "open a shell there, with the guard, ? and !agent"),
    "sent": ColonCommand("model", "", "show what last went to a model"),
}
_CLAIM = re.compile(rf"(\?|(?:!agent|:(?:{'|'.join(COLON_COMMANDS)}))(?!\S))(.*)", re.DOTALL)
_OPEN_MENTION = re.compile(r"(?<!\S)@((?:\\.|\S){0,1000}+)$")


class Claim(NamedTuple):
    word: str  # "?", "!agent" or ":name"
    rest: str


def claim(line: str) -> Claim | None:
    found = _CLAIM.match(line)
    if not found or (found[1] == "?" and re.match(r"[?*/.\[]", found[2])):  # a glob, such as ?*.sh
        return None
    return Claim(found[1], found[2].strip())


class Mention(NamedTuple):
    start: int  # of the @
    typed: str  # what follows it, unescaped


def open_mention(line: str) -> Mention | None:
    """The mention that a question or task ends in."""
    claimed = claim(line)
    found = _OPEN_MENTION.search(line) if claimed and claimed.word[0] != ":" else None
    return Mention(found.start(), re.sub(r"\\(.)", r"\1", found[1])) if found else None


class Draft(NamedTuple):
    """What the next prompt starts with."""

    text: str = ""
    card: str = ""
    enter: bool = False  # run the text as if it had been typed and entered
