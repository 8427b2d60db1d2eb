"""Finds a page's tables, and writes each of their rows as one row of words."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache
from itertools import islice, pairwise

from domain.documents.tables import CellSpan, RowShape
from engines.layout.blocks.hyphens import Dehyphenator
from engines.layout.boxes import Boxes
from engines.ocr.tokens import Rectangle, Row, text_of
from engines.pdf.pages.tables.aligned import read_aligned_table
from engines.pdf.pages.tables.charts import find_charts
from engines.pdf.pages.tables.gaps import find_wide_gaps, tab_aligned_gaps
from engines.pdf.pages.tables.grid import Grid
from engines.pdf.pages.tables.lattice import Lattice
from engines.pdf.pages.tables.phrases import Phrase, group_lines, tokens_of
from engines.pdf.pages.tables.regions import RegionFinder, RuledOff
from engines.pdf.pages.tables.ruled import read_ruled_tables
from engines.pdf.pages.tables.rules import Rules
from engines.pdf.pages.tables.sections import split_at_headers
from engines.pdf.pages.tables.stacks import find_ruled_off_areas

_INID_CODE = re.compile(r"[(\[（](?:1[0129]|2[12]|30|4[35]|5[124678]|7[1-6])[)\]）]")
_MIN_INID_CODES = 4
_CONTENTS = re.compile(r"(?:tableof)?(?:contents|authorities)(?:\W*cont\w*\W*)?", re.IGNORECASE)
_TITLE_ROWS = 6
_MAX_CAPTION_LINES = 4
_CONTINUED = re.compile(
    r"(?:table ?[\w.-]{1,8}?.{0,80}?)?\W{0,3}(?:c ?o ?n ?t ?i ?n ?u ?e ?d|cont['’]?d?\.?)\W?", re.IGNORECASE
)
_MAX_WORD_SPACE_X_HEIGHTS = 1.3
_MIN_CUT_ROWS = 3
# Limits on the work for one page.
_MAX_GRIDS = 60
_MAX_STACKS = 40
_MAX_ROW_WORDS = 250


@dataclass
class _Form:
    """The finished rows of one band of a form."""

    rows: list[Row]


@dataclass
class _RuledOff:
    """The printed lines of a table between horizontal rules, from top to bottom."""

    rows: list[Row]
    is_closed: bool


_Part = Row | Grid | _Form | _RuledOff


def format_tables(rows: list[Row], rules: Boxes, x_height: float, shaded: Boxes | None = None) -> list[Row]:
    """Return the rows, with each row of a table as one row that has tabs between its cells.

    The first word of such a row carries its `RowShape`. Text that is set in columns but is no grid, such as a
    form, a list of contents or a patent's front page, gets a tab at each wide gap and no shape. `shaded` are
    the shaded rectangles of a typeset page, and None for a scan.
    """
    lines = Rules.sort(rules, x_height, rules[:0] if shaded is None else shaded)
    parts: list[_Part] = [row for row in rows if row]
    is_front_page = sum(bool(_INID_CODE.match(row[0].text)) for row in rows if row) >= _MIN_INID_CODES
    for grid in islice(lines.grids(), _MAX_GRIDS):
        if lattice := Lattice.of(grid):
            loose = _loose_rows(parts)
            for box, table in list(
                read_ruled_tables(replace(lattice, rules=lines).with_stub(loose), loose, is_front_page)
            ):
                if not _cuts_phrases(box, loose, x_height):
                    parts = _replace_area(parts, box, table if isinstance(table, Grid) else _Form(table))
    is_plain = (
        is_front_page
        or any(len(row) > _MAX_ROW_WORDS for row in rows)
        or any(
            len(row) < 10 and _CONTENTS.fullmatch(text_of(row).replace(" ", "")) for row in rows[:_TITLE_ROWS]
        )
    )
    # A scan's lines are not placed exactly enough to show that two paragraphs start level.
    for box, chart in [] if is_plain or shaded is None else list(find_charts(_loose_rows(parts), lines)):
        # Other words in the chart's box, such as a sideways label, would be lost.
        inside = sum(len(_divide_row(row, box)[0]) for row in _loose_rows(parts))
        if inside == sum(len(phrase.tokens) for cell in chart.cells for phrase in cell.phrases):
            parts = _replace_area(parts, box, chart)
    for stack in [] if is_plain else lines.stacks()[:_MAX_STACKS]:
        parts = _gather_ruled_off(parts, stack, lines)
    finished: list[Row | Grid] = []
    run: list[Row | _RuledOff] = []
    for part in parts:
        if isinstance(part, Grid | _Form):
            finished += _find_aligned_tables(run, lines, is_plain)
            finished += part.rows if isinstance(part, _Form) else [part]
            run = []
        else:
            run.append(part)
    return _write_rows([*finished, *_find_aligned_tables(run, lines, is_plain)])


def _cuts_phrases(box: Rectangle, rows: list[Row], x_height: float) -> bool:
    """Return whether a box's side runs between the words of most of its rows.

    Worn rules may outline only a part of their table.
    """
    cuts = []
    for row in rows:
        if inside := set(map(id, _divide_row(row, box)[0])):
            gaps = (b.box[0] - a.box[2] for a, b in pairwise(row) if (id(a) in inside) != (id(b) in inside))
            cuts.append(any(abs(gap) < _MAX_WORD_SPACE_X_HEIGHTS * x_height for gap in gaps))
    return sum(cuts) >= max(_MIN_CUT_ROWS, len(cuts) / 2)


def _gather_ruled_off(parts: list[_Part], stack: Boxes, rules: Rules) -> list[_Part]:
    """Gather the lines of each table in a stack of rules, which may have been read as two columns."""
    for box, is_closed in list(find_ruled_off_areas(stack, _loose_rows(parts), rules.x_height)):
        inside = [Phrase(found) for row in _loose_rows(parts) if (found := _divide_row(row, box)[0])]
        rows = [tokens_of(line) for line in group_lines(inside)]
        if len(rows) == len(inside) or read_aligned_table(rows, rules):
            parts = _replace_area(parts, box, _RuledOff(rows, is_closed))
    return parts


def _loose_rows(parts: list[_Part]) -> list[Row]:
    """Return the rows that are not yet in a table."""
    return [part for part in parts if isinstance(part, list)]


def _divide_row(row: Row, box: Rectangle) -> tuple[Row, Row]:
    """Return the words of a row whose centres are in a box, and the others."""
    left, top, right, bottom = box
    inside: Row = []
    outside: Row = []
    for token in row:
        x0, y0, x1, y1 = token.box
        (inside if top <= (y0 + y1) / 2 < bottom and left <= (x0 + x1) / 2 < right else outside).append(token)
    return inside, outside


def _replace_area(parts: list[_Part], box: Rectangle, table: _Part) -> list[_Part]:
    """Take the words in a box out of their rows, and put a table in the place of the first."""
    kept: list[_Part] = []
    is_placed = False
    for part in parts:
        inside, outside = _divide_row(part, box) if isinstance(part, list) else ([], [])
        if not inside:
            kept.append(part)
            continue
        if not is_placed:
            kept.append(table)
            is_placed = True
        if outside:
            kept.append(outside)
    return kept


def _find_aligned_tables(parts: list[Row | _RuledOff], rules: Rules, is_plain: bool) -> Iterator[Row | Grid]:
    """Yield a run of rows, with each table among them as a grid, unless `is_plain` says there is none."""
    rows: list[Row] = []
    ruled_off = []
    for part in parts:
        if isinstance(part, _RuledOff):
            ruled_off.append(RuledOff(range(len(rows), len(rows) + len(part.rows)), part.is_closed))
            rows += part.rows
        else:
            rows.append(part)
    gaps = [find_wide_gaps(row, rules.x_height) for row in rows]
    done = 0
    for region in () if is_plain else RegionFinder(rows, gaps, rules).regions(ruled_off):
        if grid := read_aligned_table(rows[region.start : region.stop], rules):
            yield from tab_aligned_gaps(rows[done : region.start], gaps[done : region.start], rules.x_height)
            yield grid
            done = region.stop
    yield from tab_aligned_gaps(rows[done:], gaps[done:], rules.x_height)


def _write_rows(parts: list[Row | Grid]) -> list[Row]:
    """Return the page's rows, and mark each caption that says that the table under it is continued."""

    @cache
    def dehyphenator() -> Dehyphenator:
        groups = (
            [line for cell in it.cells for line in cell.lines] if isinstance(it, Grid) else [it]
            for it in parts
        )
        return Dehyphenator([text for group in groups for row in group if (text := text_of(row))])

    rows: list[Row] = []
    number = after_table = 0
    for part in parts:
        if not isinstance(part, Grid):
            rows.append(part)
            continue
        rows[after_table:] = _mark_continuation(
            rows[after_table:], RowShape(table=number, columns=tuple(part.columns))
        )
        for section in split_at_headers(part):
            rows += section.as_rows(number, dehyphenator)
            number, after_table = number + 1, len(rows)
    return rows


def _mark_continuation(rows: list[Row], shape: RowShape) -> list[Row]:
    """Mark a caption such as "TABLE 1-continued" at the end of the rows above a table, as part of the table.

    A patent repeats the table's title under such a caption, and may print a column's number beside it.
    """
    for start in reversed(range(len(rows))[-_MAX_CAPTION_LINES:]):
        if not _CONTINUED.fullmatch(text := text_of(rows[start])):
            continue
        numbers = [row for row in rows[start + 1 :] if text_of(row).isdecimal()]
        title = [row for row in rows[start + 1 :] if row not in numbers]
        if title and not text.startswith("TABLE"):
            break
        across = (CellSpan(0, 0, columns=len(shape.columns)),)
        marked = [_with_shape(rows[start], replace(shape, is_caption=True))]
        marked += [_with_shape(row, replace(shape, is_header=True, spans=across)) for row in title]
        return rows[:start] + numbers + marked
    return rows


def _with_shape(row: Row, shape: RowShape) -> Row:
    """Return a row as the first cell of a row of a table."""
    return [replace(token, lead=token.lead and " ", row=shape) for token in row]
