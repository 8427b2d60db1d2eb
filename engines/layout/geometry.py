"""Stands a page's boxes upright and level, so that every later measurement can ignore how it was scanned."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import combinations
from statistics import median

from domain.content import Box, Line, PageReading

# Pairs of lines this far apart in a column give baselines long enough to show a slight skew.
_APART = (7, 12, 19, 29)
_MOST_NUMBERS = 20
_SLIGHTEST = 0.002
_STEEPEST = 0.12


def centre(box: Box) -> float:
    """Halfway across."""
    return (box.x0 + box.x1) / 2


def middle(box: Box) -> float:
    """Halfway down."""
    return (box.y0 + box.y1) / 2


def upright(page: PageReading) -> PageReading:
    """The page with the same lines in the same order, at the boxes that a straight scan would give."""
    for _ in range(page.turned // 90 % 4):
        page = replace(
            page,
            width=page.height,
            height=page.width,
            lines=tuple(map(_turn, page.lines)),
            margins=tuple(map(_turn, page.margins)),
        )
    aspect = page.width / page.height
    lean = _lean(page)
    if abs(lean) < _SLIGHTEST:
        return page
    return replace(
        page,
        lines=tuple(_level(line, lean, aspect) for line in page.lines),
        margins=tuple(_level(line, lean, aspect) for line in page.margins),
    )


def _turn(line: Line) -> Line:
    x0, y0, x1, y1 = line.box
    return replace(line, box=Box(1 - y1, x0, 1 - y0, x1))


def _lean(page: PageReading) -> float:
    """How far an upright edge drifts to the right over the height of the page."""
    numbers = [line.box for line in page.margins if len(line.text) == 2 and line.text.isdigit()]
    slopes = _slopes(combinations(numbers[:_MOST_NUMBERS], 2))
    if len(slopes) >= 3:
        return median(slopes)
    boxes = [line.box for line in page.lines]
    slopes = _slopes(pair for apart in _APART for pair in zip(boxes, boxes[apart:], strict=False))
    if len(slopes) < 12:
        return 0.0
    lean = median(slopes)
    # Indents scatter the slopes. Only a true skew makes them alike over every distance.
    return lean if sum(abs(slope - lean) < 0.006 for slope in slopes) > 0.4 * len(slopes) else 0.0


def _slopes(pairs: Iterable[tuple[Box, Box]]) -> list[float]:
    slopes = ((below.x0 - above.x0) / drop for above, below in pairs if (drop := below.y0 - above.y0) > 0.05)
    return [slope for slope in slopes if abs(slope) < _STEEPEST]


def _level(line: Line, lean: float, aspect: float) -> Line:
    x0, y0, x1, y1 = line.box
    rise = lean * aspect**2
    across, down = lean * (middle(line.box) - 0.5), rise * (centre(line.box) - 0.5)
    # The box around a sloping line is taller than the line.
    excess = min(abs(rise) * (x1 - x0), 0.8 * (y1 - y0)) / 2
    return replace(line, box=Box(x0 - across, y0 + down + excess, x1 - across, y1 + down - excess))
