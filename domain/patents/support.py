"""Which passages, parts and figures of a document speak to a limitation."""

import math
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from domain.documents.citations import touched
from domain.patents.numerals import Numeral
from domain.patents.parts import Part, head_of
from domain.text.normalisation import first_few
from domain.text.spans import Span
from domain.text.words import content_stems, stem, tokens, words

# Every claim has these, so they say nothing of which passage fits.
_CLAIM_WORDS = frozenset(
    content_stems(
        "comprising including consisting plurality configured adapted arranged operable least first "
        "second third means claim claimed according respective therein thereto b c d e f ii iii iv"
    )
)
_LONGEST_PASSAGE = 650
_LONGEST_SENTENCE = 1500
MOST_PASSAGES = 3
_SHORTLIST = 100
_CANDIDATES = 16
# Shares of a limitation's weight, and cosines.
_FURTHER_WORDS = 0.12
_FURTHER_MEANING = 0.35
_FITS = 0.45
_IN_A_ROW = 0.35
_OF_EARLIER_WORK = 0.8
_FITS_BY_WORDS = 0.45


@dataclass(frozen=True, slots=True)
class Support:
    """`shared` are the limitation's own words that stand in the passage."""

    span: Span
    score: float
    shared: tuple[str, ...]

    @property
    def reason(self) -> str:
        if not self.shared:
            return "It is close in meaning."
        return f"It has the words: {first_few(self.shared, 12)}."


class Concordance:
    """A document's passages: each sentence, and each two in a row of one paragraph."""

    def __init__(self, text: str, sentences: Sequence[Span], background: Sequence[Span] = ()) -> None:
        self._text, self._background = text, background
        stems = {each: content_stems(text[each.start : each.end]) for each in sentences}
        self._counts = Counter(each for found in stems.values() for each in found)
        self._size = len(stems) + 1
        # A heading is no evidence, nor is a list that runs on for a column.
        self._passages = {span: found for span, found in stems.items() if _is_prose(text, span)}
        for one, other in pairwise(list(self._passages)):
            if other.end - one.start <= _LONGEST_PASSAGE and text[one.end : other.start] in (" ", ""):
                self._passages[Span(one.start, other.end)] = stems[one] | stems[other]

    def candidates(self, limitation: str, also: Sequence[Span] = ()) -> list[Span]:
        """Those with the most of its words, and the best few within each of the stretches in `also`."""
        weights = self._weights(limitation)
        ranked = sorted(self._passages, key=lambda span: -self._fit(span, weights))
        ranked[:_SHORTLIST] = sorted(
            ranked[:_SHORTLIST], key=lambda span: -self._merit(span, limitation, weights)
        )
        within = (
            [each for each in ranked if start <= each.start and each.end <= end][:3] for start, end in also
        )
        return list(dict.fromkeys([*ranked[:_CANDIDATES], *(each for found in within for each in found)]))

    def choose(self, limitation: str, meanings: Mapping[Span, float] | None = None) -> list[Support]:
        """The best, and any that add much to it; or none. `meanings` are the candidates' cosines with it."""
        left = weights = self._weights(limitation)
        pool = list(meanings) if meanings else self.candidates(limitation)
        chosen: list[Support] = []
        while pool and len(chosen) < MOST_PASSAGES:
            best = max(
                pool, key=lambda span: self._merit(span, limitation, left, meanings[span] if meanings else 0)
            )
            meaning = meanings[best] if meanings else 1.0
            if chosen and (self._share(best, left) < _FURTHER_WORDS or meaning < _FURTHER_MEANING):
                break
            share, has = self._share(best, weights), self._passages[best] & weights.keys()
            shared = {each.stem: each.word for each in reversed(tokens(limitation)) if each.stem in has}
            in_order = sorted(shared, key=list(weights).index)
            score = (share + meaning) / 2 if meanings else share
            chosen.append(Support(best, score, tuple(shared[each] for each in in_order)))
            left = {each: weight for each, weight in left.items() if each not in has}
            pool = [span for span in pool if span.end <= best.start or best.end <= span.start]
        covered = 1 - sum(left.values()) if weights else 0
        if meanings and chosen:
            return chosen if (covered + meanings[chosen[0].span]) / 2 >= _FITS else []
        return chosen if covered >= _FITS_BY_WORDS else []

    def _weights(self, limitation: str) -> dict[str, float]:
        """They sum to 1. A rare word weighs more, and one that the document lacks the most."""
        telling = content_stems(limitation) - _CLAIM_WORDS
        in_order = dict.fromkeys(each for word in words(limitation) if (each := stem(word)) in telling)
        rarities = {each: math.log(1 + self._size / (1 + self._counts[each])) for each in in_order}
        total = sum(rarities.values())
        return {each: rarity / total for each, rarity in rarities.items()}

    def _share(self, span: Span, weights: Mapping[str, float]) -> float:
        return sum(weight for each, weight in weights.items() if each in self._passages[span])

    def _fit(self, span: Span, weights: Mapping[str, float]) -> float:
        """Of two that say as much, the shorter."""
        return self._share(span, weights) * (1 - 0.15 * min((span.end - span.start) / _LONGEST_PASSAGE, 3))

    def _merit(self, span: Span, limitation: str, weights: Mapping[str, float], meaning: float = 0) -> float:
        """Its very phrases count for more; and a background, which tells of others' work, for less."""
        wanted = {pair for pair in _pairs(limitation) if set(pair) <= weights.keys()}
        in_a_row = len(wanted & _pairs(self._text[span.start : span.end])) / max(len(wanted), 1)
        merit = self._fit(span, weights) + _IN_A_ROW * in_a_row + meaning
        return merit * (_OF_EARLIER_WORK if touched(self._background, *span) else 1)


def _pairs(text: str) -> set[tuple[str, str]]:
    return set(pairwise(map(stem, words(text))))


def _is_prose(text: str, span: Span) -> bool:
    return 20 <= span.end - span.start <= _LONGEST_SENTENCE and not text[span.start : span.end].isupper()


class Showing(NamedTuple):
    """A figure, by its place in the list that was given, and those of its numerals that matter."""

    figure: int
    numerals: list[Numeral]

    @property
    def names(self) -> set[str | None]:
        return {each.name for each in self.numerals}

    @property
    def reason(self) -> str:
        named = dict.fromkeys(f"{each.name} {each.numeral}" for each in self.numerals)
        return f"It shows {', '.join(named)}, which the limitation names."


def named_parts(limitation: str, parts: Mapping[str, Part], passages: Sequence[Span]) -> list[str]:
    """The numerals of those that it names in full, or by their noun where a fitting passage has them."""
    stems, in_order = content_stems(limitation) - _CLAIM_WORDS, sorted(passages)
    running = " ".join(["", *map(stem, words(limitation)), ""])

    def is_named(part: Part) -> bool:
        name = [stem(word) for word in words(part.name)]
        is_cited = any(touched(in_order, *mention) for mention in part.mentions)
        in_full = f" {' '.join(name[-3:])} " in running and (len(name) > 1 or len(part.mentions) > 1)
        return in_full or (is_cited and head_of(part.name) in stems)

    return [key for key, part in parts.items() if head_of(part.name) != "step" and is_named(part)]


def figures_showing(keys: Collection[str], figures: Sequence[Sequence[Numeral]]) -> list[Showing]:
    """Those that show the most of the parts first. One that few figures show counts for more."""
    found = [Showing(at, [each for each in own if each.key in keys]) for at, own in enumerate(figures)]
    shown = [each for each in found if each.numerals]
    counts = Counter(name for each in shown for name in each.names)
    return sorted(shown, key=lambda each: -sum(counts[name] ** -0.5 for name in each.names))
