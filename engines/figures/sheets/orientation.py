"""Detection of a sheet's orientation from its text."""

import numpy as np

from engines.layout.boxes import Boxes, heights, widths
from engines.ocr import OcrEngine
from engines.ocr.pixels import Grey, crop

_PRIOR_VOTES = {0: 0.5, 3: 0.3, 1: 0.0, 2: -0.3}
"""The initial score of each orientation, keyed by the quarter turns that would set the sheet upright.

Patent rules require a drawing's top to be at the top or the left of the page, so those two are favoured.
"""
_MAX_BOXES_READ = 6
"""How many text boxes are read at most to choose between two orientations. For three, it is doubled."""
# Reading stops once one of two orientations leads by this score. For three, it is doubled.
_MIN_DECISIVE_LEAD = 1.2


def detect_orientation(grey: Grey, boxes: Boxes, engine: OcrEngine) -> int:
    """Return the quarter turns anticlockwise that set most of the text in `boxes` upright."""
    log_aspects = np.log(widths(boxes) / heights(boxes))
    # A lone digit is taller than it is wide, so only a clearly tall box is evidence of a sideways sheet.
    wide, tall = np.clip(log_aspects - 0.1, 0, 1).sum(), np.clip(-log_aspects - 0.35, 0, 1).sum()
    if wide > 2 * tall + 2:
        rotations, order = [0, 2], np.argsort(-log_aspects, kind="stable")
    elif tall > 2 * wide + 2:
        rotations, order = [3, 1], np.argsort(log_aspects, kind="stable")
    else:
        # Short numerals are as tall as they are wide. Long words here may be the titles of upright axes.
        rotations, order = [0, 3, 1], np.argsort(-np.minimum(widths(boxes), heights(boxes)), kind="stable")
    votes = {turns: _PRIOR_VOTES[turns] for turns in rotations}
    for box in boxes[order[: _MAX_BOXES_READ * (len(rotations) - 1)]]:
        for turns in rotations:
            votes[turns] += _legibility(np.rot90(crop(grey, box), turns), engine)
        second, first = sorted(votes.values())[-2:]
        if first - second > _MIN_DECISIVE_LEAD * (len(rotations) - 1):
            break
    return max(votes, key=lambda turns: votes[turns])


def _legibility(patch: Grey, engine: OcrEngine) -> float:
    """Return a score from 0 to 1 for how confidently a patch reads as an upright line of text."""
    height, width = patch.shape
    if height > 2 * width:
        return 0.0
    reading = engine.read_line(patch[:, : 5 * height])
    # A single character is no evidence, since an upside-down 6 reads as a 9.
    return reading.confidence**4 * (len(reading.text) > 1)
