"""Finds the commands that an answer proposes, and the model's own rating of each."""

import re
from typing import NamedTuple

from markdown_it import MarkdownIt

from nyashell.risk.verdict import Level

_LANGUAGES = {"sh", "bash", "zsh", "fish", "shell"}
_RATING = r"\brisk(?: level)?\W{1,6}(low|medium|high|critical)\b"
_RATING_LINE = re.compile(rf"(?im)^[ \t#*_>(-]*{_RATING}.*\n?")


class Proposal(NamedTuple):
    command: str
    rating: Level | None = None


def find_proposals(answer: str) -> list[Proposal]:
    # The renderer's own parser, so that a card is exactly a block that the user saw.
    fences = [
        token for token in MarkdownIt("commonmark", {"html": False}).parse(answer) if token.type == "fence"
    ]
    lines = answer.split("\n")
    proposals: dict[str, Proposal] = {}
    for fence in fences:
        language = re.match(r"\w*", fence.info.strip().lower())
        if not (language and language[0] in _LANGUAGES and fence.map):
            continue
        before, after = lines[: fence.map[0]][-2:], lines[fence.map[1] :][:2]
        nearby = [_RATING_LINE.search("\n".join(text)) for text in (after, before)]
        found = re.search(_RATING, f"{fence.info}\n{fence.content}", re.I) or next(filter(None, nearby), None)
        if command := _without_prompts(_RATING_LINE.sub("", fence.content)).strip():
            proposals.setdefault(command, Proposal(command, Level.named(found[1]) if found else None))
    return list(proposals.values())


def _without_prompts(text: str) -> str:
    """In a block that starts with "$ ", lines without it are sample output."""
    if not text.lstrip().startswith("$ "):
        return text
    return "\n".join(re.findall(r"(?m)^[ \t]*\$ ((?:.*\\\n)*.*)", text))
