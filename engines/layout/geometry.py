"""The centre of a box, and the correction of a page's rotation and skew.

Later stages measure the straightened page, so they can ignore how it was scanned.
"""

from collections.abc import Iterable
from dataclasses import replace
from itertools import combinations
from statistics import median

from domain.documents.content import Box, Line, PageReading

# The skew is measured between lines this many apart, since a slight one shows only over a distance.
_PAIR_DISTANCES_LINES = (7, 12, 19, 29)
_MAX_LINE_NUMBERS = 20
# A skew is the drift of a vertical edge, in page widths for each page height.
_MIN_SKEW = 0.002
_MAX_SKEW = 0.12

_MAX_SLOPE_DEVIATION = 0.006
_MIN_AGREEING_SHARE = 0.4
_MIN_NUMBER_SLOPES = 3
_MIN_TEXT_SLOPES = 12
# The least vertical distance between two lines that are compared, as a fraction of the page's height.
_MIN_PAIR_DROP = 0.05


def centre_x(box: Box) -> float:
    return (box.x0 + box.x1) / 2


def centre_y(box: Box) -> float:
    return (box.y0 + box.y1) / 2


def straighten(page: PageReading) -> PageReading:
    """Return the page with its boxes turned upright and deskewed. The lines and their order are unchanged."""
    for _ in range(page.turned // 90 % 4):
        page = replace(
            page,
            width=page.height,
            height=page.width,
            lines=tuple(map(_rotate_clockwise, page.lines)),
            margins=tuple(map(_rotate_clockwise, page.margins)),
        )
    aspect = page.width / page.height
    skew = _estimate_skew(page)
    if abs(skew) < _MIN_SKEW:
        return page
    return replace(
        page,
        lines=tuple(_deskew(line, skew, aspect) for line in page.lines),
        margins=tuple(_deskew(line, skew, aspect) for line in page.margins),
    )


def _rotate_clockwise(line: Line) -> Line:
    """Return the line with its box turned a quarter turn clockwise, along with the page."""
    x0, y0, x1, y1 = line.box
    return replace(line, box=Box(1 - y1, x0, 1 - y0, x1))


def _estimate_skew(page: PageReading) -> float:
    """Return how far a vertical edge drifts to the right over the page's height, or 0 if that is unclear.

    The edge is that of the printed line numbers if there are enough of them, or else that of the text.
    """
    numbers = [line.box for line in page.margins if len(line.text) == 2 and line.text.isdigit()]
    slopes = _left_edge_slopes(combinations(numbers[:_MAX_LINE_NUMBERS], 2))
    if len(slopes) >= _MIN_NUMBER_SLOPES:
        return median(slopes)
    boxes = [line.box for line in page.lines]
    slopes = _left_edge_slopes(
        pair for distance in _PAIR_DISTANCES_LINES for pair in zip(boxes, boxes[distance:], strict=False)
    )
    if len(slopes) < _MIN_TEXT_SLOPES:
        return 0.0
    skew = median(slopes)
    # Indents scatter the slopes. Only a true skew makes them alike over every distance.
    return (
        skew
        if sum(abs(slope - skew) < _MAX_SLOPE_DEVIATION for slope in slopes)
        > _MIN_AGREEING_SHARE * len(slopes)
        else 0.0
    )


def _left_edge_slopes(pairs: Iterable[tuple[Box, Box]]) -> list[float]:
    """Return the horizontal drift per unit of height between the left edges of each pair of boxes.

    Pairs that are too close vertically, or whose slope is too steep to be skew, are left out.
    """
    slopes = (
        (below.x0 - above.x0) / drop
        for above, below in pairs
        if (drop := below.y0 - above.y0) > _MIN_PAIR_DROP
    )
    return [slope for slope in slopes if abs(slope) < _MAX_SKEW]


def _deskew(line: Line, skew: float, aspect: float) -> Line:
    """Return the line with the box that it would have on a page without skew."""
    x0, y0, x1, y1 = line.box
    line_slope = skew * aspect**2
    dx, dy = skew * (centre_y(line.box) - 0.5), line_slope * (centre_x(line.box) - 0.5)
    # The box around a sloping line is taller than the line.
    excess = min(abs(line_slope) * (x1 - x0), 0.8 * (y1 - y0)) / 2
    return replace(line, box=Box(x0 - dx, y0 + dy + excess, x1 - dx, y1 + dy - excess))
