"""Finds which way up a scanned page of writing is."""

import numpy as np

from engines.layout.boxes import Boxes, centres, heights, hull, middles, widths
from engines.layout.order import Pieces
from engines.ocr import OcrEngine
from engines.ocr.page.ink import Ink
from engines.ocr.pixels import Grey, crop

_FEWEST_LETTERS = 15
_SAMPLES = 3
_CLEAR = 0.9


def find_turn(ink: Ink, engine: OcrEngine, may_be_inverted: bool) -> int:
    """Degrees clockwise that would stand the writing upright. A page is left as it is unless that is sure."""
    boxes, unit = ink.writing.boxes, ink.writing.unit
    letters = boxes[np.maximum(widths(boxes), heights(boxes)) > 0.7 * unit]
    if len(letters) < _FEWEST_LETTERS:
        return 0
    image, turn = ink.image, 0
    if _runs_down(letters):
        image, turn, height = np.rot90(image, -1), 90, len(image)
        letters = np.column_stack(
            [height - letters[:, 3], letters[:, 0], height - letters[:, 1], letters[:, 2]]
        )
        unit = float(np.percentile(heights(letters), 35))
    elif not may_be_inverted:
        return 0
    patches = _samples(image, Pieces(letters, unit, image.shape[1]))
    if not patches or (not turn and all(_legibility(engine, [patch]) > 0.97 for patch in patches[:2])):
        return 0
    upright = _legibility(engine, patches)
    inverted = _legibility(engine, [np.rot90(patch, 2) for patch in patches])
    if inverted > max(upright + 0.05, _CLEAR):
        return turn + 180
    return turn if upright > _CLEAR else 0


def _runs_down(letters: Boxes) -> bool:
    """Whether most letters have their nearest neighbour above or below them."""
    sample = letters[:: len(letters) // 200 + 1]
    across = np.abs(centres(sample)[:, None] - centres(letters))
    down = np.abs(middles(sample)[:, None] - middles(letters))
    distance = np.hypot(across, down)
    nearest = np.arange(len(sample)), np.where(distance > 0, distance, np.inf).argmin(axis=1)
    return bool((down[nearest] > across[nearest]).mean() > 0.7)


def _samples(image: Grey, pieces: Pieces) -> list[Grey]:
    """The first dozen letters of the longest runs."""
    left = centres(pieces.boxes) < pieces.page_width / 2
    rows = pieces.rows(np.flatnonzero(left)) + pieces.rows(np.flatnonzero(~left))
    runs = sorted((run for row in rows for run in pieces.runs(row, 2) if len(run) >= 5), key=len)[-_SAMPLES:]
    return [crop(image, hull(pieces.boxes[run[:12]]), margin=0.3 * pieces.unit) for run in runs]


def _legibility(engine: OcrEngine, patches: list[Grey]) -> float:
    return sum(engine.read_line(patch).confidence for patch in patches) / len(patches)
