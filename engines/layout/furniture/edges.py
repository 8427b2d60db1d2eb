"""Collects the lines at the top and bottom of a page, where running heads, page numbers and stamps are.

Positions and distances are fractions of the page's width or height.
"""

from collections.abc import Iterator
from dataclasses import dataclass

from domain.documents.content import Line, PageReading
from engines.layout.column_cites.line_scale import parse_numeral
from engines.layout.geometry import centre_x, centre_y

_HEAD_BOTTOM, _FOOT_TOP = 0.135, 0.87
_MAX_BANDS = 5

# A line this near to the top or bottom is in the margin, even with no gap beside it.
_OUTER_MARGIN = 0.06

_MAX_LINE_NUMBER_Y = 0.92
_MAX_STACK_X_OFFSET = 0.015
_MIN_GAP_LINE_HEIGHTS = 0.6


@dataclass(frozen=True, slots=True)
class Band:
    """A group of lines that stand side by side at one height."""

    positions: tuple[int, ...]
    """The indices of the band's lines in the page's `lines`."""
    has_gap_after: bool
    """Whether clear space separates the band from the next line towards the middle of the page."""


@dataclass(frozen=True, slots=True)
class Edges:
    """A page, with its top and bottom lines grouped into bands, in order from each edge inwards."""

    page: PageReading
    head: tuple[Band, ...]
    foot: tuple[Band, ...]

    def marginal_lines(self) -> Iterator[Line]:
        """Yield the lines that may hold a running head, a page number, a Bates number or a legend.

        These are the page's `margins`, except line numbers, and any top or bottom lines that are very near
        the edge or are separated from the body text by a gap.
        """
        numbers = [line for line in self.page.margins if len(line.text) <= 3 and parse_numeral(line.text)]
        for line in self.page.margins:
            aligned = (abs(centre_x(n.box) - centre_x(line.box)) < _MAX_STACK_X_OFFSET for n in numbers)
            is_line_number = line in numbers and sum(aligned) > 2
            if not is_line_number or not _OUTER_MARGIN < centre_y(line.box) < _MAX_LINE_NUMBER_Y:
                yield line
        for bands in (self.head, self.foot):
            clear_bands = max((n + 1 for n, band in enumerate(bands) if band.has_gap_after), default=0)
            for n, band in enumerate(bands):
                lines = (self.page.lines[position] for position in band.positions)
                yield from (line for line in lines if n < clear_bands or edge_distance(line) < _OUTER_MARGIN)


def find_edges(page: PageReading) -> Edges:
    from_top = [(line.box.y0, line.box.y1, n) for n, line in enumerate(page.lines)]
    from_bottom = [(1 - bottom, 1 - top, n) for top, bottom, n in from_top]
    return Edges(
        page,
        tuple(_group_into_bands(sorted(from_top), _HEAD_BOTTOM)),
        tuple(_group_into_bands(sorted(from_bottom), 1 - _FOOT_TOP)),
    )


def edge_distance(line: Line) -> float:
    """Return the distance of a line from the top or bottom of its page, whichever is nearer."""
    return min(centre_y(line.box), 1 - centre_y(line.box))


def is_at_foot(line: Line) -> bool:
    """Return whether the line is in the lower half of its page."""
    return centre_y(line.box) > 0.5


def _group_into_bands(spans: list[tuple[float, float, int]], limit: float) -> Iterator[Band]:
    """Group the lines within `limit` of the top or bottom edge into bands, from the edge inwards.

    `spans` is sorted, and has a tuple for each line: the distances from the edge to the line's near side and
    far side, and the line's index.
    """
    start = 0
    for _ in range(_MAX_BANDS):
        if start == len(spans) or spans[start][1] > limit:
            return
        near, far, _ = spans[start]
        end = start + 1
        while end < len(spans) and spans[end][0] < (near + far) / 2 and spans[end][1] <= limit:
            end += 1
        has_gap_after = end == len(spans) or spans[end][0] - far > _MIN_GAP_LINE_HEIGHTS * (far - near)
        yield Band(tuple(position for _, _, position in spans[start:end]), has_gap_after)
        start = end
