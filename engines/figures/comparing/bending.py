"""Undoes the uneven stretch of paper and scanners, which no affine map can.

The correction is optical flow, kept so smooth and so slight that it cannot move one part by itself.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from engines.figures.planes import Field, Pixels, blurred, gradients, softened

_CELL = 32
# Coarse to fine: by how much the views are shrunk, the reach of the smoothing in cells, and the longest move.
_STAGES = ((8, 4.0, 6.0), (4, 3.0, 3.0), (4, 2.0, 1.5), (2, 1.2, 1.0))
_MOST_BEND = 0.006
_NEGLIGIBLE = 0.1
_WORTHWHILE = 0.95


@dataclass(frozen=True)
class Bend:
    shifts: Field
    """Across and down, in pixels, for each cell of the view."""

    def applied(self, view: Pixels, shrunk: int = 1) -> Pixels:
        height, width = view.shape[:2]
        if np.abs(self.shifts).max() < _NEGLIGIBLE * shrunk:
            return view
        across, down = (
            np.asarray(cv2.resize(self.shifts[..., n] / shrunk, (width, height)), np.float32) for n in (0, 1)
        )
        across += np.arange(width, dtype=np.float32)
        down += np.arange(height, dtype=np.float32)[:, None]
        return np.asarray(
            cv2.remap(view, across, down, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE), np.uint8
        )


def find_bend(view: Pixels, other: Pixels) -> Bend:
    """What brings `other` onto `view`."""
    cells = max(view.shape[1] // _CELL, 1), max(view.shape[0] // _CELL, 1)
    bend = straight = Bend(np.zeros((*cells[::-1], 2), np.float32))
    limit = _MOST_BEND * max(view.shape)
    halvings = {1: (view, other)}
    for shrunk in (2, 4, 8):
        halvings[shrunk] = _halved(halvings[shrunk // 2][0]), _halved(halvings[shrunk // 2][1])
    for shrunk, reach, longest in _STAGES:
        if longest <= limit:
            fixed, moving = halvings[shrunk]
            step = shrunk * _flow(blurred(fixed, 1), blurred(bend.applied(moving, shrunk), 1), cells, reach)
            bend = Bend(np.clip(bend.shifts + np.clip(step, -longest, longest), -limit, limit))
    # On a copy that was never on paper, the flow is only noise.
    fixed, moving = halvings[2]
    before, after = (
        cv2.norm(softened(fixed, 1), softened(each.applied(moving, 2), 1)) for each in (straight, bend)
    )
    return bend if after < _WORTHWHILE * before else straight


def _halved(view: Pixels) -> Pixels:
    size = max(view.shape[1] // 2, 1), max(view.shape[0] // 2, 1)
    return np.asarray(cv2.resize(view, size, interpolation=cv2.INTER_AREA), dtype=np.uint8)


def _flow(fixed: Field, moving: Field, cells: tuple[int, int], reach: float) -> Field:
    """One step of Lucas and Kanade's method, damped where there is little to go by."""

    def pooled(values: Field) -> Field:
        return blurred(np.asarray(cv2.resize(values, cells, interpolation=cv2.INTER_AREA), np.float32), reach)

    across, down = gradients((fixed + moving) / 16)
    change = fixed - moving
    xx, xy, yy = pooled(across * across), pooled(across * down), pooled(down * down)
    x, y = pooled(across * change), pooled(down * change)
    damping = 0.02 * (xx + yy) + 0.01 * float(np.mean(xx + yy)) + 1e-6
    xx += damping
    yy += damping
    return np.asarray(
        np.dstack([yy * x - xy * y, xx * y - xy * x]) / (xx * yy - xy * xy)[..., None], np.float32
    )
