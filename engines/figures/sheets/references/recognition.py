"""Recognition of one picture of a reference sign, which gives all its likely readings."""

import string
import unicodedata
from collections import defaultdict

import cv2
import numpy as np

from domain.documents.content import Guess
from engines.figures.sheets.references.lettering import deslanted
from engines.ocr import OcrEngine, Step
from engines.ocr.pixels import Grey, padded
from engines.ocr.rereading.alternatives import likeliest_readings

_ALPHABET = frozenset(string.digits + string.ascii_letters + "'")
_LOOKALIKES = {"/": "1", "|": "1", "’": "'", "‘": "'", "′": "'", "`": "'"}
_MAX_INK_BRIGHTNESS = 0.8
# The recogniser is at its best on numerals that are nearly upright and closely cropped. With a little
# squeezing, the default engine uses its faster model, which reads them as well.
_DESLANTED_SHARE = 0.8
_MARGIN = 0.1
_SQUEEZE = 0.83


def read_sign(picture: Grey, slant: float, paper: int, engine: OcrEngine) -> list[Guess]:
    """Return the likely readings of a sign, the likeliest first. `paper` is the background's brightness."""
    upright = deslanted(picture, _DESLANTED_SHARE * slant, paper)
    x, y, width, height = cv2.boundingRect((upright < _MAX_INK_BRIGHTNESS * paper).astype(np.uint8))
    if not height:
        return []
    margin = max(round(_MARGIN * height), 1)
    reading = engine.read_options(
        padded(upright[y : y + height, x : x + width], margin, 2 * margin), _SQUEEZE
    )
    return [Guess(*each) for each in likeliest_readings(map(in_sign_alphabet, reading.steps)).items()]


def in_sign_alphabet(step: Step) -> Step:
    """Return a step whose options are only digits, Latin letters, the prime and the blank.

    Accents are ignored. So is punctuation, which is what the end of a lead line is read as.
    """
    options: defaultdict[str, float] = defaultdict(float)
    for character, probability in step.options:
        plain = _LOOKALIKES.get(character) or unicodedata.normalize("NFKD", character)[:1]
        if plain in _ALPHABET:
            options[plain] += probability
        elif not character.isalnum():
            options[""] += probability
    return step._replace(options=tuple(options.items()))
