"""Converts the places in an assembled text from subpages to the sheets of the file."""

from collections.abc import Sequence
from dataclasses import replace

from domain.documents.citations import overlapping_spans
from domain.documents.content import BlockKind, DocumentText, PageLine, PrintedSpan
from engines.layout.blocks.joining import page_spans
from engines.layout.subpages.subpage import Subpage


def place_on_sheets(text: DocumentText, subpages: Sequence[Subpage]) -> DocumentText:
    """Return the text with its pages and lines placed on the file's sheets, and with its printed pages.

    In `text` as given, a page is a subpage's `page.number`.
    """
    if all(subpage.is_plain for subpage in subpages):
        return text
    by_number = {subpage.page.number: subpage for subpage in subpages}
    notes = [block for block in text.blocks if block.kind is BlockKind.FOOTNOTE]
    lines, page_lines = [], []
    for line in text.lines:
        subpage = by_number[line.page]
        lines.append(line._replace(page=subpage.sheet, position=subpage.positions[line.position]))
        if subpage.last_line and not overlapping_spans(notes, line.start, line.end):
            page_lines.append(PageLine(line.start, line.end, subpage.line_numbers.get(line.position)))
    printed = (
        PrintedSpan(
            span.page, span.start, span.end, by_number[span.page].printed, by_number[span.page].last_line
        )
        for span in text.pages
    )
    return replace(
        text,
        pages=tuple(page_spans(lines)),
        lines=tuple(lines),
        printed=tuple(printed),
        page_lines=tuple(page_lines),
    )
