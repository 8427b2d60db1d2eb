"""Reads a chart of two columns of prose, such as a claim chart, that was taken for a page's two columns.

In a chart the paragraphs of both columns start level, and the shorter one leaves blank lines under it.
"""

from bisect import bisect
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise, takewhile

from domain.documents.tables import CellSpan
from engines.ocr.tokens import Rectangle, Row
from engines.pdf.pages.tables.gaps import find_wide_gaps
from engines.pdf.pages.tables.grid import Cell, Grid
from engines.pdf.pages.tables.headers import shows_header
from engines.pdf.pages.tables.phrases import Phrase, box_of, tokens_of
from engines.pdf.pages.tables.rules import Rules

# A step is the distance from one line down to the next, and the pitch is the step within a paragraph.
_MIN_OPENING_STEP_PITCHES = 1.2
_MAX_INNER_STEP_PITCHES = 3
_MAX_LEVEL_OFFSET_X_HEIGHTS = 0.4
_MIN_BORDERS = 2
_MIN_UNEVEN_ROWS = 2
_MAX_GAPPED_SHARE = 0.1


def find_charts(rows: Sequence[Row], rules: Rules) -> Iterator[tuple[Rectangle, Grid]]:
    """Yield each chart among rows that are in reading order, with its box."""
    for turn in range(1, len(rows)):
        before, after = rows[turn - 1], rows[turn]
        if after[0].box[3] < before[0].box[1] and after[0].box[0] > before[-1].box[2]:
            left, right = _columns_around(rows, turn)
            steps = sorted(b.middle - a.middle for side in (left, right) for a, b in pairwise(side))
            for lines in _blocks(left + right, pitch := steps[len(steps) // 4]) if steps else ():
                if grid := _read_chart(lines, pitch, rules):
                    yield box_of(tokens_of(it for cell in grid.cells for it in cell.phrases)), grid


def _columns_around(rows: Sequence[Row], turn: int) -> tuple[list[Phrase], list[Phrase]]:
    """Return the lines of the left column that ends before row `turn`, and those of the right column."""
    start, end = turn - 1, turn + 1
    while (
        end < len(rows)
        and _is_above(rows[end - 1], rows[end])
        and rows[end][0].box[0] > rows[start][-1].box[2]
    ):
        end += 1
    edge = min(row[0].box[0] for row in rows[turn:end])
    while start and _is_above(rows[start - 1], rows[start]) and rows[start - 1][-1].box[2] < edge:
        start -= 1
    left = [Phrase(row) for row in rows[start:turn] if not _is_above(row, rows[turn])]
    return left, [Phrase(row, 1, 1) for row in rows[turn:end]]


def _is_above(row: Row, other: Row) -> bool:
    return row[0].box[1] + row[0].box[3] < 2 * other[0].box[1]


def _blocks(lines: list[Phrase], pitch: float) -> list[list[Phrase]]:
    """Split lines, from top to bottom, at each wide space across the page, as under a running head."""
    blocks: list[list[Phrase]] = []
    for line in sorted(lines, key=lambda line: line.middle):
        if not blocks or line.middle - blocks[-1][-1].middle > _MAX_INNER_STEP_PITCHES * pitch:
            blocks.append([])
        blocks[-1].append(line)
    return blocks


def _read_chart(lines: list[Phrase], pitch: float, rules: Rules) -> Grid | None:
    """Return the chart that a block of lines is, or None if it is not one."""
    sides = [[line for line in lines if line.first == column] for column in (0, 1)]
    left, right = (
        [b for a, b in pairwise(side) if b.middle - a.middle > _MIN_OPENING_STEP_PITCHES * pitch]
        for side in sides
    )
    if not left or not right:
        return None
    if sides[0][0].top > sides[1][0].bottom:  # The right cell runs on from the page before.
        left.insert(0, sides[0][0])
    inner = list(takewhile(lambda line: line.top < sides[1][-1].bottom, left))
    reach = _MAX_LEVEL_OFFSET_X_HEIGHTS * rules.x_height
    borders = [it.top for it in inner if any(abs(it.middle - other.middle) < reach for other in right)]
    if len(borders) < max(_MIN_BORDERS, min(len(inner), len(right))):
        return None
    if len(inner) < len(left):  # A heading or a short line follows the chart.
        lines = [line for line in lines if line.top < left[len(inner)].top]
    if sum(bool(find_wide_gaps(it.tokens, rules.x_height)) for it in lines) > _MAX_GAPPED_SHARE * len(lines):
        return None
    cells: defaultdict[tuple[int, int], list[Phrase]] = defaultdict(list)
    for line in lines:
        line.is_shaded = rules.is_shaded(line.centre, line.middle)
        cells[bisect(borders, line.middle), line.first].append(line)
    if sum(len(cells[n, 0]) != len(cells[n, 1]) for n in range(len(borders) + 1)) < _MIN_UNEVEN_ROWS:
        return None
    head = cells[0, 0] + cells[0, 1]
    has_header = 2 * sum(it.is_prose for it in head) <= len(head) and shows_header(head, lines[len(head) :])
    columns = [box_of(tokens_of(it for it in lines if it.first == column))[::2] for column in (0, 1)]
    return Grid([Cell(CellSpan(*at), it) for at, it in cells.items() if it], columns, int(has_header))
