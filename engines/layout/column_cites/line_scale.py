"""Converts a vertical position on a patent's page to a line number.

A patent prints every fifth line number in the gutter between its columns, like the ticks of a ruler. The
numbers count positions, not lines of text: headings, blank lines and tables all use up numbers. Positions and
distances are fractions of the page's width or height.
"""

import re
import unicodedata
from bisect import bisect
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations, pairwise
from statistics import median
from typing import NamedTuple

from domain.documents.content import Box, Line, PageReading
from engines.layout.geometry import centre_x, centre_y

_DIGIT_LOOKALIKES = str.maketrans("Oo°Il|S", "0001115")
_NUMERAL = re.compile(r"[0-9]{1,3}")
_MAX_LINE_NUMBER = 80
_MIN_LINE_PITCH, _MAX_LINE_PITCH = 0.007, 0.03
_MAX_CANDIDATES = 30

MIN_RELIABLE_TICKS = 3
# How far a scale extends beyond its first and last ticks.
_RELIABLE_REACH_LINES = 9.7
_SHORT_REACH_LINES = 5.0

_MAX_TICK_ERROR_LINES = 1.2
_MAX_ATTACHED_TICK_ERROR_LINES = 0.6
_MAX_PITCH_ERROR_SHARE = 0.08
# A scale may rest on a single number only near the top of the page.
_MAX_LONE_TICK_NUMBER = 10

# A line that reaches further than this past the middle of the gutter spans both columns.
MAX_GUTTER_OVERHANG = 0.02
# How far the gutter may be from the middle of the page.
_MAX_GUTTER_OFFSET = 0.12

_MAX_STACK_X_OFFSET = 0.012


class Tick(NamedTuple):
    """A line number that is printed in a patent's gutter, and the vertical position of its centre."""

    y: float
    number: int


@dataclass(frozen=True, slots=True)
class LineScale:
    """A mapping from vertical positions on one page of a patent to line numbers."""

    gutter_x: float
    ticks: tuple[Tick, ...]
    """The line numbers that are printed in the gutter, from top to bottom."""
    pitch: float
    """The distance from one line to the next."""

    def line_at(self, y: float) -> float:
        """Return the fractional line number at the vertical position `y`.

        It is interpolated between the nearest printed numbers, because the lines of old type and of worn
        copies are not evenly spaced.
        """
        n = bisect(self.ticks, y, key=lambda tick: tick.y)
        if 0 < n < len(self.ticks):
            above, below = self.ticks[n - 1], self.ticks[n]
            share = (y - above.y) / (below.y - above.y)
            return above.number + share * (below.number - above.number)
        nearest = self.ticks[max(n - 1, 0)]
        return nearest.number + (y - nearest.y) / self.pitch

    def covers(self, line: float) -> bool:
        """Return whether a computed line number is near enough to the printed numbers to be trusted.

        It may be up to 5 lines beyond the first or last of them. With three or more printed numbers, it may
        be nearly 10 lines beyond, which allows for one that was not read.
        """
        reach = _RELIABLE_REACH_LINES if len(self.ticks) >= MIN_RELIABLE_TICKS else _SHORT_REACH_LINES
        return max(self.ticks[0].number - reach, 0.3) < line < self.ticks[-1].number + reach

    def is_tick(self, line: Line) -> bool:
        """Return whether a line of text is one of the printed line numbers in `ticks`.

        Always False if there are too few of them to be reliable.
        """
        return len(self.ticks) >= MIN_RELIABLE_TICKS and any(
            tick == (centre_y(line.box), parse_numeral(line.text)) for tick in self.ticks
        )

    @property
    def top(self) -> float:
        """The vertical position of line 1."""
        return self.ticks[0].y - (self.ticks[0].number - 1) * self.pitch


def parse_numeral(text: str) -> int | None:
    """Return the value of a text that is only a number of up to three digits, allowing for OCR errors."""
    digits = (
        unicodedata.normalize("NFKC", text).strip(" .,:;'`-_·").replace(" ", "").translate(_DIGIT_LOOKALIKES)
    )
    return int(digits) if _NUMERAL.fullmatch(digits) else None


def find_line_scale(page: PageReading) -> LineScale | None:
    """Build a page's `LineScale` from the line numbers in its gutter. Return None if too few agree."""
    scale = fit_line_scale(_find_stacked_numbers(page), page, _MAX_LINE_NUMBER)
    return _extend_with_attached_numbers(scale, page.lines) if scale and len(scale.ticks) > 1 else scale


def fit_line_scale(candidates: Sequence[Line], page: PageReading, max_number: int) -> LineScale | None:
    """Build a `LineScale` from a stack of numbers, given from top to bottom. Return None if too few agree."""
    all_ticks = [
        Tick(centre_y(candidate.box), number)
        for candidate in candidates
        if (number := parse_numeral(candidate.text)) and number % 5 == 0 and number <= max_number
    ]
    ticks = _largest_consistent_set(all_ticks)
    text_pitch = _text_pitch(page.lines)
    if len(all_ticks) == 1 and text_pitch and all_ticks[0].number <= _MAX_LONE_TICK_NUMBER:
        return LineScale(
            median(centre_x(candidate.box) for candidate in candidates), tuple(all_ticks), text_pitch
        )
    if len(ticks) < 2 or 2 * len(ticks) <= len(all_ticks):
        return None
    pitch = (ticks[-1].y - ticks[0].y) / (ticks[-1].number - ticks[0].number)
    if len(ticks) == 2 and not (text_pitch and abs(text_pitch / pitch - 1) < _MAX_PITCH_ERROR_SHARE):
        return None
    # Other numbers that agree among themselves form a second scale, so neither can be trusted.
    if len(_largest_consistent_set([tick for tick in all_ticks if tick not in ticks])) >= MIN_RELIABLE_TICKS:
        return None
    return LineScale(median(centre_x(candidate.box) for candidate in candidates), tuple(ticks), pitch)


def find_attached_number(text: str, box: Box, gutter_x: float) -> str | None:
    """Return the first or last word of a line, if it is a gutter number that was read as part of the line."""
    if (
        not box.x0 < gutter_x < box.x1
        or min(gutter_x - box.x0, box.x1 - gutter_x) > MAX_GUTTER_OVERHANG
        or " " not in text
    ):
        return None
    word = text.rpartition(" ")[2] if centre_x(box) < gutter_x else text.partition(" ")[0]
    return word if len(word) <= 2 and parse_numeral(word) is not None else None


def _extend_with_attached_numbers(scale: LineScale, lines: Sequence[Line]) -> LineScale:
    """Return the scale with more ticks added above its first and below its last.

    The added ticks are gutter numbers that were read as the first or last word of a line of text.
    """
    ticks = {}
    for line in lines:
        number = parse_numeral(find_attached_number(line.text, line.box, scale.gutter_x) or "")
        if not number or number % 5 or scale.ticks[0].number <= number <= scale.ticks[-1].number:
            continue
        if abs(scale.line_at(centre_y(line.box)) - number) < _MAX_ATTACHED_TICK_ERROR_LINES:
            ticks[number] = Tick(centre_y(line.box), number)
    return replace(scale, ticks=tuple(sorted((*scale.ticks, *ticks.values()))))


def _find_stacked_numbers(page: PageReading) -> list[Line]:
    """Return the largest vertical stack of short numbers near the middle of the page, from top to bottom."""
    short = [
        line
        for line in (*page.margins, *page.lines)
        if len(line.text) <= 4
        and abs(centre_x(line.box) - 0.5) < _MAX_GUTTER_OFFSET
        and parse_numeral(line.text)
    ]
    if not short or len(short) > _MAX_CANDIDATES:
        return []
    stacks = (
        [other for other in short if abs(centre_x(other.box) - centre_x(one.box)) < _MAX_STACK_X_OFFSET]
        for one in short
    )
    tallest = max(stacks, key=len)
    return sorted(tallest, key=lambda line: line.box.y0)


def _largest_consistent_set(all_ticks: Sequence[Tick]) -> list[Tick]:
    """Return the largest set of printed line numbers whose positions fit one even line spacing.

    This drops misread numbers, which are wrong by five lines or more.
    """
    best: list[Tick] = []
    for first, second in combinations(all_ticks, 2):
        if second.number <= first.number:
            continue
        pitch = (second.y - first.y) / (second.number - first.number)
        if not _MIN_LINE_PITCH < pitch < _MAX_LINE_PITCH:
            continue
        near = {
            tick.number: tick
            for tick in all_ticks
            if abs(first.number + (tick.y - first.y) / pitch - tick.number) < _MAX_TICK_ERROR_LINES
        }
        if len(near) > len(best):
            best = list(near.values())
        if len(best) == len(all_ticks):
            break
    return best


def _text_pitch(lines: Sequence[Line]) -> float | None:
    """Return the median distance from one line of text to the next, or None if there are too few lines."""
    steps = [centre_y(below.box) - centre_y(above.box) for above, below in pairwise(lines)]
    steps = [step for step in steps if _MIN_LINE_PITCH < step < _MAX_LINE_PITCH]
    return median(steps) if len(steps) >= 3 else None
