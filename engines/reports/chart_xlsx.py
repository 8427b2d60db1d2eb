"""Writes a claim chart for Excel.

Each piece of evidence has a row. So does each "gap": a limitation for which a reference has no evidence.
"""

import io
from collections.abc import Iterator, Sequence

from openpyxl import Workbook
from openpyxl.drawing.image import Image
from openpyxl.styles import Alignment, Font
from openpyxl.utils import get_column_letter
from openpyxl.worksheet.worksheet import Worksheet

from domain.charts.sheet import PROPOSAL_NOTICE, ChartSheet, ChartSource, LimitationRow
from domain.text.normalisation import for_xml

_COLUMN_WIDTHS = {
    "Limitation": 11,
    "Claim language": 55,
    "Reference": 24,
    "Status": 16,
    "Quotation or figure": 75,
    "Cite": 30,
    "Legends": 24,
    "Warning": 24,
    "Note": 36,
}
_MAX_FIGURE_PIXELS = (520, 360)
_POINTS_PER_PIXEL = 0.75

SpreadsheetRow = tuple[Sequence[str | None], bytes | None]
"""The cell values of one spreadsheet row, and the PNG of its figure if it has one."""


def write(sheet: ChartSheet) -> bytes:
    """Return the chart as the bytes of an XLSX file."""
    book = Workbook()
    worksheet = book.worksheets[0]
    worksheet.title, book.properties.creator = "Claim chart", "Leadline"
    sources = [f"{each.name}: {each.particulars}" for each in (sheet.patent, *sheet.references)]
    for at, line in enumerate((sheet.name, *sheet.legends, *sources, *sheet.warnings), 1):
        _write_row(worksheet, at, [line], bold=at <= 1 + len(sheet.legends), wraps=False)
    header_row = worksheet.max_row + 2
    _write_row(worksheet, header_row, list(_COLUMN_WIDTHS), bold=True)
    rows = (line for row in sheet.rows for line in _spreadsheet_rows(row, sheet.references))
    for at, (values, png) in enumerate(rows, header_row + 1):
        _write_row(worksheet, at, values)
        if png:
            _add_figure(worksheet, at, png)
    for at, width in enumerate(_COLUMN_WIDTHS.values(), 1):
        worksheet.column_dimensions[get_column_letter(at)].width = width
    worksheet.auto_filter.ref = f"A{header_row}:{get_column_letter(len(_COLUMN_WIDTHS))}{worksheet.max_row}"
    saved = io.BytesIO()
    book.save(saved)
    return saved.getvalue()


def _spreadsheet_rows(row: LimitationRow, references: Sequence[ChartSource]) -> Iterator[SpreadsheetRow]:
    """Yield the spreadsheet rows for one limitation of the chart."""
    claim = (row.label, row.language)
    if row.cells is None:
        yield (*claim, None, None, row.reference_back), None
    for source, entries in zip(references, row.cells or (), strict=False):
        if not entries:
            yield (*claim, source.name, "Gap" if row.is_searched else None, row.when_empty), None
        for each in entries:
            status, warning = (
                PROPOSAL_NOTICE if each.is_proposal else "Accepted",
                each.flag and each.flag.warning,
            )
            evidence = (each.quotation, each.cite, "; ".join(each.legends), warning, each.note)
            yield (*claim, source.name, status, *evidence), each.png
    if row.note:
        yield (*claim, None, "Note", None, None, None, None, row.note), None


def _write_row(
    worksheet: Worksheet, row: int, values: Sequence[str | None], *, bold: bool = False, wraps: bool = True
) -> None:
    """Write values into a row, as text."""
    for column, value in enumerate(values, 1):
        if value:
            cell = worksheet.cell(row, column, for_xml(value))
            cell.font, cell.alignment = Font(bold=bold), Alignment(vertical="top", wrap_text=wraps)
            # A value that starts with "=" must not become a formula, even after somebody edits the cell.
            cell.data_type, cell.quotePrefix = "s", True


def _add_figure(worksheet: Worksheet, row: int, png: bytes) -> None:
    """Place a figure in a row's "Quotation or figure" column, and make the row tall enough for it."""
    picture = Image(io.BytesIO(png))
    scale = min(_MAX_FIGURE_PIXELS[0] / picture.width, _MAX_FIGURE_PIXELS[1] / picture.height, 1)
    picture.width, picture.height = round(picture.width * scale), round(picture.height * scale)
    worksheet.add_image(picture, f"E{row}")
    worksheet.row_dimensions[row].height = picture.height * _POINTS_PER_PIXEL + 6
