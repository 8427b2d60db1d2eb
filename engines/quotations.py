"""Finds a quotation in a text, ignoring spacing, hyphenation and case, and allowing a few OCR errors.

The text and the quotation are first folded: reduced to their letters and digits, in lower case and without
accents. If there is no exact match, a seed-and-extend search follows. Each occurrence of a seed (a short
substring of the quotation) votes for an offset at which the quotation may start. The quotation is then
aligned with the text at the offsets that have enough votes.

A word that is in doubt may stand for another, as `engines.quotation_doubts` describes.
"""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import TYPE_CHECKING

from domain.documents.citations import overlapping_spans
from domain.documents.citations.doubts import DOUBT_MARK, DoubtedWord
from engines.quotation_doubts import DoubtedText

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

_MIN_INEXACT_LETTERS = 16
_MIN_SIMILARITY = 0.9
_MIN_GUESSED_SIMILARITY = 0.75
_SEED_LETTERS = 6
_MIN_SEEDS = 8
_MAX_VOTES = 500_000
_PROBES_PER_PASS = 8
_FOLD_BATCH_CHARS = 1_000_000
_MAX_CACHED_COMPARISONS = 10_000
_MAX_WORD_CHARS = 40

_SUPERSCRIPTS = "⁰¹²³⁴-⁹⁻"
_WORD_CHAR = rf"[^\W_{_SUPERSCRIPTS}\u2e80-\U0010ffff]"  # Scripts with no spaces have no words to keep whole.
_INSIDE_WORD = rf"(?<={_WORD_CHAR})(?={_WORD_CHAR})|(?<=\d)(?=[.,]\d)|(?<=\d[.,])(?=\d)"
# Positions at which a match must not start or end. A prefix or a minus sign changes the meaning of what
# follows, and an exponent or a prime changes the number before it. A footnote mark after a word does not.
_JOINED_ON_THE_LEFT = re.compile(
    rf"{_INSIDE_WORD}|(?<={_WORD_CHAR}-)|(?<={_WORD_CHAR})(?=-)|(?<=[-−.])(?<!\w.)(?=\d)"
)
_JOINED_ON_THE_RIGHT = re.compile(
    rf"{_INSIDE_WORD}|(?<=[\d{_SUPERSCRIPTS}])(?=[{_SUPERSCRIPTS}])|(?<=\d)(?=['′’″])"
)
_SIGN = re.compile(
    rf"(?<![^\d\s])\.(?=\d)|(?<!\w)[-−–](?=\d)|(?<=\d)['′’″]"
    rf"|[<>≤≥=≠±%{_SUPERSCRIPTS}¼-¾⅐-⅞]"
)
_CANONICAL_SIGNS = str.maketrans("−–′’", "--''")


@dataclass(frozen=True, slots=True)
class QuotationMatch:
    """A match of a quotation, as a span of the text."""

    start: int
    end: int
    similarity: float
    """How alike the span and the quotation are, from 0 to 1.

    It is 1 when they have the same letters, digits and numeric signs, such as a minus or a decimal point.
    """
    verbatim: bool
    """Whether the match differs from the quotation in white space at most, and has no word in doubt."""
    verbatim_except_doubts: bool
    """Whether the match differs from the quotation at most in white space and in words that are in doubt."""


class _Folding(dict[int, str]):
    """A table for `str.translate` that folds letters and digits to plain lower case, and all else to a space.

    Each character maps to one character, so offsets do not change.
    """

    def __missing__(self, code: int) -> str:
        plain = unicodedata.normalize("NFKD", chr(code)).lower()[0]
        # Only accents are dropped: a Hangul syllable or a voiced kana is not its first part.
        self[code] = (
            (plain if plain < "\u0900" else chr(code)) if chr(code).isalnum() and plain.isalnum() else " "
        )
        return self[code]


_FOLD = _Folding()


def locate(text: str, quote: str, doubts: Sequence[DoubtedWord] = ()) -> list[QuotationMatch]:
    """Return every match of the quotation in the text, best first.

    A match covers whole words, and has a similarity of at least 0.9. Inexact matches are returned only when
    there is no exact one, and a very short quotation must have every letter and digit right.

    The exception is a match that differs only at the text's `doubts`, which may be less similar. If the
    quotation has one of their other readings, it is returned even beside exact matches.
    """
    quote = quote.replace(DOUBT_MARK, "") if doubts else quote
    folded = quote.translate(_FOLD)
    wanted = folded.replace(" ", "")
    if not wanted:
        return []
    letters, offsets = _fold_with_offsets(text)
    opening, closing = quote[: len(folded) - len(folded.lstrip())], quote[len(folded.rstrip()) :]
    with_signs = _fold_keeping_signs(quote)
    compare = lru_cache(_MAX_CACHED_COMPARISONS)(partial(_compare, with_signs, quote.split()))
    folded_doubts = _fold_doubts(doubts, offsets)

    def measure(first: int, past: int) -> QuotationMatch:
        words = _widen_to_words(text, offsets.item(first), offsets.item(past - 1) + 1)
        start, end = _widen_to_punctuation(text, *words, opening, closing)
        similarity, is_equal = compare(text[start:end])
        if not overlapping_spans(doubts, start, end):
            return QuotationMatch(start, end, similarity, is_equal, is_equal)
        spaced = DoubtedText(text, doubts, guesses=True).excerpt(start, end, _collapse_spaces)
        return QuotationMatch(start, end, similarity, False, spaced.says(" ".join(quote.split())))

    def similar(spans: Iterable[tuple[int, int]]) -> list[QuotationMatch]:
        return _best_first(find for span in spans if (find := measure(*span)).similarity >= _MIN_SIMILARITY)

    def at_doubts(*, guesses: bool) -> list[QuotationMatch]:
        spans = DoubtedText(letters, folded_doubts, guesses).occurrences(wanted)
        # The search saw neither signs nor the ends of words, so check each match with them.
        whole, finds = DoubtedText(text, doubts, guesses), (measure(*span) for span in spans)
        return _best_first(
            each
            for each in finds
            if whole.excerpt(each.start, each.end, _fold_keeping_signs).says(with_signs)
        )

    finds = similar((at, at + len(wanted)) for at in _occurrences(letters, wanted))
    exact = [find for find in finds if find.similarity == 1]
    if found := _add_new(exact, at_doubts(guesses=False)):
        return found
    if len(wanted) < _MIN_INEXACT_LETTERS:
        return finds
    guessed = [find for find in at_doubts(guesses=True) if find.similarity >= _MIN_GUESSED_SIMILARITY]
    finds = _best_first(_add_new(guessed, finds or similar(_find_inexact(letters, wanted))))
    return [find for find in finds if find.similarity == 1] or finds


def locate_slice(
    text: str, quote: str, window: slice, doubts: Sequence[DoubtedWord] = ()
) -> tuple[list[QuotationMatch], int]:
    """Return the `window` slice of the matches that `locate` finds, and the total number of matches."""
    finds = locate(text, quote, doubts)
    return finds[window], len(finds)


def _best_first(finds: Iterable[QuotationMatch]) -> list[QuotationMatch]:
    return sorted(
        set(finds),
        key=lambda it: (-it.similarity, not it.verbatim, not it.verbatim_except_doubts, it.start, it.end),
    )


def _add_new(finds: list[QuotationMatch], others: Iterable[QuotationMatch]) -> list[QuotationMatch]:
    """Return the matches, followed by those of the others that overlap none of them."""
    in_order = sorted(finds, key=lambda each: each.start)
    return [*finds, *(each for each in others if not overlapping_spans(in_order, each.start, each.end))]


def _fold_doubts(doubts: Sequence[DoubtedWord], offsets: "NDArray[np.uint32]") -> list[DoubtedWord]:
    """Return the doubts as spans of the folded text, given the offset in the text of each of its letters."""
    import numpy as np

    spans = offsets.searchsorted(np.array([each[:2] for each in doubts], offsets.dtype)).tolist()
    return [
        DoubtedWord(first, past, _fold(each.text), tuple(map(_fold, each.other_readings)))
        for each, (first, past) in zip(doubts, spans, strict=True)
    ]


def _fold(text: str) -> str:
    return text.translate(_FOLD).replace(" ", "")


def _collapse_spaces(text: str) -> str:
    return re.sub(r"\s+", " ", text)


def _fold_with_offsets(text: str) -> tuple[str, "NDArray[np.uint32]"]:
    """Return the text's letters and digits, folded, and the offset of each in the text."""
    import numpy as np

    pieces, offsets = [""], [np.empty(0, np.uint32)]
    for start in range(0, len(text), _FOLD_BATCH_CHARS):
        codes = np.frombuffer(text[start : start + _FOLD_BATCH_CHARS].encode("utf-32-le"), np.uint32)
        table = np.zeros(codes.max() + 1, np.uint32)
        table[codes] = 1
        present = np.flatnonzero(table)
        table[present] = [ord(_FOLD[code]) for code in present.tolist()]
        folded = table[codes]
        kept = np.flatnonzero(folded != ord(" "))
        pieces.append(folded[kept].tobytes().decode("utf-32-le"))
        offsets.append((kept + start).astype(np.uint32))
    return "".join(pieces), np.concatenate(offsets)


def _occurrences(text: str, part: str) -> Iterator[int]:
    """Yield each offset at which `part` occurs, overlaps included."""
    at = text.find(part)
    while at >= 0:
        yield at
        at = text.find(part, at + 1)


def _widen_to_words(text: str, start: int, end: int) -> tuple[int, int]:
    """Widen a span to whole words and numbers, so that "5 mm" does not match inside "1.5 mm"."""
    first, last = max(start - _MAX_WORD_CHARS, 0), end + _MAX_WORD_CHARS
    while start > first and _JOINED_ON_THE_LEFT.match(text, start):
        start -= 1
    while end < last and _JOINED_ON_THE_RIGHT.match(text, end):
        end += 1
    return start, end


def _fold_keeping_signs(text: str) -> str:
    """Return the text's folded letters and digits, and the signs that change the meaning of a number."""
    kept = list(text.translate(_FOLD))
    for sign in _SIGN.finditer(text):
        kept[sign.start()] = sign[0].translate(_CANONICAL_SIGNS)
    return "".join(kept).replace(" ", "")


def _find_inexact(letters: str, wanted: str) -> Iterator[tuple[int, int]]:
    """Yield the spans of `letters` that may be approximate matches of `wanted`.

    `letters` is the folded text, and `wanted` is the folded quotation.
    """
    from rapidfuzz.distance import LCSseq

    slack, min_distance = len(wanted) // 10 + 1, len(wanted) // 2
    min_shared = int(_MIN_SIMILARITY * len(wanted))
    taken = bytearray(len(letters))
    for guess in _likely_starts(letters, wanted, slack):
        start, end = max(guess, 0), min(guess + len(wanted), len(letters))
        if taken[start]:
            continue
        first, past = max(start - min_distance, 0), min(start + min_distance + 1, len(letters))
        taken[first:past] = b"\1" * (past - first)
        # One comparison rules out a place, where aligning it takes dozens.
        if LCSseq.similarity(wanted, letters[max(start - slack, 0) : end + slack], score_cutoff=min_shared):
            yield _align(letters, wanted, start, end, slack)


def _likely_starts(letters: str, wanted: str, slack: int) -> list[int]:
    """Return the offsets in `letters` at which `wanted` may start, likeliest first.

    Each occurrence of a short substring of `wanted` votes for the start that it implies. Votes within `slack`
    letters of each other support one another.
    """
    import numpy as np

    step = max(_SEED_LETTERS // 2, len(wanted) // 40)
    seeds = {
        offset: wanted[offset : offset + _SEED_LETTERS]
        for offset in range(0, len(wanted) - _SEED_LETTERS + 1, step)
    }
    counts = {offset: count for offset, seed in seeds.items() if (count := letters.count(seed))}
    votes: list[NDArray[np.int64]] = []
    for offset in sorted(counts, key=counts.__getitem__):
        # The commonest seeds cost the most and tell the least.
        if len(votes) >= _MIN_SEEDS and sum(map(len, votes)) + counts[offset] > _MAX_VOTES:
            break
        votes.append(np.fromiter(_occurrences(letters, seeds[offset]), np.int64) - offset)
    if not votes:
        return []
    sorted_votes = np.sort(np.concatenate(votes))
    places, exact = np.unique(sorted_votes, return_counts=True)
    # A lost or added letter moves the later votes a little.
    past_near = np.searchsorted(sorted_votes, places + slack, "right")
    near = past_near - np.searchsorted(sorted_votes, places - slack)
    is_supported = near >= len(votes) // _MIN_SEEDS
    starts: list[int] = places[is_supported][np.argsort(-exact[is_supported], kind="stable")].tolist()
    return starts


def _align(letters: str, wanted: str, start: int, end: int, slack: int) -> tuple[int, int]:
    """Move each end of a span, by up to `slack`, to where the span is most like `wanted`."""
    from rapidfuzz.distance import Levenshtein

    ends = range(max(end - slack, start + 1), min(end + slack, len(letters)) + 1)
    end = _find_peak(ends, lambda at: Levenshtein.normalized_similarity(wanted, letters[start:at]))
    starts = range(max(start - slack, 0), min(start + slack + 1, end))
    return _find_peak(starts, lambda at: Levenshtein.normalized_similarity(wanted, letters[at:end])), end


def _find_peak(places: range, score: Callable[[int], float]) -> int:
    """Return the place with the highest score, searching from coarse to fine.

    This assumes that the score falls steadily on both sides of that place.
    """
    while len(places) > 4 * _PROBES_PER_PASS:
        stride = len(places) // _PROBES_PER_PASS
        best = places.index(max(places[::stride], key=score))
        places = places[max(best - stride, 0) : best + stride + 1]
    return max(places, key=score)


def _widen_to_punctuation(text: str, start: int, end: int, opening: str, closing: str) -> tuple[int, int]:
    """Widen a span to include the quotation's opening and closing punctuation, where the text has it too."""
    for mark in reversed(opening):
        start -= text[start - 1 : start] == mark
    for mark in closing:
        end += text[end : end + 1] == mark
    return start, end


def _compare(folded_quote: str, words: list[str], found: str) -> tuple[float, bool]:
    """Return the similarity of `found` to the quotation, and whether `found` is verbatim.

    `folded_quote` is the quotation as `_fold_keeping_signs` gives it, and `words` are its words as typed.
    """
    from rapidfuzz.distance import Levenshtein

    return Levenshtein.normalized_similarity(folded_quote, _fold_keeping_signs(found)), found.split() == words
