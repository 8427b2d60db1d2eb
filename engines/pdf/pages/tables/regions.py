"""Finds where a table that has no grid of rules starts and ends."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from statistics import median
from typing import NamedTuple

from engines.ocr.tokens import Row, text_of
from engines.pdf.pages.tables.columns import Column, assign_columns, crosses, find_columns
from engines.pdf.pages.tables.gaps import Gaps
from engines.pdf.pages.tables.phrases import CAPTION, Phrase, PrintedLine, middle_of, split_phrases
from engines.pdf.pages.tables.rules import Rules, covered_share

_COLUMN_NUMBER = re.compile(r"[0-9]{1,3}")
_RUNS_ON = re.compile(r"[a-z(]")

# A step is the distance from one line down to the next. The ratios are to the table's own steps.
_MAX_STEP_X_HEIGHTS = 10
_MAX_HEADING_STEP_RATIO = 2
_MAX_OUTER_STEP_RATIO = 1.5
_MAX_LAST_STEP_RATIO = 1.2

_MAX_OVERHANG_X_HEIGHTS = 2
_MAX_STUB_OVERHANG_X_HEIGHTS = 4
_MAX_HEADING_OVERHANG_X_HEIGHTS = 10
_MIN_GAP_OVERLAP_X_HEIGHTS = 0.5
_MIN_ALIGNED_SHARE = 0.6
_MIN_RULED_SHARE = 0.9
_MAX_WRAPPED_LINES = 40
# A line is compared with the table's first two lines, and with this many of its latest.
_RECENT_LINES = 6


class RuledOff(NamedTuple):
    """The rows of a table that lie between horizontal rules."""

    rows: range
    is_closed: bool
    """Whether the last rule ends the table, and is not just the one under its headings."""


class RegionFinder:
    """The search for tables in a run of rows that are in reading order."""

    def __init__(self, rows: Sequence[Row], gaps: Sequence[Gaps], rules: Rules) -> None:
        self._rows, self._gaps, self._rules, self._x_height = rows, gaps, rules, rules.x_height
        self._split: dict[int, PrintedLine] = {}

    def regions(self, ruled_off: Sequence[RuledOff]) -> Iterator[range]:
        """Yield the rows of each table. `ruled_off` are the runs of rows that rules show to be in one."""
        known = {n: run for run in ruled_off for n in run.rows}
        n = floor = 0
        while n < len(self._rows):
            if n not in known and (not self._gaps[n] or self._is_running_head(n)):
                n += 1
                continue
            seed = known[n].rows if n in known else range(n, n + 1)
            end = self._extend_down(seed, known)
            if n not in known and end - n > 2 and self._stands_apart(n, range(n + 1, end)):
                n += 1
                continue
            if end - 1 not in known and end - n > 2 and self._stands_apart(end - 1, range(n, end - 1)):
                end -= 1
            if self._is_table(range(n, end), is_ruled_off=any(m in known for m in range(n, end))):
                yield range(self._extend_up(range(n, end), floor), end)
                n = floor = end
            else:
                n = seed.stop

    def _is_table(self, region: range, is_ruled_off: bool) -> bool:
        """Return whether a region has enough rows and gaps. Between rules, one row of values is enough."""
        if is_ruled_off:
            return len(region) > 1 or sum(phrase.is_number for phrase in self._line(region.start)) > 1
        gaps = [len(self._gaps[n]) for n in region if self._gaps[n]]
        return len(gaps) > 1 and sum(gaps) > 2

    def _line(self, n: int) -> PrintedLine:
        if n not in self._split:
            self._split[n] = split_phrases(self._rows[n], self._x_height)
        return self._split[n]

    def _step(self, n: int) -> float:
        """Return the distance down to row `n` from the row before it."""
        return middle_of(self._line(n)) - middle_of(self._line(n - 1))

    def _is_near(self, n: int) -> bool:
        return 0 < self._step(n) < _MAX_STEP_X_HEIGHTS * self._x_height

    def _is_running_head(self, n: int) -> bool:
        """Return whether row `n` is the pair of column numbers at the top of a patent's page."""
        texts = [token.text for token in self._rows[n]]
        return (
            n < 3
            and len(texts) == 2
            and all(map(_COLUMN_NUMBER.fullmatch, texts))
            and int(texts[1]) - int(texts[0]) == 1
        )

    def _stands_apart(self, n: int, table: range) -> bool:
        """Return whether row `n`, just above or below a table, is too far from it and too unlike it."""
        step = self._step(table.start if n < table.start else n)
        widest = max(len(self._line(m)) for m in table)
        return len(self._line(n)) < widest and step > _MAX_OUTER_STEP_RATIO * max(map(self._step, table[1:]))

    def _is_caption(self, n: int) -> bool:
        return bool(CAPTION.match(text_of(self._rows[n][:3]))) and len(self._line(n)) < 3

    def _is_ruled_above(self, n: int, columns: Sequence[Column]) -> bool:
        extent = columns[0].left, columns[-1].right
        found = self._rules.between(middle_of(self._line(n - 1)), middle_of(self._line(n)), *extent)
        return covered_share(found[:, 0], found[:, 2], *extent) > _MIN_RULED_SHARE

    def _extend_down(self, seed: range, known: dict[int, RuledOff]) -> int:
        """Return the index after the last row of the table that starts with `seed`."""
        end = n = seed.stop
        divided = [m for m in seed if len(self._line(m)) > 1] or [seed.start]
        spanning = 0
        while (
            n < len(self._rows)
            and n - end < _MAX_WRAPPED_LINES
            and self._is_near(n)
            and not self._is_caption(n)
        ):
            models = [self._line(m) for m in dict.fromkeys(divided[:2] + divided[-_RECENT_LINES:])]
            if self._lines_up(n, models):
                divided.append(n)
                n = end = known[n].rows.stop if n in known else n + 1
                spanning = 0
                continue
            if n in known or (n - 1 in known and known[n - 1].is_closed):
                break
            if not self._fits(n, models):
                # One heading may cross the columns, but not a paragraph.
                spanning += 1
                if spanning > 1 or len(divided) < 2 or self._rows[n][-1].text.endswith("."):
                    break
            n += 1
        return self._add_last_lines(range(seed.start, end), divided, n)

    def _lines_up(self, n: int, models: Sequence[PrintedLine]) -> bool:
        """Return whether most gaps of row `n` are under those of one of the table's lines."""
        line = self._line(n)
        is_tight_row = (len(line) == len(models[-1]) or line[-1].is_value) and not any(
            it.is_prose for it in line
        )
        if len(line) < 2 or not (self._gaps[n] or is_tight_row):
            return False
        below = list(self._gaps[n].values()) or [(a.right, b.left) for a, b in pairwise(line)]
        min_overlap = _MIN_GAP_OVERLAP_X_HEIGHTS * self._x_height
        for model in reversed(models):
            above = [(a.right, b.left) for a, b in pairwise(model)]
            shared = sum(any(min(x1, x3) - max(x0, x2) > min_overlap for x2, x3 in above) for x0, x1 in below)
            if shared and shared >= _MIN_ALIGNED_SHARE * min(len(above), len(below)):
                return True
        return False

    def _fits(self, n: int, models: Sequence[PrintedLine]) -> bool:
        """Return whether each phrase of row `n` is within one column."""
        columns = find_columns(models)
        start = columns[0].left - _MAX_OVERHANG_X_HEIGHTS * self._x_height
        return not any(
            crosses(it, columns) or (it.left < start and it.right > columns[0].right and it.is_prose)
            for it in self._line(n)
        )

    def _add_last_lines(self, table: range, divided: list[int], limit: int) -> int:
        """Return the end of a table, with the last lines of its wrapped cells and its rows of one cell."""
        end = table.stop
        if end == limit or len(table) < 2:
            return end
        models = [self._line(m) for m in divided]
        columns = find_columns(models)
        usual = median([self._step(m) for m in divided[1:]] or [self._step(end - 1)])
        while end < limit and self._step(end) < _MAX_LAST_STEP_RATIO * usual:
            is_ruled_under = end + 1 < len(self._rows) and self._is_ruled_above(end + 1, columns)
            is_ruled_off = self._is_ruled_above(end, columns) and not is_ruled_under
            if (
                is_ruled_off
                or self._is_text(self._line(end)[0], columns)
                or not self._fits(end, models[-_RECENT_LINES:])
            ):
                break
            end += 1
        return end

    def _is_text(self, phrase: Phrase, columns: Sequence[Column]) -> bool:
        """Return whether a phrase under a table's first column is a note or a sentence, and not a cell."""
        stub = columns[0]
        is_hanging = phrase.left > stub.left + self._x_height / 2 and _RUNS_ON.match(phrase.text)
        if is_hanging or phrase.left >= stub.right:
            return False
        is_long = phrase.right > stub.right + _MAX_STUB_OVERHANG_X_HEIGHTS * self._x_height
        return is_long or phrase.text.endswith((".", ":")) or not phrase.text[:1].isalnum()

    def _extend_up(self, table: range, floor: int) -> int:
        """Return the first row of a table, with the lines of its headings that have no wide gaps."""
        columns = find_columns(
            [line for n in table if len(line := self._line(n)) > 1] or [self._line(table[0])]
        )
        max_step = _MAX_HEADING_STEP_RATIO * median([self._step(n) for n in table[1:]] or [0])
        start = table.start
        while start > floor and 0 < self._step(start) < max_step and self._is_heading(start - 1, columns):
            start -= 1
        return start

    def _is_heading(self, n: int, columns: Sequence[Column]) -> bool:
        """Return whether row `n`, which is just above a table, is a line of its column headings."""
        if len(columns) < 2 or self._is_caption(n) or self._is_running_head(n):
            return False
        if len(self._line(n)) == 1 and self._rows[n][0].text.islower():
            return False
        line = assign_columns(split_phrases(self._rows[n], self._x_height), columns, self._x_height)
        overhang = max(line[-1].right - columns[-1].right, columns[0].left - line[0].left)
        if overhang > _MAX_HEADING_OVERHANG_X_HEIGHTS * self._x_height or line[-1].text.endswith(":"):
            return False
        is_ruled_off = self._is_ruled_above(n + 1, columns)
        if len(line) > 1:
            is_placed = all(it.first == it.last for it in line) and 2 * len(line) > len(columns)
            is_spanning = (
                not is_ruled_off and (line[0].first > 0 or line[0].last == 0) and line[0].text[:1].isupper()
            )
            return (is_placed or is_spanning) and not any(it.is_prose for it in line)
        return not is_ruled_off and self._is_upper_heading(line[0], self._line(n + 1), columns)

    def _is_upper_heading(self, phrase: Phrase, below: PrintedLine, columns: Sequence[Column]) -> bool:
        """Return whether a phrase that is alone on its line heads some of the columns, and is not a title."""
        if not phrase.first or phrase.text.endswith("."):
            return False
        off_centre = abs(phrase.centre - (columns[0].left + columns[-1].right) / 2)
        underlines = self._rules.between(phrase.middle, middle_of(below), phrase.centre, phrase.centre)
        is_staggered = phrase.overlap(below[0]) > 0 and len(below) < len(columns)
        return off_centre > _MAX_OVERHANG_X_HEIGHTS * self._x_height or len(underlines) > 0 or is_staggered
