"""Fits the line numbers of a transcript or of pleading paper, which count every line of a page from 1.

Such a column of numbers is called a ruler here. Positions are in any unit, and grow down the page.
"""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import median

from engines.layout.column_cites.line_scale import Tick

MAX_LINES = 60
"""The most lines that a numbered page has."""

_MAX_POSITION_ERROR_LINES = 0.3
_MAX_DRIFT_PER_LINE = 0.03
# The most numbers in a row that may be missing where their place is in doubt.
_MAX_MISSING_NUMBERS = 3
# A line that stands halfway between two numbers goes with the upper one.
_MAX_DROP_SHARE = 0.6


@dataclass(frozen=True, slots=True)
class Ruler:
    """The line numbers of one printed page."""

    ticks: tuple[Tick, ...]
    """The numbers from top to bottom, including the unread ones whose place is certain."""
    pitch: float
    """The usual distance from one number to the next."""
    legible: int
    """How many of the numbers were read."""

    @property
    def top(self) -> float:
        """The upper edge of the first numbered line."""
        return self.ticks[0].y - self.pitch / 2

    @property
    def bottom(self) -> float:
        """The lower edge of the last numbered line."""
        return self.ticks[-1].y + self.pitch / 2

    def covers(self, y: float) -> bool:
        return self.top <= y <= self.bottom

    def line_at(self, y: float) -> int | None:
        """Return the number of the line at `y`, or None if it is off the ruler or in doubt."""
        if not self.covers(y):
            return None
        n = bisect_left(self.ticks, y, key=lambda tick: tick.y)
        if n in (0, len(self.ticks)):
            return self.ticks[max(n - 1, 0)].number
        above, below = self.ticks[n - 1], self.ticks[n]
        if below.number - above.number > 1:
            near = (each for each in (above, below) if abs(each.y - y) < self.pitch / 2)
            return next((each.number for each in near), None)
        # Where the numbers are further apart than usual, the lines between them belong to the upper one.
        return below.number if below.y - y < (1 - _MAX_DROP_SHARE) * self.pitch else above.number

    def is_level(self, y: float) -> bool:
        """Return whether `y` is level with one of the numbers."""
        return any(abs(tick.y - y) < _MAX_POSITION_ERROR_LINES * self.pitch for tick in self.ticks)


def fit_rulers(marks: Sequence[tuple[float, int | None]]) -> list[Ruler]:
    """Return the rulers in one column of marks, from top to bottom.

    `marks` has each mark's vertical position and the number that it was read as, from top to bottom. A number
    counts only if its neighbours agree with it, so a misread one does no harm.
    """
    legible = [Tick(y, number) for y, number in marks if number and number <= MAX_LINES]
    steps = [below.y - above.y for above, below in pairwise(legible) if below.number == above.number + 1]
    if not steps or (pitch := median(steps)) <= 0:
        return []
    stacks: list[list[Tick]] = []
    for run in _counting_runs(legible):
        if stack := next((each for each in reversed(stacks) if _continues(each[-1], run, pitch)), None):
            stack += run
        elif len(run) > 1 or run[0].number == 1:
            stacks.append(run)
    rulers: list[Ruler] = []
    for stack in sorted(stacks, key=len, reverse=True):
        ruler = _complete(stack, [y for y, _ in marks], pitch, rulers)
        if ruler and not any(
            other.top < ruler.ticks[-1].y and ruler.ticks[0].y < other.bottom for other in rulers
        ):
            rulers.append(ruler)
    return sorted(rulers, key=lambda ruler: ruler.top)


def _counting_runs(ticks: Sequence[Tick]) -> list[list[Tick]]:
    """Split numbers into runs that rise by one."""
    runs: list[list[Tick]] = []
    for tick in ticks:
        if not runs or tick.number != runs[-1][-1].number + 1:
            runs.append([])
        runs[-1].append(tick)
    return runs


def _is_even(above: Tick, below: Tick, pitch: float) -> bool:
    """Return whether two numbers are as far apart as the usual spacing puts them."""
    count = below.number - above.number
    return abs((below.y - above.y) / pitch - count) < _MAX_POSITION_ERROR_LINES + _MAX_DRIFT_PER_LINE * count


def _continues(last: Tick, run: Sequence[Tick], pitch: float) -> bool:
    """Return whether a run of numbers goes on from `last`, after some that were not read."""
    count = run[0].number - last.number
    has_room = count <= min((run[0].y - last.y) / pitch + 0.5, _MAX_MISSING_NUMBERS + 1)
    return count > 0 and (_is_even(last, run[0], pitch) or (len(run) > 1 and has_room))


def _complete(stack: list[Tick], ys: Sequence[float], pitch: float, others: Sequence[Ruler]) -> Ruler | None:
    """Add the unread numbers to a stack, and return it as a ruler. Return None unless it starts near 1.

    `ys` are the positions of all the column's marks, and `others` are its rulers so far.
    """

    def mark_near(y: float) -> float | None:
        near = (each for each in ys if abs(each - y) < _MAX_POSITION_ERROR_LINES * pitch)
        return next((each for each in near if not any(other.covers(each) for other in others)), None)

    first = stack[0]
    ticks = [Tick(first.y - (first.number - n) * pitch, n) for n in range(1, first.number)]
    if sum(mark_near(tick.y) is None for tick in ticks) > _MAX_MISSING_NUMBERS or len(ticks) > len(stack):
        return None
    for above, below in pairwise(stack):
        count = below.number - above.number if _is_even(above, below, pitch) else 1
        ticks += [Tick(above.y + n * (below.y - above.y) / count, above.number + n) for n in range(count)]
    ticks.append(stack[-1])
    for _ in range(_MAX_MISSING_NUMBERS):
        if (y := mark_near(ticks[-1].y + pitch)) is None:
            break
        ticks.append(Tick(y, ticks[-1].number + 1))
    return Ruler(tuple(ticks), pitch, len(stack))
