"""Compensation for one copy having been printed with heavier strokes than the other."""

from typing import NamedTuple

import cv2
import numpy as np

from engines.figures.pixels import Pixels, dilated, eroded, threshold

_KERNELS = tuple(
    cv2.getStructuringElement(shape, (3, 3)) for shape in (cv2.MORPH_CROSS, cv2.MORPH_RECT, cv2.MORPH_CROSS)
)
"""Dilation kernels that each add one pixel all round. Alternating their shapes keeps corners round."""
_MIN_BLEEDING_SPREAD_PX = 0.1
"""How much thicker one copy's strokes must be before its ink is assumed to have bled into narrow gaps."""


class MatchedViews(NamedTuple):
    """Two views of line art whose strokes have the same weight."""

    light: Pixels
    """The view that had thinner strokes, thickened to match `heavy`."""
    heavy: Pixels
    bled: Pixels
    """A copy of `light`, with its narrow gaps filled wherever ink has bled into them in `heavy`."""


def match_stroke_weight(one: Pixels, other: Pixels) -> MatchedViews:
    """Thicken the lighter of two views to the stroke weight of the heavier."""
    shared = threshold(np.minimum(dilated(one, 3), dilated(other, 3)), 64)
    light, heavy = sorted((one, other), key=lambda view: _ink_mass(view, shared))
    light, spread = _thicken(light, _ink_mass(heavy, shared), shared)
    if spread < _MIN_BLEEDING_SPREAD_PX:
        return MatchedViews(light, heavy, light)
    closed = np.asarray(cv2.convertScaleAbs(eroded(dilated(light, 2), 2), alpha=1.5), dtype=np.uint8)
    return MatchedViews(light, heavy, np.maximum(light, np.minimum(heavy, closed)))


def _thicken(view: Pixels, target_mass: float, shared: Pixels) -> tuple[Pixels, float]:
    """Dilate a view until its ink within `shared` reaches `target_mass`, by three pixels at most.

    Return the result and the dilation in pixels, which may be a fraction.
    """
    for steps, kernel in enumerate(_KERNELS):
        wider, mass = np.asarray(cv2.dilate(view, kernel), dtype=np.uint8), _ink_mass(view, shared)
        if (share := (target_mass - mass) / max(_ink_mass(wider, shared) - mass, 1)) < 1:
            return np.asarray(
                cv2.addWeighted(view, 1 - share, wider, share, 0), dtype=np.uint8
            ), steps + share
        view = wider
    return view, len(_KERNELS)


def _ink_mass(view: Pixels, mask: Pixels) -> float:
    """Return the total darkness of a view within a mask."""
    return float(cv2.norm(view, cv2.NORM_L1, mask))
