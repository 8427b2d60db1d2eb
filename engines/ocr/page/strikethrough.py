"""Finds the words on a scan that have a line through them."""

import numpy as np

from engines.layout.boxes import Mask, heights, widths
from engines.ocr.page.ink import Ink
from engines.ocr.pixels import crop


def struck_blots(ink: Ink) -> Mask:
    """A line joins the letters that it strikes into one long blot."""
    boxes, unit = ink.writing.boxes, ink.writing.unit
    w, h = widths(boxes), heights(boxes)
    struck = np.zeros(len(boxes), dtype=bool)
    for n in np.flatnonzero((w > 2.4 * unit) & (w > 1.6 * h) & (h > 0.8 * unit) & (h < 3.2 * unit)):
        struck[n] = _is_struck(crop(ink.image, boxes[n]) <= ink.threshold, unit)
    return struck


def _is_struck(blot: Mask, unit: float) -> bool:
    # A line that is not quite level wanders between two rows of pixels.
    covered = (blot[1:] | blot[:-1]).mean(axis=1)
    solid = np.flatnonzero(covered > 0.97)
    if not len(solid) or solid[-1] - solid[0] > 0.55 * unit:
        return False
    # Serifs that touch make a line too: at the foot of the letters, or else a thin one that is not whole.
    head, foot = (solid[0] + 1) / unit, (len(covered) - solid[-1]) / unit
    is_thin = len(solid) <= (2 if blot.shape[1] < 4 * unit else 1)
    if foot < 0.25 or (is_thin and (covered.max() < 1 or min(head, foot) < 0.3)):
        return False
    clear = max(round(0.12 * unit), 1)
    above, below = solid[0] - clear, solid[-1] + 1 + clear
    if above < 0 or below >= len(blot):
        return False
    # Letters stand on both sides of a strike, but only above an underline or the serifs of worn type.
    least = max(3, blot.shape[1] / (1.6 * unit))
    return all(_strokes(blot[y]) >= least for y in (above, below))


def _strokes(pixels: Mask) -> int:
    return int(pixels[0] + (pixels[1:] & ~pixels[:-1]).sum())
