"""A page's horizontal and vertical rules, and the grids that they form."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from engines.layout.boxes import (
    Boxes,
    Numbers,
    as_boxes,
    centre_xs,
    centre_ys,
    cluster_intervals,
    enclosing_box,
    heights,
    widths,
)

_MIN_LENGTH_X_HEIGHTS = 1.5
_MAX_MISS_X_HEIGHTS = 0.7
_MIN_STACK_WIDTH_X_HEIGHTS = 14
_MAX_STACK_OFFSET_X_HEIGHTS = 2
_MAX_ROW_X_HEIGHTS = 12
# Limits on the work for one page.
_MAX_RULES = 2000


@dataclass(frozen=True)
class Rules:
    """Horizontal and vertical lines, as boxes."""

    horizontal: Boxes
    vertical: Boxes
    x_height: float
    shaded: Boxes
    """The page's shaded rectangles."""

    @classmethod
    def sort(cls, rules: Boxes, x_height: float, shaded: Boxes) -> "Rules":
        """Sort rules by direction. Leave out the shortest, and all those of a direction that has too many.

        Shading that has no rules at its sides parts rows as rules do, so its top and bottom count as rules.
        """
        rules = rules[np.maximum(widths(rules), heights(rules)) > _MIN_LENGTH_X_HEIGHTS * x_height]
        is_flat = widths(rules) > heights(rules)
        flat, upright = (
            some if len(some) <= _MAX_RULES else some[:0] for some in (rules[is_flat], rules[~is_flat])
        )
        return cls(np.vstack([flat, _shading_edges(shaded, upright, x_height)]), upright, x_height, shaded)

    def grids(self) -> Iterator["Rules"]:
        """Yield each set of rules that touch one another and run both ways, the largest first."""
        across, down, reach = self.horizontal, self.vertical, _MAX_MISS_X_HEIGHTS * self.x_height
        if not len(across) or not len(down):
            return
        touches = (
            (across[:, None, 0] - reach < down[:, 2])
            & (down[:, 0] < across[:, None, 2] + reach)
            & (across[:, None, 1] - reach < down[:, 3])
            & (down[:, 1] < across[:, None, 3] + reach)
        )
        found, unseen = [], touches.any(axis=1)
        while unseen.any():
            flat = added = np.arange(len(across)) == unseen.argmax()
            upright = np.zeros(len(down), dtype=bool)
            while added.any():
                crossing = touches[added].any(axis=0) & ~upright
                added = touches[:, crossing].any(axis=1) & ~flat
                flat, upright = flat | added, upright | crossing
            unseen &= ~flat
            found.append(replace(self, horizontal=across[flat], vertical=down[upright]))
        yield from sorted(found, key=lambda grid: -float(widths(grid.horizontal).max()))

    def stacks(self) -> list[Boxes]:
        """Return each set of long horizontal rules that start and end alike, the narrowest set first."""
        long = self.horizontal[widths(self.horizontal) > _MIN_STACK_WIDTH_X_HEIGHTS * self.x_height]
        offset = _MAX_STACK_OFFSET_X_HEIGHTS * self.x_height
        stacks = [
            long[left[right]]
            for left in cluster_intervals(long[:, 0], long[:, 0], offset)
            for right in cluster_intervals(long[left, 2], long[left, 2], offset)
            if len(right) > 1
        ]
        stacks.sort(key=lambda stack: float(widths(stack).max()))
        return [
            stack
            for n, stack in enumerate(stacks)
            if not any(self._is_inset(stack, wider) for wider in stacks[n + 1 :])
        ]

    def _is_inset(self, stack: Boxes, wider: Boxes) -> bool:
        """Return whether a stack's rules are those of a wider table that stop short of its first columns."""
        ends_alike = abs(stack[0, 2] - wider[0, 2]) < _MAX_STACK_OFFSET_X_HEIGHTS * self.x_height
        is_within = wider[:, 1].min() < stack[:, 1].min() and stack[:, 1].max() < wider[:, 1].max()
        return bool(
            ends_alike
            and is_within
            and len(wider) > 2
            and np.abs(wider[:, 1] - stack[:, 1].min()).min() < _MAX_ROW_X_HEIGHTS * self.x_height
        )

    def between(self, top: float, bottom: float, left: float, right: float) -> Boxes:
        """Return the horizontal rules between two heights that reach into the range `left` to `right`."""
        rules, ys = self.horizontal, centre_ys(self.horizontal)
        return rules[(top < ys) & (ys < bottom) & (rules[:, 0] < right) & (rules[:, 2] > left)]

    def dividers_at(self, y: float) -> list[float]:
        """Return the x of each vertical rule that passes the height `y`."""
        rules = self.vertical
        return centre_xs(rules[(rules[:, 1] < y) & (y < rules[:, 3])]).tolist() if len(rules) else []

    def is_shaded(self, x: float, y: float) -> bool:
        boxes = self.shaded
        return bool(len(boxes) and ((boxes[:, :2] < (x, y)) & (boxes[:, 2:] > (x, y))).all(axis=1).any())


def _shading_edges(shaded: Boxes, vertical: Boxes, x_height: float) -> Boxes:
    """Return the tops and bottoms of the shaded rectangles that have no vertical rule beside them."""
    if not len(shaded):
        return shaded
    xs, ys = centre_xs(vertical), centre_ys(shaded)[:, None]
    is_beside = (shaded[:, :1] - x_height < xs) & (xs < shaded[:, 2:3] + x_height)
    free = shaded[~(is_beside & (vertical[:, 1] < ys) & (ys < vertical[:, 3])).any(axis=1)]
    edges = np.vstack([free[:, [0, 1, 2, 1]], free[:, [0, 3, 2, 3]]])
    return as_boxes(
        enclosing_box(edges[level[run]])
        for level in cluster_intervals(edges[:, 1], edges[:, 3], x_height / 2)
        for run in cluster_intervals(edges[level, 0], edges[level, 2], x_height)
    )


def covered_share(starts: Numbers, ends: Numbers, low: float, high: float) -> float:
    """Return the share of the range from `low` to `high` that some intervals cover."""
    covered, reached = 0.0, low
    for start, end in sorted(zip(starts.tolist(), ends.tolist(), strict=True)):
        covered += max(min(end, high) - max(start, reached), 0)
        reached = max(reached, end)
    return covered / max(high - low, 1e-6)
