"""Finds which way up a sheet's writing stands."""

import numpy as np

from engines.layout.boxes import Boxes, heights, widths
from engines.ocr import OcrEngine
from engines.ocr.pixels import Grey, crop

# By quarter turns anticlockwise. The rules want a sideways sheet's top on the left, and none upside down.
_HEAD_START = {0: 0.5, 3: 0.3, 1: 0.0, 2: -0.3}
_SAMPLES = 6
_DECISIVE = 1.2


def find_turns(image: Grey, boxes: Boxes, engine: OcrEngine) -> int:
    """Quarter turns anticlockwise that set most of the writing in `boxes` upright."""
    shapes = np.log(widths(boxes) / heights(boxes))
    # A lone digit is taller than it is wide, so only a clearly tall box speaks for a sideways sheet.
    wide, tall = np.clip(shapes - 0.1, 0, 1).sum(), np.clip(-shapes - 0.35, 0, 1).sum()
    if wide > 2 * tall + 2:
        ways, order = [0, 2], np.argsort(-shapes, kind="stable")
    elif tall > 2 * wide + 2:
        ways, order = [3, 1], np.argsort(shapes, kind="stable")
    else:
        # Short numerals are as tall as they are wide. Long words here may be the titles of upright axes.
        ways, order = [0, 3, 1], np.argsort(-np.minimum(widths(boxes), heights(boxes)), kind="stable")
    votes = {turns: _HEAD_START[turns] for turns in ways}
    for box in boxes[order[: _SAMPLES * (len(ways) - 1)]]:
        for turns in ways:
            votes[turns] += _legibility(np.rot90(crop(image, box), turns), engine)
        second, first = sorted(votes.values())[-2:]
        if first - second > _DECISIVE * (len(ways) - 1):
            break
    return max(votes, key=lambda turns: votes[turns])


def _legibility(patch: Grey, engine: OcrEngine) -> float:
    height, width = patch.shape
    if height > 2 * width:
        return 0.0
    reading = engine.read_line(patch[:, : 5 * height])
    # A lone 6 reads as well as a 9.
    return reading.confidence**4 * (len(reading.text) > 1)
