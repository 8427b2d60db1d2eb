"""Distances, overlaps and grouping of boxes. Each row of an array is x0, y0, x1, y1."""

import cv2
import numpy as np

from engines.layout.boxes import Boxes, Indices, Mask, Numbers, heights, widths

_MAX_GRID_SIDE_CELLS = 800


def padded(boxes: Boxes, dx: float, dy: float | None = None) -> Boxes:
    """Return the boxes enlarged by `dx` on the left and right, and by `dy` above and below.

    `dy` defaults to `dx`.
    """
    dy = dx if dy is None else dy
    return np.asarray(boxes + np.array([-dx, -dy, dx, dy]))


def areas(boxes: Boxes) -> Numbers:
    return widths(boxes) * heights(boxes)


def overlap_areas(boxes: Boxes, other: Numbers) -> Numbers:
    """Return the area that each box shares with `other`."""
    shared = np.minimum(boxes[:, 2:], other[2:]) - np.maximum(boxes[:, :2], other[:2])
    return np.asarray(shared.clip(min=0).prod(axis=1))


def gaps(boxes: Boxes, other: Numbers) -> Numbers:
    """Return the distance from each box to `other`, which is negative if they overlap.

    The distance is the larger of the horizontal gap and the vertical gap.
    """
    return np.asarray(np.maximum(boxes[:, :2] - other[2:], other[:2] - boxes[:, 2:]).max(axis=1))


def within(boxes: Boxes, other: Numbers) -> Mask:
    """Return a mask of the boxes that lie wholly inside `other`."""
    return np.asarray(((boxes[:, :2] >= other[:2]) & (boxes[:, 2:] <= other[2:])).all(axis=1))


def group_touching(boxes: Boxes) -> list[Indices]:
    """Group the boxes that touch, directly or through others, and return the indexes in each group.

    The boxes are painted on a coarse grid, which is approximate but stays fast for any number of them.
    """
    if not len(boxes):
        return []
    moved = boxes - np.tile(boxes[:, :2].min(axis=0), 2)
    x0, y0, x1, y1 = (moved * min(_MAX_GRID_SIDE_CELLS / max(moved.max(), 1), 1)).astype(np.intp).T
    # Signed corners, summed by the integral image, fill every box at once.
    corners = np.zeros((y1.max() + 2, x1.max() + 2), np.float32)
    for rows, columns, sign in ((y0, x0, 1), (y0, x1 + 1, -1), (y1 + 1, x0, -1), (y1 + 1, x1 + 1, 1)):
        np.add.at(corners, (rows, columns), sign)
    painted = cv2.integral(corners, sdepth=cv2.CV_32F)[1:, 1:] > 0
    labels = cv2.connectedComponents(painted.view(np.uint8), connectivity=4)[1][y0, x0]
    order = np.argsort(labels, kind="stable")
    return np.split(order, np.flatnonzero(np.diff(labels[order])) + 1)


def group_hulls(boxes: Boxes, groups: list[Indices]) -> Boxes:
    """Return the bounding box of each group of boxes."""
    if not groups:
        return boxes[:0]
    members, starts = boxes[np.concatenate(groups)], np.cumsum([0, *map(len, groups[:-1])])
    return np.hstack(
        [np.minimum.reduceat(members[:, :2], starts), np.maximum.reduceat(members[:, 2:], starts)]
    )
