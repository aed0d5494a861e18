"""Reads shell text into simple commands and redirections, with tree-sitter-bash.

That grammar misreads some text without reporting an error. So it is given a copy in which what misleads it
is masked, words are regrouped from the real bytes, and a substitution that it left inside a leaf, a
${...} or a here-document is read again on its own.
"""

import re
import time

import tree_sitter_bash
from tree_sitter import Language, Node, Parser, Query, QueryCursor

from nyashell.risk.script import Command, Reach, Script, read_roughly
from nyashell.risk.words import Word, unquote

_LANGUAGE = Language(tree_sitter_bash.language())
_CHUNK = 8192
_PARSING_TIME, _TIME_PER_BYTE = 0.1, 5e-6  # seconds of CPU, several times what good text needs
_MISLEADING = re.compile(rb"\\[ \t\w]|(?P<kept>\\.|\$\$)|\$(?=[\w\s])|(?<=\s)=[=~](?=\s)", re.DOTALL)
_BACKQUOTED = r"(?s)\\.|`((?:\\.|[^`\\])*+)`"
_SUBSTITUTION = r"(?s)\\.|(\$\(|`|[<>]\()"
_REDIRECTS = frozenset({"file_redirect", "heredoc_redirect", "herestring_redirect"})
_WRITING = frozenset({">", ">>", ">|", "&>", "&>>", ">&", "<>"})
_TRAILING = frozenset({"pipeline", "list", "negated_command"})
_BRANCHING = frozenset({"if_statement", "while_statement", "c_style_for_statement"})
_INERT_LEAVES = frozenset({"raw_string", "ansi_c_string", "heredoc_start", "heredoc_end"})


def parse(text: str) -> Script:
    source = text.encode(errors="replace")
    reader = _Reader(source)
    if root := _tree(source):
        reader.visit(root)
    script = reader.script
    if not root or root.has_error or not script.understood or "\0" in text:
        script.understood = False
        script.commands += read_roughly(text)
    return script


def is_plainly_finished(text: str) -> bool:
    """True only where there is no need to ask the shell whether another line must follow."""
    if "<<" in text or text.endswith("\\"):
        return False
    root = _tree(text.encode(errors="replace"))
    return bool(root and not root.has_error)


def without_comments(text: str) -> str:
    """Unchanged if it cannot be parsed."""
    source = text.encode(errors="replace")
    root = _tree(source) if "#" in text else None
    if not root or root.has_error:
        return text
    comments = QueryCursor(Query(_LANGUAGE, "(comment) @found")).captures(root).get("found", [])
    for start, end in sorted((node.byte_range for node in comments), reverse=True):
        kept = source[:start].rstrip(b" \t")
        source = kept + source[end + (kept[-1:] in b"\n") :]  # a comment on its own takes its line along
    return source.decode()


def _tree(source: bytes) -> Node | None:
    """None if the parser gave up: its recovery from many errors takes quadratic time."""
    tests = b"[[" in source

    def mask(found: re.Match[bytes]) -> bytes:
        """Of the same length, so that the tree's offsets hold for the real text."""
        if found["kept"] or (tests and found[0] == b"=~"):
            return found[0]
        return b"!=" if found[0][:1] == b"=" else b"_" * len(found[0])

    masked = _MISLEADING.sub(mask, source)
    parser = Parser(_LANGUAGE)  # one each time: long lines are read in a thread
    if len(masked) <= _CHUNK:
        return parser.parse(masked).root_node
    limit = time.thread_time() + _PARSING_TIME + _TIME_PER_BYTE * len(masked)
    try:
        return parser.parse(
            lambda offset, _: masked[offset : offset + _CHUNK],
            progress_callback=lambda *_: time.thread_time() > limit,
        ).root_node
    except ValueError:
        return None


class _Reader:
    def __init__(self, source: bytes) -> None:
        self._source = source
        self._piped: Command | None = None
        self._last: Command | None = None
        self._reach = Reach.ALWAYS
        self._subshell = 0
        self._case: tuple[Word, list[Word]] | None = None
        self.script = Script()

    def visit(self, node: Node) -> None:
        kind = node.type
        if kind in ("command", "declaration_command", "unset_command"):
            self._command(node.children)
        elif kind == "variable_assignment":
            self._command([node])
        elif kind == "redirected_statement":
            self._redirected(node)
        elif kind == "pipeline":
            for child in node.children:
                if child.type in ("|", "|&"):
                    self._piped = self._last
                else:
                    self.visit(child)
        elif kind in _REDIRECTS:
            self._command([node])
        elif kind == "command_substitution" and self._text(node).lstrip().startswith("`"):
            self._reread_backquotes(self._text(node))
        elif kind == "expansion":
            self._reread_substitutions(self._text(node)[2:], quoted=False)
        elif node.child_count:
            self._compound(node)
        elif kind == "comment":
            self.script.understood &= self._source[node.start_byte - 1 : node.start_byte] in b" \t\n;&|()"
        elif kind not in _INERT_LEAVES and node.is_named:
            self._reread_substitutions(self._text(node), quoted=kind == "string_content")

    def _compound(self, node: Node) -> None:
        kind, children = node.type, node.named_children
        outer = self._reach, self._subshell, self._case
        if kind == "list":
            chain: list[Node] = []  # a long chain is a deep tree
            while node.type == "list":
                node, *later = node.named_children
                chain += reversed(later)
            self.visit(node)
            self._reach, children = max(self._reach, Reach.CHAINED), chain[::-1]
        elif kind in _BRANCHING:
            self._reach = Reach.BRANCH
        elif kind in ("subshell", "command_substitution", "process_substitution"):
            self.script.parents.append(self._subshell)
            self._reach, self._subshell = Reach.BRANCH, len(self.script.parents) - 1
        elif kind == "for_statement" and (variable := node.child_by_field_name("variable")):
            self._add(Command(loop=(self._text(variable), self._field_words(node, "value"))))
            self._reach = Reach.BRANCH
        elif kind == "case_statement":
            subject = self._field_words(node, "value") or [unquote("$_")]
            self._reach, self._case = Reach.BRANCH, (subject[0], [])
        elif kind == "case_item" and self._case:
            self._case = self._case[0], self._field_words(node, "value")
        elif kind == "function_definition":
            self._function(node)
        elif kind == "test_command" and not self._text(node).startswith("[["):
            self._single_brackets(node)
        elif kind == "test_command":  # a comparison evaluates a subscript, even in quotes
            self.script.understood &= not re.search(r"'\w+\[[^]']*(?:\$\(|`)", self._text(node))
        for child in children:
            self.visit(child)
        self._reach, self._subshell, self._case = outer

    def _function(self, node: Node) -> None:
        if self.script.defines_function:
            self._reach = Reach.BRANCH
        self.script.defines_function = True
        if name := node.child_by_field_name("name"):
            call = re.escape(self._text(name))
            self.script.self_spawning |= bool(
                re.search(rf"[{{(;\s]{call}\s*[|&]\s*{call}(?![\w-])", self._text(node))
            )

    def _single_brackets(self, node: Node) -> None:
        """Within [ ], unlike [[ ]], a > redirects and a ;, | or & ends the command."""
        first, *rest = read_roughly(re.sub(r"\$\([^()]*\)|`[^`]*`", "x", self._text(node)))
        self._add(Command(redirects=first.redirects))
        self.script.understood &= not rest

    def _command(self, children: list[Node]) -> None:
        command = self._begin()
        words = []
        for child in children:
            if child.type in _REDIRECTS:
                words += self._redirect(child, command)
            else:
                words.append(child)
        self._add(self._fill(command, words))

    def _redirected(self, node: Node) -> None:
        body = node.child_by_field_name("body")
        if body:
            self.visit(body)
        while body and body.type in _TRAILING:
            body = body.named_children[-1]
        simple = body and body.type == "command"
        command = self._last if self._last and simple else self._add(self._begin())
        for child in node.named_children:
            if child.type in _REDIRECTS and (words := self._redirect(child, command)):
                filled = self._fill(command, words)
                command = command if filled is command else self._add(filled)

    def _begin(self) -> Command:
        command = Command(self._reach, self._subshell, self._case, self._piped)
        self._piped = None
        return command

    def _add(self, command: Command) -> Command:
        self.script.commands.append(command)
        self._last = command
        return command

    def _fill(self, command: Command, nodes: list[Node]) -> Command:
        """Returns the command that the last word belongs to: the grammar may run two lines together."""
        source, end = self._source, -1
        raws: list[str] = []
        for node in nodes:
            start, stop = node.start_byte, node.end_byte
            raw = source[start:stop].decode(errors="replace")
            gap = source[end:start] if end >= 0 else b" "
            if gap != b" " or raw[:1] in " \t\n":
                word = raw.lstrip(" \t\n")
                between = (gap.decode(errors="replace") + raw[: len(raw) - len(word)]).replace("\\\n", "")
                if "\n" in between:
                    command.words += map(unquote, filter(None, raws))
                    self._add(command)
                    command, raws = self._begin(), []
                self.script.understood &= not between.strip()
                raw = word if between or not raws else raws.pop() + word
            kind = node.type
            if kind != "comment":
                raws.append(raw)
            self.script.understood &= kind != "regex"  # it may have swallowed operators
            end = stop
            if "(" in raw or "`" in raw or kind == "comment":
                piped, self._piped = self._piped, None
                for part in node.named_children if kind == "variable_assignment" else [node]:
                    self.visit(part)
                self._piped = piped
        command.words += map(unquote, filter(None, raws))
        return command

    def _redirect(self, node: Node, command: Command) -> list[Node]:
        """Returns the arguments of the command that the grammar filed under the redirection."""
        if node.type == "heredoc_redirect":
            return self._heredoc(node, command)
        words = [child for child in node.named_children if child.type not in ("file_descriptor", "ERROR")]
        if not words:
            return []
        operator = self._source[node.start_byte : words[0].start_byte].decode().strip("0123456789 \t\\\n")
        if operator.endswith("&-"):
            return words
        count = 1
        while count < len(words) and words[count].start_byte == words[count - 1].end_byte:
            count += 1
        last = self._last
        targets = self._fill(Command(), words[:count]).words
        self._last = last
        for target in targets:
            if node.type == "herestring_redirect":
                command.stdin = target.text
            elif not (operator.endswith("&") and re.fullmatch(r"\d*-?", target.text)):
                command.redirects.append((operator in _WRITING, target))
        return words[count:]

    def _heredoc(self, node: Node, command: Command) -> list[Node]:
        words = node.children_by_field_name("argument")
        expands = True
        for child in node.named_children:
            if child.type == "heredoc_start":
                expands = not re.search(r"""['"\\]""", self._text(child))
                self.script.understood &= not re.search("[;&|<>]", self._text(child))
            elif child.type == "heredoc_body":
                command.stdin = self._text(child)
                if expands:
                    self._reread_substitutions(command.stdin, quoted=True)
            elif child.type in _REDIRECTS:
                words += self._redirect(child, command)
            elif child.type != "heredoc_end" and child not in words:
                self.visit(child)
        return words

    def _reread_substitutions(self, text: str, *, quoted: bool) -> None:
        if "(" not in text and "`" not in text:
            return
        openers = set(re.findall(_SUBSTITUTION, text))
        if "`" in openers:
            self._reread_backquotes(text)
        if "$(" in openers:
            # Between substitutions, quotes are plain text; within them they are needed.
            inner = re.sub(r'\\.|\$\((?:[^()]|\([^()]*\))*+\)|(["`])', _blank_group, text, flags=re.DOTALL)
            self.script.commands.append(Command(self._reach, nested=f': "{inner} "'))
        if not quoted and openers & {"<(", ">("}:
            self.script.understood = False

    def _reread_backquotes(self, text: str) -> None:
        for inner in filter(None, re.findall(_BACKQUOTED, text)):
            self.script.commands.append(Command(self._reach, nested=re.sub(r"\\([`$\\])", r"\1", inner)))

    def _field_words(self, node: Node, name: str) -> list[Word]:
        return [unquote(self._text(child)) for child in node.children_by_field_name(name)]

    def _text(self, node: Node) -> str:
        return self._source[node.start_byte : node.end_byte].decode(errors="replace")


def _blank_group(found: re.Match[str]) -> str:
    return " " if found[1] else found[0]
