"""Finds a quotation in a text, whatever its spacing, hyphenation and case, and despite a few OCR slips."""

import unicodedata
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

MOST_FINDS = 50
_SHORTEST_INEXACT = 16
_LEAST_SIMILARITY = 0.9
_SEED = 6
_SEED_HITS = 500
_CANDIDATES = 20


@dataclass(frozen=True, slots=True)
class Find:
    """`similarity` is 1 when every letter and digit agrees, and `verbatim` when all but spacing does."""

    start: int
    end: int
    similarity: float
    verbatim: bool


class _Folding(dict[int, str]):
    """Each letter or digit to one plain lower-case one, and all else to a space, so that offsets hold."""

    def __missing__(self, code: int) -> str:
        plain = unicodedata.normalize("NFKD", chr(code)).lower()[0]
        # Only accents are dropped: a Hangul syllable or a voiced kana is not its first part.
        self[code] = (
            (plain if plain < "\u0900" else chr(code)) if chr(code).isalnum() and plain.isalnum() else " "
        )
        return self[code]


_FOLD = _Folding()


def locate(text: str, quote: str) -> list[Find]:
    """Best first. Inexact finds are given only when there is no exact one."""
    import numpy as np

    spaced, wanted = text.translate(_FOLD), quote.translate(_FOLD).replace(" ", "")
    if not wanted:
        return []
    letters = spaced.replace(" ", "")
    offsets = np.flatnonzero(np.frombuffer(spaced.encode("utf-32-le"), np.uint32) != ord(" "))

    def in_text(first: int, past: int) -> tuple[int, int]:
        return int(offsets[first]), int(offsets[past - 1]) + 1

    exact = (in_text(at, at + len(wanted)) for at in _occurrences(letters, wanted))
    spans = list(islice((span for span in exact if _is_whole(text, *span)), 10 * MOST_FINDS))
    if not spans and len(wanted) >= _SHORTEST_INEXACT:
        spans = [_to_words(text, *in_text(*span)) for span in _nearly(letters, wanted)]
    finds = {_find(text, quote, *span) for span in spans}
    ranked = sorted(finds, key=lambda find: (-find.similarity, not find.verbatim, find.start))
    return [find for find in ranked if find.similarity >= _LEAST_SIMILARITY][:MOST_FINDS]


def _occurrences(text: str, part: str) -> Iterator[int]:
    at = text.find(part)
    while at >= 0:
        yield at
        at = text.find(part, at + 1)


def _joined(text: str, at: int) -> bool:
    """Whether an offset falls inside a word or a number, in a script that has spaces."""
    pair = text[max(at - 1, 0) : at + 1]
    return len(pair) == 2 and pair.isalnum() and max(pair) < "\u2e80"


def _is_whole(text: str, start: int, end: int) -> bool:
    """So that "valve 10" is not found in "valve 104"."""
    return not _joined(text, start) and not _joined(text, end)


def _to_words(text: str, start: int, end: int) -> tuple[int, int]:
    while _joined(text, start):
        start -= 1
    while _joined(text, end):
        end += 1
    return start, end


def _nearly(letters: str, wanted: str) -> Iterator[tuple[int, int]]:
    """Short pieces of the quotation vote for where it starts; the best places are then aligned."""
    from rapidfuzz.distance import Levenshtein

    slack = len(wanted) // 10 + 1
    step = max(_SEED // 2, len(wanted) // 40)
    votes: Counter[int] = Counter()
    for offset in range(0, len(wanted) - _SEED + 1, step):
        votes.update(
            at - offset for at in islice(_occurrences(letters, wanted[offset : offset + _SEED]), _SEED_HITS)
        )
    tried: list[int] = []
    for guess, _ in votes.most_common():
        if len(tried) == _CANDIDATES:
            return
        if all(abs(guess - other) > len(wanted) // 2 for other in tried):
            tried.append(guess)
            start, end = max(guess, 0), min(guess + len(wanted), len(letters))
            ends = range(max(end - slack, start + 1), min(end + slack, len(letters)) + 1)
            end = max(ends, key=lambda at: Levenshtein.normalized_similarity(wanted, letters[start:at]))
            starts = range(max(start - slack, 0), min(start + slack + 1, end))
            start = max(starts, key=lambda at: Levenshtein.normalized_similarity(wanted, letters[at:end]))
            yield start, end


def _find(text: str, quote: str, start: int, end: int) -> Find:
    """Takes in the quotation's opening and closing punctuation, as far as the text has it too."""
    from rapidfuzz.distance import Levenshtein

    core = quote.translate(_FOLD)
    for mark in reversed(quote[: len(core) - len(core.lstrip())]):
        start -= text[start - 1 : start] == mark
    for mark in quote[len(core.rstrip()) :]:
        end += text[end : end + 1] == mark
    found = text[start:end]
    similarity = Levenshtein.normalized_similarity(
        core.replace(" ", ""), found.translate(_FOLD).replace(" ", "")
    )
    return Find(start, end, similarity, found.split() == quote.split())
