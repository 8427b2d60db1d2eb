"""The rows and cells of a Word table, with its merged cells joined."""

from collections.abc import Callable

from engines.formats.docx.appearance.colours import Fill, Palette
from engines.formats.docx.elements import (
    Element,
    attribute,
    child,
    children,
    find_outermost,
    is_on,
    parse_int,
    value,
)
from engines.formats.docx.styles import Styles
from engines.formats.tables import MAX_SPAN_COLUMNS, Cell, Row
from engines.formats.visibility import WHITE

_FIRST_ROW_LOOK = 0x20


def read_rows(
    table: Element, read_cell: Callable[[Element], Cell], styles: Styles, palette: Palette
) -> list[Row]:
    """Return a table's rows, except those that are tracked as deleted. `read_cell` reads a cell's words."""
    rows: list[Row] = []
    above: dict[int, Cell] = {}
    for element in find_outermost(table, ("tr",)):
        if child(element, "trPr", "del") is None:
            row, above = _read_row(element, above, read_cell, palette)
            rows.append(row)
    if rows and _styles_first_row(table, styles, palette):
        for cell in rows[0].cells:
            cell.fill = "the style's first row"
    return rows


def _read_row(
    element: Element, above: dict[int, Cell], read_cell: Callable[[Element], Cell], palette: Palette
) -> tuple[Row, dict[int, Cell]]:
    """Return a row, and the cells that reach down to it by column. `above` has those of the row before.

    Word does not show the contents of a cell that is merged into the one above or before it.
    """
    row = Row(is_header=is_on(child(element, "trPr", "tblHeader")))
    reached: dict[int, Cell] = {}
    column = _column_count(value(element, "trPr", "gridBefore"), 0)
    for source in find_outermost(element, ("tc",)):
        if child(source, "tcPr", "cellDel") is not None:
            continue
        across = _column_count(value(source, "tcPr", "gridSpan"), 1)
        if _continues(source, "hMerge") and reached:
            if row.cells and row.cells[-1].column + row.cells[-1].across == column:
                row.cells[-1].across += across
        elif _continues(source, "vMerge") and column in above:
            reached[column] = above[column]
            reached[column].down += 1
        else:
            cell = reached[column] = read_cell(source)
            fill = palette.shading(child(source, "tcPr", "shd"))
            cell.column, cell.across, cell.fill = column, across, None if fill == Fill(WHITE) else fill
            row.cells.append(cell)
        column += across
    return row, reached


def _continues(cell: Element, merge_name: str) -> bool:
    merge = child(cell, "tcPr", merge_name)
    return merge is not None and value(merge) != "restart"


def _column_count(setting: str | None, least: int) -> int:
    return min(max(parse_int(setting, least), least), MAX_SPAN_COLUMNS)


def _styles_first_row(table: Element, styles: Styles, palette: Palette) -> bool:
    """Tell whether a table's style sets its first row apart, in bold or with a fill."""
    look = child(table, "tblPr", "tblLook")
    try:
        is_used = bool(int(value(look) or "0", 16) & _FIRST_ROW_LOOK)
    except ValueError:
        is_used = False
    if (option := attribute(look, "firstRow")) is not None:
        is_used = option in ("1", "true", "on")
    return is_used and any(
        is_on(child(region, "rPr", "b")) or palette.shading(child(region, "tcPr", "shd"))
        for style in styles.chain(value(table, "tblPr", "tblStyle"))
        for region in children(style, "tblStylePr")
        if attribute(region, "type") == "firstRow"
    )
