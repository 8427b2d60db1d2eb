"""Finds the affine map that lays one picture on another."""

from collections.abc import Iterator
from typing import NamedTuple

import cv2
import numpy as np

from domain.figures.comparison import Medium
from engines.figures.artwork import Artwork
from engines.figures.planes import Field, Matrix, blurred, by_corners, inverse, placing
from engines.figures.structure import Outline

_QUARTER_TURN = np.array([[0, -1, 1], [1, 0, 0], [0, 0, 1]], dtype=np.float64)
# The sides of the views that are fitted, coarse to fine, and the correlation that each must reach.
_STAGES = ((56, 0.6), (140, 0.55), (400, 0.4))
_FINEST = 600
_CONVINCING = 0.8
_CORNERS_SIDE = 640
_LEAST_MATCHES = 16
_MOST_DISTORTION = 1.35


class Fit(NamedTuple):
    correlation: float
    matrix: Matrix
    """From the pixels of one picture to those of the other. It never mirrors."""


def align(one: Artwork, other: Artwork) -> Fit | None:
    """Whole copies are lined up by their frames. Matching corners, which is slower, is for the rest."""
    frame, other_frame = Outline(one).frame, Outline(other).frame
    starts = [other_frame @ np.linalg.matrix_power(_QUARTER_TURN, n) @ inverse(frame) for n in range(4)]
    fits = _fit(one, other, [start for start in starts if distortion(start) < 2])
    if not fits or fits[0].correlation < _CONVINCING:
        fits += _fit(one, other, list(_by_corners(one, other)))
    best = max(fits, key=lambda fit: fit.correlation, default=None)
    if best and best.correlation >= _CONVINCING and Medium.TONE in (one.medium, other.medium):
        # Tones are compared with no tolerance, so a fraction of a pixel matters.
        return Fit(best.correlation, _refine(one, other, best.matrix, _FINEST, least_gain=1e-6).matrix)
    return best


def distortion(matrix: Matrix) -> float:
    """How many times more it stretches one way than another."""
    most, least = np.linalg.svd(matrix[:2, :2], compute_uv=False)
    return float(most / least) if np.linalg.det(matrix) > 0 else np.inf


def _fit(one: Artwork, other: Artwork, starts: list[Matrix]) -> list[Fit]:
    """The best first. A runner-up is kept, since only detail tells a box from the same box upside down."""
    fits = [Fit(0, start) for start in starts]
    for side, least in _STAGES:
        fits = sorted(
            (_refine(one, other, fit.matrix, side) for fit in fits), key=lambda fit: -fit.correlation
        )
        fits = [fit for fit in fits if fit.correlation >= max(least, fits[0].correlation - 0.1)]
    return fits


def _refine(one: Artwork, other: Artwork, matrix: Matrix, side: int, least_gain: float = 1e-3) -> Fit:
    bounds = one.bounds.grown(one.bounds.extent / 20 if one.medium is Medium.INK else -_rim(one))
    step = (bounds.width * bounds.height) ** 0.5 / side
    size = max(round(bounds.width / step), 4), max(round(bounds.height / step), 4)
    to_one = placing(step, step, bounds.x0, bounds.y0)
    view, other_view = _soft_view(one, to_one, size), _soft_view(other, matrix @ to_one, size)
    until = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 12, least_gain)
    still = np.eye(2, 3, dtype=np.float32)
    try:
        correlation, warp = cv2.findTransformECC(view, other_view, still, cv2.MOTION_AFFINE, until)
    except cv2.error:
        # This is how it reports that the two have nothing in common.
        return Fit(0, matrix)
    refined = matrix @ to_one @ by_corners(np.vstack([warp, [0, 0, 1]])) @ inverse(to_one)
    return Fit(correlation, refined) if distortion(refined) < _MOST_DISTORTION else Fit(0, matrix)


def _rim(photograph: Artwork) -> float:
    """What lies beyond its edge is unknown, and would pull on the fit."""
    return min(photograph.bounds.width, photograph.bounds.height) / 100


def _soft_view(artwork: Artwork, matrix: Matrix, size: tuple[int, int]) -> Field:
    return blurred(artwork.shade.view(matrix, *size), 0.7)


def _by_corners(one: Artwork, other: Artwork) -> Iterator[Matrix]:
    (points, marks), (other_points, other_marks) = _corners(one), _corners(other)
    if min(len(points), len(other_points)) < _LEAST_MATCHES:
        return
    matches = cv2.BFMatcher(cv2.NORM_HAMMING, crossCheck=True).match(marks, other_marks)
    if len(matches) < _LEAST_MATCHES:
        return
    here, there = points[[m.queryIdx for m in matches]], other_points[[m.trainIdx for m in matches]]
    reach = 3 * other.bounds.extent / _CORNERS_SIDE
    warp, agreeing = cv2.estimateAffinePartial2D(here, there, ransacReprojThreshold=reach)
    if warp is not None and agreeing.sum() >= _LEAST_MATCHES and np.linalg.det(warp[:, :2]) > 0:
        yield np.vstack([warp, [0, 0, 1]])


def _corners(artwork: Artwork) -> tuple[Field, cv2.typing.MatLike]:
    step = artwork.bounds.extent / _CORNERS_SIDE
    # ORB sees nothing near the edge of its picture.
    bounds = artwork.bounds.grown(32 * step)
    to_picture = placing(step, step, bounds.x0, bounds.y0)
    view = artwork.shade.view(to_picture, round(bounds.width / step), round(bounds.height / step))
    found, marks = cv2.ORB.create(700, nlevels=4, fastThreshold=12).detectAndCompute(view, None)
    points = (np.reshape([corner.pt for corner in found], (-1, 2)) + 0.5) * step + bounds[:2]
    return points.astype(np.float32), marks
