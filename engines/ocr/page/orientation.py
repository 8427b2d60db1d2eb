"""Detection of a scanned page's orientation: upright, sideways or upside down."""

import numpy as np

from engines.layout.boxes import Boxes, centre_xs, centre_ys, enclosing_box, heights, widths
from engines.layout.order import Pieces
from engines.ocr import OcrEngine
from engines.ocr.page.ink import MIN_LETTER_X_HEIGHTS, Ink
from engines.ocr.pixels import Grey, crop

_MIN_LETTERS = 15
_MAX_SAMPLES = 3
_MIN_CONFIDENCE_TO_TURN = 0.9
# Text that reads this well as it stands is not tried upside down.
_SURELY_UPRIGHT_CONFIDENCE = 0.97
_MIN_CONFIDENCE_GAIN_TO_INVERT = 0.05
_MIN_VERTICAL_NEIGHBOUR_SHARE = 0.7


def detect_orientation(ink: Ink, engine: OcrEngine, may_be_inverted: bool) -> int:
    """Return the clockwise rotation, in degrees, that makes the page upright, or 0 if that is unclear.

    If the text is already horizontal, a rotation of 180 is considered only if `may_be_inverted`.
    """
    boxes, x_height = ink.writing.boxes, ink.writing.unit
    letters = boxes[np.maximum(widths(boxes), heights(boxes)) > MIN_LETTER_X_HEIGHTS * x_height]
    if len(letters) < _MIN_LETTERS:
        return 0
    picture, turn = ink.picture, 0
    if _is_text_vertical(letters):
        picture, turn, height = np.rot90(picture, -1), 90, len(picture)
        letters = np.column_stack(
            [height - letters[:, 3], letters[:, 0], height - letters[:, 1], letters[:, 2]]
        )
        x_height = float(np.percentile(heights(letters), 35))
    elif not may_be_inverted:
        return 0
    patches = _crop_samples(picture, Pieces(letters, x_height, picture.shape[1]))
    if not patches or (
        not turn
        and all(_mean_confidence(engine, [patch]) > _SURELY_UPRIGHT_CONFIDENCE for patch in patches[:2])
    ):
        return 0
    upright = _mean_confidence(engine, patches)
    inverted = _mean_confidence(engine, [np.rot90(patch, 2) for patch in patches])
    if inverted > max(upright + _MIN_CONFIDENCE_GAIN_TO_INVERT, _MIN_CONFIDENCE_TO_TURN):
        return turn + 180
    return turn if upright > _MIN_CONFIDENCE_TO_TURN else 0


def _is_text_vertical(letters: Boxes) -> bool:
    """Return whether most letters have their nearest neighbour above or below them."""
    sample = letters[:: len(letters) // 200 + 1]
    dx = np.abs(centre_xs(sample)[:, None] - centre_xs(letters))
    dy = np.abs(centre_ys(sample)[:, None] - centre_ys(letters))
    distance = np.hypot(dx, dy)
    nearest = np.arange(len(sample)), np.where(distance > 0, distance, np.inf).argmin(axis=1)
    return bool((dy[nearest] > dx[nearest]).mean() > _MIN_VERTICAL_NEIGHBOUR_SHARE)


def _crop_samples(picture: Grey, pieces: Pieces) -> list[Grey]:
    """Crop the first dozen letters of each of the longest runs of text."""
    left = centre_xs(pieces.boxes) < pieces.page_width / 2
    rows = pieces.rows(np.flatnonzero(left)) + pieces.rows(np.flatnonzero(~left))
    long_runs = (run for row in rows for run in pieces.runs(row, 2) if len(run) >= 5)
    runs = sorted(long_runs, key=len)[-_MAX_SAMPLES:]
    return [crop(picture, enclosing_box(pieces.boxes[run[:12]]), margin=0.3 * pieces.unit) for run in runs]


def _mean_confidence(engine: OcrEngine, patches: list[Grey]) -> float:
    return sum(engine.read_line(patch).confidence for patch in patches) / len(patches)
