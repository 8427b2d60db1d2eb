"""How rectangles lie to one another."""

import cv2
import numpy as np

from engines.layout.boxes import Boxes, Indices, Mask, Numbers, heights, widths

_CELLS = 800


def padded(boxes: Boxes, across: float, down: float | None = None) -> Boxes:
    down = across if down is None else down
    return np.asarray(boxes + np.array([-across, -down, across, down]))


def sizes(boxes: Boxes) -> Numbers:
    return widths(boxes) * heights(boxes)


def overlaps(boxes: Boxes, area: Numbers) -> Numbers:
    """The size of what each box shares with the area."""
    shared = np.minimum(boxes[:, 2:], area[2:]) - np.maximum(boxes[:, :2], area[:2])
    return np.asarray(shared.clip(min=0).prod(axis=1))


def gaps(boxes: Boxes, area: Numbers) -> Numbers:
    """The space between each box and the area, across or down, whichever is more. Negative if they cross."""
    return np.asarray(np.maximum(boxes[:, :2] - area[2:], area[:2] - boxes[:, 2:]).max(axis=1))


def within(boxes: Boxes, area: Numbers) -> Mask:
    return np.asarray(((boxes[:, :2] >= area[:2]) & (boxes[:, 2:] <= area[2:])).all(axis=1))


def touching(boxes: Boxes) -> list[Indices]:
    """The boxes in groups that hang together. They are painted on a grid, so any number takes little time."""
    if not len(boxes):
        return []
    moved = boxes - np.tile(boxes[:, :2].min(axis=0), 2)
    x0, y0, x1, y1 = (moved * min(_CELLS / max(moved.max(), 1), 1)).astype(np.intp).T
    corners = np.zeros((y1.max() + 2, x1.max() + 2), np.float32)
    for rows, columns, sign in ((y0, x0, 1), (y0, x1 + 1, -1), (y1 + 1, x0, -1), (y1 + 1, x1 + 1, 1)):
        np.add.at(corners, (rows, columns), sign)
    painted = cv2.integral(corners, sdepth=cv2.CV_32F)[1:, 1:] > 0
    labels = cv2.connectedComponents(painted.view(np.uint8), connectivity=4)[1][y0, x0]
    order = np.argsort(labels, kind="stable")
    return np.split(order, np.flatnonzero(np.diff(labels[order])) + 1)


def hulls(boxes: Boxes, groups: list[Indices]) -> Boxes:
    if not groups:
        return boxes[:0]
    members, starts = boxes[np.concatenate(groups)], np.cumsum([0, *map(len, groups[:-1])])
    return np.hstack(
        [np.minimum.reduceat(members[:, :2], starts), np.maximum.reduceat(members[:, 2:], starts)]
    )
