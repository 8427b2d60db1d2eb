"""Finds a quotation in a text, whatever its spacing, hyphenation and case, and despite a few OCR slips."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice

MOST_FINDS = 50
_SHORTEST_INEXACT = 16
_LEAST_SIMILARITY = 0.9
_SEED = 6
_SEED_HITS = 500
_CANDIDATES = 20
_MOST_OCCURRENCES = 5000
_LONGEST_WORD = 40

_RAISED = "⁰¹²³⁴-⁹⁻"
_WORD = rf"[^\W_{_RAISED}\u2e80-\U0010ffff]"  # Scripts with no spaces have no words to keep whole.
_INSIDE = rf"(?<={_WORD})(?={_WORD})|(?<=\d)(?=[.,]\d)|(?<=\d[.,])(?=\d)"
# A prefix or a minus changes what follows; an exponent or a prime, the number before it. A
# footnote's mark after a word changes nothing.
_JOINED_ON_THE_LEFT = re.compile(rf"{_INSIDE}|(?<={_WORD}-)|(?<={_WORD})(?=-)|(?<=[-−.])(?<!\w.)(?=\d)")
_JOINED_ON_THE_RIGHT = re.compile(rf"{_INSIDE}|(?<=[\d{_RAISED}])(?=[{_RAISED}])|(?<=\d)(?=['′’″])")
_SIGN = re.compile(
    rf"(?<![^\d\s])\.(?=\d)|(?<!\w)[-−–](?=\d)|(?<=\d)['′’″]"
    rf"|[<>≤≥=≠±%{_RAISED}¼-¾⅐-⅞]"
)
_SAME_SIGN = str.maketrans("−–′’", "--''")


@dataclass(frozen=True, slots=True)
class Find:
    """`similarity` is 1 when all letters, digits and signs agree; `verbatim`, when all but spacing does."""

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

    def ranked(spans: Iterable[tuple[int, int]]) -> list[Find]:
        finds = {_find(text, quote, *_to_words(text, *in_text(*span))) for span in spans}
        best = sorted(finds, key=lambda find: (-find.similarity, not find.verbatim, find.start))
        return [find for find in best if find.similarity >= _LEAST_SIMILARITY]

    finds = ranked((at, at + len(wanted)) for at in islice(_occurrences(letters, wanted), _MOST_OCCURRENCES))
    if not finds and len(wanted) >= _SHORTEST_INEXACT:
        finds = ranked(_nearly(letters, wanted))
    return ([find for find in finds if find.similarity == 1] or finds)[:MOST_FINDS]


def _occurrences(text: str, part: str) -> Iterator[int]:
    at = text.find(part)
    while at >= 0:
        yield at
        at = text.find(part, at + 1)


def _to_words(text: str, start: int, end: int) -> tuple[int, int]:
    """Widens a span to whole words and numbers, so that "5 mm" is not taken from "1.5 mm"."""
    first, last = max(start - _LONGEST_WORD, 0), end + _LONGEST_WORD
    while start > first and _JOINED_ON_THE_LEFT.match(text, start):
        start -= 1
    while end < last and _JOINED_ON_THE_RIGHT.match(text, end):
        end += 1
    return start, end


def _essence(text: str) -> str:
    """Its letters and digits, and the signs that change what a number says."""
    kept = list(text.translate(_FOLD))
    for sign in _SIGN.finditer(text):
        kept[sign.start()] = sign[0].translate(_SAME_SIGN)
    return "".join(kept).replace(" ", "")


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
    similarity = Levenshtein.normalized_similarity(_essence(quote), _essence(found))
    return Find(start, end, similarity, found.split() == quote.split())
