"""Finding marks that were erased along with a figure's label, but are no part of it.

OCR can take a stroke beside "FIG. 3" for a 1. The other picture's label shows that it is not.
"""

from collections.abc import Iterator
from itertools import product

import cv2
import numpy as np

from engines.figures.artwork import LabelInk
from engines.figures.comparing.findings import Spot
from engines.figures.comparing.pair import Pair, Side
from engines.figures.pixels import (
    Pixels,
    Rect,
    blur_to_bytes,
    find_components,
    inverse,
    scale_and_shift,
    threshold,
)

_MIN_INK_DARKNESS = 64
_GLYPH_MARGIN_PX = 3
_MAX_GLYPH_OFFSET = 0.2
"""How far a letter may be from its counterpart in the other label, as a share of the label's height."""
_MIN_MATCH_CORRELATION = 0.7
_MIN_MARK_SIZE = 0.3
"""The size of the smallest mark, as a share of the label's height. Less is a full stop or dust."""
_MIN_UNDERLINE_LENGTH = 0.5
"""The length of the shortest underline, as a share of the label's length."""


def find_marks_in_labels(pair: Pair) -> Iterator[Spot]:
    """Yield the marks that one label has in addition to all the lettering of the other.

    Labels that are lettered differently yield nothing. Nor does one that is known to be the longer, as
    "FIG. 3A" is than "FIG. 3".
    """
    for side, other in (pair.sides, pair.sides[::-1]):
        text, other_text = side.artwork.specimen.label, other.artwork.specimen.label
        if text and other_text and len(text) > len(other_text):
            continue
        for label, other_label in product(side.artwork.labels, other.artwork.labels):
            (ink, frame), (other_ink, _) = _resample(label, side), _resample(other_label, other)
            for mark in _added_marks(ink, other_ink):
                yield Spot(mark.area, mark.shifted(frame.x0, frame.y0))


def _resample(label: LabelInk, side: Side) -> tuple[Pixels, Rect]:
    """Return a label's ink at the scale and angle of the shared view, and the region that it covers there."""
    frame = label.region.transformed(inverse(side.matrix)).grown(_GLYPH_MARGIN_PX)
    to_picture = side.matrix @ scale_and_shift(1, 1, frame.x0, frame.y0)
    return label.view(to_picture, round(frame.width), round(frame.height)), frame


def _added_marks(ink: Pixels, lettering: Pixels) -> list[Rect]:
    """Return the marks that `ink` has besides `lettering`, or none if it does not contain that lettering."""
    margin = min(lettering.shape) // 2
    padded = np.pad(ink, margin)
    if not lettering.any() or any(np.greater(lettering.shape, padded.shape)):
        return []
    soft, soft_lettering = blur_to_bytes(padded, 1.5), blur_to_bytes(lettering, 1.5)
    _, _, _, (x, y) = cv2.minMaxLoc(cv2.matchTemplate(soft, soft_lettering, cv2.TM_CCORR))
    height, length = sorted(np.subtract(lettering.shape, 2 * _GLYPH_MARGIN_PX).tolist())
    marks = threshold(padded, _MIN_INK_DARKNESS)
    components = cv2.connectedComponents(marks)[1]
    for glyph, _ in find_components(threshold(lettering, _MIN_INK_DARKNESS)):
        if glyph.longer_side >= _MIN_MARK_SIZE * height and not _are_alike(
            soft_lettering[glyph.slices], soft[glyph.shifted(x, y).slices]
        ):
            return []
        place = glyph.shifted(x, y)
        reach = place.grown(max(_GLYPH_MARGIN_PX, _MAX_GLYPH_OFFSET * height)).slices
        marks[reach][np.isin(components[reach], components[place.slices])] = 0
    return [
        mark.shifted(-margin, -margin)
        for mark, _ in find_components(marks)
        if mark.longer_side >= _MIN_MARK_SIZE * height and not _is_underline(mark, height, length)
    ]


def _are_alike(glyph: Pixels, other: Pixels) -> bool:
    return float(cv2.matchTemplate(glyph, other, cv2.TM_CCORR_NORMED)[0, 0]) >= _MIN_MATCH_CORRELATION


def _is_underline(mark: Rect, height: float, length: float) -> bool:
    is_thin = min(mark.width, mark.height) < _MIN_MARK_SIZE * height
    return is_thin and mark.longer_side > _MIN_UNDERLINE_LENGTH * length
