"""Finds the commands that an answer proposes, and the model's own rating of each."""

import re
import shlex
from typing import NamedTuple

from nyashell.risk.syntax import without_comments
from nyashell.risk.verdict import Level

MAX_CARDS = 50
_LANGUAGES = {"sh", "bash", "zsh", "fish", "shell"}
_LEVELS = {"safe": "low", "moderate": "medium", "med": "medium", "低": "low", "中": "medium", "高": "high"}
_LEVEL = r"((?:low|medium|high|critical|safe|moderate|med)\b|[低中高])"
_RATING = rf"(?:\brisk(?:[ _-]?(?:level|rating))?|风险(?:等级|级别)?)\W{{1,8}}{_LEVEL}|\b{_LEVEL}[ -]risk\b"
_RATING_LINE = re.compile(rf"(?im)^[^\w\n]{{0,12}}(?:{_RATING}).*\n?")
_RATING_COMMENT = re.compile(rf"(?im)(?:^|[ \t])#[ \t]*(?:{_RATING})[^\n'\"]*$")
_SAFER = re.compile(r"(?im)^[^\w\n]{0,12}safer(?: \w+)?[^\w\n`]{1,8}`([^`\n]+)`")


class Proposal(NamedTuple):
    command: str
    rating: Level | None = None
    safer: str = ""


def find_proposals(answer: str, *, bare: bool = False) -> list[Proposal]:
    """With ``bare``, one command was asked for, so a plain fence or lone inline code counts too."""
    if "```" not in answer and "~~~" not in answer:
        code = re.fullmatch(r"\s*`([^`\n]*[^`\s])`\s*", answer)
        return [Proposal(code[1])] if bare and code else []
    from markdown_it import MarkdownIt  # not before the first token

    # The renderer's own parser, so that a card is exactly a block that the user saw.
    tokens = MarkdownIt("commonmark", {"html": False}).parse(answer)
    fences = [(token, token.map[0], token.map[1]) for token in tokens if token.type == "fence" and token.map]
    lines = re.split(r"\r\n?|\n", answer)
    # Ratings stand either above their blocks or below them; the first one tells which.
    first = next((index for index, line in enumerate(lines) if _RATING_LINE.match(line)), len(lines))
    rated_above = bool(fences) and first < fences[0][1]
    proposals: dict[str, Proposal] = {}
    for index, (fence, start, end) in enumerate(fences):
        language = re.split(r"[^\w]", fence.info.strip().lower())[0]
        if language not in _LANGUAGES and not (bare and language in ("", "console")):
            continue
        before = "\n".join(lines[fences[index - 1][2] if index else 0 : start][-3:])
        after = "\n".join(lines[end : fences[index + 1][1] if index + 1 < len(fences) else None][:5])
        found = (
            re.search(f"(?i){_RATING}|^\\w+\\W+{_LEVEL}", fence.info)
            or _RATING_COMMENT.search(fence.content)
            or _RATING_LINE.search(fence.content)
            or _RATING_LINE.search(before if rated_above else after)
        )
        word = next(filter(None, found.groups())).lower() if found else ""
        command = _without_prompts(_RATING_COMMENT.sub("", _RATING_LINE.sub("", fence.content))).strip()
        if re.search(r"(?m)^\s*[^#\s]", command):
            if not command.startswith("#!"):  # zsh would pass a comment's words to the command
                command = without_comments(command).strip()
            safer = _SAFER.search(after)
            rating = Level.named(_LEVELS.get(word, word)) if word else None
            proposals.setdefault(command, Proposal(command, rating, safer[1] if safer else ""))
    return list(proposals.values())[:MAX_CARDS]


def is_same_command(one: str, other: str) -> bool:
    """Spacing, comments and a final semicolon make no difference; quoting may be the whole fix."""
    return _words(one) == _words(other)


def _words(command: str) -> list[str]:
    try:
        return shlex.split(re.sub(r"(?m)(?:^|\s)#[^'\"\n]*$", "", command).rstrip("; \n"), posix=False)
    except ValueError:
        return command.split()


def _without_prompts(text: str) -> str:
    """In a block that starts with "$ ", lines without it are sample output."""
    if not text.lstrip().startswith("$ "):
        return text
    return "\n".join(re.findall(r"(?m)^[ \t]*\$ ((?:.*\\\n)*.*)", text))
