"""Numbers the lines of a patent that prints every fifth line's number but no column numbers.

Such a patent is cited by page and line. A US patent from about 1880 to 1932 counts on from its left column
into its right, in the outer margins. Until 1946 each column then counts from 1, in the margins or the gutter.
An international or European application has one column, and numbers in its left margin.

Positions and distances are fractions of the page's width or height.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import median, quantiles

from domain.documents.content import Box, Line, PageKind, PageReading
from engines.layout.blocks.body_lines import BodyLine
from engines.layout.column_cites.columns import find_column_heads
from engines.layout.column_cites.line_scale import (
    MIN_RELIABLE_TICKS,
    LineScale,
    fit_line_scale,
    parse_numeral,
)
from engines.layout.geometry import centre_x, centre_y

_MAX_LINE_NUMBER = 150
_MAX_STACK_STEP_X = 0.03
_MIN_FULL_LINE_CHARS = 25
_MAX_COLUMN_WIDTH = 0.45
# How far a line of one column may reach towards the other.
_MAX_OVERHANG = 0.035

# How far the number of a column's first line may be from the one that is expected.
_MAX_START_ERROR_LINES = 2.5
_MAX_LEVEL_ERROR_LINES = 0.4
_DESCENDER_LINES = 0.05


@dataclass(frozen=True, slots=True)
class PageRulers:
    """The line numbering of one page's columns. A page of one column has only `left`."""

    left: LineScale | None
    right: LineScale | None
    gutter_x: float
    """Where the left column ends. It is beyond the page if there is no other."""
    counts_on: bool | None
    """Whether the right column's numbers follow the left's. None if the page does not show."""

    def assign_cites(self, lines: Sequence[BodyLine], page: PageReading, *, names_column: bool) -> None:
        """Set each body line's number, and its column on the page if `names_column`."""
        for side, scale in enumerate((self.left, self.right)):
            # A blot that was read as a letter is no line.
            own = [
                line
                for line in lines
                if len(line.text) > 1 and _side(page.lines[line.position].box, self.gutter_x) == side
            ]
            ys = [centre_y(page.lines[line.position].box) for line in own]
            for line, number in zip(own, _number_lines(ys, scale) if scale else (), strict=False):
                if number:
                    line.cite = None, number, side + 1 if names_column else None


def find_rulers(pages: Sequence[PageReading]) -> tuple[dict[int, PageRulers], bool]:
    """Return the line numbering of each page that has a sure one, and whether a cite must name the column.

    A document with column numbers gets none, because it is cited by those.
    """
    rulers = {page.number: found for page in pages if (found := _find_page_rulers(page))}
    headed = sum(len(find_column_heads(page, None)) == 2 for page in pages if page.number in rulers)
    if 3 * headed > len(rulers):
        return {}, False
    shown = [each.counts_on for each in rulers.values() if each.counts_on is not None]
    counts_on = 2 * sum(shown) >= len(shown)
    return {n: each for n, each in rulers.items() if each.counts_on in (None, counts_on)}, not counts_on


def _find_page_rulers(page: PageReading) -> PageRulers | None:
    full = [line.box for line in page.lines if len(line.text) >= _MIN_FULL_LINE_CHARS]
    stacks = _find_stacks(page.margins) if len(full) > 1 and page.kind is not PageKind.DRAWING else []
    scales = [scale for stack in stacks if (scale := fit_line_scale(stack, page, _MAX_LINE_NUMBER))]
    scales = [scale for scale in scales if len(scale.ticks) > 1] or scales
    if not scales:
        return None
    start, width = quantiles((box.x0 for box in full), n=5)[0], median(box.x1 - box.x0 for box in full)
    gutter_x = start + width if width < _MAX_COLUMN_WIDTH else 2.0
    left, right = scales[0], scales[-1]
    column = [box for box in full if _side(box, gutter_x) == 0]
    if left.gutter_x > gutter_x + width and len(right.ticks) > MIN_RELIABLE_TICKS:
        first = right.line_at(min((centre_y(box) for box in full if _side(box, gutter_x) == 1), default=0))
        return PageRulers(None, right, gutter_x, counts_on=first > 1 + _MAX_START_ERROR_LINES)
    if left.gutter_x > gutter_x + _MAX_OVERHANG or not _starts_at_line_one(left, column):
        return None
    if left.gutter_x > start + width / 2:
        return PageRulers(left, left, gutter_x, counts_on=False)
    if right.gutter_x > gutter_x + width:
        first, last = right.line_at(left.top), left.line_at(max(map(centre_y, column)))
        if min(abs(first - 1), abs(first - last - 1)) < _MAX_START_ERROR_LINES:
            return PageRulers(left, right, gutter_x, counts_on=abs(first - 1) > abs(first - last - 1))
    return PageRulers(left, None, gutter_x, counts_on=None)


def _find_stacks(margins: Sequence[Line]) -> list[list[Line]]:
    """Group the numbers in a page's margins into vertical stacks, from left to right."""
    stacks: list[list[Line]] = []
    for line in sorted((it for it in margins if parse_numeral(it.text)), key=lambda it: centre_x(it.box)):
        if not stacks or centre_x(line.box) - centre_x(stacks[-1][-1].box) > _MAX_STACK_STEP_X:
            stacks.append([])
        stacks[-1].append(line)
    return [sorted(stack, key=lambda line: line.box.y0) for stack in stacks]


def _starts_at_line_one(scale: LineScale, column: Sequence[Box]) -> bool:
    """Return whether a column's text bears out its numbers, of which a few may all have lost a digit."""
    numbers = [scale.line_at(centre_y(box)) for box in column]
    is_sure = len(scale.ticks) > MIN_RELIABLE_TICKS and scale.top > 0
    has_text_above = sum(-4 < number < 0 for number in numbers) > 2
    return bool(numbers) and not has_text_above and (is_sure or min(numbers) < 1 + _MAX_START_ERROR_LINES)


def _side(box: Box, gutter_x: float) -> int | None:
    """Return 0 for the left column, 1 for the right, and None for a box that spans both."""
    if box.x1 < gutter_x + _MAX_OVERHANG:
        return 0
    return 1 if box.x0 > gutter_x - _MAX_OVERHANG else None


def _number_lines(ys: Sequence[float], scale: LineScale) -> list[int | None]:
    """Return the number of each of a column's lines, given their vertical positions.

    Between two printed numbers the lines are counted, if that comes out right. Otherwise the numbers count
    positions, blank lines too.
    """
    exact = [scale.line_at(y) - _DESCENDER_LINES for y in ys]
    numbers = [max(round(line), 1) if scale.covers(line) else None for line in exact]
    level = [
        (n, tick.number)
        for tick in scale.ticks
        for n, line in enumerate(exact)
        if abs(line - tick.number) < _MAX_LEVEL_ERROR_LINES
    ]
    for (start, first), (end, last) in pairwise(level):
        if end - start == last - first:
            numbers[start:end] = range(first, last)
    return numbers
