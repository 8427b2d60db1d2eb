"""Boxes on a sheet that is turned, and how they stand to each other."""

import numpy as np

from engines.layout.boxes import Boxes, Numbers


def turn_boxes(boxes: Boxes, shape: tuple[int, ...], turns: int) -> Boxes:
    """Where a box, or each of many, in an image of this shape is after `np.rot90(image, turns)`."""
    height, width = shape[:2]
    x0, y0, x1, y1 = boxes.T
    for _ in range(turns % 4):
        x0, y0, x1, y1 = y0, width - x1, y1, width - x0
        height, width = width, height
    return np.array([x0, y0, x1, y1], np.float64).T


def as_shares(boxes: Boxes, frame: Numbers, turns: int = 0) -> Boxes:
    """In fractions of a frame, once that is turned anticlockwise."""
    return turn_boxes((boxes - np.tile(frame[:2], 2)) / np.tile(frame[2:] - frame[:2], 2), (1, 1), turns)


def grown(box: Numbers, across: float, down: float | None = None) -> Numbers:
    down = across if down is None else down
    return np.asarray(box + np.array([-across, -down, across, down]))


def gaps(boxes: Boxes, box: Numbers) -> Numbers:
    """The distance from each of `boxes` to `box`: 0 where they overlap."""
    apart = np.maximum(np.maximum(boxes[..., :2] - box[2:], box[:2] - boxes[..., 2:]), 0)
    return np.asarray(np.hypot(apart[..., 0], apart[..., 1]))


def covered(boxes: Boxes, box: Numbers) -> Numbers:
    """The share of each of `boxes` that lies in `box`."""
    sides = np.maximum(np.minimum(boxes[..., 2:], box[2:]) - np.maximum(boxes[..., :2], box[:2]), 0)
    return np.asarray(sides.prod(axis=-1) / np.maximum((boxes[..., 2:] - boxes[..., :2]).prod(axis=-1), 1))
