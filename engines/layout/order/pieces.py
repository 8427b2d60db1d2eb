"""The pieces of a page, and their grouping into rows.

A piece is a word of a text layer, or a blot of ink (a connected component) of a scan.
"""

from dataclasses import dataclass
from statistics import median

import numpy as np

from engines.layout.boxes import Boxes, Indices, centre_ys, cluster_intervals, heights, widths

MIN_LETTER_X_HEIGHTS = 0.6
_MAX_LETTER_X_HEIGHTS = 2.4
_MAX_ATTACH_X_HEIGHTS = 1.3
MAX_WORD_SPACE_X_HEIGHTS = 3
_MIN_PROSE_PAGE_WIDTHS = 0.27
_MIN_PROSE_BLOTS = 18


@dataclass(frozen=True)
class Pieces:
    """The bounding boxes of a page's words or ink blots. Methods take and return indices into `boxes`."""

    boxes: Boxes
    unit: float
    """The x-height of the body text: the height of a small letter."""
    page_width: float

    def rows(self, among: Indices) -> list[Indices]:
        """Group pieces into rows, from top to bottom and each from left to right. Drop stray specks."""
        rows: list[Indices] = []
        # Ordinary letters go first, so that a blot which joins two lines cannot merge them.
        for max_height in (_MAX_LETTER_X_HEIGHTS * self.unit, np.inf):
            size = heights(self.boxes[among])
            seeds = (size >= MIN_LETTER_X_HEIGHTS * self.unit) & (size <= max_height)
            if seeds.any():
                found = self._group_by_height(among[seeds])
                found, among = self._attach_to_nearest_row(found, among[~seeds])
                rows += found
        rows = self._merge_nested_rows(rows)
        rows.sort(key=lambda row: median(centre_ys(self.boxes[row]).tolist()))
        return [row[np.argsort(self.boxes[row, 0], kind="stable")] for row in rows]

    def runs(self, row: Indices, gap: float) -> list[Indices]:
        """Split a row at every space wider than `gap` x-heights."""
        return [
            row[run] for run in cluster_intervals(self.boxes[row, 0], self.boxes[row, 2], gap * self.unit)
        ]

    def width(self, group: Indices) -> float:
        """Return the width of the bounding box of some pieces."""
        return float(self.boxes[group, 2].max() - self.boxes[group, 0].min())

    def is_prose(self, row: Indices) -> bool:
        """Return whether a row holds an unbroken line about as wide as a column."""
        return any(
            self.width(run) > _MIN_PROSE_PAGE_WIDTHS * self.page_width
            for run in self.runs(row, MAX_WORD_SPACE_X_HEIGHTS)
        )

    def prose_rows(self) -> list[Indices]:
        """Return the rows of ink blots that look like lines of a paragraph.

        The left and right halves of the page are searched separately, in case it has two columns.
        """
        left = self.boxes[:, 0] < self.page_width / 2
        rows = self.rows(np.flatnonzero(left)) + self.rows(np.flatnonzero(~left))
        return [row for row in rows if len(row) >= _MIN_PROSE_BLOTS and self.is_prose(row)]

    def _group_by_height(self, seeds: Indices) -> list[Indices]:
        """Group the pieces whose centres are at about the same height."""
        boxes = self.boxes[seeds]
        tolerance = 0.15 * heights(boxes)
        return [
            seeds[group]
            for group in cluster_intervals(centre_ys(boxes) - tolerance, centre_ys(boxes) + tolerance, 0)
        ]

    def _merge_nested_rows(self, rows: list[Indices]) -> list[Indices]:
        """Merge each row that lies within the vertical extent of a larger row into that row.

        The strokes of a Chinese character would otherwise form several rows.
        """
        kept: list[Indices] = []
        spans: list[tuple[float, float]] = []
        for row in sorted(
            rows, key=lambda row: -float((widths(self.boxes[row]) * heights(self.boxes[row])).sum())
        ):
            tops, bottoms = np.sort(self.boxes[row, 1]), np.sort(self.boxes[row, 3])
            extent = tops[len(row) // 2], bottoms[len(row) // 2]
            host = next((n for n, span in enumerate(spans) if _is_nested(extent, span)), None)
            if host is None:
                kept.append(row)
                spans.append((tops[len(row) // 6], bottoms[-1 - len(row) // 6]))
            else:
                kept[host] = np.concatenate([kept[host], row])
        return kept

    def _attach_to_nearest_row(self, rows: list[Indices], others: Indices) -> tuple[list[Indices], Indices]:
        """Add punctuation and odd-sized pieces to the nearest row.

        Return the rows, and the pieces that are near none.
        """
        # On so few numbers, NumPy's median is ten times slower.
        row_ys = np.array([median(centre_ys(self.boxes[row]).tolist()) for row in rows])
        row_heights = np.array([median(heights(self.boxes[row]).tolist()) for row in rows])
        distance = np.abs(centre_ys(self.boxes[others])[:, None] - row_ys)
        nearest = distance.argmin(axis=1)
        near = distance.min(axis=1) <= np.maximum(
            _MAX_ATTACH_X_HEIGHTS * self.unit, 0.8 * row_heights[nearest]
        )
        grown = [np.concatenate([row, others[near & (nearest == n)]]) for n, row in enumerate(rows)]
        return grown, others[~near]


def _is_nested(extent: tuple[float, float], span: tuple[float, float]) -> bool:
    """Return whether the row at `extent` belongs within the row at `span`. Each is a (top, bottom) pair.

    It does if its centre is inside `span`, or if it is small and overlaps `span`, as a subscript does.
    """
    (y0, y1), (top, bottom) = extent, span
    overlap = min(y1, bottom) - max(y0, top)
    return top <= (y0 + y1) / 2 <= bottom or (overlap > 0.2 * (y1 - y0) and y1 - y0 < 0.7 * (bottom - top))
