"""Measures two columns of justified type that are set close together, as in a US patent before 1940.

Their gutter is no wider than a loose word space, and their line numbers stand as near to the text as a word.
Only the columns' straight edges tell these apart from the text.

Thresholds are mostly multiples of the body text's x-height (`Pieces.unit`).
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from engines.layout.boxes import Indices, Mask, Numbers, centre_xs, centre_ys, enclosing_box, heights, widths
from engines.layout.order.gutter import Gutter
from engines.layout.order.pieces import MIN_LETTER_X_HEIGHTS, Pieces

_MAX_GUTTER_X_HEIGHTS = 3.2
_MIN_GUTTER_X_HEIGHTS = 0.8
_USUAL_GUTTER_X_HEIGHTS = 1.6
# A thinner piece may be a fragment of the rule between the columns.
_MIN_LETTER_WIDTH_X_HEIGHTS = 0.4
_EDGE_TOLERANCE_X_HEIGHTS = 0.3
_MIN_EDGE_ROWS = 4
_MIN_EDGE_SHARE = 0.35
_MAX_WIDTH_DIFFERENCE_SHARE = 0.05
# A page that was photographed in its volume is sheared, so its edges slope even when its lines are level.
_SLOPES = np.array(sorted(np.arange(-12, 13) * 0.0025, key=abs))
_MAX_LINE_STEP_PITCHES = 1.15
_MAX_LETTER_GAP_X_HEIGHTS = 0.3
# Wider pieces are the words of a text layer.
_MAX_BLOT_WIDTH_X_HEIGHTS = 2


class Edge(NamedTuple):
    """A straight, nearly vertical edge of a column."""

    x: float
    """Where the edge would meet the top of the page."""
    slope: float

    def at(self, ys: Numbers) -> Numbers:
        return self.x + self.slope * ys


class Column(NamedTuple):
    left: Edge
    right: Edge
    lines: Numbers
    """The vertical position of each of the column's long lines, from the top. It may have none."""

    def twin(self, shift: float) -> "Column":
        """Return an empty column like this one, `shift` to its right."""
        left, right = (edge._replace(x=edge.x + shift) for edge in (self.left, self.right))
        return Column(left, right, self.lines[:0])


@dataclass(frozen=True)
class JustifiedColumns:
    """The two columns of a page. Its masks and indices refer to `pieces.boxes`."""

    pieces: Pieces
    left: Column
    right: Column

    @cached_property
    def pitch(self) -> float:
        """The distance from one line to the next."""
        return float(np.median(np.concatenate([np.diff(column.lines) for column in (self.left, self.right)])))

    @property
    def _lines(self) -> Numbers:
        return np.concatenate([self.left.lines, self.right.lines])

    @property
    def are_both_measured(self) -> bool:
        return bool(len(self.left.lines) and len(self.right.lines))

    def upright(self) -> tuple[Pieces, Gutter]:
        """Return the pieces, shifted sideways so that the gutter is vertical, and that gutter."""
        boxes, inner = self.pieces.boxes, (self.left.right, self.right.left)
        slope, middle = (inner[0].slope + inner[1].slope) / 2, np.median(self._lines, keepdims=True)
        shifts = slope * (centre_ys(boxes) - middle)
        shifted = boxes - shifts[:, None] * np.array([1, 0, 1, 0])
        return replace(self.pieces, boxes=shifted), Gutter(*(float(edge.at(middle)[0]) for edge in inner))

    def in_heading(self) -> Mask:
        """Return a mask of the pieces in the lines above the columns, down to the last that crosses them."""
        boxes, slack = self.pieces.boxes, _EDGE_TOLERANCE_X_HEIGHTS * self.pieces.unit
        ys = centre_ys(boxes)
        crossing = self._letters_in_gutter & (ys < self._top)
        return ys < float(boxes[crossing, 3].max(initial=-np.inf)) + slack

    def in_rule(self) -> Mask:
        """Return a mask of the fragments of the rule between the columns, and of the specks beside it."""
        boxes, slack = self.pieces.boxes, _EDGE_TOLERANCE_X_HEIGHTS * self.pieces.unit / 2
        ys = centre_ys(boxes)
        inside = (boxes[:, 0] > self.left.right.at(ys) + slack) & (
            boxes[:, 2] < self.right.left.at(ys) - slack
        )
        is_thin = widths(boxes) < np.maximum(
            _MIN_LETTER_WIDTH_X_HEIGHTS * self.pieces.unit, heights(boxes) / 4
        )
        # A caption or a table's row may cross the gutter, with a stop or a thin letter just there.
        crossing = boxes[self._letters_in_gutter & ~is_thin]
        is_level = (crossing[:, 1] < boxes[:, 3, None]) & (crossing[:, 3] > boxes[:, 1, None])
        gaps = np.maximum(crossing[:, 0] - boxes[:, 2, None], boxes[:, 0, None] - crossing[:, 2])
        in_line = (is_level & (gaps < self.pieces.unit)).any(axis=1)
        return inside & ~self.in_heading() & ~in_line & (is_thin | ~_are_letters(self.pieces))

    @cached_property
    def _letters_in_gutter(self) -> Mask:
        boxes, slack = self.pieces.boxes, _EDGE_TOLERANCE_X_HEIGHTS * self.pieces.unit
        ys = centre_ys(boxes)
        is_past_left = boxes[:, 2] > self.left.right.at(ys) + slack
        return is_past_left & (boxes[:, 0] < self.right.left.at(ys) - slack) & _are_letters(self.pieces)

    def in_margins(self) -> tuple[Indices, Indices]:
        """Return the pieces that stand beside the columns, outside the left edge and outside the right."""
        boxes, slack = self.pieces.boxes, _EDGE_TOLERANCE_X_HEIGHTS * self.pieces.unit / 2
        ys, beside = centre_ys(boxes), self._beside_columns()
        on_left = beside & (boxes[:, 2] < self.left.left.at(ys) - slack)
        on_right = beside & (boxes[:, 0] > self.right.right.at(ys) + slack)
        return self._apart_from_text(on_left), self._apart_from_text(on_right)

    def _apart_from_text(self, outside: Mask) -> Indices:
        """Return the pieces outside an edge, but for the ends of words, which jut out where a page curls."""
        boxes, gap = self.pieces.boxes, _MAX_LETTER_GAP_X_HEIGHTS * self.pieces.unit
        found, text = np.flatnonzero(outside), boxes[~outside & _are_letters(self.pieces)]
        while len(text) and len(found):
            own = boxes[found][:, None]
            is_level = (own[..., 1] < text[:, 3]) & (own[..., 3] > text[:, 1])
            adjoins = (is_level & (own[..., 0] < text[:, 2] + gap) & (own[..., 2] > text[:, 0] - gap)).any(
                axis=1
            )
            found, text = found[~adjoins], boxes[found[adjoins]]
        return found

    def _beside_columns(self) -> Mask:
        return centre_ys(self.pieces.boxes) > self._top - self.pitch

    @cached_property
    def _top(self) -> float:
        """The top of the first long line that has another straight below it."""
        tops = [
            ys[:-1][np.diff(ys) < _MAX_LINE_STEP_PITCHES * self.pitch].min(initial=np.inf)
            for ys in (self.left.lines, self.right.lines)
        ]
        return float(min(*tops, self._lines.max())) - self.pitch / 2


def find_justified_columns(pieces: Pieces, gutter: Gutter) -> JustifiedColumns | None:
    """Return a scan's two columns, or None unless they are justified, equally wide and close together.

    One column may be a table, or too short to measure. It is then the other's twin, with no `lines`.
    """
    if np.median(widths(pieces.boxes)) > _MAX_BLOT_WIDTH_X_HEIGHTS * pieces.unit:
        return None
    on_left = centre_xs(pieces.boxes) < gutter.centre
    left = _measure_column(pieces, np.flatnonzero(on_left), is_left=True)
    right = _measure_column(pieces, np.flatnonzero(~on_left), is_left=False)
    if not (measured := left or right):
        return None
    middle = np.median(measured.lines, keepdims=True)
    width = float((measured.right.at(middle) - measured.left.at(middle))[0])
    step = width + _USUAL_GUTTER_X_HEIGHTS * pieces.unit
    left, right = left or measured.twin(-step), right or measured.twin(step)
    gap, other = np.diff([edge.at(middle)[0] for edge in (left.right, right.left, right.right)]).tolist()
    is_close = _MIN_GUTTER_X_HEIGHTS < gap / pieces.unit < _MAX_GUTTER_X_HEIGHTS
    is_even = abs(width - other) < _MAX_WIDTH_DIFFERENCE_SHARE * width
    return JustifiedColumns(pieces, left, right) if is_close and is_even else None


def _are_letters(pieces: Pieces) -> Mask:
    return (heights(pieces.boxes) >= MIN_LETTER_X_HEIGHTS * pieces.unit) & (
        widths(pieces.boxes) >= _MIN_LETTER_WIDTH_X_HEIGHTS * pieces.unit
    )


def _measure_column(pieces: Pieces, among: Indices, *, is_left: bool) -> Column | None:
    """Fit an edge to the starts of a column's long lines, and another to their ends."""
    letters = _are_letters(pieces)
    rows = [row for row in pieces.rows(among) if letters[row].any() and pieces.is_prose(row)]
    if len(rows) < _MIN_EDGE_ROWS:
        return None
    ys = np.array([centre_ys(pieces.boxes[row[letters[row]]]).mean() for row in rows])
    lefts, rights = np.array([_find_ends(pieces, row, row[letters[row]]) for row in rows]).T
    (left, starts), (right, ends) = (_fit_edge(xs, ys, pieces.unit) for xs in (lefts, rights))
    if min(starts.sum(), ends.sum()) < max(_MIN_EDGE_ROWS, _MIN_EDGE_SHARE * len(rows)):
        return None
    # Half of a heading's line runs on into the gutter.
    overhangs = rights - right.at(ys) if is_left else left.at(ys) - lefts
    lines = ys[overhangs < 2 * _EDGE_TOLERANCE_X_HEIGHTS * pieces.unit]
    return Column(left, right, lines) if len(lines) >= _MIN_EDGE_ROWS else None


def _find_ends(pieces: Pieces, row: Indices, letters: Indices) -> tuple[float, float]:
    """Return where a line starts and ends, with its hyphen or stop but without specks."""
    boxes, gap = pieces.boxes[row], _MAX_LETTER_GAP_X_HEIGHTS * pieces.unit
    left, _, right, _ = enclosing_box(pieces.boxes[letters])
    joined = boxes[(boxes[:, 2] > left - gap) & (boxes[:, 0] < right + gap)]
    return float(joined[:, 0].min()), float(joined[:, 2].max())


def _fit_edge(xs: Numbers, ys: Numbers, unit: float) -> tuple[Edge, Mask]:
    """Return the straight edge that passes nearest to the most points, and a mask of those points."""
    tolerance = _EDGE_TOLERANCE_X_HEIGHTS * unit
    at_top = xs - _SLOPES[:, None] * ys
    distances = np.abs(at_top[:, :, None] - at_top[:, None, :])
    scores = np.maximum(1 - (distances / tolerance) ** 2, 0).sum(axis=2)
    slope, point = np.unravel_index(scores.argmax(), scores.shape)
    near: Mask = distances[slope, point] < tolerance
    return Edge(float(np.median(at_top[slope, near])), float(_SLOPES[slope])), near
