"""Reading of a hand-lettered label in two steps: where its "Fig" is, and then what number follows.

The sheet is taken to be turned so that the label is upright.
"""

from collections import Counter
from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np

from domain.figures.labels import split_label
from engines.figures.sheets.components import Components
from engines.figures.sheets.geometry import grown, share_inside
from engines.figures.sheets.labels.decoding import score_labels, spot_prefix
from engines.figures.sheets.labels.ink import Number, find_number, ink_in, on_line, prefix_ink
from engines.figures.sheets.labels.label import Label
from engines.figures.sheets.labels.retouching import after_printed_prefix, retouched, with_margin
from engines.layout.boxes import Numbers, enclosing_box
from engines.ocr import OcrEngine
from engines.ocr.lattice import read_lattice
from engines.ocr.pixels import Grey

CLEAR_PREFIX = 0.25
"""The likelihood from which a word is "Fig" on its own evidence: at most one letter is misread."""
_MIN_LEGIBLE_PREFIX = 0.01
_MIN_HOPEFUL_PREFIX = 5e-5
"""The likelihood from which a word is worth reading again, narrowed."""
_ILLEGIBLE = 0.02
"""The likelihood that a number is none of those that were tried."""
_UNANNOUNCED = 0.15
"""The factor on the likelihood of a label that the text does not announce."""
_FAR_FROM_ANNOUNCED = 0.03
"""The same, if its number is not even announced, nor the next after one that is."""
_LETTER_MISSED = 0.02
"""The factor on the likelihood of a plain number where the ink has a raised letter."""
_CHARACTER_MISSED = 0.25
"""The same for a single digit where the ink has several characters."""
_MIN_CANDIDATE_PROBABILITY = 0.04
_MAX_CANDIDATES = 5
_SURE_PROBABILITY = 0.9
_WIDE_PREFIX_ASPECT_RATIO = 2.2
"""The ratio of width to height above which "Fig" is narrowed for the recogniser."""
_MIN_PREFIX_ASPECT_RATIO = 0.7
_MAX_LINE_ASPECT_RATIO = 12


class Prefix(NamedTuple):
    """The word "Fig" of a label."""

    box: Numbers
    likelihood: float
    """How much it reads like "Fig", from 0 to 1."""

    @property
    def height(self) -> float:
        return float(self.box[3] - self.box[1])


def locate_prefix(components: Components, box: Numbers, engine: OcrEngine) -> Prefix | None:
    """Return the part of the line of text at `box` that is most like "Fig", or None if no part is."""
    own = components.within(box)
    if own.any():
        box = enclosing_box(components.boxes[own])
        # The detector's box often leaves out an ornate capital.
        reach = grown(box, 1.2 * (box[3] - box[1]), 0)
        own |= on_line(components, box) & (share_inside(components.boxes, reach) > 0.2)
        box = enclosing_box(components.boxes[own])
    line = ink_in(components, box, own) if own.any() else ink_in(components, box)
    if line.shape[1] > _MAX_LINE_ASPECT_RATIO * len(line) or not line.any():
        return None
    picture = with_margin(line)
    spotted = spot_prefix(read_lattice(picture, engine))
    if _MIN_HOPEFUL_PREFIX < spotted.likelihood < CLEAR_PREFIX:
        spotted = max(
            spotted, spot_prefix(read_lattice(picture, engine, squeeze=0.6)), key=lambda each: each.likelihood
        )
    if not spotted.likelihood:
        return None
    margin = (picture.shape[1] - line.shape[1]) / 2
    first, last = (place * picture.shape[1] - margin for place in (spotted.first, spotted.last))
    following = (
        spotted.following * picture.shape[1] - margin if spotted.following else line.shape[1] + len(line)
    )
    left = _thinnest_column(line, first - 0.9 * len(line), first - 0.25 * len(line), from_right=True)
    right = _thinnest_column(line, last + 0.1 * len(line), min(following - 0.1 * len(line), last + len(line)))
    rows = np.flatnonzero(line[:, left:right].any(axis=1))
    if len(rows) < 2 or right - left < _MIN_PREFIX_ASPECT_RATIO * (rows[-1] - rows[0]):
        return None
    return Prefix(np.array([left, rows[0], right, rows[-1] + 1]) + np.tile(box[:2], 2), spotted.likelihood)


def read_prefix(components: Components, box: Numbers, engine: OcrEngine) -> Prefix:
    """Return the word in a box, with how much it reads like "Fig"."""
    lattice = read_lattice(with_margin(prefix_ink(components, box)), engine, _squeeze(box))
    return Prefix(box, spot_prefix(lattice).likelihood)


def read_number(
    components: Components, prefix: Numbers, announced: Sequence[str], engine: OcrEngine
) -> Label:
    """Return the label whose "Fig" is in the box `prefix`, with no candidates if its number is illegible."""
    height = prefix[3] - prefix[1]
    number = find_number(components, prefix)
    box = enclosing_box(np.vstack([prefix, number.box]))
    near = components.within(grown(box, 0.25 * height, 0.1 * height), 0.8)
    own = number.components | near & components.within(prefix, 0.1)
    line = ink_in(components, box, own if number.components.any() else None)
    x0, y0 = np.round(prefix[:2] - box[:2]).astype(np.intp)
    word = prefix_ink(components, prefix)[: len(line) - y0, : line.shape[1] - x0]
    line[y0 : y0 + len(word), x0 : x0 + word.shape[1]] |= word
    likelihoods: Counter[str] = Counter()
    probabilities: dict[str, float] = {}
    for whole, alone in zip(retouched(line), retouched(number.ink), strict=True):
        for picture, squeeze in ((whole, _squeeze(prefix)), (after_printed_prefix(alone), 1.0)):
            lattice = read_lattice(with_margin(picture), engine, squeeze)
            if (spotted := spot_prefix(lattice)).likelihood >= _MIN_LEGIBLE_PREFIX:
                likelihoods.update(score_labels(lattice, spotted.last, announced))
        probabilities = _probabilities(likelihoods, announced, number)
        if max(probabilities.values(), default=0) >= _SURE_PROBABILITY:
            break
    confidence = round(max(probabilities.values(), default=0.0), 3)
    return Label(tuple(islice(probabilities, _MAX_CANDIDATES)), confidence, box, own, 0)


def _squeeze(prefix: Numbers) -> float:
    """Return the factor on the width that narrows a wide "Fig" to the proportions of print."""
    return float(min(_WIDE_PREFIX_ASPECT_RATIO * (prefix[3] - prefix[1]) / (prefix[2] - prefix[0]), 1.0))


def _probabilities(likelihoods: Counter[str], announced: Sequence[str], ink: Number) -> dict[str, float]:
    """Return the probability of each plausible label, the likeliest first."""
    numbers = {split_label(label).number for label in announced}

    def prior(label: str) -> float:
        number, suffix = split_label(label)
        shape = _LETTER_MISSED if ink.has_raised_letter and not suffix else 1
        shape *= _CHARACTER_MISSED if len(label) < min(ink.least_length, 2) else 1
        if label in announced:
            return shape
        if not announced:
            return shape * (_UNANNOUNCED if suffix and not ink.has_raised_letter else 1)
        return shape * (_UNANNOUNCED if numbers & {number, number - 1} else _FAR_FROM_ANNOUNCED)

    weighed = {label: likelihood * prior(label) for label, likelihood in likelihoods.items()}
    total = sum(weighed.values()) + _ILLEGIBLE
    ranked = sorted(weighed.items(), key=lambda each: -each[1])
    return {label: each / total for label, each in ranked if each / total >= _MIN_CANDIDATE_PROBABILITY}


def _thinnest_column(line: Grey, start: float, end: float, from_right: bool = False) -> int:
    """Return the first place between `start` and `end` with the least ink, to part two characters at."""
    ink = np.r_[0, line.sum(axis=0), 0]
    first, last = np.clip([round(start), round(max(start, end))], -1, line.shape[1])
    columns = np.arange(first, last + 1)[:: -1 if from_right else 1]
    return max(int(columns[ink[columns + 1].argmin()]), 0)
