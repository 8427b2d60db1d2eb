"""Finds the lines at the head and foot of a page, among which its furniture and marks must be."""

from collections.abc import Iterator
from dataclasses import dataclass

from domain.content import Line, PageReading
from engines.layout.column_cites.line_scale import numeral
from engines.layout.geometry import centre, middle

_HEAD, _FOOT = 0.135, 0.87
_MOST_TIERS = 5


@dataclass(frozen=True, slots=True)
class Tier:
    """Lines side by side at one height, by their positions in the page's lines."""

    positions: tuple[int, ...]
    apart: bool
    """Whether clear space parts it from whatever comes next towards the middle of the page."""


@dataclass(frozen=True, slots=True)
class Edges:
    page: PageReading
    head: tuple[Tier, ...]
    foot: tuple[Tier, ...]
    """Both run from the edge inwards."""

    def outlying(self) -> Iterator[Line]:
        """What may mark the page: the margins, less line numbers, and the lines clear of the body."""
        numbers = [line for line in self.page.margins if len(line.text) <= 3 and numeral(line.text)]
        for line in self.page.margins:
            stacked = (
                line in numbers and sum(abs(centre(n.box) - centre(line.box)) < 0.015 for n in numbers) > 2
            )
            if not stacked or not 0.06 < middle(line.box) < 0.92:
                yield line
        for tiers in (self.head, self.foot):
            clear = max((n + 1 for n, tier in enumerate(tiers) if tier.apart), default=0)
            for n, tier in enumerate(tiers):
                lines = (self.page.lines[position] for position in tier.positions)
                yield from (line for line in lines if n < clear or depth(line) < 0.06)


def find_edges(page: PageReading) -> Edges:
    down = [(line.box.y0, line.box.y1, n) for n, line in enumerate(page.lines)]
    up = [(1 - bottom, 1 - top, n) for top, bottom, n in down]
    return Edges(page, tuple(_tiers(sorted(down), _HEAD)), tuple(_tiers(sorted(up), 1 - _FOOT)))


def depth(line: Line) -> float:
    """How far a line is from the top or the bottom of its page, whichever is nearer."""
    return min(middle(line.box), 1 - middle(line.box))


def is_at_foot(line: Line) -> bool:
    return middle(line.box) > 0.5


def _tiers(spans: list[tuple[float, float, int]], limit: float) -> Iterator[Tier]:
    """`spans` are the near side, the far side and the position of each line, measured from one edge."""
    start = 0
    for _ in range(_MOST_TIERS):
        if start == len(spans) or spans[start][1] > limit:
            return
        near, far, _ = spans[start]
        end = start + 1
        while end < len(spans) and spans[end][0] < (near + far) / 2 and spans[end][1] <= limit:
            end += 1
        apart = end == len(spans) or spans[end][0] - far > 0.6 * (far - near)
        yield Tier(tuple(position for _, _, position in spans[start:end]), apart)
        start = end
