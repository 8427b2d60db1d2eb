"""A claim chart as a spreadsheet, with a line for each piece of evidence and each gap."""

import io
from collections.abc import Iterator, Sequence

from openpyxl import Workbook
from openpyxl.drawing.image import Image
from openpyxl.styles import Alignment, Font
from openpyxl.utils import get_column_letter
from openpyxl.worksheet.worksheet import Worksheet

from domain.charts.sheet import PROPOSAL, Row, Sheet, Source
from domain.text.normalisation import for_xml

_COLUMNS = {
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
_FIGURE_PIXELS = (520, 360)
_POINTS_IN_PIXEL = 0.75

Line = tuple[Sequence[str | None], bytes | None]


def write(sheet: Sheet) -> bytes:
    book = Workbook()
    page = book.worksheets[0]
    page.title, book.properties.creator = "Claim chart", "Leadline"
    sources = [f"{each.name}: {each.particulars}" for each in (sheet.patent, *sheet.references)]
    for at, line in enumerate((sheet.name, *sheet.legends, *sources, *sheet.warnings), 1):
        _put(page, at, [line], bold=at <= 1 + len(sheet.legends), wraps=False)
    top = page.max_row + 2
    _put(page, top, list(_COLUMNS), bold=True)
    lines = (line for row in sheet.rows for line in _lines(row, sheet.references))
    for at, (values, png) in enumerate(lines, top + 1):
        _put(page, at, values)
        if png:
            _draw(page, at, png)
    for at, width in enumerate(_COLUMNS.values(), 1):
        page.column_dimensions[get_column_letter(at)].width = width
    page.auto_filter.ref = f"A{top}:{get_column_letter(len(_COLUMNS))}{page.max_row}"
    saved = io.BytesIO()
    book.save(saved)
    return saved.getvalue()


def _lines(row: Row, references: Sequence[Source]) -> Iterator[Line]:
    claim = (row.label, row.language)
    if row.cells is None:
        yield (*claim, None, None, row.reference_back), None
    for source, entries in zip(references, row.cells or (), strict=False):
        if not entries:
            yield (*claim, source.name, "Gap" if row.is_searched else None, row.when_empty), None
        for each in entries:
            status, warning = PROPOSAL if each.is_proposal else "Accepted", each.flag and each.flag.warning
            said = (each.quotation, each.cite, "; ".join(each.legends), warning, each.note)
            yield (*claim, source.name, status, *said), each.png
    if row.note:
        yield (*claim, None, "Note", None, None, None, None, row.note), None


def _put(
    page: Worksheet, row: int, values: Sequence[str | None], *, bold: bool = False, wraps: bool = True
) -> None:
    for column, value in enumerate(values, 1):
        if value:
            cell = page.cell(row, column, for_xml(value))
            cell.font, cell.alignment = Font(bold=bold), Alignment(vertical="top", wrap_text=wraps)
            # Text, whatever it starts with; and still text after somebody has edited it.
            cell.data_type, cell.quotePrefix = "s", True


def _draw(page: Worksheet, row: int, png: bytes) -> None:
    picture = Image(io.BytesIO(png))
    scale = min(_FIGURE_PIXELS[0] / picture.width, _FIGURE_PIXELS[1] / picture.height, 1)
    picture.width, picture.height = round(picture.width * scale), round(picture.height * scale)
    page.add_image(picture, f"E{row}")
    page.row_dimensions[row].height = picture.height * _POINTS_IN_PIXEL + 6
