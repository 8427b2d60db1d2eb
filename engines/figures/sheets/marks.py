"""The ink on a sheet, as connected marks."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import cast

import cv2
import numpy as np
from numpy.typing import NDArray

from engines.layout.boxes import Boxes, Indices, Mask, Numbers, heights, widths
from engines.ocr.pixels import Grey, connected, crop

Ids = NDArray[np.int32]

# Of the paper's brightness. Generous, so that thin grey lines hold together.
_INK = 0.8


@dataclass(frozen=True)
class Marks:
    """Mark 0 is the paper. A mask over the marks selects some of them."""

    image: Grey
    ids: Ids
    """The mark at each pixel."""
    boxes: Boxes
    areas: Numbers
    paper: int
    unit: float
    """A hundredth of the page's longer side, in pixels: about the least height of a numeral."""

    @classmethod
    def of(cls, image: Grey, unit: float) -> Marks:
        paper = int(np.percentile(image[::4, ::4], 95))
        ink = (image < _INK * paper).astype(np.uint8)
        ids, stats = connected(ink)
        corners = stats[:, :2].astype(np.float64)
        boxes = np.hstack([corners, corners + stats[:, 2:4]])
        return cls(image, ids, boxes, stats[:, 4].astype(np.float64), paper, unit)

    def none(self) -> Mask:
        return np.zeros(len(self.boxes), np.bool_)

    def only(self, chosen: Indices) -> Mask:
        mask = self.none()
        mask[chosen] = True
        return mask

    @cached_property
    def sizes(self) -> Numbers:
        return np.maximum(widths(self.boxes), heights(self.boxes))

    @cached_property
    def drawn(self) -> Mask:
        """All but dust. The dots of a dotted line are told from dust by having company."""
        step = max(round(self.unit / 4), 1)
        coarse = cv2.dilate(self.coarse(np.arange(len(self.boxes)) > 0, step), np.ones((3, 3), np.uint8))
        _, ids, stats, _ = cv2.connectedComponentsWithStats(coarse)
        clouds = self.find_in(np.asarray(ids, np.int32), step)
        ink = np.bincount(clouds, self.areas)[clouds]
        extent = (stats[clouds, 2:4].max(axis=1) - 2) * step
        return np.asarray((clouds > 0) & (ink > 0.06 * self.unit**2) & (extent > 0.5 * self.unit))

    def coarse(self, chosen: Mask, step: int) -> Grey:
        """A grid of cells `step` pixels wide, with 1 where any of the chosen marks is."""
        rows, columns, ids = self._pixels
        grid = np.zeros([-(-side // step) for side in self.ids.shape], np.uint8)
        inked = chosen[ids]
        grid[rows[inked] // step, columns[inked] // step] = 1
        return grid

    def find_in(self, grid: Ids, step: int) -> Ids:
        """What such a grid holds at each mark."""
        rows, columns = self._points
        found: Ids = grid[rows // step, columns // step]
        found[0] = 0
        return found

    def within(self, box: Numbers, share: float = 0.6) -> Mask:
        """The marks that have at least this share of their ink in the box."""
        inside = np.bincount(self.ids_in(box).ravel(), minlength=len(self.boxes))
        inside[0] = 0
        return inside >= share * np.maximum(self.areas, 1)

    def is_boxed(self, box: Numbers, reach: float) -> bool:
        """Whether one mark closes in on all four sides, and no further than `reach` above and below."""
        x0, y0, x1, y1 = np.clip(box, 0, np.tile(self.ids.shape[::-1], 2) - 1).astype(np.intp)
        row, column = self.ids[(y0 + y1) // 2], self.ids[:, (x0 + x1) // 2]
        near, far = round(reach), round(2 * reach)
        rays = (column[:y0][-near:], column[y1:][:near], row[:x0][-far:], row[x1:][:far])
        return bool(set.intersection(*(set(ray.tolist()) for ray in rays)) - {0})

    def ids_in(self, box: Numbers) -> Ids:
        return cast(Ids, crop(cast(Grey, self.ids), box))

    def patch(self, box: Numbers, chosen: Mask) -> Grey:
        """The image in a box, with only the chosen marks."""
        ids = self.ids_in(box)
        others = cv2.dilate((~chosen[ids] & (ids > 0)).astype(np.uint8), np.ones((3, 3), np.uint8))
        return np.where((others > 0) & ~chosen[ids], np.uint8(self.paper), crop(self.image, box))

    @cached_property
    def _pixels(self) -> tuple[Ids, Ids, Ids]:
        places = np.flatnonzero(self.ids).astype(np.int32)
        rows, columns = np.divmod(places, np.int32(self.ids.shape[1]))
        return rows, columns, self.ids.ravel()[places]

    @cached_property
    def _points(self) -> Ids:
        """The row and the column of one pixel of each mark."""
        rows, columns, ids = self._pixels
        points = np.zeros((2, len(self.boxes)), np.int32)
        points[:, ids] = rows, columns
        return points
