"""Detection of struck-out words on a scanned page."""

import numpy as np

from engines.layout.boxes import Mask, heights, widths
from engines.ocr.page.ink import Ink
from engines.ocr.pixels import crop

# The share of a row of pixels that is ink where a line crosses the whole component.
_MIN_LINE_COVERAGE = 0.97
_MAX_LINE_THICKNESS_X_HEIGHTS = 0.55


def find_struck_components(ink: Ink) -> Mask:
    """Return a mask over `ink.writing.boxes` that marks the struck-out words.

    A strikethrough joins the letters that it crosses, so only wide components are examined.
    """
    boxes, x_height = ink.writing.boxes, ink.writing.unit
    w, h = widths(boxes), heights(boxes)
    struck = np.zeros(len(boxes), dtype=bool)
    for n in np.flatnonzero(
        (w > 2.4 * x_height) & (w > 1.6 * h) & (h > 0.8 * x_height) & (h < 3.2 * x_height)
    ):
        struck[n] = _is_struck(crop(ink.picture, boxes[n]) <= ink.threshold, x_height)
    return struck


def _is_struck(component: Mask, x_height: float) -> bool:
    """Return whether a horizontal line runs through the middle of a component's letters."""
    # Rows of pixels are taken in pairs, because a slightly slanted line wanders between two.
    coverage = (component[1:] | component[:-1]).mean(axis=1)
    line_rows = np.flatnonzero(coverage > _MIN_LINE_COVERAGE)
    if not len(line_rows) or line_rows[-1] - line_rows[0] > _MAX_LINE_THICKNESS_X_HEIGHTS * x_height:
        return False
    # Touching serifs also make a line, but it is at the baseline, or is thin and broken or near an edge.
    height_above, height_below = (line_rows[0] + 1) / x_height, (len(coverage) - line_rows[-1]) / x_height
    is_thin = len(line_rows) <= (2 if component.shape[1] < 4 * x_height else 1)
    if height_below < 0.25 or (is_thin and (coverage.max() < 1 or min(height_above, height_below) < 0.3)):
        return False
    clearance = max(round(0.12 * x_height), 1)
    above, below = line_rows[0] - clearance, line_rows[-1] + 1 + clearance
    if above < 0 or below >= len(component):
        return False
    # A strikethrough has strokes on both sides. An underline or a row of serifs has them only above.
    min_strokes = max(3, component.shape[1] / (1.6 * x_height))
    return all(_count_strokes(component[y]) >= min_strokes for y in (above, below))


def _count_strokes(pixels: Mask) -> int:
    """Count the runs of ink in one row of pixels."""
    return int(pixels[0] + (pixels[1:] & ~pixels[:-1]).sum())
