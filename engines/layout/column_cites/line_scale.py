"""Turns the numbers between a patent page's columns into a ruler that gives any height its line number.

The Patent Office numbers positions, not lines of text: headings, blank lines and tables all take up numbers.
"""

import re
from bisect import bisect
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations, pairwise
from statistics import median
from typing import NamedTuple

from domain.content import Box, Line, PageReading
from engines.layout.geometry import centre, middle

_LOOKALIKES = str.maketrans("OoIl|S", "001115")
_NUMERAL = re.compile(r"[0-9]{1,3}")
_LAST_LINE = 80
# From one line to the next, as a share of the page's height.
_CLOSEST, _WIDEST = 0.007, 0.03
_MOST_MARKS = 30


class Tick(NamedTuple):
    level: float
    number: int


@dataclass(frozen=True, slots=True)
class Ruler:
    across: float
    """Where the gutter is."""
    ticks: tuple[Tick, ...]
    pitch: float

    def line_at(self, level: float) -> float:
        """Between two numbers by proportion, since old type and worn copies are not evenly spaced."""
        n = bisect(self.ticks, level, key=lambda tick: tick.level)
        if 0 < n < len(self.ticks):
            above, below = self.ticks[n - 1], self.ticks[n]
            share = (level - above.level) / (below.level - above.level)
            return above.number + share * (below.number - above.number)
        nearest = self.ticks[max(n - 1, 0)]
        return nearest.number + (level - nearest.level) / self.pitch

    def reaches(self, line: float) -> bool:
        """Whether a line is near enough to the printed numbers. Several of them bridge a missed one."""
        reach = 9.7 if len(self.ticks) >= 3 else 5.0
        return max(self.ticks[0].number - reach, 0.3) < line < self.ticks[-1].number + reach

    def has_mark(self, line: Line) -> bool:
        """Whether a line is one of the numbers themselves."""
        return len(self.ticks) >= 3 and any(
            tick == (middle(line.box), numeral(line.text)) for tick in self.ticks
        )

    @property
    def top(self) -> float:
        """The level of line 1."""
        return self.ticks[0].level - (self.ticks[0].number - 1) * self.pitch


def numeral(text: str) -> int | None:
    """A short number standing alone, through the usual slips of OCR."""
    digits = text.strip(" .,:;'`-_·").replace(" ", "").translate(_LOOKALIKES)
    return int(digits) if _NUMERAL.fullmatch(digits) else None


def find_ruler(page: PageReading) -> Ruler | None:
    marks = _marks(page)
    read = [
        Tick(middle(mark.box), number)
        for mark in marks
        if (number := numeral(mark.text)) and number % 5 == 0 and number <= _LAST_LINE
    ]
    ticks = _agreeing(read)
    spacing = _spacing(page.lines)
    if len(read) == 1 and spacing and read[0].number <= 10:
        return Ruler(median(centre(mark.box) for mark in marks), tuple(read), spacing)
    if len(ticks) < 2 or 2 * len(ticks) <= len(read):
        return None
    pitch = (ticks[-1].level - ticks[0].level) / (ticks[-1].number - ticks[0].number)
    if len(ticks) == 2 and not (spacing and abs(spacing / pitch - 1) < 0.08):
        return None
    # Other numbers that agree among themselves are a second count, and neither can be trusted near the other.
    if len(_agreeing([tick for tick in read if tick not in ticks])) >= 3:
        return None
    return _extended(Ruler(median(centre(mark.box) for mark in marks), tuple(ticks), pitch), page.lines)


def attached_number(text: str, box: Box, across: float) -> str | None:
    """The word with which a line reaches into the gutter: a number that was read as part of the line."""
    if not box.x0 < across < box.x1 or min(across - box.x0, box.x1 - across) > 0.02 or " " not in text:
        return None
    word = text.rpartition(" ")[2] if centre(box) < across else text.partition(" ")[0]
    return word if len(word) <= 2 and numeral(word) is not None else None


def _extended(ruler: Ruler, lines: Sequence[Line]) -> Ruler:
    """With the numbers beyond its ends that were read as part of a line."""
    ticks = {}
    for line in lines:
        number = numeral(attached_number(line.text, line.box, ruler.across) or "")
        if not number or number % 5 or ruler.ticks[0].number <= number <= ruler.ticks[-1].number:
            continue
        if abs(ruler.line_at(middle(line.box)) - number) < 0.6:
            ticks[number] = Tick(middle(line.box), number)
    return replace(ruler, ticks=tuple(sorted((*ruler.ticks, *ticks.values()))))


def _marks(page: PageReading) -> list[Line]:
    """The short pieces that stand one above another near the middle of the page, from the top."""
    short = [
        line
        for line in (*page.margins, *page.lines)
        if len(line.text) <= 4 and abs(centre(line.box) - 0.5) < 0.12 and numeral(line.text)
    ]
    if not short or len(short) > _MOST_MARKS:
        return []
    stacks = ([other for other in short if abs(centre(other.box) - centre(one.box)) < 0.012] for one in short)
    tallest = max(stacks, key=len)
    return sorted(tallest, key=lambda line: line.box.y0)


def _agreeing(read: Sequence[Tick]) -> list[Tick]:
    """The most numbers that lie on one even scale. A misread number is off it by five lines or more."""
    best: list[Tick] = []
    for first, second in combinations(read, 2):
        if second.number <= first.number:
            continue
        pitch = (second.level - first.level) / (second.number - first.number)
        if not _CLOSEST < pitch < _WIDEST:
            continue
        near = {
            tick.number: tick
            for tick in read
            if abs(first.number + (tick.level - first.level) / pitch - tick.number) < 1.2
        }
        if len(near) > len(best):
            best = list(near.values())
        if len(best) == len(read):
            break
    return best


def _spacing(lines: Sequence[Line]) -> float | None:
    steps = [middle(below.box) - middle(above.box) for above, below in pairwise(lines)]
    steps = [step for step in steps if _CLOSEST < step < _WIDEST]
    return median(steps) if len(steps) >= 3 else None
