"""Arithmetic on many rectangles at once. Each row of an array is x0, y0, x1, y1, in points or pixels."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from domain.documents.content import Box

Boxes = NDArray[np.float64]
Numbers = NDArray[np.float64]
Indices = NDArray[np.intp]
Mask = NDArray[np.bool_]


def as_boxes(rectangles: Iterable[Iterable[float]]) -> Boxes:
    return np.array([tuple(rectangle) for rectangle in rectangles], dtype=np.float64).reshape(-1, 4)


def widths(boxes: Boxes) -> Numbers:
    return boxes[:, 2] - boxes[:, 0]


def heights(boxes: Boxes) -> Numbers:
    return boxes[:, 3] - boxes[:, 1]


def centres(boxes: Boxes) -> Numbers:
    """Halfway across."""
    return (boxes[:, 0] + boxes[:, 2]) / 2


def middles(boxes: Boxes) -> Numbers:
    """Halfway down."""
    return (boxes[:, 1] + boxes[:, 3]) / 2


def hull(boxes: Boxes) -> Numbers:
    return np.concatenate([boxes[:, :2].min(axis=0), boxes[:, 2:].max(axis=0)])


def clusters(starts: Numbers, ends: Numbers, gap: float) -> list[Indices]:
    """Intervals grouped, in ascending order, wherever no more than `gap` parts them."""
    if not len(starts):
        return []
    order = np.argsort(starts, kind="stable")
    reach = np.maximum.accumulate(ends[order])
    return np.split(order, np.flatnonzero(starts[order][1:] - reach[:-1] > gap) + 1)


def as_fractions(rectangle: Iterable[float], width: float, height: float) -> Box:
    sides = zip(rectangle, (width, height, width, height), strict=True)
    return Box(*(round(min(max(float(value) / side, 0.0), 1.0), 5) for value, side in sides))


def centred_in(boxes: Boxes, area: Numbers) -> Mask:
    across, down = centres(boxes), middles(boxes)
    return np.asarray((area[0] <= across) & (across <= area[2]) & (area[1] <= down) & (down <= area[3]))
