"""The lines of a ruled grid, and the cells that they enclose.

A band is the space between two horizontal lines. A slot is the part of a band between two vertical ones, and
a cell is one slot, or several that no rule parts.
"""

from bisect import bisect
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise, product

import numpy as np
from numpy.typing import NDArray

from engines.layout.boxes import Boxes, centre_ys, cluster_intervals, enclosing_box
from engines.ocr.tokens import Rectangle, Row, as_rectangle
from engines.pdf.pages.tables.columns import edges_of, find_columns
from engines.pdf.pages.tables.phrases import Phrase, group_lines, split_phrases, tokens_of
from engines.pdf.pages.tables.rules import Rules

# Rules that are closer than this are one double rule.
_MIN_BAND_X_HEIGHTS = 1.0
_MIN_COLUMN_X_HEIGHTS = 1.3
_MIN_LEVEL_X_HEIGHTS = 2
_MIN_WALL_SHARE = 0.6
_MIN_STUB_ROWS = 3
_MIN_STUB_SHARE = 0.8
_MAX_SLIVER_X_HEIGHTS = 3
_MAX_SLOTS = 20_000

_Walls = NDArray[np.bool_]


@dataclass(frozen=True)
class Lattice:
    """The lines of a grid, and which stretches of them are ruled."""

    xs: list[float]
    ys: list[float]
    upright: _Walls
    """Whether a rule runs down each of `xs` (the second index) in each band (the first)."""
    flat: _Walls
    """Whether a rule runs along each of `ys` (the first index) in each column (the second)."""
    rules: Rules

    @classmethod
    def of(cls, rules: Rules) -> "Lattice | None":
        """Return the lattice of some touching rules, or None if it has one column or is too fine."""
        left, top, right, bottom = enclosing_box(np.vstack([rules.horizontal, rules.vertical]))
        upright = rules.vertical[:, [1, 0, 3, 2]]
        xs, down = _cluster(upright, left, right, _MIN_COLUMN_X_HEIGHTS * rules.x_height)
        ys, across = _cluster(rules.horizontal, top, bottom, _MIN_BAND_X_HEIGHTS * rules.x_height)
        if len(ys) > 2:
            # Where a rule starts within the top band, the headings above it span those beside it.
            margin, tops = _MIN_LEVEL_X_HEIGHTS * rules.x_height, rules.vertical[:, 1]
            starts = rules.vertical[(ys[0] + margin < tops) & (tops < ys[1] - margin)][:, [0, 1, 0, 1]]
            levels = np.vstack([rules.horizontal, starts])
            ys, across = _cluster(levels, top, bottom, _MIN_BAND_X_HEIGHTS * rules.x_height)
        if len(xs) < 3 or len(ys) < 2 or len(xs) * len(ys) > _MAX_SLOTS:
            return None
        return cls(xs, ys, _find_walls(down, ys).T, _find_walls(across, xs), rules)

    @property
    def box(self) -> Rectangle:
        return as_rectangle((self.xs[0], self.ys[0], self.xs[-1], self.ys[-1]))

    def bands(self, start: int, end: int) -> "Lattice":
        """Return the lattice of some of the bands, without the vertical lines that they do not use."""
        used = np.asarray(self.upright[start:end].any(axis=0))
        used[[0, -1]] = True
        kept = np.flatnonzero(used)
        flat = np.logical_or.reduceat(self.flat[start : end + 1], kept[:-1], axis=1)
        xs, ys = [self.xs[n] for n in kept], self.ys[start : end + 1]
        return replace(self, xs=xs, ys=ys, upright=self.upright[start:end, kept], flat=flat)

    def with_stub(self, rows: Sequence[Row]) -> "Lattice":
        """Return the lattice with the unruled columns on its left in which its rows start, if any."""
        if self.upright[:, 0].any() or len(self.ys) <= _MIN_STUB_ROWS:
            return self
        lines = [
            split_phrases(stub, self.rules.x_height)
            for row in rows
            if self.ys[0] < row[-1].box[3] and row[-1].box[1] < self.ys[-1] and row[-1].box[0] > self.xs[0]
            if (stub := [token for token in row if token.box[0] + token.box[2] < 2 * self.xs[0]])
        ]
        if len(lines) < _MIN_STUB_SHARE * (len(self.ys) - 1) or any(
            it.is_prose for line in lines for it in line
        ):
            return self
        # The rules may reach a little way into the last of these columns.
        is_sliver = self.xs[1] - self.xs[0] < _MAX_SLIVER_X_HEIGHTS * self.rules.x_height
        added = edges_of(find_columns(lines))[:-1] + ([] if is_sliver else self.xs[:1])
        upright = np.hstack([np.ones((len(self.upright), len(added)), bool), self.upright[:, 1:]])
        flat = np.hstack([self.flat[:, :1].repeat(len(added), axis=1), self.flat[:, 1:]])
        return replace(self, xs=added + self.xs[1:], upright=upright, flat=flat)

    def place(self, rows: Sequence[Row]) -> list[Phrase]:
        """Return the words within the lattice as phrases, one for each line of each cell."""
        cells, phrases = self._cells(), []
        for row in rows:
            parts = defaultdict(list)
            for token in row:
                x0, y0, x1, y1 = token.box
                slot = bisect(self.ys, (y0 + y1) / 2) - 1, bisect(self.xs, (x0 + x1) / 2) - 1
                if slot in cells:
                    parts[cells[slot]].append(token)
            phrases += [Phrase(line, *cell) for cell, part in parts.items() for line in _untangle(part)]
        return phrases

    def _cells(self) -> dict[tuple[int, int], tuple[int, int, int, int]]:
        """Return the first and last column, and the first and last band, of the cell at each slot."""
        height, width = len(self.ys) - 1, len(self.xs) - 1
        cells: dict[tuple[int, int], tuple[int, int, int, int]] = {}
        for band, first in product(range(height), range(width)):
            if (band, first) in cells:
                continue
            end, below = first + 1, band + 1
            while end < width and not self.upright[band, end] and (band, end) not in cells:
                end += 1
            while (
                below < height
                and not self.flat[below, first:end].any()
                and not self.upright[below, first + 1 : end].any()
                and (self.upright[below, [first, end]] >= self.upright[band, [first, end]]).all()
            ):
                below += 1
            slots = product(range(band, below), range(first, end))
            cells.update(dict.fromkeys(slots, (first, end - 1, band, below - 1)))
        return cells


def _cluster(rules: Boxes, low: float, high: float, gap: float) -> tuple[list[float], list[Boxes]]:
    """Return the heights of some horizontal rules, with `low` and `high`, and the rules at each height."""
    ys = np.append(centre_ys(rules), [low, high])
    groups = cluster_intervals(ys, ys, gap)
    members = [rules[group[group < len(rules)]] for group in groups]
    return [float(ys[group].mean()) for group in groups], members


def _find_walls(lines: list[Boxes], stops: list[float]) -> _Walls:
    """Return whether each line's horizontal rules run from each of `stops` to the next."""
    starts, ends = np.array(stops[:-1]), np.array(stops[1:])
    covered = [
        (np.minimum(it[:, 2:3], ends) - np.maximum(it[:, :1], starts)).clip(0).sum(axis=0) for it in lines
    ]
    return np.asarray(np.array(covered) > _MIN_WALL_SHARE * (ends - starts))


def _untangle(tokens: Row) -> list[Row]:
    """Part the lines of one cell that were taken for one, because a line of the next cell is between them."""
    overlaps = any(a.box[2] > (b.box[0] + b.box[2]) / 2 for a, b in pairwise(tokens))
    is_rotated = all(
        abs(token.box[0] - tokens[0].box[0]) + abs(token.box[2] - tokens[0].box[2]) < 0.1 for token in tokens
    )
    if is_rotated or not overlaps:
        return [tokens]
    return [tokens_of(line) for line in group_lines(Phrase([token]) for token in tokens)]
