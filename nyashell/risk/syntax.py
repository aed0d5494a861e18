"""Reads shell text into simple commands and redirections, with tree-sitter-bash.

That grammar misreads some text without reporting an error, so words are regrouped here from the bytes
between them, and backquotes and here-documents are read again on their own.
"""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

import tree_sitter_bash
from tree_sitter import Language, Node, Parser

_PARSER = Parser(Language(tree_sitter_bash.language()))
_QUOTING = re.compile(
    r"""\\(?P<escaped>.)|\$'(?P<ansi>(?:\\.|[^'\\])*)'|'(?P<single>[^']*)'"""
    r"""|\$?"(?P<double>(?:\\.|[^"\\])*)"|(?P<expansion>[$`])""",
    re.DOTALL,
)
_BACKQUOTED = re.compile(r"`((?:\\.|[^`\\])*)`", re.DOTALL)
_REDIRECTS = ("file_redirect", "heredoc_redirect", "herestring_redirect")
_WRITING = {">", ">>", ">|", "&>", "&>>", ">&"}
_TRAILING = {"pipeline", "list", "negated_command"}


class Word(NamedTuple):
    text: str  # quotes removed, expansions left as written
    raw: str
    computed: bool


@dataclass(slots=True)
class Command:
    words: list[Word] = field(default_factory=list)
    stdin: str | None = None  # a here-document or here-string
    upstream: "Command | None" = None  # whose output is piped in


@dataclass(slots=True)
class Script:
    commands: list[Command] = field(default_factory=list)
    writes: list[str] = field(default_factory=list)
    reads: list[str] = field(default_factory=list)
    assigned: list[str] = field(default_factory=list)
    nested: list[str] = field(default_factory=list)  # substitutions that need a parse of their own
    self_spawning: bool = False  # defines a function that pipes into or backgrounds itself
    understood: bool = True


def parse(text: str) -> Script:
    source = text.encode(errors="replace")
    root = _PARSER.parse(source).root_node
    reader = _Reader(source)
    reader.script.understood = not root.has_error
    reader.visit(root)
    return reader.script


def is_plainly_finished(text: str) -> bool:
    """True only where there is no need to ask the shell whether another line must follow."""
    if "<<" in text or text.endswith("\\"):
        return False
    return not _PARSER.parse(text.encode(errors="replace")).root_node.has_error


def unquote(raw: str) -> Word:
    computed = False

    def strip(found: re.Match[str]) -> str:
        nonlocal computed
        kind = found.lastgroup or ""
        inner = found[kind]
        if kind == "double":
            computed |= bool(re.search(r"(?<!\\)[$`]", inner))
            return re.sub(r'\\([$`"\\])|\\\n', lambda escape: escape[1] or "", inner)
        if kind == "ansi":
            return inner.encode("latin-1", "backslashreplace").decode("unicode_escape", "replace")
        computed |= kind == "expansion"
        return "" if kind == "escaped" and inner == "\n" else inner

    return Word(_QUOTING.sub(strip, raw), raw, computed)


class _Reader:
    def __init__(self, source: bytes) -> None:
        self._source = source
        self._piped: Command | None = None
        self._last: Command | None = None
        self.script = Script()

    def visit(self, node: Node) -> None:
        match node.type:
            case "command":
                self._command(node)
            case "redirected_statement":
                self._redirected(node)
            case "pipeline":
                for child in node.children:
                    if child.type in ("|", "|&"):
                        self._piped = self._last
                    else:
                        self.visit(child)
            case "file_redirect" | "heredoc_redirect" | "herestring_redirect":
                self._redirect(node, Command())
            case "command_substitution" if self._text(node).lstrip().startswith("`"):
                self.script.nested += [
                    inner.replace("\\`", "`") for inner in _BACKQUOTED.findall(self._text(node))
                ]
            case "word" if "`" in self._text(node):
                self.script.nested += _BACKQUOTED.findall(self._text(node))
            case _:
                self._note_construct(node)
                for child in node.named_children:
                    self.visit(child)

    def _note_construct(self, node: Node) -> None:
        if node.type == "variable_assignment":
            self.script.assigned.append(self._text(node.children[0]))
        elif node.type == "function_definition" and (name := node.child_by_field_name("name")):
            call = re.escape(self._text(name))
            self.script.self_spawning |= bool(
                re.search(rf"[{{(;\s]{call}\s*[|&]\s*{call}(?![\w-])", self._text(node))
            )
        elif node.type == "test_command" and not self._text(node).startswith("[["):
            # Inside [ ], > is a redirection, not a comparison.
            self.script.writes += re.findall(r"\s>>?\s*(\S+)", self._text(node))

    def _command(self, node: Node) -> None:
        command = self._begin()
        words = []
        for child in node.named_children:
            if child.type in _REDIRECTS:
                words += self._redirect(child, command)
            elif child.type == "variable_assignment":
                self.visit(child)
            else:
                words.append(child)
        self._add_words(command, words)

    def _redirected(self, node: Node) -> None:
        body = node.child_by_field_name("body")
        if body:
            self.visit(body)
        while body and body.type in _TRAILING:
            body = body.named_children[-1]
        command = self._last if self._last and body and body.type == "command" else Command()
        for child in node.named_children:
            if child.type in _REDIRECTS and (words := self._redirect(child, command)):
                self._add_words(command, words)

    def _begin(self) -> Command:
        self._last = Command(upstream=self._piped)
        self._piped = None
        self.script.commands.append(self._last)
        return self._last

    def _add_words(self, command: Command, nodes: list[Node]) -> None:
        end = None
        for node in nodes:
            raw = self._text(node)
            word = raw.lstrip()
            gap = " " if end is None else self._source[end : node.start_byte].decode(errors="replace")
            gap = (gap + raw[: len(raw) - len(word)]).replace("\\\n", "")
            if "\n" in gap:
                command = self._begin()
            if gap:
                command.words.append(unquote(word))
            else:
                command.words[-1] = unquote(command.words[-1].raw + word)
            end = node.end_byte
            if "`" in raw or "(" in raw:
                self.visit(node)
        self._last = command

    def _redirect(self, node: Node, command: Command) -> list[Node]:
        """Returns the arguments of the command that the grammar filed under the redirection."""
        if node.type == "heredoc_redirect":
            return self._heredoc(node, command)
        words = [child for child in node.named_children if child.type not in ("file_descriptor", "ERROR")]
        if not words:
            return []
        self.visit(words[0])
        target = unquote(self._text(words[0])).text
        operator = self._source[node.start_byte : words[0].start_byte].decode().strip("0123456789 \t")
        if node.type == "herestring_redirect":
            command.stdin = target
        elif operator in _WRITING or operator == "<>":
            if not (operator == ">&" and re.fullmatch(r"\d*-?", target)):
                self.script.writes.append(target)
        else:
            self.script.reads.append(target)
        return words[1:]

    def _heredoc(self, node: Node, command: Command) -> list[Node]:
        words = node.children_by_field_name("argument")
        expands = True
        for child in node.named_children:
            if child.type == "heredoc_start":
                expands = not re.search(r"""['"\\]""", self._text(child))
            elif child.type == "heredoc_body":
                command.stdin = body = self._text(child)
                if expands and ("$(" in body or "`" in body):
                    self.script.nested.append(': "' + body.replace('"', " ") + '"')
            elif child.type in _REDIRECTS:
                words += self._redirect(child, command)
            elif child.type != "heredoc_end" and child not in words:
                self.visit(child)
        return words

    def _text(self, node: Node) -> str:
        return self._source[node.start_byte : node.end_byte].decode(errors="replace")
