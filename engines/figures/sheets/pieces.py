"""Grouping of a sheet's components into pieces, and measurement of the gaps between those.

A piece is a group of components so close together that they must belong to one figure.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np

from engines.figures.sheets.components import Components, Ids
from engines.layout.boxes import Boxes, Mask, Numbers
from engines.ocr.pixels import Grey, crop

_MAX_PIECES = 300


class Gap(NamedTuple):
    """The shortest distance between two neighbouring pieces."""

    width: float
    """The distance, in hundredths of the page's longer side."""
    one: int
    other: int


@dataclass(frozen=True)
class Pieces:
    """The pieces of a sheet: groups of components so close together that they must belong to one figure.

    Pieces are identified by index. Lengths are in hundredths of the page's longer side.
    """

    of_components: Ids
    """The index of each component's piece, or -1 for a component that is in none."""
    boxes: Boxes
    ink: Numbers
    """The inked area of each piece."""
    gaps: list[Gap]
    """The gaps between neighbouring pieces, the narrowest first."""
    cells: Numbers
    """The x and y of each inked cell of a coarse grid."""
    of_cells: Ids
    """For each inked grid cell in `cells`, the index of the piece that contains it."""

    @classmethod
    def find(cls, components: Components, chosen: Mask, text_boxes: Sequence[Numbers]) -> Pieces:
        """Group the chosen components into pieces, keeping together those in each of `text_boxes`."""
        step = max(round(components.unit / 7), 1)
        inked = components.coarse_grid(chosen, step)
        grid = inked.copy()
        for box in text_boxes:
            crop(grid, box / step)[:] = 1
        ids = _number_pieces(grid, inked)
        rows, columns = np.nonzero(inked)
        of_cells, count = ids[rows, columns] - 1, int(ids.max())
        cells = (np.column_stack([columns, rows]) + 0.5) * step / components.unit
        boxes = np.tile([np.inf, np.inf, -np.inf, -np.inf], (count, 1))
        np.minimum.at(boxes[:, :2], of_cells, cells)
        np.maximum.at(boxes[:, 2:], of_cells, cells)
        of_components = np.where(chosen, components.sample_grid(ids, step) - 1, -1)
        ink = np.bincount(of_cells, minlength=count).astype(np.float64) * (step / components.unit) ** 2
        return cls(of_components, boxes, ink, _measure_gaps(ids, step / components.unit), cells, of_cells)

    def distances(self, box: Numbers) -> Numbers:
        """Return the distance from a box to the nearest ink of each piece."""
        apart = np.maximum(np.maximum(self.cells - box[2:], box[:2] - self.cells), 0)
        nearest = np.full(len(self.boxes), np.inf)
        np.minimum.at(nearest, self.of_cells, np.hypot(apart[:, 0], apart[:, 1]))
        return nearest


def _number_pieces(grid: Grey, inked: Grey) -> Ids:
    """Group nearby cells of a grid into pieces, and return each cell's piece number, or 0 if it has no ink.

    On a crowded sheet, the grid is dilated repeatedly until at most `_MAX_PIECES` remain.
    """
    while True:
        grid = np.asarray(cv2.dilate(grid, np.ones((2, 2), np.uint8)), np.uint8)
        ids = np.asarray(cv2.connectedComponents(grid)[1] * inked, np.int32)
        found = np.flatnonzero(np.bincount(ids.ravel())[1:]) + 1
        if len(found) <= _MAX_PIECES:
            numbers = np.zeros(ids.max() + 1, np.int32)
            numbers[found] = np.arange(1, len(found) + 1)
            return numbers[ids]


def _measure_gaps(ids: Ids, scale: float) -> list[Gap]:
    """Return the gaps between pieces whose Voronoi regions touch, the narrowest first."""
    paper = (ids == 0).astype(np.uint8)
    distance, nearest = cv2.distanceTransformWithLabels(paper, cv2.DIST_L2, 5, labelType=cv2.DIST_LABEL_PIXEL)
    owner = (ids[ids > 0] - 1)[nearest - 1]
    count = int(ids.max())
    widths = np.full((count, count), np.inf)
    for owners, distances in ((owner, distance), (owner.T, distance.T)):
        is_boundary = owners[1:] != owners[:-1]
        pairs = np.sort([owners[1:][is_boundary], owners[:-1][is_boundary]], axis=0)
        np.minimum.at(widths, tuple(pairs), distances[1:][is_boundary] + distances[:-1][is_boundary] + 1)
    return sorted(Gap(widths[a, b] * scale, a, b) for a, b in np.argwhere(np.isfinite(widths)).tolist())
