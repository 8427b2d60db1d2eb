"""Grey images as arrays."""

from collections.abc import Iterable

import cv2
import numpy as np
from numpy.typing import NDArray

Grey = NDArray[np.uint8]


def crop(image: Grey, box: Iterable[float], margin: float = 0) -> Grey:
    x0, y0, x1, y1 = box
    top, left = max(round(y0 - margin), 0), max(round(x0 - margin), 0)
    return image[top : max(round(y1 + margin), top + 1), left : max(round(x1 + margin), left + 1)]


def connected(mask: Grey) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
    """Each pixel's blot, and each blot's x, y, width, height and area. Blot 0 is the paper."""
    # On a page, this takes less than half the time of the default algorithm.
    _, ids, stats, _ = cv2.connectedComponentsWithStatsWithAlgorithm(mask, 8, cv2.CV_32S, cv2.CCL_GRANA)
    return np.asarray(ids, np.int32), np.asarray(stats, np.int32)


def padded(image: Grey, above: int, beside: int) -> Grey:
    """With margins of its own paper. NumPy's `pad` takes many times as long on a line."""
    margins = cv2.copyMakeBorder(
        image, above, above, beside, beside, cv2.BORDER_CONSTANT, value=(int(image.max()),)
    )
    return np.asarray(margins, dtype=np.uint8)


def resize(image: Grey, width: int, height: int) -> Grey:
    method = cv2.INTER_AREA if height < image.shape[0] else cv2.INTER_LINEAR
    return np.asarray(cv2.resize(image, (width, height), interpolation=method), dtype=np.uint8)
