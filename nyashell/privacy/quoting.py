"""Writes a value into a shell command so that the shell reads back exactly that value."""

import re
import shlex

_HERE_DOCUMENT = r"(?<!<)<<(?!<)-?[ \t]*(?P<quoted>['\"\\]?)(?P<end>[\w.-]+)['\"]?"
_TOKEN = re.compile(rf"{_HERE_DOCUMENT}|\\.|(?<!\S)#[^\n]*|\$\(|['\"()\n]", re.DOTALL)


def quote_after(lead: str, value: str) -> str:
    """``lead`` is the command up to the value's place."""
    match _context(lead):
        case "'":
            return value.replace("'", "'\\''")
        case '"':
            return re.sub(r'[\\"$`]', r"\\\g<0>", value).replace("!", "\"'!'\"")
        case "expanding document":
            return re.sub(r"[\\$`]", r"\\\g<0>", value)
        case "literal document":
            return value
    return shlex.quote(value)


def _context(lead: str) -> str:
    nesting, documents, position = [""], [], 0
    while found := _TOKEN.search(lead, position):
        token, position = found[0], found.end()
        if nesting[-1] == '"':
            if token == '"':
                nesting.pop()
            elif token == "$(":
                nesting.append("(")
            elif token[0] != "\\":
                position = found.start() + 1
        elif token == "'":
            if not (position := lead.find("'", position) + 1):
                return "'"
        elif token in ('"', "(", "$("):
            nesting.append(token[-1])
        elif token == ")" and len(nesting) > 1:
            nesting.pop()
        elif found["end"]:
            documents.append(found)
        while token == "\n" and documents and nesting[-1] != '"':
            document = documents.pop(0)
            closing = re.compile(rf"(?m)^\t*{re.escape(document['end'])}\n").search(lead, position)
            if not closing:
                return "literal document" if document["quoted"] else "expanding document"
            position = closing.end()
    return nesting[-1]
