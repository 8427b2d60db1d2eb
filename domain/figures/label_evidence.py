"""Weighs the evidence for the label of a figure whose own label is doubtful or illegible.

There are three cues: what OCR read, the order of the sheets, and the figure's reference numerals.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping
from itertools import pairwise

from domain.documents.content import Picture
from domain.figures.labels import find_figure_mentions

NO_LABEL_WEIGHT = 0.01
"""The weight of leaving a figure without a label. All other weights are measured against it."""
# The weights of a label that OCR did not read first. An illegible label is as likely to be one as another.
_MIN_ALTERNATIVE_WEIGHT = 0.1
_LOOKALIKE_WEIGHT = 0.06
_INSERTION_WEIGHT = 0.04
_UNLIKE_WEIGHT = 0.002
# Groups of characters that OCR confuses with each other.
_LOOKALIKES = "1IL 17 0OD 0C 5S 8B 38 56 6G 6B 68 2Z 4A 49 CG EF"
_WEIGHT_PER_NUMERAL = 3.0
"""The factor for each of a figure's numerals that only the passages about one label have."""
_MAX_NUMERALS_COUNTED = 3
_MIN_NUMERALS_FACTOR = 0.3
_NUMERAL = re.compile(r"(?<![\w.,])\d{2,4}[a-z]?\b(?![.,]\d)")
_MAX_PASSAGE_LENGTH = 2500
_MAX_LABELS_IN_PASSAGE = 4
_MATCHING_ROUNDS = 20


class FigureNumerals:
    """The reference numerals that a text uses between a mention of each figure and the next mention."""

    def __init__(self, text: str = "") -> None:
        self._labels: defaultdict[str, set[str]] = defaultdict(set)
        for mention, following in pairwise([*find_figure_mentions(text), None]):
            assert mention
            if len(mention.labels) <= _MAX_LABELS_IN_PASSAGE:
                end = min(following.start if following else len(text), mention.end + _MAX_PASSAGE_LENGTH)
                for numeral in _NUMERAL.findall(text, mention.end, end):
                    self._labels[numeral].update(mention.labels)

    def factors(self, picture: Picture, labels: Collection[str]) -> dict[str, float]:
        """Return how much a picture's numerals speak for each label (above 1) or against it (below 1)."""
        counts: defaultdict[str, float] = defaultdict(float)
        for numeral in {each for line in picture.lines or () for each in _NUMERAL.findall(line.text)}:
            for label in (sharing := self._labels.get(numeral, set())):
                counts[label] += 1 / len(sharing)
        best = max(counts.values(), default=0.0)
        powers = {
            label: min(counts[label], _MAX_NUMERALS_COUNTED) - (best - counts[label]) for label in labels
        }
        return {
            label: max(_WEIGHT_PER_NUMERAL**power, _MIN_NUMERALS_FACTOR) for label, power in powers.items()
        }


def reading_weight(picture: Picture, label: str) -> float:
    """Return how well a label agrees with what OCR read on a picture, from 0 to 1."""
    if not picture.label:
        return NO_LABEL_WEIGHT
    if label == picture.label:
        return picture.label_confidence
    if label in picture.other_labels:
        rank = picture.other_labels.index(label)
        return max((1 - picture.label_confidence) * 0.7, _MIN_ALTERNATIVE_WEIGHT) / (rank + 1)
    if _looks_like(picture.label, label):
        return _LOOKALIKE_WEIGHT
    return _INSERTION_WEIGHT if _differs_by_one_insertion(picture.label, label) else _UNLIKE_WEIGHT


def match_probabilities(weights: Mapping[int, Mapping[str, float]]) -> dict[int, dict[str, float]]:
    """Return the probability that each picture has each label, given that no two have the same.

    `weights` has the evidence for each, by the picture's index. This is belief propagation on a bipartite
    matching: a label is worth less to one picture the more that the others need it.
    """
    free = {n: dict.fromkeys(options, 1.0) for n, options in weights.items()}
    for _ in range(_MATCHING_ROUNDS):
        claims: dict[int, dict[str, float]] = {}
        demand: Counter[str] = Counter()
        for n, options in weights.items():
            total = sum(weight * free[n][label] for label, weight in options.items())
            claims[n] = {
                label: weight / (NO_LABEL_WEIGHT + max(total - weight * free[n][label], 0))
                for label, weight in options.items()
            }
            demand.update(claims[n])
        free = {
            n: {label: 1 / (1 + demand[label] - claim) for label, claim in own.items()}
            for n, own in claims.items()
        }
    probabilities = {}
    for n, options in weights.items():
        total = NO_LABEL_WEIGHT + sum(weight * free[n][label] for label, weight in options.items())
        probabilities[n] = {label: weight * free[n][label] / total for label, weight in options.items()}
    return probabilities


def _looks_like(read: str, label: str) -> bool:
    """Return whether two labels differ only in one character that OCR confuses, as 58 and 5B do."""
    if len(read) != len(label):
        return False
    mismatches = [{one, other} for one, other in zip(read, label, strict=True) if one != other]
    return len(mismatches) == 1 and any(mismatches[0] <= set(group) for group in _LOOKALIKES.split())


def _differs_by_one_insertion(read: str, label: str) -> bool:
    """Return whether one label is the other with a character added, as when a stroke is read as a 1."""
    short, long = sorted((read, label), key=len)
    return any(long[:at] + long[at + 1 :] == short for at in range(len(long)))
