"""Finds the vertical strips of a page that hold text, and the clear ones between them."""

from itertools import pairwise

import numpy as np

from engines.layout.boxes import Indices, cluster_intervals, heights
from engines.layout.order.pieces import MIN_LETTER_X_HEIGHTS, Pieces

_BINS_PER_X_HEIGHT = 8
_MAX_BINS = 20_000
# The part of the page's width in which the gap between two printed pages may lie.
_MIDDLE = (0.4, 0.6)
# A stamp or a title may cross from one printed page to the other.
_MAX_CROSSING_LINES = 2


def find_strips(pieces: Pieces, min_lines: int, max_gap: float) -> list[tuple[float, float]]:
    """Return the left and right edges of each strip that at least `min_lines` lines of text cover.

    Strips that are at most `max_gap` x-heights apart count as one.
    """
    boxes = pieces.boxes[heights(pieces.boxes) >= MIN_LETTER_X_HEIGHTS * pieces.unit]
    step = max(pieces.unit / _BINS_PER_X_HEIGHT, pieces.page_width / _MAX_BINS)
    count = int(pieces.page_width / step) + 2
    starts, ends = (np.clip(np.rint(boxes[:, side] / step), 0, count).astype(int) for side in (0, 2))
    lines = np.cumsum(np.bincount(starts, minlength=count + 1) - np.bincount(ends, minlength=count + 1))
    edges = np.flatnonzero(np.diff(np.concatenate([[0], lines >= min_lines, [0]]))) * step
    lefts, rights = edges.astype(np.float64).reshape(-1, 2).T
    groups = cluster_intervals(lefts, rights, max_gap * pieces.unit)
    return [(float(lefts[group[0]]), float(rights[group[-1]])) for group in groups]


def find_middle_gap(pieces: Pieces, min_width: float) -> float | None:
    """Return an x in the clear strip down the middle of the page, if that is `min_width` x-heights wide."""
    strips = find_strips(pieces, _MAX_CROSSING_LINES + 1, 1)
    # The shadow of a book's spine breaks up into a thin strip of blots.
    strips = [(left, right) for left, right in strips if right - left > 3 * pieces.unit]
    low, high = (share * pieces.page_width for share in _MIDDLE)
    gaps = [
        (right - left, left, right)
        for (_, left), (right, _) in pairwise(strips)
        if left < high and right > low and right - left >= min_width * pieces.unit
    ]
    if not gaps:
        return None
    _, left, right = max(gaps)
    # The lines of the left page may be ragged, but those of the right one start together.
    return max((left + right) / 2, min(pieces.page_width / 2, right - 2 * pieces.unit))


def find_crossing_runs(pieces: Pieces, among: Indices, x: float) -> list[Indices]:
    """Return the runs of words that cross the vertical line at `x`."""
    boxes, reach = pieces.boxes, pieces.unit
    near = among[(boxes[among, 0] < x + reach) & (boxes[among, 2] > x - reach)]
    if not len(near):
        return []
    middles = (boxes[among, 1] + boxes[among, 3]) / 2
    level = np.zeros(len(among), dtype=bool)
    for group in cluster_intervals(boxes[near, 1], boxes[near, 3], 0):
        level |= (middles > boxes[near[group], 1].min() - reach) & (
            middles < boxes[near[group], 3].max() + reach
        )
    runs = (run for row in pieces.rows(among[level]) for run in pieces.runs(row, 2.5))
    return [run for run in runs if boxes[run, 0].min() < x - reach and boxes[run, 2].max() > x + reach]
