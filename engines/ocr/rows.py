"""The small marks of a scan's rows of text: the row that each belongs to, and what its shape says it is."""

from collections.abc import Sequence

import numpy as np

from engines.layout.boxes import Boxes, Indices, Mask, Numbers, centre_ys, heights, widths
from engines.layout.order import Pieces

_MIN_ROW_LETTERS = 6
# All in x-heights.
_LETTER_HEIGHTS = (0.8, 1.8)
_MAX_MARK_HEIGHT = 1.1
_TWO_LINE_HEIGHTS = (2.1, 4.2)
_MIN_STOP_SIDE = 0.2
_MAX_STOP_WIDTH = 0.5
_MIN_COMMA_DESCENT = 0.2
_MAX_STOP_DESCENT = 0.11


def with_lost_components(writing: Pieces, rows: Sequence[Indices], taken: Sequence[Indices]) -> list[Indices]:
    """Return the rows with the components that stand on their lines but were sorted elsewhere.

    Large commas form a row of their own, which draws in the stops and dots around it. Letters that touch
    across two lines are one component, which both lines need. The components in `taken` are left alone.
    """
    boxes, unit = writing.boxes, writing.unit
    ys, sizes = centre_ys(boxes), heights(boxes) / unit
    is_letter = (sizes > _LETTER_HEIGHTS[0]) & (sizes < _LETTER_HEIGHTS[1])
    baselines = {
        n: _baseline(boxes[row[is_letter[row]]])
        for n, row in enumerate(rows)
        if is_letter[row].sum() >= max(_MIN_ROW_LETTERS, len(row) / 3)
    }
    is_free = np.ones(len(boxes), dtype=bool)
    for row in taken:
        is_free[row] = False
    tall = np.flatnonzero(
        is_free
        & (sizes > _TWO_LINE_HEIGHTS[0])
        & (sizes < _TWO_LINE_HEIGHTS[1])
        & (widths(boxes) > 0.5 * unit)
    )
    for n, baseline in baselines.items():
        is_free[rows[n]] &= ~_are_on_line((baseline - ys[rows[n]]) / unit)
    small = np.flatnonzero(is_free & (sizes < _MAX_MARK_HEIGHT))
    is_moved = np.zeros(len(boxes), dtype=bool)
    gained = {}
    for n, baseline in baselines.items():
        own = boxes[rows[n]]
        marks = small[_are_on_line((baseline - ys[small]) / unit) & ~is_moved[small]]
        marks = marks[(boxes[marks, 0] > own[:, 0].min()) & _are_beside(boxes[marks], own, 0.5 * unit)]
        crossing = tall[(boxes[tall, 1] < baseline - 0.8 * unit) & (boxes[tall, 3] > baseline - 0.15 * unit)]
        is_moved[marks] = True
        gained[n] = np.concatenate([marks, crossing[_are_beside(boxes[crossing], own, 1.2 * unit)]])
    grown = (np.union1d(row[~is_moved[row]], gained.get(n, row[:0])) for n, row in enumerate(rows))
    # A row that is unchanged stays as it was, so that what OCR has read of it is found again.
    return [
        row if np.array_equal(new, np.sort(row)) else new[np.argsort(boxes[new, 0], kind="stable")]
        for row, new in zip(rows, grown, strict=True)
        if len(new)
    ]


def _are_on_line(rises: Numbers) -> Mask:
    """Return a mask of the marks that belong to a line, given their centres' x-heights above its baseline."""
    return (rises > -0.35) & (rises < 1.55)


def _baseline(letters: Boxes) -> float:
    return float(np.sort(letters[:, 3])[len(letters) * 2 // 5])


def _are_beside(boxes: Boxes, others: Boxes, reach: float) -> Mask:
    """Return a mask of the boxes that come within `reach` of one of the `others`, along the row."""
    gaps = np.maximum(boxes[:, None, 0] - others[:, 2], others[:, 0] - boxes[:, None, 2])
    return np.asarray((gaps < reach).any(axis=1))


def find_stops(components: Boxes, x_height: float) -> list[tuple[float, str]]:
    """Return the x of each full stop and comma that ends a word of a row, and which of the two its shape is.

    The lower part of a colon or a semicolon counts too. A mark whose shape is between the two is ".,".
    """
    w, h = widths(components) / x_height, heights(components) / x_height
    letters = components[(h > _LETTER_HEIGHTS[0]) & (h < _LETTER_HEIGHTS[1]) & (w > 0.3)]
    marks = components[np.minimum(w, h) >= _MIN_STOP_SIDE]
    # This passes over the dots of i and j cheaply.
    highest_stop = letters[:, 3].min(initial=np.inf) - 0.3 * x_height
    stops = []
    for x0, y0, x1, y1 in components[
        (np.minimum(w, h) >= _MIN_STOP_SIDE) & (w < _MAX_STOP_WIDTH) & (h < 1)
    ].tolist():
        if y1 < highest_stop:
            continue
        near = letters[np.abs(letters[:, 2] - x0) < 7 * x_height]
        if len(near) < 3:
            continue
        baseline = _baseline(near)
        descent = (y1 - baseline) / x_height
        is_low = -0.55 * x_height < y0 - baseline < 0 and descent > -_MAX_STOP_DESCENT
        follows = (np.abs(near[:, 2] - x0 + 0.15 * x_height) < 0.35 * x_height).any()
        is_last = not ((marks[:, 0] >= x1) & (marks[:, 0] < x1 + 0.3 * x_height)).any()
        if is_low and follows and is_last:
            is_round = descent < _MAX_STOP_DESCENT and y1 - y0 < 1.35 * (x1 - x0)
            stops.append(((x0 + x1) / 2, "," if descent > _MIN_COMMA_DESCENT else "." if is_round else ".,"))
    return stops
