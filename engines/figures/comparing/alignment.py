"""Finds the affine map that lays one picture on another."""

from typing import NamedTuple

import cv2
import numpy as np

from engines.figures.artwork import Artwork
from engines.figures.planes import Matrix, blurred, by_corners, inverse, placing
from engines.figures.structure import find_frame

_QUARTER_TURN = np.array([[0, -1, 1], [1, 0, 0], [0, 0, 1]], dtype=np.float64)


class Fit(NamedTuple):
    correlation: float
    matrix: Matrix


def align(one: Artwork, other: Artwork) -> Matrix | None:
    frame, other_frame = find_frame(one), find_frame(other)
    starts = (other_frame @ np.linalg.matrix_power(_QUARTER_TURN, n) @ inverse(frame) for n in range(4))
    fit = max((_refine(one, other, start, 64) for start in starts), key=lambda fit: fit.correlation)
    for side in (160, 400):
        if fit.correlation < 0.6:
            return None
        fit = _refine(one, other, fit.matrix, side)
    return fit.matrix if fit.correlation > 0.5 else None


def _refine(one: Artwork, other: Artwork, matrix: Matrix, side: int) -> Fit:
    bounds = one.bounds.grown(one.bounds.extent / 20)
    step = bounds.extent / side
    size = round(bounds.width / step), round(bounds.height / step)
    to_one = placing(step, step, bounds.x0, bounds.y0)
    views = blurred(one.shade.view(to_one, *size), 1), blurred(other.shade.view(matrix @ to_one, *size), 1)
    until = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 15, 1e-3)
    try:
        correlation, warp = cv2.findTransformECC(
            *views, np.eye(2, 3, dtype=np.float32), cv2.MOTION_AFFINE, until
        )
    except cv2.error:
        return Fit(0, matrix)
    return Fit(correlation, matrix @ to_one @ by_corners(np.vstack([warp, [0, 0, 1]])) @ inverse(to_one))
