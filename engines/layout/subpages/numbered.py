"""Cuts a transcript's or a pleading's sheet into its printed pages, and numbers their lines.

Positions and distances are fractions of the sheet's width or height.
"""

import re
from bisect import bisect
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from statistics import median
from typing import NamedTuple

from domain.documents.content import Box, Line, LineRole, PageKind, PageReading
from engines.layout.column_cites.line_scale import parse_numeral
from engines.layout.furniture.edges import edge_distance
from engines.layout.geometry import centre_x, centre_y
from engines.layout.rulers import Ruler, fit_rulers
from engines.layout.speech import TIMESTAMP
from engines.layout.stamps import find_bates, find_page_number, looks_like_stamp
from engines.layout.subpages.subpage import Folio, Subpage, crop

_MIN_NUMBERS = 10
_MAX_MARGIN_LINES = 1000
_MAX_STACK_X_OFFSET = 0.012
_MAX_MARGIN_X = 0.3
_MIN_COLUMN_WIDTH = 0.2
_MAX_REDUCED_HEIGHT = 0.5
_MIN_FACING_LINES = 8

# Text that is this near to the numbered lines, and starts where they do, runs over from them.
_MAX_OVERFLOW_LINES = 1.3
_MAX_OVERFLOW_INDENT = 0.1
# Text that is further than this from them, and from the edge of the sheet, is no running head or foot.
_MAX_FURNITURE_LINES = 4.5
_MAX_FURNITURE_EDGE_DISTANCE = 0.12
# A tall footer reaches up beside the last line numbers.
_MAX_FOOTER_LINES = 2.5
_MIN_FOOTER_Y = 0.85
_MAX_CENTRED_X_OFFSET = 0.06
# A row of a table that is taller than this holds several printed lines.
_MAX_LINE_HEIGHT_LINES = 1.6
# The space around the numbered lines of a subpage, as a share of their height.
_FRAME_MARGIN = 0.12
_TABBED_LABEL = re.compile(r"\s*(?:[QA][.:]?|[A-Z][A-Z.' ]{3,40}:)\t")


class NumberColumn(NamedTuple):
    """A column of line numbers, with a ruler for each printed page that it counts."""

    left: float
    right: float
    rulers: list[Ruler]


def find_number_columns(sheet: PageReading) -> list[NumberColumn]:
    """Return the columns of line numbers in a sheet's margins, from left to right."""
    marks = [line for line in sheet.margins if len(line.text) <= 3]
    if sheet.kind is not PageKind.TEXT or not _MIN_NUMBERS <= len(marks) <= _MAX_MARGIN_LINES:
        return []
    columns = []
    for stack in _find_stacks(marks):
        if rulers := fit_rulers([(centre_y(mark.box), parse_numeral(mark.text)) for mark in stack]):
            left, right = median(mark.box.x0 for mark in stack), median(mark.box.x1 for mark in stack)
            columns.append(NumberColumn(left, right, rulers))
    # The letters of a name that is printed sideways may be read as a few numbers.
    chosen: list[NumberColumn] = []
    for column in sorted(columns, key=_longest, reverse=True):
        if all(abs(column.left - other.left) > _MIN_COLUMN_WIDTH for other in chosen):
            chosen.append(column)
    return (
        sorted(chosen, key=lambda each: each.left) if chosen and _longest(chosen[0]) >= _MIN_NUMBERS else []
    )


def _find_stacks(marks: Sequence[Line]) -> list[list[Line]]:
    """Group the marks that stand above one another, each group from top to bottom."""
    stacks: list[list[Line]] = []
    for mark in sorted(marks, key=lambda mark: centre_x(mark.box)):
        if not stacks or centre_x(mark.box) - centre_x(stacks[-1][-1].box) > _MAX_STACK_X_OFFSET:
            stacks.append([])
        stacks[-1].append(mark)
    return [sorted(stack, key=lambda mark: mark.box.y0) for stack in stacks]


def _longest(column: NumberColumn) -> int:
    return max(len(ruler.ticks) for ruler in column.rulers)


def split_numbered(sheet: PageReading, columns: Sequence[NumberColumn]) -> tuple[PageReading, list[Subpage]]:
    """Return the sheet with its heads and feet as its `margins`, and its subpages down each column."""
    cuts = _find_cuts(sheet, columns)
    sheet = replace(sheet, lines=tuple(map(_as_prose, sheet.lines)))
    is_condensed = bool(cuts) or len(columns[0].rulers) > 1 or _is_reduced(columns[0], sheet)
    subpages: list[Subpage] = []
    for n, (left, right) in enumerate(zip([0.0, *cuts], [*cuts, 1.0], strict=True)):
        own = [at for at, line in enumerate(sheet.lines) if bisect(cuts, centre_x(line.box)) == n]
        column = next((each for each in columns if bisect(cuts, each.right) == n), None)
        subpages += _Strip(sheet, own, left, right, column, is_condensed).subpages()
    kept = {position for subpage in subpages for position in subpage.positions}
    margins = [line for line in sheet.margins if len(line.text) > 3 and not TIMESTAMP.fullmatch(line.text)]
    margins += [line for position, line in enumerate(sheet.lines) if position not in kept]
    return replace(sheet, margins=tuple(margins)), subpages


def _is_reduced(column: NumberColumn, sheet: PageReading) -> bool:
    """Return whether a column counts a whole page that is reduced to share the sheet with others."""
    ruler = column.rulers[0]
    is_narrow = all(line.box.x1 < 0.55 for line in sheet.lines if ruler.covers(centre_y(line.box)))
    return is_narrow and (sheet.width > sheet.height or ruler.bottom - ruler.top < _MAX_REDUCED_HEIGHT)


def _find_cuts(sheet: PageReading, columns: Sequence[NumberColumn]) -> list[float]:
    """Return the x of each boundary between two columns of printed pages."""
    if cuts := [column.left for column in columns if column.left > _MAX_MARGIN_X]:
        return cuts
    ruler = columns[0].rulers[0]
    beside = [line.box for line in sheet.lines if ruler.covers(centre_y(line.box))]
    is_small = sheet.width > sheet.height or ruler.bottom - ruler.top < _MAX_REDUCED_HEIGHT
    has_facing = sum(box.x0 > 0.5 for box in beside) >= _MIN_FACING_LINES
    return (
        [0.5] if is_small and has_facing and not any(box.x0 < 0.48 < 0.52 < box.x1 for box in beside) else []
    )


def _as_prose(line: Line) -> Line:
    """Return the line as prose, if the gap after a speaker's label made it a row of a table."""
    if line.role is LineRole.TABLE_ROW and _TABBED_LABEL.match(line.text):
        return replace(line, text=line.text.replace("\t", " "), role=LineRole.PROSE, row=None)
    return line


@dataclass(frozen=True, slots=True)
class _Strip:
    """A column of printed pages, which is the whole sheet unless that is condensed."""

    sheet: PageReading
    positions: list[int]
    """The indices of its lines among the sheet's."""
    left: float
    right: float
    column: NumberColumn | None
    is_condensed: bool

    def subpages(self) -> Iterator[Subpage]:
        """Yield the printed pages from top to bottom. Heads and feet are in none of them."""
        rulers = self.column.rulers if self.column else []
        edges = [edge for ruler in rulers for edge in (ruler.top, ruler.bottom)]
        # The even bands lie above, between and below the rulers, and the odd bands beside them.
        bands: list[list[int]] = [[] for _ in range(len(edges) + 1)]
        for position in self.positions:
            box = self.sheet.lines[position].box
            if not self.column or box.x1 > self.column.left:
                bands[bisect(edges, centre_y(box))].append(position)
        for n in range(0, len(bands), 2):
            if self.is_condensed and (text := self._unnumbered_text(bands[n], rulers)):
                yield self._subpage(text, None, [])
            if n + 1 < len(bands):
                yield self._numbered_subpage(rulers[n // 2], *bands[n : n + 3])

    def _numbered_subpage(
        self, ruler: Ruler, above: list[int], beside: list[int], below: list[int]
    ) -> Subpage:
        lines = self.sheet.lines
        # A page number may be level with the first or the last line number, and so may the footer under it.
        level = [n for n in beside if _is_folio_beside(lines[n], ruler)]
        if feet := [
            lines[n].box.y0 for n in level if ruler.bottom - lines[n].box.y0 < _MAX_FOOTER_LINES * ruler.pitch
        ]:
            level += [n for n in beside if n not in level and lines[n].box.y0 > max(feet)]
        own = [n for n in beside if n not in level]
        if not self.is_condensed:
            for band, edge in ((above, ruler.ticks[0].y), (below, ruler.ticks[-1].y)):
                own += {*self._unnumbered_text(band, [ruler]), *self._overflow(band, edge, ruler, beside)}
        folios = [
            folio
            for n in (*above, *level, *below)
            if n not in own
            and not self._is_line_number(lines[n], ruler)
            and (folio := _as_folio(lines[n], ruler.top, ruler.bottom))
        ]
        return self._subpage(sorted(own), ruler, folios)

    def _is_line_number(self, line: Line, ruler: Ruler) -> bool:
        """Return whether a line is a stray number in the column of line numbers, and so no page number."""
        below = (centre_y(line.box) - ruler.ticks[-1].y) / ruler.pitch
        is_in_column = self.column and line.box.x0 < self.column.right and line.box.x1 > self.column.left
        return bool(is_in_column and len(line.text) <= 2 and 0 < below < _MAX_FURNITURE_LINES)

    def _subpage(self, positions: list[int], ruler: Ruler | None, folios: list[Folio]) -> Subpage:
        lines = [self.sheet.lines[position] for position in positions]
        page = replace(self.sheet, lines=tuple(lines), margins=())
        top = ruler.top if ruler else min(line.box.y0 for line in lines)
        if self.is_condensed:
            bottom = ruler.bottom if ruler else max(line.box.y1 for line in lines)
            margin = _FRAME_MARGIN * (bottom - top)
            page = crop(self.sheet, lines, Box(self.left, top - margin, self.right, bottom + margin))
        subpage = Subpage(self.sheet.number, page, positions, top=top, folios=folios)
        if ruler:
            subpage.last_line = ruler.ticks[-1].number
            for n, line in enumerate(lines):
                y, height = centre_y(line.box), line.box.y1 - line.box.y0
                is_one_line = height < _MAX_LINE_HEIGHT_LINES * ruler.pitch and not (
                    line.row and line.row.is_wrapped
                )
                if is_one_line and (number := ruler.line_at(y)):
                    subpage.line_numbers[n] = number
                if ruler.is_level(y):
                    subpage.level_lines.add(n)
        return subpage

    def _unnumbered_text(self, band: list[int], rulers: Sequence[Ruler]) -> list[int]:
        """Return the lines of a band outside the rulers, if they are text and not only heads and feet."""
        lines = self.sheet.lines
        inner = [
            n
            for n in band
            if not looks_like_stamp(lines[n].text) and edge_distance(lines[n]) > _MAX_FURNITURE_EDGE_DISTANCE
        ]
        is_text = any(
            all(
                max(ruler.top - (y := centre_y(lines[n].box)), y - ruler.bottom)
                > _MAX_FURNITURE_LINES * ruler.pitch
                for ruler in rulers
            )
            for n in inner
        )
        return [n for n in band if not looks_like_stamp(lines[n].text)] if is_text else []

    def _overflow(self, band: list[int], edge: float, ruler: Ruler, beside: list[int]) -> Iterator[int]:
        """Yield the lines that run on past the line number at `edge`, as a long footnote does."""
        lines = self.sheet.lines
        left = min((lines[n].box.x0 for n in beside), default=0)
        last = edge
        for n in sorted(band, key=lambda n: abs(centre_y(lines[n].box) - edge)):
            line, y = lines[n], centre_y(lines[n].box)
            is_near = abs(y - last) < _MAX_OVERFLOW_LINES * ruler.pitch
            is_aligned = -_MAX_STACK_X_OFFSET < line.box.x0 - left < _MAX_OVERFLOW_INDENT
            if not is_near or not is_aligned or looks_like_stamp(line.text) or line.text.isupper():
                return
            last = y
            yield n


def _is_folio_beside(line: Line, ruler: Ruler) -> bool:
    """Return whether a line among the numbered ones is only a page number, such as "Page 41" or "- 4 -"."""
    y = centre_y(line.box)
    number = find_page_number(line.text)
    if not number or number.rest or line.text.endswith("."):
        return False
    is_centred = abs(centre_x(line.box) - 0.5) < _MAX_CENTRED_X_OFFSET
    if is_centred and y > max(ruler.bottom - _MAX_FOOTER_LINES * ruler.pitch, _MIN_FOOTER_Y):
        return True
    return min(y - ruler.top, ruler.bottom - y) < ruler.pitch and (number.is_certain or not ruler.is_level(y))


def _as_folio(line: Line, top: float, bottom: float) -> Folio | None:
    """Return the page number in a line above or below the text that runs from `top` to `bottom`."""
    text = line.text.replace("\t", " ")
    # A reporter may pad the number with zeros, which makes it look like a Bates number.
    if re.fullmatch(r"0\d{2,4}", text):
        text = text.lstrip("0")
    bates = find_bates(text)
    number = find_page_number(text.replace(bates.text, "").strip() if bates else text)
    y = centre_y(line.box)
    return number and Folio(number, y > (top + bottom) / 2, max(top - y, y - bottom), line.confidence)
