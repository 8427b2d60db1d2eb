"""The recogniser's probabilities for all the Latin characters along a line, not only for the likeliest."""

import string
from typing import NamedTuple, Protocol, runtime_checkable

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


@runtime_checkable
class CharacterScorer(Protocol):
    """An OCR engine that gives access to its CTC output."""

    def score_characters(self, picture: Grey, characters: str, squeeze: float = 1.0) -> Numbers:
        """Return, for each time step of a line, the probability of the blank and of each of `characters`."""


def read_lattice(picture: Grey, engine: OcrEngine, squeeze: float = 1.0) -> Lattice:
    """Recognise one upright line. With an engine that gives only its best text, that is all there is."""
    if not isinstance(engine, CharacterScorer):
        return as_lattice(engine.read_line(picture, squeeze))
    probabilities = engine.score_characters(picture, ALPHABET, squeeze).astype(np.float64)
    best = probabilities.argmax(axis=1)
    # CTC may hold a character for several steps. Each blank is kept, since a faint character may be there.
    starts = np.flatnonzero((best == 0) | (best != np.r_[-1, best[:-1]]))
    ends = np.r_[starts[1:], len(best)]
    return Lattice(
        np.add.reduceat(probabilities, starts) / (ends - starts)[:, None], (starts + ends) / 2 / len(best)
    )


def as_lattice(reading: Reading) -> Lattice:
    """Return the lattice of a finished reading. A character outside the alphabet counts as "#"."""
    count = len(reading.text)
    probabilities = np.zeros((count, len(ALPHABET) + 1))
    columns = [ALPHABET.index(each if each in ALPHABET else "#") + 1 for each in reading.text]
    probabilities[np.arange(count), columns] = 1
    return Lattice(probabilities, np.array(reading.places or (np.arange(count) + 0.5) / max(count, 1)))
