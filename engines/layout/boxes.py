"""Arithmetic on NumPy arrays of rectangles. Each row is x0, y0, x1, y1, in points or pixels."""

from collections.abc import Iterable
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from domain.documents.content import Box

Boxes = NDArray[np.float64]
Numbers = NDArray[np.float64]
Indices = NDArray[np.intp]
Mask = NDArray[np.bool_]


def as_boxes(rectangles: Iterable[Iterable[float]]) -> Boxes:
    """Return the rectangles as an array with four columns, even if there are none."""
    return np.fromiter(chain.from_iterable(rectangles), dtype=np.float64).reshape(-1, 4)


def widths(boxes: Boxes) -> Numbers:
    return boxes[:, 2] - boxes[:, 0]


def heights(boxes: Boxes) -> Numbers:
    return boxes[:, 3] - boxes[:, 1]


def centre_xs(boxes: Boxes) -> Numbers:
    """Return the x of each box's centre."""
    return (boxes[:, 0] + boxes[:, 2]) / 2


def centre_ys(boxes: Boxes) -> Numbers:
    """Return the y of each box's centre."""
    return (boxes[:, 1] + boxes[:, 3]) / 2


def enclosing_box(boxes: Boxes) -> Numbers:
    """Return the bounding box of all the boxes."""
    return np.concatenate([boxes[:, :2].min(axis=0), boxes[:, 2:].max(axis=0)])


def cluster_intervals(starts: Numbers, ends: Numbers, gap: float) -> list[Indices]:
    """Group the intervals that overlap or are at most `gap` apart.

    Return each group's indices, with the groups in ascending order.
    """
    if not len(starts):
        return []
    order = np.argsort(starts, kind="stable")
    furthest_end = np.maximum.accumulate(ends[order])
    return np.split(order, np.flatnonzero(starts[order][1:] - furthest_end[:-1] > gap) + 1)


def as_fractions(rectangle: Iterable[float], width: float, height: float) -> Box:
    """Convert a rectangle to fractions of `width` and `height`, clamped to between 0 and 1."""
    x0, y0, x1, y1 = map(float, rectangle)
    shares = (x0 / width, y0 / height, x1 / width, y1 / height)
    return Box(*[0.0 if share < 0 else 1.0 if share > 1 else round(share, 5) for share in shares])


def centred_in(boxes: Boxes, area: Numbers) -> Mask:
    """Return a mask of the boxes whose centres lie in `area`."""
    x, y = centre_xs(boxes), centre_ys(boxes)
    return np.asarray((area[0] <= x) & (x <= area[2]) & (area[1] <= y) & (y <= area[3]))
