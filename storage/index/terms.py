"""Turns text into the terms that keyword search matches. Both indexes use this, so that they agree."""

import re
import sqlite3
import unicodedata
from collections.abc import Sequence
from contextlib import closing

from domain.text.words import CJK_CHARACTERS

TOKENIZER = "porter unicode61 remove_diacritics 2"

_UNSPACED_RUN = re.compile(f"[{CJK_CHARACTERS}]+")


def words_of_text(text: str) -> str:
    """Prepare a text for indexing: normalise it, and split Chinese and Japanese into words.

    Those scripts have no spaces, so each character and each pair of adjacent characters counts as a word.
    """
    return _UNSPACED_RUN.sub(lambda run: f" {' '.join([*run[0], *_pairs(run[0])])} ", _normalise(text))


def words_of_query(text: str) -> list[str]:
    """Return the distinct words of a query.

    Chinese and Japanese are split into pairs of characters only, since single characters match too much.
    """
    spaced = _UNSPACED_RUN.sub(lambda run: f" {' '.join(_pairs(run[0]) or run[0])} ", _normalise(text))
    return list(dict.fromkeys(re.findall(r"[^\W_]+", spaced)))


def stemmed(texts: Sequence[str]) -> list[str]:
    """Return each text as the space-separated stems that FTS5 would index. Weaviate has no stemmer."""
    terms: list[list[str]] = [[] for _ in texts]
    with closing(sqlite3.connect(":memory:")) as db:
        db.execute(f"CREATE VIRTUAL TABLE words USING fts5 (text, tokenize = '{TOKENIZER}')")
        db.execute("CREATE VIRTUAL TABLE terms USING fts5vocab (words, instance)")
        db.executemany("INSERT INTO words (rowid, text) VALUES (?, ?)", enumerate(texts))
        for at, term in db.execute("SELECT doc, term FROM terms ORDER BY doc, offset"):
            terms[at].append(term)
    return [" ".join(each) for each in terms]


def _pairs(run: str) -> list[str]:
    return [run[at : at + 2] for at in range(len(run) - 1)]


def _normalise(text: str) -> str:
    """Normalise ligatures and full-width forms to their plain spelling, for matching only."""
    return unicodedata.normalize("NFKC", text)
