"""Makes the two pages of an open book parallel, since each may lie on the scanner at its own angle."""

from collections.abc import Callable

import cv2
import numpy as np

from engines.layout.boxes import Boxes, centre_xs, centre_ys
from engines.layout.order import Pieces
from engines.layout.order.profile import find_middle_gap
from engines.ocr.pixels import Grey

_MIN_GAP_X_HEIGHTS = 5
_MIN_PAGE_LETTERS = 200
_MIN_DIFFERENCE_DEGREES = 0.4


def make_pages_parallel(
    picture: Grey, letters: Pieces, estimate_skew: Callable[[Boxes], float]
) -> Grey | None:
    """Return the picture with its halves turned to their mean skew, or None if they are no such pages.

    `estimate_skew` returns the skew of some letters in degrees. Each half is turned about the middle of its
    text, so that no word moves far from its place on the sheet.
    """
    height, width = picture.shape
    middle = find_middle_gap(letters, _MIN_GAP_X_HEIGHTS) if width > height else None
    if middle is None:
        return None
    on_left = centre_xs(letters.boxes) < middle
    halves = letters.boxes[on_left], letters.boxes[~on_left]
    if min(map(len, halves)) < _MIN_PAGE_LETTERS:
        return None
    left, right = map(estimate_skew, halves)
    if abs(left - right) < _MIN_DIFFERENCE_DEGREES:
        return None
    cut = round(middle)
    parts = []
    for boxes, start, end, angle in (
        (halves[0], 0, cut, left - right),
        (halves[1], cut, width, right - left),
    ):
        centre = float(centre_xs(boxes).mean()) - start, float(centre_ys(boxes).mean())
        turn = cv2.getRotationMatrix2D(centre, angle / 2, 1)
        parts.append(
            cv2.warpAffine(
                picture[:, start:end], turn, (end - start, height), borderMode=cv2.BORDER_REPLICATE
            )
        )
    return np.hstack(parts).astype(np.uint8)
