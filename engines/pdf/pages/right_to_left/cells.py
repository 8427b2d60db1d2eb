"""Puts a table in logical order: the words in each cell, and the columns if it runs from right to left."""

from dataclasses import replace

from domain.documents.tables import RowShape
from domain.text.direction import RIGHT_TO_LEFT, count_words_by_direction, is_right_to_left
from engines.ocr.tokens import Row
from engines.pdf.pages.right_to_left.reordering import reorder_line, split_into_lines

# A cell runs the way of its table, unless this many times as many of its words run the other way.
_MAX_FORWARD_WORD_RATIO = 3

_Cells = dict[int, Row]
"""The words of a row's cells, by column."""


def reorder_table(rows: list[Row]) -> list[Row]:
    """Return a table's rows in logical order. The first column of a right-to-left table is on the right."""
    heading = next((row for row in rows if not (row[0].row and row[0].row.is_caption)), rows[0])
    # Latin names of parts and units can outnumber the other words, but not in the headings.
    forward, backward = count_words_by_direction(_spaced(heading))
    is_backward = backward > forward or (
        backward == forward and is_right_to_left(" ".join(map(_spaced, rows)))
    )
    split = [_split_cells(row) for row in rows]
    widest = max(max(cells) for cells in split) + 1
    ordered = []
    for row, cells in zip(rows, split, strict=True):
        shape = row[0].row
        cells = {column: _reorder_cell(cell, is_backward) for column, cell in cells.items()}
        if is_backward and not (shape and shape.is_caption):
            cells, shape = _mirror(cells, shape, max(len(shape.columns), widest) if shape else max(cells) + 1)
        ordered.append(_join_cells(cells, shape))
    return ordered


def _spaced(row: Row) -> str:
    return " ".join(token.text for token in row)


def _split_cells(row: Row) -> _Cells:
    cells: _Cells = {}
    column = 0
    for token in row:
        column += token.lead.count("\t")
        cells.setdefault(column, []).append(replace(token, row=None))
    return cells


def _reorder_cell(cell: Row, is_backward: bool) -> Row:
    text = _spaced(cell)
    if not RIGHT_TO_LEFT.search(text):
        return cell
    forward, backward = count_words_by_direction(text)
    is_backward = forward <= backward * (_MAX_FORWARD_WORD_RATIO if is_backward else 1)
    return [word for line in split_into_lines(cell) for word in reorder_line(line, is_backward)]


def _mirror(cells: _Cells, shape: RowShape | None, columns: int) -> tuple[_Cells, RowShape | None]:
    """Number a row's columns from the right."""
    spans = shape.spans if shape else ()
    widths = {span.column: span.columns for span in spans}
    mirrored = {columns - column - widths.get(column, 1): cell for column, cell in cells.items()}
    moved = sorted(span._replace(column=columns - span.column - span.columns) for span in spans)
    return mirrored, replace(shape, spans=tuple(moved)) if shape else None


def _join_cells(cells: _Cells, shape: RowShape | None) -> Row:
    row: Row = []
    last = 0
    for column, (first, *rest) in sorted(cells.items()):
        row += [replace(first, lead="\t" * (column - last), row=None if row else shape), *rest]
        last = column
    return row
