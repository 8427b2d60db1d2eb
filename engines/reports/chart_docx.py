"""Writes a claim chart for Word: claim language on the left; quotations, cites and figures on the right."""

import io
from collections.abc import Sequence

import docx
from docx.document import Document
from docx.enum.section import WD_ORIENT
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.shared import Inches, Pt, RGBColor
from docx.table import _Cell as Cell
from docx.text.paragraph import Paragraph
from PIL import Image

from domain.charts.sheet import PROPOSAL_NOTICE, ChartEntry, ChartSheet, ChartSource, LimitationRow
from domain.text.dates import format_cite_date
from domain.text.normalisation import for_xml

_COLUMN_WIDTHS = (Inches(3.1), Inches(6.4))
_MAX_FIGURE_INCHES = (5.2, 3.4)
_GREY, _AMBER, _RED = RGBColor(0x55, 0x55, 0x55), RGBColor(0x9A, 0x5B, 0x00), RGBColor(0xA4, 0x1E, 0x1E)

_PIXELS_PER_INCH = 96
_MAX_TITLE_CHARS = 255


def write(sheet: ChartSheet) -> bytes:
    """Return the chart as the bytes of a DOCX file."""
    document = docx.Document()
    _set_up_document(document, sheet)
    _add_run(document.add_paragraph(), sheet.name, bold=True, size=15)
    for role, source in (("Patent", sheet.patent), *(("Reference", each) for each in sheet.references)):
        line = _add_run(document.add_paragraph(), f"{role}: {source.name}", bold=True)
        _add_run(line, f"  {source.particulars}", colour=_GREY, size=9)
    for warning in sheet.warnings:
        _add_run(document.add_paragraph(), warning, bold=True, colour=_RED)
    table = document.add_table(1, 2, "Table Grid")
    table.autofit = False
    headings = (f"Claims of {sheet.patent.name}", "Evidence")
    for cell, heading in zip(table.rows[0].cells, headings, strict=True):
        _add_run(cell.paragraphs[0], heading, bold=True)
        shading = OxmlElement("w:shd", {qn("w:val"): "clear", qn("w:fill"): "E8EAED"})
        cell._tc.get_or_add_tcPr().append(shading)
    table.rows[0]._tr.get_or_add_trPr().append(OxmlElement("w:tblHeader"))  # Repeated on every page.
    for row in sheet.rows:
        left, right = table.add_row().cells
        _write_limitation(left, row)
        _write_evidence(right, row, sheet.references)
    for column, width in zip(table.columns, _COLUMN_WIDTHS, strict=True):
        column.width = width
        for cell in column.cells:
            cell.width = width
    saved = io.BytesIO()
    document.save(saved)
    return saved.getvalue()


def _set_up_document(document: Document, sheet: ChartSheet) -> None:
    """Set the document's properties, base style, landscape page, header and footer."""
    document.core_properties.title = for_xml(sheet.name)[:_MAX_TITLE_CHARS]
    document.core_properties.author = "Leadline"
    document.core_properties.comments = ""
    style = document.styles["Normal"]
    style.font.name, style.font.size = "Times New Roman", Pt(10.5)
    style.paragraph_format.space_before = style.paragraph_format.space_after = Pt(3)
    style.paragraph_format.line_spacing = 1
    page = document.sections[0]
    page.orientation, page.page_width, page.page_height = WD_ORIENT.LANDSCAPE, Inches(11), Inches(8.5)
    page.left_margin = page.right_margin = page.top_margin = page.bottom_margin = Inches(0.75)
    page.header_distance = page.footer_distance = Inches(0.4)
    head = _add_run(page.header.paragraphs[0], " · ".join(sheet.legends), bold=True, size=9)
    foot = _add_run(
        page.footer.paragraphs[0],
        f"{sheet.name} · {format_cite_date(sheet.made)} · page ",
        colour=_GREY,
        size=8,
    )
    foot.style.font.size = Pt(8)  # type: ignore[union-attr]
    foot._p.append(OxmlElement("w:fldSimple", {qn("w:instr"): "PAGE"}))  # type: ignore[arg-type]
    head.alignment = foot.alignment = WD_ALIGN_PARAGRAPH.CENTER


def _write_limitation(cell: Cell, row: LimitationRow) -> None:
    """Fill a row's left cell with the limitation's label, language and cite."""
    first, *rest = row.language.split("\n\n")
    _add_run(_add_run(cell.paragraphs[0], f"{row.label} ", bold=True), first)
    for paragraph in rest:
        _add_run(cell.add_paragraph(), paragraph)
    _add_run(cell.add_paragraph(), row.cite, colour=_GREY, size=9)


def _write_evidence(cell: Cell, row: LimitationRow, references: Sequence[ChartSource]) -> None:
    """Fill a row's right cell with the evidence from each reference, and the row's note."""
    if row.cells is None:
        _add_run(cell.add_paragraph(), row.reference_back, italic=True)
    for at, (source, entries) in enumerate(zip(references, row.cells or (), strict=False)):
        heading = _add_run(cell.add_paragraph(), source.name, bold=True)
        heading.paragraph_format.space_before = Pt(12 if at else 3)
        if not entries:
            _add_run(heading, f"  {row.when_empty}", italic=True, colour=_RED)
        for entry in entries:
            _write_entry(cell, entry)
    if row.note:
        _add_run(cell.add_paragraph(), f"Note: {row.note}", italic=True)
    if len(cell.paragraphs) > 1:
        cell._tc.remove(cell.paragraphs[0]._p)  # The empty paragraph that a cell starts with.


def _write_entry(cell: Cell, entry: ChartEntry) -> None:
    """Add one piece of evidence to a cell: a quotation or a figure, followed by its cite.

    Any confidentiality legends, warnings and note come after the cite.
    """
    paragraph = cell.add_paragraph()
    paragraph.paragraph_format.left_indent = Inches(0.12)
    if entry.png:
        width, height = Image.open(io.BytesIO(entry.png)).size
        scale = min(_MAX_FIGURE_INCHES[0] / width, _MAX_FIGURE_INCHES[1] / height, 1 / _PIXELS_PER_INCH)
        picture = paragraph.add_run()
        picture.add_picture(io.BytesIO(entry.png), width=Inches(width * scale))
        picture.add_break()
        paragraph.paragraph_format.keep_together = True
    if entry.quotation:
        _add_run(paragraph, f"“{entry.quotation}” ")
    _add_run(paragraph, f"{entry.cite}.", bold=True, size=9.5)
    for legend in entry.legends:
        _add_run(paragraph, f" [{legend}]", bold=True, colour=_RED, size=9)
    if entry.is_proposal:
        _add_run(paragraph, f" [{PROPOSAL_NOTICE}]", italic=True, colour=_AMBER, size=9)
    if entry.flag:
        _add_run(paragraph, f" [{entry.flag.warning}]", bold=True, colour=_RED, size=9)
    if entry.note:
        _add_run(paragraph, f"\nNote: {entry.note}", italic=True)


def _add_run(
    paragraph: Paragraph,
    text: str,
    *,
    bold: bool = False,
    italic: bool = False,
    colour: RGBColor | None = None,
    size: float | None = None,
) -> Paragraph:
    """Append formatted text to the paragraph, and return the paragraph."""
    run = paragraph.add_run(for_xml(text))
    run.bold, run.italic, run.font.color.rgb = bold, italic, colour
    run.font.size = Pt(size) if size else None
    return paragraph
