"""Joins a sheet's marks into pieces that are never parted, and measures the gaps between those."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np

from engines.figures.sheets.marks import Ids, Marks
from engines.layout.boxes import Boxes, Mask, Numbers
from engines.ocr.pixels import Grey, crop

_MOST_PIECES = 300


class Gap(NamedTuple):
    width: float
    """In hundredths of the page."""
    one: int
    other: int


@dataclass(frozen=True)
class Pieces:
    """Lengths are in hundredths of the page."""

    of_marks: Ids
    """The piece that each mark is in, or -1."""
    boxes: Boxes
    ink: Numbers
    gaps: list[Gap]
    """Between neighbours, the narrowest first."""
    cells: Numbers
    """The x and y of each inked cell of a coarse grid."""
    of_cells: Ids

    @classmethod
    def of(cls, marks: Marks, chosen: Mask, writing: Sequence[Numbers]) -> Pieces:
        """The marks in each box of `writing` stay together."""
        step = max(round(marks.unit / 7), 1)
        inked = marks.coarse(chosen, step)
        grid = inked.copy()
        for box in writing:
            crop(grid, box / step)[:] = 1
        ids = _joined(grid, inked)
        rows, columns = np.nonzero(inked)
        of_cells, count = ids[rows, columns] - 1, int(ids.max())
        cells = (np.column_stack([columns, rows]) + 0.5) * step / marks.unit
        boxes = np.tile([np.inf, np.inf, -np.inf, -np.inf], (count, 1))
        np.minimum.at(boxes[:, :2], of_cells, cells)
        np.maximum.at(boxes[:, 2:], of_cells, cells)
        of_marks = np.where(chosen, marks.find_in(ids, step) - 1, -1)
        ink = np.bincount(of_cells, minlength=count).astype(np.float64) * (step / marks.unit) ** 2
        return cls(of_marks, boxes, ink, _gaps(ids, step / marks.unit), cells, of_cells)

    def distances(self, box: Numbers) -> Numbers:
        """From a box to the nearest ink of each piece."""
        apart = np.maximum(np.maximum(self.cells - box[2:], box[:2] - self.cells), 0)
        nearest = np.full(len(self.boxes), np.inf)
        np.minimum.at(nearest, self.of_cells, np.hypot(apart[:, 0], apart[:, 1]))
        return nearest


def _joined(grid: Grey, inked: Grey) -> Ids:
    """The piece at each inked cell, from 1. On a crowded sheet, ever wider gaps are bridged."""
    while True:
        grid = np.asarray(cv2.dilate(grid, np.ones((2, 2), np.uint8)), np.uint8)
        ids = np.asarray(cv2.connectedComponents(grid)[1] * inked, np.int32)
        found = np.flatnonzero(np.bincount(ids.ravel())[1:]) + 1
        if len(found) <= _MOST_PIECES:
            numbers = np.zeros(ids.max() + 1, np.int32)
            numbers[found] = np.arange(1, len(found) + 1)
            return numbers[ids]


def _gaps(ids: Ids, scale: float) -> list[Gap]:
    """Two pieces are neighbours where the paper that is nearest to one meets that nearest to the other."""
    paper = (ids == 0).astype(np.uint8)
    distance, nearest = cv2.distanceTransformWithLabels(paper, cv2.DIST_L2, 5, labelType=cv2.DIST_LABEL_PIXEL)
    owner = (ids[ids > 0] - 1)[nearest - 1]
    count = int(ids.max())
    widths = np.full((count, count), np.inf)
    for owners, far in ((owner, distance), (owner.T, distance.T)):
        meet = owners[1:] != owners[:-1]
        pairs = np.sort([owners[1:][meet], owners[:-1][meet]], axis=0)
        np.minimum.at(widths, tuple(pairs), far[1:][meet] + far[:-1][meet] + 1)
    return sorted(Gap(widths[a, b] * scale, a, b) for a, b in np.argwhere(np.isfinite(widths)).tolist())
