"""Finds the passages, parts and figures of a document that support a claim's limitation."""

import math
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from domain.documents.citations import overlapping_spans
from domain.patents.numerals import Numeral
from domain.patents.parts import NamedPart, head_noun_stem
from domain.text.normalisation import join_first_few
from domain.text.spans import Span
from domain.text.words import content_stems, stem, tokens, words

# Claim boilerplate, which does not help to tell which passage matches.
_CLAIM_WORDS = frozenset(
    content_stems(
        "comprising including consisting plurality configured adapted arranged operable least first "
        "second third means claim claimed according respective therein thereto b c d e f ii iii iv"
    )
)
_MAX_SENTENCE_PAIR_LENGTH = 650
_MIN_SENTENCE_LENGTH = 20
_MAX_SENTENCE_LENGTH = 1500
MAX_SUPPORTING_PASSAGES = 3
_SHORTLIST_SIZE = 100
_MAX_CANDIDATES = 16
# A passage after the first must cover this much more of the limitation's word weight, and have this cosine
# similarity to it.
_MIN_ADDED_COVERAGE = 0.12
_MIN_ADDED_SIMILARITY = 0.35
# Passages are returned only if the mean of their word coverage and the best one's cosine similarity reaches
# this. Without embeddings, the coverage alone must reach the second threshold.
_MIN_SUPPORT_SCORE = 0.45
_MIN_COVERAGE_WITHOUT_VECTORS = 0.45
# The adjustments to a passage's score: for shared word pairs, for length, and for being in the background.
_WORD_PAIR_BONUS = 0.35
_LENGTH_PENALTY = 0.15
_BACKGROUND_FACTOR = 0.8


@dataclass(frozen=True, slots=True)
class SupportingPassage:
    """A passage that supports a limitation. `shared` lists the limitation's words that occur in it."""

    span: Span
    score: float
    shared: tuple[str, ...]

    @property
    def reason(self) -> str:
        """A sentence that tells the user why the passage was proposed."""
        if not self.shared:
            return "It is close in meaning."
        return f"It has the words: {join_first_few(self.shared, 12)}."


class PassageIndex:
    """An in-memory index of one document's passages, for matching limitations against them.

    A passage here is a sentence, or two consecutive sentences of one paragraph. `background` gives the spans
    of the document's background section.
    """

    def __init__(self, text: str, sentences: Sequence[Span], background: Sequence[Span] = ()) -> None:
        self._text, self._background = text, background
        stems = {each: content_stems(text[each.start : each.end]) for each in sentences}
        self._counts = Counter(each for found in stems.values() for each in found)
        self._size = len(stems) + 1
        # A heading is no evidence, nor is a list that runs on for a column.
        self._passages = {span: found for span, found in stems.items() if _is_prose(text, span)}
        for one, other in pairwise(list(self._passages)):
            if other.end - one.start <= _MAX_SENTENCE_PAIR_LENGTH and text[one.end : other.start] in (
                " ",
                "",
            ):
                self._passages[Span(one.start, other.end)] = stems[one] | stems[other]

    def candidates(self, limitation: str, also: Sequence[Span] = ()) -> list[Span]:
        """Return the passages that best match a limitation's words.

        The best three passages inside each span in `also` are added, however they rank overall.
        """
        weights = self._stem_weights(limitation)
        ranked = sorted(self._passages, key=lambda span: -self._length_adjusted_coverage(span, weights))
        ranked[:_SHORTLIST_SIZE] = sorted(
            ranked[:_SHORTLIST_SIZE], key=lambda span: -self._score(span, limitation, weights)
        )
        within = (
            [each for each in ranked if start <= each.start and each.end <= end][:3] for start, end in also
        )
        return list(dict.fromkeys([*ranked[:_MAX_CANDIDATES], *(each for found in within for each in found)]))

    def choose(
        self, limitation: str, similarities: Mapping[Span, float] | None = None
    ) -> list[SupportingPassage]:
        """Return the passage that best supports a limitation, then any that cover words that it lacks.

        The list has at most `MAX_SUPPORTING_PASSAGES`, and is empty if the support is too weak.
        `similarities` maps each candidate passage to its cosine similarity with the limitation. Without it,
        passages are chosen by their words alone.
        """
        uncovered = weights = self._stem_weights(limitation)
        pool = list(similarities) if similarities else self.candidates(limitation)
        chosen: list[SupportingPassage] = []
        while pool and len(chosen) < MAX_SUPPORTING_PASSAGES:
            best = max(
                pool,
                key=lambda span: self._score(
                    span, limitation, uncovered, similarities[span] if similarities else 0
                ),
            )
            similarity = similarities[best] if similarities else 1.0
            if chosen and (
                self._coverage(best, uncovered) < _MIN_ADDED_COVERAGE or similarity < _MIN_ADDED_SIMILARITY
            ):
                break
            coverage, has = self._coverage(best, weights), self._passages[best] & weights.keys()
            shared = {each.stem: each.word for each in reversed(tokens(limitation)) if each.stem in has}
            in_order = sorted(shared, key=list(weights).index)
            score = (coverage + similarity) / 2 if similarities else coverage
            chosen.append(SupportingPassage(best, score, tuple(shared[each] for each in in_order)))
            uncovered = {each: weight for each, weight in uncovered.items() if each not in has}
            pool = [span for span in pool if span.end <= best.start or best.end <= span.start]
        covered = 1 - sum(uncovered.values()) if weights else 0
        if similarities and chosen:
            return chosen if (covered + similarities[chosen[0].span]) / 2 >= _MIN_SUPPORT_SCORE else []
        return chosen if covered >= _MIN_COVERAGE_WITHOUT_VECTORS else []

    def _stem_weights(self, limitation: str) -> dict[str, float]:
        """Return a weight for each significant stem of a limitation. The weights sum to 1.

        The rarer a stem is in the document, the more it weighs, and one that is absent weighs the most.
        """
        significant = content_stems(limitation) - _CLAIM_WORDS
        in_order = dict.fromkeys(each for word in words(limitation) if (each := stem(word)) in significant)
        rarities = {each: math.log(1 + self._size / (1 + self._counts[each])) for each in in_order}
        total = sum(rarities.values())
        return {each: rarity / total for each, rarity in rarities.items()}

    def _coverage(self, span: Span, weights: Mapping[str, float]) -> float:
        """Return the total weight of the stems that occur in a passage."""
        return sum(weight for each, weight in weights.items() if each in self._passages[span])

    def _length_adjusted_coverage(self, span: Span, weights: Mapping[str, float]) -> float:
        """Return the total weight of the stems in a passage, reduced the longer the passage is."""
        return self._coverage(span, weights) * (
            1 - _LENGTH_PENALTY * min((span.end - span.start) / _MAX_SENTENCE_PAIR_LENGTH, 3)
        )

    def _score(
        self, span: Span, limitation: str, weights: Mapping[str, float], similarity: float = 0
    ) -> float:
        """Score how well a passage supports a limitation.

        The score adds the weight of the words that they share, a bonus for shared pairs of adjacent words,
        and their cosine `similarity`. A passage in the background section scores less, since that section
        describes the work of others.
        """
        wanted = {pair for pair in _stem_pairs(limitation) if set(pair) <= weights.keys()}
        shared_pairs = len(wanted & _stem_pairs(self._text[span.start : span.end])) / max(len(wanted), 1)
        score = self._length_adjusted_coverage(span, weights) + _WORD_PAIR_BONUS * shared_pairs + similarity
        return score * (_BACKGROUND_FACTOR if overlapping_spans(self._background, *span) else 1)


def _stem_pairs(text: str) -> set[tuple[str, str]]:
    return set(pairwise(map(stem, words(text))))


def _is_prose(text: str, span: Span) -> bool:
    return (
        _MIN_SENTENCE_LENGTH <= span.end - span.start <= _MAX_SENTENCE_LENGTH
        and not text[span.start : span.end].isupper()
    )


class FigureWithParts(NamedTuple):
    """A figure that shows parts that a limitation names, with the numerals of those parts.

    `figure` is its index in the list that was passed to `figures_showing`.
    """

    figure: int
    numerals: list[Numeral]

    @property
    def names(self) -> set[str | None]:
        return {each.name for each in self.numerals}

    @property
    def reason(self) -> str:
        """A sentence that tells the user why the figure was proposed."""
        named = dict.fromkeys(f"{each.name} {each.numeral}" for each in self.numerals)
        return f"It shows {', '.join(named)}, which the limitation names."


def named_parts(limitation: str, parts: Mapping[str, NamedPart], passages: Sequence[Span]) -> list[str]:
    """Return the numeral keys of the parts that a limitation names.

    A part counts if the limitation contains its name, or the last three words of a longer name. The name's
    last word is enough if one of the supporting `passages` mentions the part. Method steps never count.
    """
    stems, in_order = content_stems(limitation) - _CLAIM_WORDS, sorted(passages)
    running = " ".join(["", *map(stem, words(limitation)), ""])

    def is_named(part: NamedPart) -> bool:
        name = [stem(word) for word in words(part.name.partition(" (")[0])]
        is_cited = any(overlapping_spans(in_order, *mention) for mention in part.mentions)
        in_full = f" {' '.join(name[-3:])} " in running and (len(name) > 1 or len(part.mentions) > 1)
        return in_full or (is_cited and head_noun_stem(part.name) in stems)

    return [key for key, part in parts.items() if head_noun_stem(part.name) != "step" and is_named(part)]


def figures_showing(keys: Collection[str], figures: Sequence[Sequence[Numeral]]) -> list[FigureWithParts]:
    """Return the figures that show any of the parts with these numeral keys, best first.

    A figure ranks higher the more of the parts it shows, and a part that few figures show counts for more.
    """
    found = [
        FigureWithParts(at, [each for each in own if each.key in keys]) for at, own in enumerate(figures)
    ]
    shown = [each for each in found if each.numerals]
    counts = Counter(name for each in shown for name in each.names)
    return sorted(shown, key=lambda each: -sum(counts[name] ** -0.5 for name in each.names))
