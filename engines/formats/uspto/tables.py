"""The reader of a patent's tables, which its XML records line by line, as they are printed.

The title, the headings, the body and the notes of one table may each be a group of rows (a `tgroup`) with
columns of its own. So columns are matched by their printed positions, and headings are found by the rules
that are drawn under them.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, groupby, pairwise, takewhile
from typing import NamedTuple

from lxml.etree import _Element as Element

from engines.formats.reading import Passage
from engines.formats.tables import MAX_SPAN_COLUMNS, Cell, Grid, Row, table_passages

_MIN_FULL_WIDTH_RATIO = 0.85
_MAX_MARKED_HEADING_LINES = 30
_MAX_HEADING_LINES = 8
_MAX_REPEATED_HEADING_LINES = 3
_WIDTH = re.compile(r"[0-9]{1,6}(?:\.[0-9]{1,6})?")
_LETTER = re.compile(r"[^\W\d_]|[%#]")

ReadCell = Callable[[Element], list[Passage]]


class _Columns(NamedTuple):
    """The columns of a group of rows. `indent` is the width of a first column that only indents the rest."""

    edges: tuple[float, ...]
    indent: float

    def extent(self, cell: Cell) -> tuple[float, float]:
        """Return the positions of a cell's left and right edges."""
        last = len(self.edges) - 1
        return self.edges[min(cell.column, last)], self.edges[min(cell.column + cell.across, last)]


@dataclass(slots=True)
class _Line:
    """One printed line: its cells that have words, or none if it is a rule across the table."""

    cells: list[Cell]
    columns: _Columns
    in_head: bool

    @property
    def is_full_width(self) -> bool:
        """Whether the line is one cell across the table, as a title or a note is."""
        left, right = self.columns.extent(self.cells[0])
        width = self.columns.edges[-1] - self.columns.indent
        return len(self.cells) == 1 and right - left >= _MIN_FULL_WIDTH_RATIO * width


_Section = list[_Line]
"""The lines between two rules."""


def read_table(table: Element, read_cell: ReadCell) -> list[Passage]:
    """Return a table's title as paragraphs, its rows as one table for each set of headings, and its notes."""
    passages: list[Passage] = []
    for is_group, parts in groupby(table.iterchildren("*"), key=lambda it: str(it.tag).endswith("tgroup")):
        if is_group:
            passages += _lay_out([line for group in parts for line in _read_lines(group, read_cell)])
        else:
            passages += (passage for part in parts for passage in read_cell(part))
    return passages


def _read_lines(group: Element, read_cell: ReadCell) -> Iterator[_Line]:
    specs = list(group.iterchildren("{*}colspec"))[:MAX_SPAN_COLUMNS]
    places = {name: place for place, spec in enumerate(specs) if (name := spec.get("colname"))}
    named_spans = {it.get("spanname"): it for it in group.iterchildren("{*}spanspec")}
    first_column = int(places.get("offset", places.get("OFFSET")) == 0)
    grid, ruled = Grid(), []
    for part in group.iterchildren("{*}thead", "{*}tbody", "{*}tfoot"):
        for source in part.iterchildren("{*}row"):
            grid.begin_row(is_header=str(part.tag).endswith("thead"))
            ruled.append(False)
            for entry in source.iterchildren("{*}entry"):
                span = named_spans.get(entry.get("spanname", ""), entry)
                first = places.get(span.get("namest") or span.get("colname") or "", 0)
                across = places.get(span.get("nameend") or "", first) - first + 1
                more = entry.get("morerows", "")
                down = 1 + int(more) if re.fullmatch("[0-9]{1,4}", more) else 1
                grid.add(Cell(read_cell(entry), first, across, down))
                ruled[-1] |= entry.get("rowsep") == "1" and first <= first_column and "nameend" in span.attrib
    count = max((cell.column + 1 for row in grid.rows for cell in row.filled), default=1)
    widths = [float(match[0]) if (match := _WIDTH.match(it.get("colwidth", ""))) else 1 for it in specs]
    widths += [1] * (count - len(widths))
    columns = _Columns((0, *accumulate(widths)), widths[0] * first_column)
    # A cell that spans rows counts the blank ones too.
    printed = list(accumulate(bool(row.filled) for row in grid.rows))
    for index, row in enumerate(grid.rows):
        for cell in row.filled:
            cell.down = printed[min(index + cell.down, len(printed)) - 1] - printed[index] + 1
        if row.filled or ruled[index]:
            yield _Line(row.filled, columns, row.is_header)


def _lay_out(lines: list[_Line]) -> Iterator[Passage]:
    sections = [
        list(group) for has_words, group in groupby(lines, key=lambda it: bool(it.cells)) if has_words
    ]
    tabular = [index for index, it in enumerate(sections) if not all(line.is_full_width for line in it)]
    if not tabular:  # A listing in one column has only a title to set apart.
        titles = sum(1 for _ in takewhile(lambda it: it[0].in_head, sections[:1] if sections[1:] else []))
        yield from map(_join_lines, sections[:titles])
        rows = [Row([Cell(line.cells[0].passages)]) for it in sections[titles:] for line in it]
        yield from table_passages(rows, is_data=True)
        return
    first, last = tabular[0], tabular[-1]
    title = list(takewhile(lambda line: line.is_full_width, sections[first]))
    yield from map(_join_lines, filter(None, [*sections[:first], title]))
    for headings, body in _split_at_headings(
        [sections[first][len(title) :], *sections[first + 1 : last + 1]]
    ):
        rows = _align([*headings, *body])
        merged = _merge_heading_lines(rows[: len(headings)])
        yield from table_passages([*merged, *rows[len(headings) :]], is_data=True)
    yield from map(_join_lines, sections[last + 1 :])


def _join_lines(section: _Section) -> Passage:
    return Passage("\n".join(line.cells[0].text for line in section))


def _split_at_headings(sections: list[_Section]) -> list[tuple[_Section, _Section]]:
    """Return the headings and the body of each part of a table, which may go on under new headings."""
    sections = [list(part) for it in sections for _, part in groupby(it, key=lambda line: line.in_head)]
    parts: list[tuple[_Section, _Section]] = [([], [])]
    for section, following in pairwise([*sections, []]):
        headings, body = parts[-1]
        if not following or not _is_headings(section, following, headings, body):
            body += section
        elif body:
            parts.append((section, []))
        else:
            headings += section
    return parts


def _is_headings(section: _Section, following: _Section, headings: _Section, body: _Section) -> bool:
    """Tell whether a section is column headings, given the one after it and the table so far."""
    if all(line.is_full_width for line in section):
        return False
    if section[0].in_head:
        return len(section) + (0 if body else len(headings)) <= _MAX_MARKED_HEADING_LINES
    cells = [cell for line in section for cell in line.cells]
    worded = sum(_LETTER.search(cell.text) is not None for cell in cells)
    if not body:
        return not headings and len(section) <= _MAX_HEADING_LINES and 2 * worded > len(cells)
    if not headings or worded < len(cells) or len(section) > min(_MAX_REPEATED_HEADING_LINES, len(following)):
        return False
    # Rules also divide a body into groups. New headings have new columns, or begin as the old ones did.
    corner, old_corner = section[-1].cells[0], headings[-1].cells[0]
    is_same_corner = corner.text == old_corner.text or corner.column == old_corner.column > min(
        line.cells[0].column for line in following
    )
    return is_same_corner or section[-1].columns != body[-1].columns


def _align(lines: list[_Line]) -> list[Row]:
    """Place the cells of lines with different columns in one set of columns."""
    used: dict[_Columns, set[int]] = defaultdict(set)
    for line in lines:
        used[line.columns].update(cell.column for cell in line.cells if not line.is_full_width)
    centres = _find_column_centres(used)
    places = {
        columns: {start: place for place, start in enumerate(sorted(it))} for columns, it in used.items()
    }
    grid = Grid()
    for line in lines:
        grid.begin_row()
        own = places[line.columns]
        for cell in line.cells:
            if line.is_full_width and (cell.across > 1 or cell.column not in own):
                covered = list(range(len(centres)))
            elif len(own) == len(centres):
                covered = [own[it] for it in range(cell.column, cell.column + cell.across) if it in own]
            else:
                covered = _columns_under(line.columns.extent(cell), centres)
            grid.add(replace(cell, column=covered[0], across=len(covered)))
    return grid.rows


def _find_column_centres(used: dict[_Columns, set[int]]) -> list[float]:
    """Return the centres of the columns of the group that uses the most, and of any that only others use."""
    extents: list[tuple[float, float]] = []
    # Of groups that use equally many, the last is the likeliest to be the body.
    for columns in sorted(used, key=lambda it: len(used[it]))[::-1]:
        extents += [
            (left, right)
            for left, right in (columns.extent(Cell([], start)) for start in sorted(used[columns]))
            if not any(left <= sum(it) / 2 < right or it[0] <= (left + right) / 2 < it[1] for it in extents)
        ]
        del extents[MAX_SPAN_COLUMNS:]
    return sorted(sum(extent) / 2 for extent in extents) or [0]


def _columns_under(extent: tuple[float, float], centres: Sequence[float]) -> list[int]:
    """Return the columns whose centres lie between a cell's edges, or else the nearest one."""
    left, right = extent
    under = [place for place, centre in enumerate(centres) if left <= centre < right]
    return under or [min(range(len(centres)), key=lambda it: abs(centres[it] - (left + right) / 2))]


def _merge_heading_lines(lines: list[Row]) -> list[Row]:
    """Join the printed lines of each heading into one cell, and return the rows of headings that remain."""
    open_cells: dict[tuple[int, int], Cell] = {}
    levels: list[Row] = []
    depths: dict[int, int] = defaultdict(int)
    """The number of headings so far above each column."""
    for cell in (cell for line in lines for cell in line.cells):
        columns = range(cell.column, cell.column + cell.across)
        above = open_cells.get((cell.column, cell.across))
        depth = max(depths[column] for column in columns)
        if above is not None and any(it is above for it in levels[depth - 1].cells):
            joint = "" if re.search(r"\w-\Z", above.text[-2:]) else " "
            above.passages = [Passage(above.text + joint + cell.text)]
            continue
        levels += [Row(is_header=True)] if depth == len(levels) else []
        levels[depth].cells.append(cell)
        open_cells[cell.column, cell.across] = cell
        depths.update(dict.fromkeys(columns, depth + 1))
    for depth, level in enumerate(levels):
        level.cells.sort(key=lambda it: it.column)
        for cell in level.cells:
            is_lowest = all(depths[it] == depth + 1 for it in range(cell.column, cell.column + cell.across))
            cell.down = len(levels) - depth if is_lowest else 1
    return levels
