"""Optical flow that corrects the uneven stretch of paper and scanners, which no affine transform can.

The flow is kept so smooth and so small that it cannot hide a part that was moved on purpose.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from engines.figures.pixels import FloatPixels, Pixels, blur_to_bytes, blur_to_floats, gradients

_CELL_SIDE_PX = 32
_STAGES = ((8, 4.0, 6.0), (4, 3.0, 3.0), (4, 2.0, 1.5), (2, 1.2, 1.0))
"""The stages of estimating the flow, from coarse to fine.

Each gives the factor by which the views are scaled down, the smoothing sigma in grid cells, and the largest
shift that the stage may add, in pixels.
"""
_MAX_TOTAL_SHIFT = 0.006
"""The furthest that the flow may move a pixel along each axis, as a share of the view's longer side."""
_MIN_SHIFT_PX = 0.1
_MAX_RESIDUAL_SHARE = 0.95
"""The share of the difference between two views that may remain after warping.

If more remains, the flow is discarded.
"""
_SLIP_CELL_SIDE_PX = 8
_SLIP_SIGMA_CELLS = 1.75
_SLIP_CAUTION = 0.5
_MAX_SLIP_PX = 3


@dataclass(frozen=True)
class Flow:
    """A smooth field of displacements over a view."""

    shifts: FloatPixels
    """The horizontal and vertical displacement, in pixels, at each cell of a coarse grid over the view."""

    def warp(self, view: Pixels, reduction: int = 1) -> Pixels:
        """Return a view displaced by the flow.

        For a view that has been scaled down, `reduction` is the factor: 2 for half size.
        """
        height, width = view.shape[:2]
        if np.abs(self.shifts).max() < _MIN_SHIFT_PX * reduction:
            return view
        across, down = (
            np.asarray(cv2.resize(self.shifts[..., n] / reduction, (width, height)), np.float32)
            for n in (0, 1)
        )
        across += np.arange(width, dtype=np.float32)
        down += np.arange(height, dtype=np.float32)[:, None]
        return np.asarray(
            cv2.remap(view, across, down, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE), np.uint8
        )


def estimate_flow(view: Pixels, other: Pixels) -> Flow:
    """Return the flow that warps `other` onto `view`, or a zero flow if warping gains too little."""
    cells = max(view.shape[1] // _CELL_SIDE_PX, 1), max(view.shape[0] // _CELL_SIDE_PX, 1)
    flow = no_flow = Flow(np.zeros((*cells[::-1], 2), np.float32))
    limit = _MAX_TOTAL_SHIFT * max(view.shape)
    pyramid = {1: (view, other)}
    for reduction in (2, 4, 8):
        pyramid[reduction] = _halve(pyramid[reduction // 2][0]), _halve(pyramid[reduction // 2][1])
    for reduction, sigma, max_shift in _STAGES:
        if max_shift <= limit:
            fixed, moving = pyramid[reduction]
            step = reduction * _lucas_kanade_step(
                blur_to_floats(fixed, 1), blur_to_floats(flow.warp(moving, reduction), 1), cells, sigma
            )
            flow = Flow(np.clip(flow.shifts + np.clip(step, -max_shift, max_shift), -limit, limit))
    # On a copy that was never on paper, the flow is only noise.
    fixed, moving = pyramid[2]
    before, after = (
        cv2.norm(blur_to_bytes(fixed, 1), blur_to_bytes(each.warp(moving, 2), 1)) for each in (no_flow, flow)
    )
    return flow if after < _MAX_RESIDUAL_SHARE * before else no_flow


def estimate_slips(view: Pixels, other: Pixels) -> Flow:
    """Return the flow that takes up what `estimate_flow` leaves: the jolts of a copier's paper feed.

    It bends within the height of a line of text, but moves nothing further than a stroke is wide.
    """
    fixed, moving = blur_to_floats(_halve(view), 1), _halve(other)
    cells = max(view.shape[1] // _SLIP_CELL_SIDE_PX, 1), max(view.shape[0] // _SLIP_CELL_SIDE_PX, 1)
    flow = Flow(np.zeros((*cells[::-1], 2), np.float32))
    for _ in range(2):
        step = 2 * _lucas_kanade_step(
            fixed, blur_to_floats(flow.warp(moving, 2), 1), cells, _SLIP_SIGMA_CELLS, _SLIP_CAUTION
        )
        flow = Flow(np.clip(flow.shifts + step, -_MAX_SLIP_PX, _MAX_SLIP_PX))
    return flow


def _halve(view: Pixels) -> Pixels:
    size = max(view.shape[1] // 2, 1), max(view.shape[0] // 2, 1)
    return np.asarray(cv2.resize(view, size, interpolation=cv2.INTER_AREA), dtype=np.uint8)


def _lucas_kanade_step(
    fixed: FloatPixels, moving: FloatPixels, cells: tuple[int, int], sigma: float, caution: float = 0
) -> FloatPixels:
    """Return one Lucas-Kanade update for each cell, damped where the picture has little texture.

    `caution` also damps it where the pictures differ greatly, since a small shift cannot explain that.
    """

    def pool(values: FloatPixels) -> FloatPixels:
        return blur_to_floats(
            np.asarray(cv2.resize(values, cells, interpolation=cv2.INTER_AREA), np.float32), sigma
        )

    across, down = gradients((fixed + moving) / 16)
    change = fixed - moving
    xx, xy, yy = pool(across * across), pool(across * down), pool(down * down)
    x, y = pool(across * change), pool(down * change)
    damping = 0.02 * (xx + yy) + 0.01 * float(np.mean(xx + yy)) + 1e-6
    if caution:
        damping += caution * pool(change * change)
    xx += damping
    yy += damping
    return np.asarray(
        np.dstack([yy * x - xy * y, xx * y - xy * x]) / (xx * yy - xy * xy)[..., None], np.float32
    )
