"""The words of a text that may have been misread, and the mark that follows them wherever they are shown."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from domain.documents.citations.spans import overlapping_spans

DOUBT_MARK = "[?]"
"""What transcribers write after an uncertain word. It has no letters, so `locate` passes over it."""
DOUBT_NOTE = f"{DOUBT_MARK} marks a word that may have been misread. Check it against the page."

_WORD = re.compile(r"\S+")


class DoubtedWord(NamedTuple):
    """A `Doubt` with its wording, so that it can be shown without loading the document's text."""

    start: int
    end: int
    text: str
    other_readings: tuple[str, ...] = ()


def mark_offsets(text: str, doubts: Sequence[DoubtedWord], start: int = 0) -> list[int]:
    """Return the offsets in `text` at which a mark goes: the end of each word that is in doubt.

    `text` is the part of the document that begins at `start`, and `doubts` are the document's, in order.
    """
    return [
        word.end()
        for doubt in overlapping_spans(doubts, start, start + len(text))
        for word in _WORD.finditer(text, max(doubt.start - start, 0), doubt.end - start)
    ]


def mark_doubts(text: str, doubts: Sequence[DoubtedWord], start: int = 0) -> str:
    """Return a part of a document's text with a mark after each word in doubt. See `mark_offsets`."""
    return insert_marks(text, mark_offsets(text, doubts, start))


def mark_value(value: str, doubts: Sequence[DoubtedWord]) -> str:
    """Mark a value that was made from words in doubt, such as a date in normal form or an entity's name.

    Each word is marked where it is in the value. If one cannot be told there, the value ends with a mark.
    """
    cuts = set()
    for doubt in doubts:
        word = re.escape(doubt.text.strip(",.;:()"))
        found = [each.end() for each in re.finditer(rf"(?<!\w){word}(?!\w)", value)] if word else []
        cuts.add(found[0] if len(found) == 1 else len(value))
    return insert_marks(value, sorted(cuts))


def insert_marks(text: str, offsets: Sequence[int]) -> str:
    """Return a text with a mark at each of these offsets, which are in order."""
    return DOUBT_MARK.join(text[start:end] for start, end in pairwise([0, *offsets, len(text)]))
