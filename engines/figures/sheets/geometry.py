"""Rotation, distance and overlap of boxes on a sheet."""

import numpy as np
from numpy.typing import NDArray

from engines.layout.boxes import Boxes, Numbers


def turn_boxes(boxes: Boxes, shape: tuple[int, ...], turns: int) -> Boxes:
    """Return the positions of boxes after their image is rotated by `np.rot90(image, turns)`.

    `shape` is the image's shape before the rotation. `boxes` may also be a single box.
    """
    height, width = shape[:2]
    x0, y0, x1, y1 = boxes.T
    for _ in range(turns % 4):
        x0, y0, x1, y1 = y0, width - x1, y1, width - x0
        height, width = width, height
    return np.array([x0, y0, x1, y1], np.float64).T


def to_frame_fractions(boxes: Boxes, frame: Numbers, turns: int = 0) -> Boxes:
    """Convert boxes from pixels to fractions of the rectangle `frame`.

    The result is for the frame and its content rotated anticlockwise by `turns` quarter turns.
    """
    return turn_boxes((boxes - np.tile(frame[:2], 2)) / np.tile(frame[2:] - frame[:2], 2), (1, 1), turns)


def grown(box: Numbers, across: float, down: float | None = None) -> Numbers:
    """Return a box with margins added. `down` defaults to `across`, and a negative margin shrinks it."""
    down = across if down is None else down
    return np.asarray(box + np.array([-across, -down, across, down]))


def gaps(boxes: Boxes, box: Numbers) -> Numbers:
    """Return the distance from each of `boxes` to `box`, which is 0 where they overlap."""
    apart = np.maximum(np.maximum(boxes[..., :2] - box[2:], box[:2] - boxes[..., 2:]), 0)
    return np.asarray(np.hypot(apart[..., 0], apart[..., 1]))


def share_inside(boxes: Boxes, box: Numbers) -> Numbers:
    """Return the share of each of `boxes` that lies inside `box`."""
    sides = np.maximum(np.minimum(boxes[..., 2:], box[..., 2:]) - np.maximum(boxes[..., :2], box[..., :2]), 0)
    return np.asarray(sides.prod(axis=-1) / np.maximum((boxes[..., 2:] - boxes[..., :2]).prod(axis=-1), 1))


def enclosing_boxes(boxes: Boxes, groups: NDArray[np.integer]) -> Boxes:
    """Return the box that encloses each group, given each box's group. An empty group's is infinite."""
    found = np.tile([np.inf, np.inf, -np.inf, -np.inf], (groups.max() + 1, 1))
    for side, extreme in enumerate((np.minimum, np.minimum, np.maximum, np.maximum)):
        extreme.at(found[:, side], groups, boxes[:, side])
    return found
