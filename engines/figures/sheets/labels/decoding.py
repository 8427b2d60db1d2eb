"""Scoring of "Fig" and of each possible figure number against the recogniser's output for a line.

The likeliest text of an ornate label is often nonsense, such as "Thio.1Z". So the question is turned round:
how well does each label that could be there explain the probabilities of the characters?
"""

import re
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np

from domain.figures.labels import ROMAN_NUMERALS
from engines.layout.boxes import Indices, Numbers
from engines.ocr.lattice import ALPHABET, Lattice

_GAP, _JOINT = " ", "+"
_PUNCTUATION = " .,:;_-—=~·'\"`^*()[]"
_BREAK_IN_NUMBER = 0.15
"""The likelihood of a space or a punctuation mark between two digits of a number."""
# How likely each symbol is to be read as each of some characters. Small letters are those of "figure".
_LOOKALIKES = {
    _GAP: {_PUNCTUATION: 1.0},
    _JOINT: {_PUNCTUATION: _BREAK_IN_NUMBER},
    "f": {"Ff": 1.0, "ETHJ": 0.3, "PStRAK": 0.1, "7ILZVGCXYNMDBhlr5": 0.03},
    "i": {"iI": 1.0, "1l|/!": 0.5, "rzZujtxTL": 0.2, "ecvnaEJ27": 0.05},
    "g": {"gG": 1.0, "q": 0.5, "9y6oOCcQ": 0.15, "EBSsepjad85": 0.07},
    "u": {"uU": 1.0, "nvVaL": 0.2},
    "r": {"rR": 1.0, "nvzPE": 0.2},
    "e": {"eE": 1.0, "cFo": 0.2},
    "0": {"OoQD": 0.6, "°º": 0.1},
    "1": {"Il|/!": 0.7, "iLJ]": 0.2, "A": 0.1, "7tT": 0.04},
    "2": {"Zz": 0.6, "RQe?E": 0.1},
    "3": {"BJ": 0.05, "5S8E": 0.02},
    "4": {"AH": 0.1, "+yqt": 0.05},
    "5": {"Ss": 0.5, "63JE": 0.02},
    "6": {"Gb": 0.4, "CEBo": 0.05},
    "7": {"TZY?": 0.15, "1/>": 0.03},
    "8": {"B&": 0.3, "Sg": 0.05},
    "9": {"gq": 0.4, "Sy": 0.05},
    # A small raised letter with a dot or a dash under it resembles many signs.
    "A": {"ª": 1.0, "º°%@": 0.4, "oqd*": 0.15, "4Rre29": 0.03},
    "B": {"86": 0.1, "h3": 0.03},
    "C": {"eG": 0.1},
    "D": {"O0a": 0.05},
    "I": {"1l|/": 0.3},
}
_STRAY_CHARACTER = 0.02
"""The likelihood that the recogniser reads a character where there is none, as in a flourish."""
_LOST_CHARACTER = 0.001
"""The likelihood that it reads a character as one that is nothing like it, or not at all."""
_LEADING_CHARACTER = 0.3
"""The likelihood of a character before "Fig", which may be a flourish or a numeral of the drawing."""
_WHOLE_WORD_FACTOR = 15
"""The factor on the likelihood of "Figure", since six letters are much less often there by chance."""
_MIN_LIKELIHOOD = 2 * _LOST_CHARACTER
_ROMAN_NUMERAL = 0.2
_SOFTENING = 0.9
"""The power to which probabilities are raised, since the recogniser is too sure of unfamiliar lettering."""
_ANY_LABELS = tuple(f"{number}{letter}" for number in range(1, 100) for letter in ("", *"ABCDEFGH"))


class SpottedPrefix(NamedTuple):
    """The part of a line that best reads as "Fig" or "Figure". Places are fractions of the line's width."""

    likelihood: float
    """From 0 to 1, which is for a line that plainly has the word."""
    first: float
    """The centre of its first letter."""
    last: float
    """The centre of its last letter."""
    following: float | None
    """The centre of the next letter or digit, if there is one."""


def spot_prefix(lattice: Lattice) -> SpottedPrefix:
    """Find the part of a line that is most like "Fig" or "Figure"."""
    steps = _Steps(lattice)
    short, long = _spot(steps, "fig"), _spot(steps, "figure")
    if long.likelihood < _STRAY_CHARACTER * short.likelihood:
        return short
    return long._replace(likelihood=min(max(_WHOLE_WORD_FACTOR * long.likelihood, short.likelihood), 1.0))


def score_labels(lattice: Lattice, start: float, announced: Sequence[str]) -> dict[str, float]:
    """Return the likelihood, from 0 to 1, that the line holds each label, beyond the place `start`.

    The `announced` labels are tried as well as all ordinary ones, and are not favoured. Labels that explain
    nothing of the line are left out.
    """
    steps = _Steps(lattice, start)
    if not len(steps.gap):
        return {}
    scores: dict[str, float] = {}
    for labels, weights, symbols, spellings in _spellings(tuple(announced)):
        emitted = np.array([steps.of(symbol) for symbol in symbols])
        reached = np.r_[0, steps.gap.cumsum()][None]
        for at, column in enumerate(spellings.T, 1):
            gap = steps.gap
            if at < spellings.shape[1]:
                is_digit = np.array([symbol.isdigit() for symbol in symbols])[spellings[:, at], None]
                gap = np.where(is_digit, steps.joint, steps.gap)
            reached = _skip(reached[:, :-1] + emitted[column], gap)
        likelihoods = np.exp(reached[:, -1]) * weights
        for n in np.flatnonzero(likelihoods > _MIN_LIKELIHOOD).tolist():
            scores[labels[n]] = max(scores.get(labels[n], 0.0), float(likelihoods[n]))
    return scores


class _Steps:
    """A lattice's log likelihoods."""

    def __init__(self, lattice: Lattice, start: float = -1.0) -> None:
        kept = lattice.places > start
        self._softened = lattice.probabilities[kept] ** _SOFTENING
        self.places = lattice.places[kept]
        self.gap = self.of(_GAP, _STRAY_CHARACTER)
        self.joint = self.of(_JOINT, _STRAY_CHARACTER)

    def of(self, symbol: str, floor: float = _LOST_CHARACTER) -> Numbers:
        return np.asarray(np.log(np.clip(self._softened @ _weights(symbol), floor, 1)))


def _spot(steps: _Steps, word: str) -> SpottedPrefix:
    """Find the part of a line that is most like a word."""
    if len(steps.gap) < len(word):
        return SpottedPrefix(0.0, 0.0, 0.0, None)
    reached, ends = np.r_[0, np.maximum(steps.gap, np.log(_LEADING_CHARACTER)).cumsum()], []
    for letter in word:
        ends.append(reached[:-1] + steps.of(letter))
        reached = _skip(ends[-1], steps.gap)
    last = first = int(ends[-1].argmax())
    for end in reversed(ends[:-1]):
        first = int((end - steps.gap.cumsum())[:first].argmax())
    later = steps.places[last + 1 :][steps.gap[last + 1 :] < np.log(0.5)]
    following = float(later[0]) if len(later) else None
    return SpottedPrefix(
        float(np.exp(ends[-1][last])), float(steps.places[first]), float(steps.places[last]), following
    )


def _skip(ends: Numbers, gap: Numbers) -> Numbers:
    """Return the best score with which each step is reached after a character and any gap behind it.

    `ends` has the score of the character at each step. This is one row of the Viterbi algorithm.
    """
    skipped = gap.cumsum(axis=-1)
    best = np.maximum.accumulate(ends - skipped, axis=-1) + skipped
    return np.concatenate([np.full((*best.shape[:-1], 1), -np.inf), best], axis=-1)


@cache
def _weights(symbol: str) -> Numbers:
    """Return how likely a symbol is to be read as the blank, and as each character of the alphabet."""
    alike = {symbol + symbol.lower(): 1.0} if symbol.isupper() or symbol.isdigit() else {}
    alike |= _LOOKALIKES.get(symbol, {})
    weights = [max((w for group, w in alike.items() if each in group), default=0.0) for each in ALPHABET]
    return np.array([symbol in (_GAP, _JOINT), *weights], np.float64)


class _Spellings(NamedTuple):
    """Labels that are written with the same number of characters."""

    labels: list[str]
    weights: Numbers
    symbols: list[str]
    spellings: Indices
    """A row for each label, of indexes into `symbols`."""


@lru_cache(maxsize=4)
def _spellings(announced: tuple[str, ...]) -> list[_Spellings]:
    written = list(_ways_to_write(announced))
    groups = []
    for length in sorted({len(text) for _, text, _ in written}):
        labels, texts, weights = zip(*(each for each in written if len(each[1]) == length), strict=True)
        symbols = sorted(set("".join(texts)))
        rows = np.array([[symbols.index(symbol) for symbol in text] for text in texts], np.intp)
        groups.append(_Spellings(list(labels), np.array(weights), symbols, rows))
    return groups


def _ways_to_write(announced: Sequence[str]) -> Iterator[tuple[str, str, float]]:
    """Yield each label with the letters and digits that it may be written in, and how likely those are."""
    for label in dict.fromkeys([*_ANY_LABELS, *announced]):
        if text := re.sub(r"[^0-9A-Z]", "", label):
            # The dash of "3A-1" counts as a break in its number, which this makes up for.
            yield label, text, 1 / _BREAK_IN_NUMBER if len(text) < len(label) else 1.0
    for number, text in enumerate(ROMAN_NUMERALS[1:], 2):
        yield str(number), text, _ROMAN_NUMERAL
