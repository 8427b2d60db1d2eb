"""The height and the slant of the hand in which a sheet's reference numerals are lettered."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from engines.figures.sheets.components import Components
from engines.figures.sheets.text_runs import TextRun
from engines.layout.boxes import enclosing_box, heights
from engines.ocr.pixels import Grey

_SAMPLE = re.compile(r"\W*(?:[A-Z]?\d{2,4}[a-z]?|[2-9ABD-HKMNP-R])\W*")
"""A pattern for a numeral or a letter that OCR is unlikely to have read from the lines of a drawing."""
_MIN_SAMPLE_CONFIDENCE = 0.9
_MAX_SAMPLES = 12
_MIN_HEIGHT_UNITS = 0.4
_USUAL_HEIGHT_UNITS = 0.9
_SLANTS = np.arange(0, 0.85, 0.1)


@dataclass(frozen=True)
class Lettering:
    """The style of a sheet's numerals."""

    height: float
    """The height of a digit, in pixels."""
    slant: float
    """How far an upright stroke leans to the right, as a share of its height."""

    @classmethod
    def measure(cls, components: Components, runs: Sequence[TextRun]) -> Lettering:
        """Measure the numerals that OCR read confidently. Without any, assume upright ones of usual size."""
        tall = heights(components.boxes)
        samples = [
            run
            for run in runs
            if not run.turns
            and run.reading.confidence >= _MIN_SAMPLE_CONFIDENCE
            and _SAMPLE.fullmatch(run.text)
        ]
        samples.sort(key=lambda run: -len(run.text))
        sizes, sharpness = [], np.zeros(len(_SLANTS))
        for run in samples[:_MAX_SAMPLES]:
            own = components.within(run.box, 0.9) & (tall > _MIN_HEIGHT_UNITS * components.unit)
            if own.any():
                sizes.append(np.median(tall[own]))
                ink = own[components.ids_in(enclosing_box(components.boxes[own]))].astype(np.uint8)
                # Ink gathers in the fewest columns when its strokes stand upright.
                columns = (deslanted(ink, slant, 0).sum(axis=0, dtype=np.float64) for slant in _SLANTS)
                sharpness += np.array([each @ each for each in columns]) / (float(ink.sum()) * len(ink))
        if not sizes:
            return cls(_USUAL_HEIGHT_UNITS * components.unit, 0.0)
        return cls(float(np.median(sizes)), float(_SLANTS[sharpness.argmax()]))


def deslanted(picture: Grey, slant: float, background: int) -> Grey:
    """Return a picture sheared so that strokes which lean to the right by `slant` stand upright."""
    height, width = picture.shape
    shear = np.array([[1, slant, 0], [0, 1, 0]], np.float32)
    size = (width + round(slant * height), height)
    return np.asarray(cv2.warpAffine(picture, shear, size, borderValue=(background,)), np.uint8)
