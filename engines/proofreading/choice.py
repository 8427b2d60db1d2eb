"""Chooses the likeliest reading of each suspect word in a run of text, and says how likely it is wrong."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import accumulate, product
from math import exp, inf
from typing import NamedTuple

from domain.documents.content import Candidate
from engines.proofreading.plausibility import (
    foreign_oddness,
    is_unremarkable,
    judge,
    parts_of,
    spelling_oddness,
)
from engines.proofreading.vocabulary import UNKNOWN_COST, Vocabulary, is_listed

# The recogniser has its own sense of spelling, so the word list gets less than a full say.
_LANGUAGE_WEIGHT = 0.7
# The log odds that a plain word is wrong, before any reader's support is counted.
_UNREAD_LOG_ODDS = -1.5
# A word counts in the vocabulary if its support exceeds that of its other readings by this much.
_MIN_COUNTED_MARGIN = 4.0
_MIN_PLAIN_MARGIN = 5.2
_RUN_TOGETHER_ADVANTAGE = 1.0
_MAX_PAIRED_CANDIDATES = 5
_COMPOUND_COST = 2.0

# Text is English if this share of the nearby words are in the English list.
_MIN_ENGLISH_SHARE = 0.62
_NEARBY_WORDS = 14


class Slot(NamedTuple):
    """One place in a run of text, and its readings. The first is the one that the text now has."""

    candidates: tuple[Candidate, ...]
    ends_line: bool = False
    """Whether a line ends here, and the next slot starts a line that continues it."""

    @classmethod
    def settled(cls, text: str, ends_line: bool = False) -> "Slot":
        return cls((Candidate(text, inf),), ends_line)

    @property
    def text(self) -> str:
        return self.candidates[0].text

    @property
    def is_settled(self) -> bool:
        return self.candidates[0].support == inf

    @property
    def is_counted(self) -> bool:
        """Whether the ink is clear enough for the word to vouch for others that are spelled like it."""
        return self.margin >= _MIN_COUNTED_MARGIN

    @property
    def margin(self) -> float:
        """How much more support the text has than any other reading."""
        first, *others = self.candidates
        return first.support - max(it.support for it in others) if others else first.support


class Verdict(NamedTuple):
    """A slot's readings with their probabilities, the likeliest first. What is left is that none is right."""

    readings: list[tuple[str, float]]
    is_english: bool

    @property
    def text(self) -> str:
        return self.readings[0][0]

    @property
    def risk(self) -> float:
        """The probability that the likeliest reading is wrong."""
        return 1 - self.readings[0][1]


class _Option(NamedTuple):
    """One reading of each slot of a unit. `spelling` is how they run on in the text."""

    texts: list[str]
    spelling: str
    support: float
    least_support: float
    cost: float
    oddness: float


def count_words(slots: Sequence[Slot], vocabulary: Vocabulary) -> None:
    """Add the clearly read words of a run of text to the vocabulary."""
    for start, end in _units(slots):
        _count(slots, start, end, vocabulary, 1)


def choose(slots: Sequence[Slot], vocabulary: Vocabulary) -> dict[int, Verdict]:
    """Return a verdict on each slot that is neither settled nor plainly right, by its index.

    `vocabulary` must have counted the slots. No word vouches for itself.
    """
    verdicts: dict[int, Verdict] = {}
    texts = [slot.text for slot in slots]
    words = [_english_words(text) for text in texts]
    judged, english = ([0, *accumulate(map(count, words))] for count in (len, sum))
    for start, end in _units(slots):
        unit = slots[start:end]
        if all(slot.is_settled for slot in unit):
            continue
        before = texts[start - 1].rpartition(" ")[2] if start else ""
        after = texts[end].partition(" ")[0] if end < len(slots) else ""
        if (
            len(unit) == 1
            and unit[0].margin > _MIN_PLAIN_MARGIN
            and is_unremarkable(texts[start], before, after)
        ):
            continue
        first, last = max(start - _NEARBY_WORDS, 0), min(end + _NEARBY_WORDS, len(slots))
        nearby_english, nearby = (it[last] - it[end] + it[start] - it[first] for it in (english, judged))
        is_english = nearby_english >= _MIN_ENGLISH_SHARE * nearby
        _count(slots, start, end, vocabulary, -1)
        shares = _weigh(unit, before, after, vocabulary if is_english else None)
        _count(slots, start, end, vocabulary, 1)
        for n, readings in enumerate(shares, start):
            texts[n] = readings[0][0]
            if not slots[n].is_settled:
                verdicts[n] = Verdict(readings, is_english)
    return verdicts


@lru_cache(maxsize=4096)
def _english_words(text: str) -> list[bool]:
    """Return, for each word of a text that shows its language, whether it is English."""
    if not text.isascii() and max(text) > "\u2e7f":
        return [False] * (len(text) // 2)
    return [is_listed(part) for part in parts_of(text) if len(part) > 1 and part.isalpha()]


def _units(slots: Sequence[Slot]) -> Iterator[tuple[int, int]]:
    """Yield the start and end of each slot, or of two together where a word may be broken over a line."""
    start = 0
    while start < len(slots):
        slot = slots[start]
        is_pair = (
            slot.ends_line and start + 1 < len(slots) and any(_is_broken(it.text) for it in slot.candidates)
        )
        yield start, start + 1 + is_pair
        start += 1 + is_pair


def _is_broken(text: str) -> bool:
    return text.endswith("-") and text[-2:-1].isalpha()


def _spellings(texts: Sequence[str]) -> list[tuple[str, float]]:
    """Return how a word, or the words on each side of a line's end, may run on, each with its extra cost."""
    if len(texts) == 2 and _is_broken(texts[0]):
        return [(texts[0][:-1] + texts[1], 0.0), (texts[0] + texts[1], _COMPOUND_COST)]
    return [(" ".join(texts), 0.0)]


def _count(slots: Sequence[Slot], start: int, end: int, vocabulary: Vocabulary, times: int) -> None:
    if all(slot.is_counted for slot in slots[start:end]):
        before = parts_of(slots[start - 1].text) if start else ()
        text, _ = _spellings([slot.text for slot in slots[start:end]])[0]
        vocabulary.add(parts_of(text), before[-1] if before else "", times)


def _weigh(
    unit: Sequence[Slot], before: str, after: str, vocabulary: Vocabulary | None
) -> list[list[tuple[str, float]]]:
    """Return the readings of each slot of a unit with their probabilities, the likeliest first.

    With no `vocabulary`, the ink alone decides.
    """
    limit = _MAX_PAIRED_CANDIDATES if len(unit) > 1 else None
    options = [
        _option(candidates, before, after, vocabulary)
        for candidates in product(*(it.candidates[:limit] for it in unit))
    ]
    scored = [(it.support - _LANGUAGE_WEIGHT * _fair_cost(it, options, vocabulary), it) for it in options]
    best, likeliest = max(scored)
    if vocabulary:
        oddness = max(likeliest.oddness, spelling_oddness(likeliest.spelling, vocabulary))
    else:
        oddness = foreign_oddness("".join(likeliest.texts))
    unread = exp(_UNREAD_LOG_ODDS + oddness - likeliest.least_support)
    total = sum(exp(score - best) for score, _ in scored) + unread
    shares: list[defaultdict[str, float]] = [defaultdict(float) for _ in unit]
    for score, option in scored:
        for share, text in zip(shares, option.texts, strict=True):
            share[text] += exp(score - best) / total
    return [sorted(share.items(), key=lambda it: -it[1]) for share in shares]


def _option(
    candidates: Sequence[Candidate], before: str, after: str, vocabulary: Vocabulary | None
) -> _Option:
    """Judge one reading of each slot of a unit, run on in the likeliest way."""
    texts = [it.text for it in candidates]
    supports = [it.support for it in candidates if it.support < inf]
    cost, oddness, spelling = 0.0, 0.0, ""
    if vocabulary:
        judged = ((judge(text, before, after, vocabulary), text, extra) for text, extra in _spellings(texts))
        cost, oddness, spelling = min((it.cost + extra, it.oddness, text) for it, text, extra in judged)
    return _Option(texts, spelling, sum(supports), min(supports), cost, oddness)


def _fair_cost(option: _Option, options: Sequence[_Option], vocabulary: Vocabulary | None) -> float:
    """Return an option's cost, raised to that of the same letters set apart if it runs them into no word.

    One unknown word would otherwise always cost less than two.
    """
    parts = parts_of(option.spelling)
    if not vocabulary or all(vocabulary.cost(part) < UNKNOWN_COST for part in parts):
        return option.cost
    others = ((it.cost, parts_of(it.spelling)) for it in options)
    apart = (cost for cost, other in others if len(other) > len(parts) and "".join(other) == "".join(parts))
    return max(option.cost, min(apart, default=0) - _RUN_TOGETHER_ADVANTAGE)
