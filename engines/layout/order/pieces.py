"""The pieces of a page, and the rows that they stand in.

A piece is a word of a text layer or a blot of ink. Distances are in units of the height of a small letter.
"""

from dataclasses import dataclass

import numpy as np

from engines.layout.boxes import Boxes, Indices, clusters, heights, middles, widths


@dataclass(frozen=True)
class Pieces:
    boxes: Boxes
    unit: float
    page_width: float

    def rows(self, among: Indices) -> list[Indices]:
        """The pieces in rows from top to bottom, each from left to right. Stray specks are left out."""
        rows: list[Indices] = []
        # Ordinary letters go first, so that a blot which joins two lines cannot merge them.
        for tallest in (2.4 * self.unit, np.inf):
            size = heights(self.boxes[among])
            seeds = (size >= 0.6 * self.unit) & (size <= tallest)
            if seeds.any():
                found = self._level_groups(among[seeds])
                found, among = self._adopt(found, among[~seeds])
                rows += found
        rows = self._absorb(rows)
        rows.sort(key=lambda row: float(np.median(middles(self.boxes[row]))))
        return [row[np.argsort(self.boxes[row, 0], kind="stable")] for row in rows]

    def runs(self, row: Indices, gap: float) -> list[Indices]:
        """A row, cut at every space wider than `gap` units."""
        return [row[run] for run in clusters(self.boxes[row, 0], self.boxes[row, 2], gap * self.unit)]

    def width(self, group: Indices) -> float:
        return float(self.boxes[group, 2].max() - self.boxes[group, 0].min())

    def is_prose(self, row: Indices) -> bool:
        """Whether a row holds an unbroken line about as wide as a column."""
        return any(self.width(run) > 0.27 * self.page_width for run in self.runs(row, 3))

    def prose_rows(self) -> list[Indices]:
        """The rows of ink, in either half of the page, that look like lines of a paragraph."""
        left = self.boxes[:, 0] < self.page_width / 2
        rows = self.rows(np.flatnonzero(left)) + self.rows(np.flatnonzero(~left))
        return [row for row in rows if len(row) >= 18 and self.is_prose(row)]

    def _level_groups(self, seeds: Indices) -> list[Indices]:
        boxes = self.boxes[seeds]
        reach = 0.15 * heights(boxes)
        return [seeds[group] for group in clusters(middles(boxes) - reach, middles(boxes) + reach, 0)]

    def _absorb(self, rows: list[Indices]) -> list[Indices]:
        """Merges a row into a weightier one that it lies within, as the strokes of a Chinese character do."""
        kept: list[Indices] = []
        spans: list[tuple[float, float]] = []
        for row in sorted(
            rows, key=lambda row: -float((widths(self.boxes[row]) * heights(self.boxes[row])).sum())
        ):
            tops, bottoms = np.sort(self.boxes[row, 1]), np.sort(self.boxes[row, 3])
            extent = tops[len(row) // 2], bottoms[len(row) // 2]
            host = next((n for n, span in enumerate(spans) if _belongs(extent, span)), None)
            if host is None:
                kept.append(row)
                spans.append((tops[len(row) // 6], bottoms[-1 - len(row) // 6]))
            else:
                kept[host] = np.concatenate([kept[host], row])
        return kept

    def _adopt(self, rows: list[Indices], others: Indices) -> tuple[list[Indices], Indices]:
        """Gives punctuation and odd pieces to the nearest row, and returns those that are near none."""
        levels = np.array([np.median(middles(self.boxes[row])) for row in rows])
        sizes = np.array([np.median(heights(self.boxes[row])) for row in rows])
        distance = np.abs(middles(self.boxes[others])[:, None] - levels)
        nearest = distance.argmin(axis=1)
        near = distance.min(axis=1) <= np.maximum(1.3 * self.unit, 0.8 * sizes[nearest])
        grown = [np.concatenate([row, others[near & (nearest == n)]]) for n, row in enumerate(rows)]
        return grown, others[~near]


def _belongs(extent: tuple[float, float], span: tuple[float, float]) -> bool:
    """Whether a row lies within another, or is small and hangs from it as commas and subscripts do."""
    (y0, y1), (top, bottom) = extent, span
    shared = min(y1, bottom) - max(y0, top)
    return top <= (y0 + y1) / 2 <= bottom or (shared > 0.2 * (y1 - y0) and y1 - y0 < 0.7 * (bottom - top))
