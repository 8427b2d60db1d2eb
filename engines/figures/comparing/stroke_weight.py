"""Compensation for one copy having been printed with heavier strokes than the other."""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from engines.figures.pixels import FloatPixels, Pixels, blur_to_floats, dilated, eroded, threshold

_KERNELS = tuple(
    cv2.getStructuringElement(shape, (3, 3)) for shape in (cv2.MORPH_CROSS, cv2.MORPH_RECT, cv2.MORPH_CROSS)
)
"""Dilation kernels that each add one pixel all round. Alternating their shapes keeps corners round."""
_CELL_SIDE_PX = 8
_SMOOTHING_CELLS = 2
_MIN_BLEEDING_SPREAD_PX = 0.1
"""How much thicker one copy's strokes must be before its ink is assumed to have bled into narrow gaps."""


class MatchedViews(NamedTuple):
    """Two views of line art whose strokes have the same weight."""

    light: Pixels
    """The view that had thinner strokes on the whole, thickened to match `heavy`."""
    heavy: Pixels
    bled: Pixels
    """A copy of `light`, with its narrow gaps filled wherever ink has bled into them in `heavy`."""


def match_stroke_weight(one: Pixels, other: Pixels) -> MatchedViews:
    """Thicken the strokes of each view to those of the other, wherever it is the lighter of the two.

    Toner and exposure vary over a sheet, so the weight is matched place by place.
    """
    shared = threshold(np.minimum(dilated(one, 3), dilated(other, 3)), 64)
    light, heavy = sorted((one, other), key=lambda view: _ink_mass(view, shared))
    mass = _ink_mass(light, shared)
    outline = _ink_mass(np.asarray(cv2.dilate(light, _KERNELS[0]), np.uint8), shared) - mass
    may_bleed = _ink_mass(heavy, shared) - mass >= _MIN_BLEEDING_SPREAD_PX * max(outline, 1)
    light, heavy = _thicken(light, heavy, shared, _KERNELS), _thicken(heavy, light, shared, _KERNELS[:1])
    if not may_bleed:
        return MatchedViews(light, heavy, light)
    closed = np.asarray(cv2.convertScaleAbs(eroded(dilated(light, 2), 2), alpha=1.5), dtype=np.uint8)
    return MatchedViews(light, heavy, np.maximum(light, np.minimum(heavy, closed)))


def _thicken(view: Pixels, model: Pixels, shared: Pixels, kernels: Sequence[cv2.typing.MatLike]) -> Pixels:
    """Dilate a view until it has, around each place, as much ink within `shared` as `model` has.

    Each kernel is applied once at most, and the last in part.
    """
    target, mass, result = _local_mass(model, shared), _local_mass(view, shared), view
    for kernel in kernels:
        wider = np.asarray(cv2.dilate(view, kernel), dtype=np.uint8)
        wider_mass = _local_mass(wider, shared)
        share = np.clip(255 * (target - mass) / (wider_mass - mass + 0.1), 0, 255).astype(np.uint8)
        if not share.any():
            break
        added = cv2.multiply(wider - view, cv2.resize(share, view.shape[::-1]), scale=1 / 255)
        result, view, mass = np.asarray(cv2.add(result, added), np.uint8), wider, wider_mass
    return result


def _local_mass(view: Pixels, mask: Pixels) -> FloatPixels:
    """Return the mean darkness within a mask around each cell of a coarse grid."""
    cells = max(view.shape[1] // _CELL_SIDE_PX, 1), max(view.shape[0] // _CELL_SIDE_PX, 1)
    means = cv2.resize(view & mask, cells, interpolation=cv2.INTER_AREA)
    return blur_to_floats(np.asarray(means, np.uint8), _SMOOTHING_CELLS)


def _ink_mass(view: Pixels, mask: Pixels) -> float:
    """Return the total darkness of a view within a mask."""
    return float(cv2.norm(view, cv2.NORM_L1, mask))
