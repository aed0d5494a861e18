"""The search index: one row of distinct terms a conversation, and the spellings that mend typos.

A row's id is its conversation's last message, so matches come out newest first with no sorting.
"""

import itertools
import re
import sqlite3
import unicodedata
from collections.abc import Iterable

MAX_QUERY_WORDS = 20
_UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff\U00020000-\U0003ffff"
_WORD = re.compile(rf"([{_UNSPACED}]+)|([^\W_{_UNSPACED}]+)")
_SPELLING = re.compile(rf"[^\W\d_{_UNSPACED}]{{3,24}}\d?")
_ALTERNATIVES = 12
_SPELLED_OUT = 100


def terms_of(text: str) -> set[str]:
    """Words; in scripts written without spaces, each pair of characters and the last one."""
    terms = set()
    for run, word in _words(text):
        terms.update([word[:64]] if word else [*_pairs(run), run[-1]])
    return terms


def extend(database: sqlite3.Connection, old_row: int | None, row: int, terms: set[str]) -> None:
    known = _take(database, old_row)
    database.execute("INSERT INTO search (rowid, terms) VALUES (?, ?)", (row, " ".join(known | terms)))
    database.executemany("INSERT OR IGNORE INTO spellings VALUES (?, ?)", _spellings(terms - known))


def remove(database: sqlite3.Connection, rows: Iterable[int]) -> None:
    terms = set().union(*(_take(database, row) for row in rows))
    # Until its segments are merged, the index only marks a term as deleted.
    database.execute("INSERT INTO search (search) VALUES ('optimize')")
    unused = [entry for entry in _spellings(terms) if not _matches(database, f'"{entry[1]}"')]
    database.executemany("DELETE FROM spellings WHERE length = ? AND word = ?", unused)


def expression(database: sqlite3.Connection, query: str) -> str:
    """An FTS5 query for all of the words. One that nothing starts with stands for its near spellings."""
    parts = []
    for run, word in _words(query)[:MAX_QUERY_WORDS]:
        if len(run) > 1:
            exact = _all(_pairs(run))
            choices = [] if _matches(database, exact) else _near_run(run)
        else:
            exact = f'"{run or word[:64]}"'
            choices = _completions(database, run or word[:64]) or _near_word(database, word)
        parts.append(f"({' OR '.join(choices) or exact})")
    return " AND ".join(parts) or '""'


def _words(text: str) -> list[tuple[str, str]]:
    return _WORD.findall(unicodedata.normalize("NFKC", text).casefold())


def _pairs(run: str) -> list[str]:
    return [first + second for first, second in itertools.pairwise(run)]


def _all(terms: Iterable[str]) -> str:
    return " AND ".join(f'"{term}"' for term in terms)


def _spellings(terms: Iterable[str]) -> list[tuple[int, str]]:
    """Numbers, hashes and pairs are filed under length 0, out of the way of the hunt for typos."""
    return [(len(term) if _SPELLING.fullmatch(term) else 0, term) for term in terms]


def _completions(database: sqlite3.Connection, start: str) -> list[str]:
    """Spelled out if they are few: the index streams whole terms, but reads all of a prefix's matches."""
    lengths = ", ".join(map(str, range(26)))
    rows = database.execute(
        f"SELECT word FROM spellings WHERE length IN ({lengths}) AND word BETWEEN ? AND ? LIMIT ?",
        (start, f"{start}\U0010ffff", _SPELLED_OUT + 1),
    ).fetchall()
    return [f'"{start}"*'] if len(rows) > _SPELLED_OUT else [f'"{word}"' for (word,) in rows]


def _take(database: sqlite3.Connection, row: int | None) -> set[str]:
    found = database.execute("SELECT terms FROM search WHERE rowid = ?", (row,)).fetchone()
    database.execute("DELETE FROM search WHERE rowid = ?", (row,))
    return set(found[0].split()) if found else set()


def _matches(database: sqlite3.Connection, match: str) -> bool:
    return bool(database.execute("SELECT 1 FROM search WHERE search MATCH ? LIMIT 1", (match,)).fetchone())


def _near_run(run: str) -> list[str]:
    """The run with any one character wrong, or one missing."""
    run = run[:_ALTERNATIVES]
    without = ([*_pairs(run[:index]), *_pairs(run[index + 1 :])] for index in range(len(run)))
    return [f"({_all(pairs)})" for pairs in without] if len(run) > 3 else []


def _near_word(database: sqlite3.Connection, word: str) -> list[str]:
    if len(word) < 4 or not _SPELLING.fullmatch(word):
        return []
    from rapidfuzz import process  # only a typo pays for the import
    from rapidfuzz.distance import OSA

    edits = 1 if len(word) < 7 else 2
    (known,) = database.execute(
        "SELECT group_concat(word, ' ') FROM spellings WHERE length BETWEEN ? AND ?",
        (len(word) - edits, len(word) + edits),
    ).fetchone()
    found = process.extract(
        word, (known or "").split(), scorer=OSA.distance, score_cutoff=edits, limit=_ALTERNATIVES
    )
    if found:
        return [f'"{spelling}"' for spelling, distance, _ in found if distance == found[0][1]]
    longer = database.execute(
        "SELECT word FROM spellings WHERE length > ? AND instr(word, ?) LIMIT ?",
        (len(word), word, _ALTERNATIVES),
    )
    return [f'"{spelling}"' for (spelling,) in longer]
