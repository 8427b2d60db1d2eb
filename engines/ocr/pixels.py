"""Helpers for greyscale pictures, which are NumPy arrays with 0 for black and 255 for white."""

from collections.abc import Iterable

import cv2
import numpy as np
from numpy.typing import NDArray

Grey = NDArray[np.uint8]


def crop(picture: Grey, box: Iterable[float], margin: float = 0) -> Grey:
    """Return a view of the pixels in a box, enlarged by `margin` and clipped to the picture."""
    x0, y0, x1, y1 = box
    top, left = max(round(y0 - margin), 0), max(round(x0 - margin), 0)
    return picture[top : max(round(y1 + margin), top + 1), left : max(round(x1 + margin), left + 1)]


def connected_components(mask: Grey) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
    """Label the connected components of a binary mask.

    Return each pixel's label, and each label's x, y, width, height and area. Label 0 is the background.
    """
    # On a page, this takes less than half the time of the default algorithm.
    _, ids, stats, _ = cv2.connectedComponentsWithStatsWithAlgorithm(mask, 8, cv2.CV_32S, cv2.CCL_GRANA)
    return np.asarray(ids, np.int32), np.asarray(stats, np.int32)


def component_boxes(stats: NDArray[np.int32]) -> NDArray[np.float64]:
    """Return the box of each component that `connected_components` found, without the background."""
    x, y, w, h, _ = stats[1:].astype(np.float64).T
    return np.column_stack([x, y, x + w, y + h])


def dilated(mask: Grey, height: float, width: float) -> Grey:
    """Return a binary mask thickened by a rectangle of about the given size."""
    return np.asarray(cv2.dilate(mask, _kernel(height, width)), np.uint8)


def opened(mask: Grey, height: float, width: float) -> Grey:
    """Return the parts of a binary mask in which a rectangle of about the given size fits."""
    return np.asarray(cv2.morphologyEx(mask, cv2.MORPH_OPEN, _kernel(height, width)), np.uint8)


def closed(mask: Grey, height: float, width: float) -> Grey:
    """Return a binary mask with the gaps filled in which a rectangle of about the given size does not fit."""
    return np.asarray(cv2.morphologyEx(mask, cv2.MORPH_CLOSE, _kernel(height, width)), np.uint8)


def _kernel(height: float, width: float) -> Grey:
    # A side of even length would shift the result by a pixel.
    return np.ones((int(height) | 1, int(width) | 1), np.uint8)


def padded(picture: Grey, above: int, beside: int) -> Grey:
    """Return a copy of a picture with a margin around it, filled with the picture's lightest shade.

    The margin is `above` pixels at the top and at the bottom, and `beside` pixels at the left and right.
    """
    # NumPy's `pad` takes many times as long on a line of text.
    margins = cv2.copyMakeBorder(
        picture, above, above, beside, beside, cv2.BORDER_CONSTANT, value=(int(picture.max()),)
    )
    return np.asarray(margins, dtype=np.uint8)


def resize(picture: Grey, width: int, height: int) -> Grey:
    method = cv2.INTER_AREA if height < picture.shape[0] else cv2.INTER_LINEAR
    return np.asarray(cv2.resize(picture, (width, height), interpolation=method), dtype=np.uint8)
