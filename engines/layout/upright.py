"""Stands a page's boxes upright and level, so that every later measurement can ignore how it was scanned."""

from collections.abc import Sequence
from dataclasses import replace
from statistics import median

from domain.content import Box, Line, PageReading

# Pairs of lines this far apart in a column give a baseline long enough to show a slight skew.
_APART = 12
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
    lean = _lean(page.lines)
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


def _lean(lines: Sequence[Line]) -> float:
    """How far the left edge of the text drifts to the right over the height of the page."""
    slopes = [
        (below.box.x0 - above.box.x0) / drop
        for above, below in zip(lines, lines[_APART:], strict=False)
        if (drop := middle(below.box) - middle(above.box)) > 0.1
    ]
    slopes = [slope for slope in slopes if abs(slope) < _STEEPEST]
    if len(slopes) < 5:
        return 0.0
    lean = median(slopes)
    # Indents scatter the slopes. Only a true skew makes many of them alike.
    return lean if sum(abs(slope - lean) < 0.008 for slope in slopes) > len(slopes) / 3 else 0.0


def _level(line: Line, lean: float, aspect: float) -> Line:
    x0, y0, x1, y1 = line.box
    rise = lean * aspect**2
    across, down = lean * (middle(line.box) - 0.5), rise * (centre(line.box) - 0.5)
    # The box around a sloping line is taller than the line.
    excess = min(abs(rise) * (x1 - x0), 0.8 * (y1 - y0)) / 2
    return replace(line, box=Box(x0 - across, y0 + down + excess, x1 - across, y1 + down - excess))
