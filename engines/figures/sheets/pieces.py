"""Grouping of a sheet's ink into pieces, and measurement of the gaps between those.

A piece is a connected stroke of some size, with the small marks that are nearest to it. It belongs to one
figure, unless two figures touch.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import cv2
import numpy as np
from scipy.cluster.hierarchy import DisjointSet  # type: ignore[import-untyped, unused-ignore]

from engines.figures.sheets.components import Components, Ids
from engines.figures.sheets.geometry import enclosing_boxes, grown
from engines.figures.sheets.text_runs import TextRun
from engines.layout.boxes import Boxes, Indices, Mask, Numbers
from engines.ocr.pixels import crop

MIN_PIECE_SIDE = 2.5
"""In hundredths of the page's longer side. A smaller mark joins the ink that is nearest to it."""
_MAX_PIECES = 200
_MAX_MARKS = 5000
_CELLS_PER_UNIT = 7


class Gap(NamedTuple):
    """The shortest distance between two neighbouring pieces."""

    width: float
    """The distance, in hundredths of the page's longer side."""
    one: int
    other: int


@dataclass(frozen=True)
class Pieces:
    """The pieces of a sheet, by index. Lengths are in hundredths of the page's longer side."""

    grid: Ids
    """The index of the piece in each cell of a coarse grid, or -1 where there is no ink."""
    step: int
    """The side of a cell, in pixels."""
    scale: float
    """The side of a cell, in hundredths of the page's longer side."""
    gaps: list[Gap]
    """The gaps between neighbouring pieces, the narrowest first."""

    @classmethod
    def find(cls, components: Components, chosen: Mask, runs: Sequence[TextRun]) -> Pieces:
        """Group the chosen components into pieces, keeping the letters of each run of text together."""
        step = max(round(components.unit / _CELLS_PER_UNIT), 1)
        inked = components.coarse_grid(chosen, step)
        joined = inked.copy()
        for run in runs:
            crop(joined, grown(run.box, -0.25 * run.height) / step)[:] = 1
        while len(marks := np.unique((ids := cv2.connectedComponents(joined)[1])[inked > 0])) > _MAX_MARKS:
            joined = np.asarray(cv2.dilate(joined, np.ones((2, 2), np.uint8)), np.uint8)
        grid = np.full(inked.shape, -1, np.int32)
        grid[inked > 0] = np.searchsorted(marks, ids[inked > 0])
        pieces, side = cls.of_grid(grid, step, step / components.unit)._gather(MIN_PIECE_SIDE), MIN_PIECE_SIDE
        while len(pieces.boxes) > _MAX_PIECES:
            pieces = pieces._gather(side := 1.5 * side)
        return pieces

    @classmethod
    def of_grid(cls, grid: Ids, step: int, scale: float) -> Pieces:
        return cls(grid, step, scale, _measure_gaps(grid, scale))

    @cached_property
    def boxes(self) -> Boxes:
        cells, owners = self._cells
        return enclosing_boxes(np.tile(cells, 2), owners)

    @cached_property
    def ink(self) -> Numbers:
        """The inked area of each piece."""
        return np.bincount(self._cells[1]).astype(np.float64) * self.scale**2

    @cached_property
    def tree(self) -> list[Gap]:
        """The gaps that form the minimum spanning tree of the pieces. Regions grow only across these."""
        sets = DisjointSet(range(len(self.boxes)))
        return [gap for gap in self.gaps if sets.merge(gap.one, gap.other)]

    def of_components(self, components: Components) -> Ids:
        """Return the index of each component's piece. It is meaningful only for those that were chosen."""
        return components.sample_grid(self.grid, self.step)

    def grow(self, seeds: Mapping[int, int], max_gap: float = np.inf) -> Indices:
        """Grow regions from `seeds`, which maps pieces to their owners, and return each piece's owner, or -1.

        Pieces are joined across the narrowest gaps first, as in Kruskal's algorithm, but two regions that
        both have a seed are never joined.
        """
        owners = [seeds.get(piece, -1) for piece in range(len(self.boxes))]
        members = [[piece] for piece in range(len(owners))]
        for width, one, other in self.tree:
            if width <= max_gap and min(owners[one], owners[other]) < 0:
                owner, region = max(owners[one], owners[other]), members[one] + members[other]
                for piece in region if owner < 0 else members[one if owners[one] < 0 else other]:
                    owners[piece], members[piece] = owner, region if owner < 0 else []
        return np.array(owners, np.intp)

    def distances(self, box: Numbers) -> Numbers:
        """Return the distance from a box to the nearest ink of each piece."""
        cells, owners = self._cells
        apart = np.maximum(np.maximum(cells - box[2:], box[:2] - cells), 0)
        nearest = np.full(len(self.boxes), np.inf)
        np.minimum.at(nearest, owners, np.hypot(apart[:, 0], apart[:, 1]))
        return nearest

    @cached_property
    def _cells(self) -> tuple[Numbers, Ids]:
        """The x and y of each inked cell, and the index of its piece."""
        rows, columns = np.nonzero(self.grid >= 0)
        return (np.column_stack([columns, rows]) + 0.5) * self.scale, self.grid[rows, columns]

    def _gather(self, side: float) -> Pieces:
        """Join each piece that is smaller than `side` to its nearest neighbour, until none is left."""
        sets, boxes = DisjointSet(range(len(self.boxes))), self.boxes.tolist()
        for _, one, other in self.gaps:
            a, b = boxes[sets[one]], boxes[sets[other]]
            if min(max(x1 - x0, y1 - y0) for x0, y0, x1, y1 in (a, b)) < side and sets.merge(one, other):
                boxes[sets[one]] = [*map(min, a[:2], b[:2]), *map(max, a[2:], b[2:])]
        numbers = np.unique([sets[piece] for piece in range(len(boxes))], return_inverse=True)[1].tolist()
        narrowest: dict[frozenset[int], Gap] = {}
        for width, one, other in self.gaps:
            if len(pair := frozenset((numbers[one], numbers[other]))) == 2:
                narrowest.setdefault(pair, Gap(width, *sorted(pair)))
        grid = np.array([*numbers, -1], np.int32)[self.grid]
        return Pieces(grid, self.step, self.scale, list(narrowest.values()))


def nearest_owners(grid: Ids) -> tuple[Ids, Numbers]:
    """Return, for each cell of a grid, the value of the nearest cell that is not -1, and its distance."""
    paper = (grid < 0).astype(np.uint8)
    distance, nearest = cv2.distanceTransformWithLabels(paper, cv2.DIST_L2, 5, labelType=cv2.DIST_LABEL_PIXEL)
    return grid[grid >= 0][np.asarray(nearest, np.int32) - 1], np.asarray(distance, np.float64)


def _measure_gaps(grid: Ids, scale: float) -> list[Gap]:
    """Return the gaps between pieces whose Voronoi regions touch, the narrowest first."""
    owner, distance = nearest_owners(grid)
    count, keys, widths = int(grid.max()) + 1, [], []
    for one, other in ((np.s_[1:], np.s_[:-1]), (np.s_[:, 1:], np.s_[:, :-1])):
        boundary = np.nonzero(owner[one] != owner[other])
        a, b = owner[one][boundary], owner[other][boundary]
        keys.append(np.minimum(a, b) * count + np.maximum(a, b))
        widths.append(distance[one][boundary] + distance[other][boundary] + 1)
    pairs, of_cells = np.unique(np.concatenate(keys), return_inverse=True)
    narrowest = np.full(len(pairs), np.inf)
    np.minimum.at(narrowest, of_cells, np.concatenate(widths) * scale)
    return sorted(
        Gap(width, *divmod(pair, count))
        for width, pair in zip(narrowest.tolist(), pairs.tolist(), strict=True)
    )
