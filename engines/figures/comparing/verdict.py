"""Turns what differs between two pictures into their similarity."""

import cv2
import numpy as np

from domain.content import OcrName
from domain.likeness import Comparison, Difference
from engines.figures.artwork import load_artwork
from engines.figures.comparing.alignment import align
from engines.figures.planes import Rect, above, dilated, placing
from engines.figures.specimen import Specimen


def compare_specimens(specimen: Specimen, other_specimen: Specimen, ocr: OcrName) -> Comparison:
    one, other = load_artwork(specimen), load_artwork(other_specimen)
    matrix = align(one, other)
    if matrix is None:
        return Comparison(0.0, one.medium)
    (height, width), (down, across) = one.pixels.shape[:2], other.pixels.shape[:2]
    a, b = one.shade.pixels, other.shade.view(matrix, width, height)
    stray = above(np.maximum(cv2.subtract(a, dilated(b, 2)), cv2.subtract(b, dilated(a, 2))), 100)
    share = np.count_nonzero(stray) / max(np.count_nonzero(a > 100), 1)
    alignment = tuple((placing(1 / across, 1 / down) @ matrix @ placing(width, height))[:2].ravel().tolist())
    if np.count_nonzero(stray) < 12:
        return Comparison(1.0, one.medium, alignment)
    rect = Rect.around(stray)
    difference = Difference(rect.as_box(a), rect.mapped(matrix).as_box(other.pixels))
    return Comparison(max(0.94 - float(share), 0), one.medium, alignment, (difference,))
