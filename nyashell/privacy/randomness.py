"""Tells generated text from words and names, by how many neighbouring characters no writer would pair."""

import itertools
import re
import string

# Each letter, then those that often follow it in English and in code.
_FOLLOWERS = """
    abcdegiklmnprstuvwxy babeilorsuy cacehiklorstu dadeiorsu eabcdefghilmnopqrstvwxy faefilorsu gaeghilnorsu
    haeiot iabcdefglmnoprstvz jaos keis ladeilostuy mabdeimlopsu nacdefgiknostuv obcdfgiklmnoprstuvw
    paehiloprstuy qlu racdefgiklmnoprstuvy sacehiklopqstuy tacehilmoprstuy uabcdefgilmnprst vaeio waehio
    xept yaepst ze
"""
_USUAL = frozenset(
    [
        tuple(form(group[0] + follower))
        for group in _FOLLOWERS.split()
        for follower in group[1:]
        for form in (str.lower, str.title, str.upper)
    ]
    + list(itertools.product(string.digits, repeat=2))
)
_JOINTS = "_-/."
_NO_DIGIT = re.compile(r"\**[A-Za-z_-]+\**")  # which is likelier in a name than in random text


def oddness(word: str) -> float:
    """About 0.2 for a name in code, and 0.7 for random letters and digits."""
    pairs = len(word) - 1 - min(sum(map(word.count, _JOINTS)) * 2, len(word) - 2)
    odd = 1 - sum(map(_USUAL.__contains__, itertools.pairwise(word))) / pairs
    return odd - 0.1 if _NO_DIGIT.fullmatch(word) else odd
