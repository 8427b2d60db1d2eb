"""Measures how each line of a page sits among its neighbours."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from math import inf
from statistics import median

from domain.content import Box, LineRole, PageKind, PageReading, ReadMethod
from domain.text import normalise
from engines.layout.blocks.hyphens import SOFT_HYPHEN
from engines.layout.geometry import centre, middle

_NEIGHBOURS = 6
# The least shift, in line heights, that is an indent and not the wobble of a scan.
_INDENT = 0.6


@dataclass(slots=True)
class Row:
    """A line of the body, and what its place on the page says about it."""

    text: str
    page: int
    position: int
    offset: int
    """Of `text` in the line, which may start with white space."""
    role: LineRole
    empty_cells: int
    """Of a table's row, before its text."""
    bold: bool
    size: float | None
    """Of its type. None on a scan, whose sizes are too rough to compare."""
    on_front: bool
    indented: bool = False
    """Against the line above, or the column's edge."""
    outdented: bool = False
    hangs: bool = False
    """Whether the line below is indented against it."""
    room: float = 0.0
    """What is left of the column after the line, in characters."""
    centred: bool = False
    spaced: bool = False
    """Whether a wider gap than usual stands above it."""
    opens_column: bool = False
    sparse: bool = False
    """Whether it is spread out like a row of a table."""
    low: bool = False
    """Whether it is in the lower part of the page, where footnotes are."""
    cite: tuple[int | None, int | None] = (None, None)


def measure(page: PageReading, body: Sequence[int]) -> list[Row]:
    """The lines at the positions in `body`."""
    rows = [row for position in body if (row := _row(page, position)).text]
    if not rows:
        return []
    frame = _Frame([page.lines[row.position].box for row in rows], page)
    spread = median(_spread(row.text, box) for row, box in zip(rows, frame.boxes, strict=True))
    for n, (row, box) in enumerate(zip(rows, frame.boxes, strict=True)):
        frame.place(row, n)
        row.sparse = _spread(row.text, box) > 1.6 * spread and not row.text.isupper()
    if frame.boxes[-1].y1 < 0.7:
        # Whatever ends its page early ends its paragraph too.
        rows[-1].room = inf
    return rows


def _row(page: PageReading, position: int) -> Row:
    line = page.lines[position]
    text = _clean(line.text)
    offset = max(line.text.find(text), 0)
    return Row(
        text,
        page.number,
        position,
        offset,
        line.role,
        empty_cells=line.text.count("\t", 0, offset),
        bold=line.bold,
        size=line.size if page.method is ReadMethod.TEXT_LAYER and line.confidence == 1 else None,
        on_front=page.kind is PageKind.FRONT,
    )


def _clean(text: str) -> str:
    """The text itself wherever that is in normal form, as a reader's is."""
    if text.isprintable() and text == text.strip() and unicodedata.is_normalized("NFC", text):
        return text
    solid = normalise(text.replace(SOFT_HYPHEN, "")).replace("\n", " ")
    trimmed = text.strip()
    return trimmed if solid and trimmed.replace(SOFT_HYPHEN, "") == solid else solid


class _Frame:
    """The boxes of a page's body in reading order, and the measures that they share."""

    def __init__(self, boxes: list[Box], page: PageReading) -> None:
        self.boxes = boxes
        self._height = max(median(box.y1 - box.y0 for box in boxes), 1e-4)
        self._indent = _INDENT * self._height * page.height / page.width
        self._steps = [middle(below) - middle(above) for above, below in pairwise(boxes)]
        steps = sorted(step for step in self._steps if step > self._height / 2)
        # Even double spacing stays under three line heights.
        self._pitch = min(steps[len(steps) // 4], 3 * self._height) if steps else self._height

    def place(self, row: Row, n: int) -> None:
        box = self.boxes[n]
        left, right = self._column(n)
        row.opens_column = n == 0 or self._steps[n - 1] < -self._height
        row.spaced = not row.opens_column and self._steps[n - 1] > 1.35 * max(self._pitch, box.y1 - box.y0)
        row.room = (right - box.x1) / _spread(row.text, box)
        row.centred = (
            box.x0 - left > 3 * self._indent and abs(centre(box) - (left + right) / 2) < 2 * self._indent
        )
        row.low = box.y0 > 0.45
        shift = box.x0 - (left if row.opens_column else self.boxes[n - 1].x0)
        is_followed = n < len(self._steps) and 0 < self._steps[n] < 1.35 * self._pitch
        shift_below = self.boxes[n + 1].x0 - box.x0 if is_followed else 0.0
        row.outdented, row.hangs = shift < -self._indent, shift_below > self._indent
        # After a paragraph of one line, only the line below shows that this one is indented.
        row.indented = shift > self._indent or (not row.outdented and shift_below < -self._indent)

    def _column(self, n: int) -> tuple[float, float]:
        box = self.boxes[n]
        near = self.boxes[max(n - _NEIGHBOURS, 0) : n + _NEIGHBOURS + 1]
        column = [other for other in near if other.x0 <= box.x1 and other.x1 >= box.x0] or [box]
        return min(other.x0 for other in column), sorted(other.x1 for other in column)[len(column) * 3 // 4]


def _spread(text: str, box: Box) -> float:
    return max(box.x1 - box.x0, 1e-4) / len(text)
