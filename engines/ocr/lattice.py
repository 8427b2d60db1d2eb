"""The recogniser's probabilities for all the Latin characters along a line, not only for the likeliest."""

import string
import unicodedata
from functools import cache
from typing import NamedTuple

import numpy as np

from engines.layout.boxes import Numbers
from engines.ocr import OcrEngine, Reading
from engines.ocr.pixels import Grey

ALPHABET = string.digits + string.ascii_letters + string.punctuation + " ªº°·—"


class Lattice(NamedTuple):
    """The steps of a line from left to right. A character takes up one step."""

    probabilities: Numbers
    """A row for each step: the probability of no character, and then of each in `ALPHABET`."""
    places: Numbers
    """The centre of each step, as a fraction of the line's width."""


def read_lattice(picture: Grey, engine: OcrEngine, squeeze: float = 1.0) -> Lattice:
    """Recognise one upright line. With an engine that gives only its best text, that is all there is."""
    reading = engine.read_options(picture, squeeze)
    if not reading.steps:
        return as_lattice(reading)
    probabilities = np.zeros((len(reading.steps), len(ALPHABET) + 1))
    for row, step in zip(probabilities, reading.steps, strict=True):
        for character, probability in step.options:
            row[_column(character)] += probability
    best = probabilities.argmax(axis=1)
    # CTC may hold a character for several steps. Each blank is kept, since a faint character may be there.
    starts = np.flatnonzero((best == 0) | (best != np.r_[-1, best[:-1]]))
    lengths = np.diff(np.r_[starts, len(best)])
    places = np.add.reduceat([step.place for step in reading.steps], starts)
    return Lattice(np.add.reduceat(probabilities, starts) / lengths[:, None], places / lengths)


def as_lattice(reading: Reading) -> Lattice:
    """Return the lattice of a finished reading."""
    count = len(reading.text)
    probabilities = np.zeros((count, len(ALPHABET) + 1))
    probabilities[np.arange(count), [_column(each) for each in reading.text]] = 1
    return Lattice(probabilities, np.array(reading.places or (np.arange(count) + 0.5) / max(count, 1)))


@cache
def _column(character: str) -> int:
    """Return a character's column in a lattice. Accents are ignored, and other scripts count as "#"."""
    if not character:
        return 0
    plain = character if character in ALPHABET else unicodedata.normalize("NFKD", character)[0]
    return ALPHABET.index(plain if plain in ALPHABET else "#") + 1
