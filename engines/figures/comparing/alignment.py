"""Registration: finding the affine transform that maps one picture onto another."""

from collections.abc import Iterator
from typing import NamedTuple

import cv2
import numpy as np

from domain.figures.comparison import Medium
from engines.figures.artwork import Artwork
from engines.figures.edges import EdgeMap
from engines.figures.pixels import (
    FloatPixels,
    Matrix,
    blur_to_floats,
    from_opencv_origin,
    inverse,
    scale_and_shift,
)

_QUARTER_TURN = np.array([[0, -1, 1], [1, 0, 0], [0, 0, 1]], dtype=np.float64)
_STAGES = ((56, 0.6), (140, 0.55), (400, 0.4))
"""The stages of refinement, from coarse to fine.

Each gives the size at which the pictures are compared (the geometric mean of width and height, in pixels),
and the correlation that a fit must reach to be kept.
"""
_FINEST_SIDE_PX = 600
_MIN_GOOD_CORRELATION = 0.8
_KEYPOINT_VIEW_SIDE_PX = 640
_MIN_KEYPOINT_MATCHES = 16
_MAX_FIT_ANISOTROPY = 1.35
_MAX_INITIAL_ANISOTROPY = 2
_MAX_CORRELATION_BEHIND_BEST = 0.1


class Fit(NamedTuple):
    """A candidate alignment, and how well the pictures correlate under it."""

    correlation: float
    matrix: Matrix
    """The transform from the pixels of one picture to those of the other. It never mirrors."""


def align(one: Artwork, other: Artwork) -> Fit | None:
    """Return the best alignment of two artworks, or None if they do not correlate.

    The first guesses map one's `EdgeMap.frame` onto the other's, at each quarter turn. That suffices unless a
    copy is cropped. If no guess fits well, keypoints are matched, which is slower.
    """
    frame, other_frame = EdgeMap(one).frame, EdgeMap(other).frame
    starts = [other_frame @ np.linalg.matrix_power(_QUARTER_TURN, n) @ inverse(frame) for n in range(4)]
    fits = _refine_all(one, other, [start for start in starts if anisotropy(start) < _MAX_INITIAL_ANISOTROPY])
    if not fits or fits[0].correlation < _MIN_GOOD_CORRELATION:
        fits += _refine_all(one, other, list(_match_keypoints(one, other)))
    best = max(fits, key=lambda fit: fit.correlation, default=None)
    if best and best.correlation >= _MIN_GOOD_CORRELATION and Medium.TONE in (one.medium, other.medium):
        # Tones are compared with no tolerance, so a fraction of a pixel matters.
        return Fit(best.correlation, _refine(one, other, best.matrix, _FINEST_SIDE_PX, min_gain=1e-6).matrix)
    return best


def anisotropy(matrix: Matrix) -> float:
    """Return the ratio of a transform's greatest stretch to its least, or infinity if it mirrors."""
    largest, smallest = np.linalg.svd(matrix[:2, :2], compute_uv=False)
    return float(largest / smallest) if np.linalg.det(matrix) > 0 else np.inf


def _refine_all(one: Artwork, other: Artwork, starts: list[Matrix]) -> list[Fit]:
    """Refine initial transforms from coarse to fine, and return those that correlate well, the best first.

    Each stage keeps the fits that are nearly as good as the best, since a symmetrical drawing may differ from
    itself upside down only in fine detail.
    """
    fits = [Fit(0, start) for start in starts]
    for side, min_correlation in _STAGES:
        fits = sorted(
            (_refine(one, other, fit.matrix, side) for fit in fits), key=lambda fit: -fit.correlation
        )
        fits = [
            fit
            for fit in fits
            if fit.correlation >= max(min_correlation, fits[0].correlation - _MAX_CORRELATION_BEHIND_BEST)
        ]
    return fits


def _refine(one: Artwork, other: Artwork, matrix: Matrix, side: int, min_gain: float = 1e-3) -> Fit:
    """Improve a transform by ECC (enhanced correlation coefficient) maximisation, at one resolution.

    The correlation is 0 if that fails or distorts the picture too much.
    """
    bounds = one.bounds.grown(one.bounds.longer_side / 20 if one.medium is Medium.INK else -_edge_trim(one))
    step = (bounds.width * bounds.height) ** 0.5 / side
    size = max(round(bounds.width / step), 4), max(round(bounds.height / step), 4)
    to_one = scale_and_shift(step, step, bounds.x0, bounds.y0)
    view, other_view = _blurred_view(one, to_one, size), _blurred_view(other, matrix @ to_one, size)
    criteria = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 12, min_gain)
    identity = np.eye(2, 3, dtype=np.float32)
    try:
        correlation, warp = cv2.findTransformECC(view, other_view, identity, cv2.MOTION_AFFINE, criteria)
    except cv2.error:
        # OpenCV raises when the iteration does not converge, as for unrelated pictures.
        return Fit(0, matrix)
    refined = matrix @ to_one @ from_opencv_origin(np.vstack([warp, [0, 0, 1]])) @ inverse(to_one)
    return Fit(correlation, refined) if anisotropy(refined) < _MAX_FIT_ANISOTROPY else Fit(0, matrix)


def _edge_trim(photograph: Artwork) -> float:
    """Return how many pixels to trim from each side of a photograph before aligning it.

    The margin beyond its edge would otherwise bias the fit.
    """
    return min(photograph.bounds.width, photograph.bounds.height) / 100


def _blurred_view(artwork: Artwork, matrix: Matrix, size: tuple[int, int]) -> FloatPixels:
    return blur_to_floats(artwork.darkness.view(matrix, *size), 0.7)


def _match_keypoints(one: Artwork, other: Artwork) -> Iterator[Matrix]:
    """Yield the transform that RANSAC fits to matching ORB keypoints, if enough of them agree."""
    points, descriptors = _detect_keypoints(one)
    other_points, other_descriptors = _detect_keypoints(other)
    if min(len(points), len(other_points)) < _MIN_KEYPOINT_MATCHES:
        return
    matches = cv2.BFMatcher(cv2.NORM_HAMMING, crossCheck=True).match(descriptors, other_descriptors)
    if len(matches) < _MIN_KEYPOINT_MATCHES:
        return
    sources, targets = points[[m.queryIdx for m in matches]], other_points[[m.trainIdx for m in matches]]
    tolerance = 3 * other.bounds.longer_side / _KEYPOINT_VIEW_SIDE_PX
    warp, inliers = cv2.estimateAffinePartial2D(sources, targets, ransacReprojThreshold=tolerance)
    if warp is not None and inliers.sum() >= _MIN_KEYPOINT_MATCHES and np.linalg.det(warp[:, :2]) > 0:
        yield np.vstack([warp, [0, 0, 1]])


def _detect_keypoints(artwork: Artwork) -> tuple[FloatPixels, cv2.typing.MatLike]:
    """Return the positions of an artwork's ORB keypoints, in its own pixels, and their descriptors."""
    step = artwork.bounds.longer_side / _KEYPOINT_VIEW_SIDE_PX
    # ORB finds no keypoints near the border, so the view needs a margin.
    bounds = artwork.bounds.grown(32 * step)
    to_picture = scale_and_shift(step, step, bounds.x0, bounds.y0)
    view = artwork.darkness.view(to_picture, round(bounds.width / step), round(bounds.height / step))
    keypoints, descriptors = cv2.ORB.create(700, nlevels=4, fastThreshold=12).detectAndCompute(view, None)
    points = (np.reshape([keypoint.pt for keypoint in keypoints], (-1, 2)) + 0.5) * step + bounds[:2]
    return points.astype(np.float32), descriptors
