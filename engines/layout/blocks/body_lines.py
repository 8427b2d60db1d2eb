"""Measures each line of body text against its neighbours: indent, spacing, centring and spare width.

Positions and distances are fractions of the page's width or height.
"""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from math import inf
from statistics import median

from domain.documents.content import Box, LineRole, PageKind, PageReading, ReadMethod
from domain.documents.tables import RowShape
from domain.text.normalisation import normalise
from engines.layout.blocks.hyphens import SOFT_HYPHEN
from engines.layout.geometry import centre_x, centre_y

_NEIGHBOUR_LINES = 6
# A smaller shift is only the wobble of a scan.
_MIN_INDENT_LINE_HEIGHTS = 0.6

_MIN_PARAGRAPH_GAP_PITCHES = 1.35
_MIN_SPARSE_WIDTH_RATIO = 1.6
_MIN_FULL_PAGE_Y = 0.7
_MIN_FOOTNOTE_Y = 0.45


@dataclass(slots=True)
class BodyLine:
    """A line of body text, with the layout features that show where blocks start and end."""

    text: str
    page: int
    position: int
    """The line's index in its page's `lines`."""
    offset: int
    """Where `text` starts in the original line, which may start with white space."""
    role: LineRole
    empty_cells: int
    """The number of empty cells before the text, in a row of a table."""
    bold: bool
    size: float | None
    """The type size in points. None on a scan, whose sizes are too rough to compare."""
    on_front_page: bool
    row: RowShape | None = None
    is_indented: bool = False
    """Whether the line starts further right than the line above or below it.

    The first line of a column is compared with the column's left edge, in place of a line above.
    """
    is_outdented: bool = False
    next_is_indented: bool = False
    spare_chars: float = 0.0
    """The unused width of the column after the line, in characters."""
    is_centred: bool = False
    has_gap_above: bool = False
    """Whether the gap above the line is wider than the page's usual line spacing."""
    starts_column: bool = False
    is_sparse: bool = False
    """Whether the line's characters are spread out, as in a row of a table."""
    in_footnote_zone: bool = False
    cite: tuple[int | None, int | None] = (None, None)
    """The line's column and line numbers in a granted US patent, or else (None, None)."""


def measure_lines(page: PageReading, body: Sequence[int]) -> list[BodyLine]:
    """Return a `BodyLine`, with its indent and spacing measured, for each non-empty line of body text.

    `body` holds the indices of those lines in `page.lines`.
    """
    lines = [line for position in body if (line := _make_body_line(page, position)).text]
    if not lines:
        return []
    metrics = _PageMetrics([page.lines[line.position].box for line in lines], page)
    usual_char_width = median(
        _char_width(line.text, box) for line, box in zip(lines, metrics.boxes, strict=True)
    )
    for n, (line, box) in enumerate(zip(lines, metrics.boxes, strict=True)):
        metrics.set_features(line, n)
        line.is_sparse = (
            _char_width(line.text, box) > _MIN_SPARSE_WIDTH_RATIO * usual_char_width
            and not line.text.isupper()
        )
    if metrics.boxes[-1].y1 < _MIN_FULL_PAGE_Y:
        # Text that stops well above the foot of the page ends its paragraph there.
        lines[-1].spare_chars = inf
    return lines


def _make_body_line(page: PageReading, position: int) -> BodyLine:
    """Return a `BodyLine` for `page.lines[position]`, with its text cleaned but its layout not measured."""
    line = page.lines[position]
    text = _clean(line.text)
    offset = max(line.text.find(text), 0)
    return BodyLine(
        text,
        page.number,
        position,
        offset,
        line.role,
        empty_cells=line.text.count("\t", 0, offset),
        bold=line.bold,
        size=line.size if page.method is ReadMethod.TEXT_LAYER and line.confidence == 1 else None,
        on_front_page=page.kind is PageKind.FRONT,
        row=line.row,
    )


def _clean(text: str) -> str:
    """Return the text trimmed and normalised. Soft hyphens stay if nothing else needs normalising."""
    if text.isprintable() and text == text.strip() and unicodedata.is_normalized("NFC", text):
        return text
    normalised = normalise(text.replace(SOFT_HYPHEN, "")).replace("\n", " ")
    trimmed = text.strip()
    return trimmed if normalised and trimmed.replace(SOFT_HYPHEN, "") == normalised else normalised


class _PageMetrics:
    """The boxes of a page's body lines in reading order, with their usual height and spacing."""

    def __init__(self, boxes: list[Box], page: PageReading) -> None:
        self.boxes = boxes
        self._height = max(median(box.y1 - box.y0 for box in boxes), 1e-4)
        self._indent = _MIN_INDENT_LINE_HEIGHTS * self._height * page.height / page.width
        self._steps = [centre_y(below) - centre_y(above) for above, below in pairwise(boxes)]
        steps = sorted(step for step in self._steps if step > self._height / 2)
        # Even double spacing stays under three line heights.
        self._pitch = min(steps[len(steps) // 4], 3 * self._height) if steps else self._height

    def set_features(self, line: BodyLine, n: int) -> None:
        """Set a line's layout fields, such as its indent, by comparing `boxes[n]` with its neighbours."""
        box = self.boxes[n]
        left, right = self._column_edges(n)
        line.starts_column = n == 0 or self._steps[n - 1] < -self._height
        max_usual_step = _MIN_PARAGRAPH_GAP_PITCHES * max(self._pitch, box.y1 - box.y0)
        line.has_gap_above = not line.starts_column and self._steps[n - 1] > max_usual_step
        line.spare_chars = (right - box.x1) / _char_width(line.text, box)
        line.is_centred = (
            box.x0 - left > 3 * self._indent and abs(centre_x(box) - (left + right) / 2) < 2 * self._indent
        )
        line.in_footnote_zone = box.y0 > _MIN_FOOTNOTE_Y
        shift = box.x0 - (left if line.starts_column else self.boxes[n - 1].x0)
        is_followed = n < len(self._steps) and 0 < self._steps[n] < _MIN_PARAGRAPH_GAP_PITCHES * self._pitch
        shift_below = self.boxes[n + 1].x0 - box.x0 if is_followed else 0.0
        line.is_outdented, line.next_is_indented = shift < -self._indent, shift_below > self._indent
        # After a paragraph of one line, only the line below shows that this one is indented.
        line.is_indented = shift > self._indent or (not line.is_outdented and shift_below < -self._indent)

    def _column_edges(self, n: int) -> tuple[float, float]:
        """Estimate the left and right edges of the `n`th line's column from the lines around it."""
        box = self.boxes[n]
        near = self.boxes[max(n - _NEIGHBOUR_LINES, 0) : n + _NEIGHBOUR_LINES + 1]
        column = [other for other in near if other.x0 <= box.x1 and other.x1 >= box.x0] or [box]
        return min(other.x0 for other in column), sorted(other.x1 for other in column)[len(column) * 3 // 4]


def _char_width(text: str, box: Box) -> float:
    """Return the mean width of a character in the line."""
    return max(box.x1 - box.x0, 1e-4) / len(text)
