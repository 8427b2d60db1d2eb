"""The connected components of a sheet's ink."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property
from typing import cast

import cv2
import numpy as np
from numpy.typing import NDArray

from engines.figures.sheets.geometry import enclosing_boxes
from engines.layout.boxes import Boxes, Indices, Mask, Numbers, heights, widths
from engines.ocr.pixels import Grey, connected_components, crop

Ids = NDArray[np.int32]

_MAX_INK_BRIGHTNESS = 0.8
"""The brightness below which a pixel is ink, as a share of the paper's brightness.

It is high so that thin grey lines stay connected.
"""
_MAX_DUST_AREA_SQUARE_UNITS = 0.06
_MAX_DUST_SIDE_UNITS = 0.5


@dataclass(frozen=True)
class Components:
    """The connected components of a sheet, by id. Component 0 is the paper.

    A set of components is passed around as a boolean mask with one entry for each.
    """

    grey: Grey
    """The sheet in greyscale."""
    ids: Ids
    """The id of the component at each pixel."""
    boxes: Boxes
    areas: Numbers
    paper: int
    """The brightness of the paper, out of 255."""
    unit: float
    """A hundredth of the page's longer side, in pixels: about the height of the smallest numeral."""

    @classmethod
    def find(cls, grey: Grey, unit: float) -> Components:
        """Threshold a sheet, and label its connected components."""
        paper = int(np.percentile(grey[::4, ::4], 95))
        ink = (grey < _MAX_INK_BRIGHTNESS * paper).astype(np.uint8)
        ids, stats = connected_components(ink)
        corners = stats[:, :2].astype(np.float64)
        boxes = np.hstack([corners, corners + stats[:, 2:4]])
        return cls(grey, ids, boxes, stats[:, 4].astype(np.float64), paper, unit)

    def split(self, chosen: Mask, grid: Ids, step: int) -> tuple[Components, Indices]:
        """Split each chosen component that lies in cells of a coarse grid with different values, from 0.

        Return the new components, and for each of them the id of the one that it was part of.
        """
        rows, columns, ids = self._ink_pixels
        values = grid[rows // step, columns // step]
        moves = chosen[ids] & (values != self.sample_grid(grid, step)[ids])
        if not moves.any():
            return self, np.arange(len(self.boxes))
        parts, of_pixels = np.unique(
            np.column_stack([ids[moves], values[moves]]), axis=0, return_inverse=True
        )
        pixels = self.ids.copy()
        pixels[rows[moves], columns[moves]] = len(self.boxes) + of_pixels.ravel()
        new_ids = pixels[rows, columns]
        boxes = enclosing_boxes(
            np.column_stack([columns, rows, columns + 1, rows + 1]).astype(float), new_ids
        )
        areas = np.bincount(new_ids).astype(np.float64)
        boxes[0], areas[0] = self.boxes[0], self.areas[0]
        origins = np.concatenate([np.arange(len(self.boxes)), parts[:, 0]])
        return replace(self, ids=pixels, boxes=boxes, areas=areas), origins

    def empty_mask(self) -> Mask:
        return np.zeros(len(self.boxes), np.bool_)

    def mask_of(self, chosen: Indices) -> Mask:
        mask = self.empty_mask()
        mask[chosen] = True
        return mask

    @cached_property
    def sizes(self) -> Numbers:
        """The longer side of each component's box."""
        return np.maximum(widths(self.boxes), heights(self.boxes))

    @cached_property
    def drawn(self) -> Mask:
        """A mask of the components that are not dust.

        Close neighbours are measured as a group, so the dots of a dotted line are not taken for dust.
        """
        step = max(round(self.unit / 4), 1)
        grid = cv2.dilate(self.coarse_grid(np.arange(len(self.boxes)) > 0, step), np.ones((3, 3), np.uint8))
        _, ids, stats, _ = cv2.connectedComponentsWithStats(grid)
        groups = self.sample_grid(np.asarray(ids, np.int32), step)
        ink = np.bincount(groups, self.areas)[groups]
        extent = (stats[groups, 2:4].max(axis=1) - 2) * step
        return np.asarray(
            (groups > 0)
            & (ink > _MAX_DUST_AREA_SQUARE_UNITS * self.unit**2)
            & (extent > _MAX_DUST_SIDE_UNITS * self.unit)
        )

    def group(self, chosen: Mask, gap: float) -> tuple[Ids, Boxes]:
        """Group the chosen components that are within about `gap` pixels of each other.

        Return each component's group, and each group's box. Group 0 holds those that were not chosen.
        """
        step = max(round(gap / 4), 1)
        grid = cv2.dilate(self.coarse_grid(chosen, step), np.ones((4, 4), np.uint8))
        ids = np.asarray(cv2.connectedComponents(grid)[1], np.int32)
        groups = np.where(chosen, self.sample_grid(ids, step), 0)
        return groups, enclosing_boxes(self.boxes, groups)

    def near(self, chosen: Mask, reach: float) -> Mask:
        """Return the components that start within about `reach` pixels of a chosen one, and those chosen."""
        step = max(round(reach / 4), 1)
        grid = cv2.dilate(self.coarse_grid(chosen, step), np.ones((7, 7), np.uint8))
        return self.sample_grid(np.asarray(grid, np.int32), step) > 0

    def coarse_grid(self, chosen: Mask, step: int) -> Grey:
        """Return a grid of cells `step` pixels wide, with 1 in each cell that a chosen component touches."""
        rows, columns, ids = self._ink_pixels
        grid = np.zeros([-(-side // step) for side in self.ids.shape], np.uint8)
        inked = chosen[ids]
        grid[rows[inked] // step, columns[inked] // step] = 1
        return grid

    def sample_grid(self, grid: Ids, step: int) -> Ids:
        """Return, for each component, the value that a coarse grid holds at one of its pixels."""
        rows, columns = self._sample_points
        found: Ids = grid[rows // step, columns // step]
        found[0] = 0
        return found

    def within(self, box: Numbers, share: float = 0.6) -> Mask:
        """Return the components that have at least `share` of their ink inside a box."""
        inside = np.bincount(self.ids_in(box).ravel(), minlength=len(self.boxes))
        inside[0] = 0
        return inside >= share * np.maximum(self.areas, 1)

    def is_enclosed(self, box: Numbers, reach: float) -> bool:
        """Return whether a single component, such as a flowchart's block, surrounds a box on all four sides.

        The component must come within `reach` pixels above and below, and twice that to the left and right.
        """
        x0, y0, x1, y1 = np.clip(box, 0, np.tile(self.ids.shape[::-1], 2) - 1).astype(np.intp)
        row, column = self.ids[(y0 + y1) // 2], self.ids[:, (x0 + x1) // 2]
        near, far = round(reach), round(2 * reach)
        rays = (column[:y0][-near:], column[y1:][:near], row[:x0][-far:], row[x1:][:far])
        return bool(set.intersection(*(set(ray.tolist()) for ray in rays)) - {0})

    def ids_in(self, box: Numbers) -> Ids:
        """Return the component id of each pixel in a box."""
        return cast(Ids, crop(cast(Grey, self.ids), box))

    def patch(self, box: Numbers, chosen: Mask) -> Grey:
        """Return the pixels in a box, with all but the chosen components erased."""
        ids = self.ids_in(box)
        others = cv2.dilate((~chosen[ids] & (ids > 0)).astype(np.uint8), np.ones((3, 3), np.uint8))
        return np.where((others > 0) & ~chosen[ids], np.uint8(self.paper), crop(self.grey, box))

    @cached_property
    def _ink_pixels(self) -> tuple[Ids, Ids, Ids]:
        """The row, the column and the component id of every ink pixel."""
        offsets = np.flatnonzero(self.ids).astype(np.int32)
        rows, columns = np.divmod(offsets, np.int32(self.ids.shape[1]))
        return rows, columns, self.ids.ravel()[offsets]

    @cached_property
    def _sample_points(self) -> Ids:
        """The row and the column of one pixel of each component."""
        rows, columns, ids = self._ink_pixels
        points = np.zeros((2, len(self.boxes)), np.int32)
        points[:, ids] = rows, columns
        return points
