"""Boxes on a sheet that is turned, and how they stand to each other."""

import numpy as np

from engines.layout.boxes import Boxes, Numbers


def turn_box(box: Numbers, shape: tuple[int, ...], turns: int) -> Numbers:
    """Where a box in an image of this shape is after `np.rot90(image, turns)`."""
    height, width = shape[:2]
    x0, y0, x1, y1 = box
    for _ in range(turns % 4):
        x0, y0, x1, y1 = y0, width - x1, y1, width - x0
        height, width = width, height
    return np.array([x0, y0, x1, y1], np.float64)


def grown(box: Numbers, across: float, down: float | None = None) -> Numbers:
    down = across if down is None else down
    return box + np.array([-across, -down, across, down])


def gaps(box: Numbers, boxes: Boxes) -> Numbers:
    """The distance from a box to each of others: 0 where they overlap."""
    apart = np.maximum(np.maximum(boxes[:, :2] - box[2:], box[:2] - boxes[:, 2:]), 0)
    return np.asarray(np.hypot(apart[:, 0], apart[:, 1]))


def covered(boxes: Boxes, box: Numbers) -> Numbers:
    """The share of each of `boxes` that lies in `box`."""
    sides = np.maximum(np.minimum(boxes[:, 2:], box[2:]) - np.maximum(boxes[:, :2], box[:2]), 0)
    return np.asarray(sides.prod(axis=1) / np.maximum((boxes[:, 2:] - boxes[:, :2]).prod(axis=1), 1))
