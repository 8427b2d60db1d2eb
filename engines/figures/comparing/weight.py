"""Allows for one copy having been printed more heavily than the other."""

from typing import NamedTuple

import cv2
import numpy as np

from engines.figures.planes import Pixels, above, dilated, eroded

# Each adds a pixel all round. Taking turns keeps corners round.
_PENS = tuple(
    cv2.getStructuringElement(shape, (3, 3)) for shape in (cv2.MORPH_CROSS, cv2.MORPH_RECT, cv2.MORPH_CROSS)
)
_CLOGS_FROM = 0.1


class Prints(NamedTuple):
    light: Pixels
    """The lighter, thickened until the strokes that they share hold as much ink."""
    heavy: Pixels
    clogged: Pixels
    """`light`, with those of its narrow gaps filled that have filled in `heavy`."""


def as_if_printed_alike(one: Pixels, other: Pixels) -> Prints:
    shared = above(np.minimum(dilated(one, 3), dilated(other, 3)), 64)
    light, heavy = sorted((one, other), key=lambda view: _mass(view, shared))
    light, spread = _thickened(light, _mass(heavy, shared), shared)
    if spread < _CLOGS_FROM:
        return Prints(light, heavy, light)
    fullest = np.asarray(cv2.convertScaleAbs(eroded(dilated(light, 2), 2), alpha=1.5), dtype=np.uint8)
    return Prints(light, heavy, np.maximum(light, np.minimum(heavy, fullest)))


def _thickened(view: Pixels, goal: float, shared: Pixels) -> tuple[Pixels, float]:
    """And by how many pixels, which may be a fraction."""
    for whole, pen in enumerate(_PENS):
        wider, mass = np.asarray(cv2.dilate(view, pen), dtype=np.uint8), _mass(view, shared)
        if (share := (goal - mass) / max(_mass(wider, shared) - mass, 1)) < 1:
            return np.asarray(
                cv2.addWeighted(view, 1 - share, wider, share, 0), dtype=np.uint8
            ), whole + share
        view = wider
    return view, len(_PENS)


def _mass(view: Pixels, within: Pixels) -> float:
    return float(cv2.norm(view, cv2.NORM_L1, within))
