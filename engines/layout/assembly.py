"""Joins pages, each read alone, into a document's one text."""

from collections.abc import Sequence

from domain.content import DocumentText, PageReading
from engines.layout.furniture import body_lines
from engines.layout.hyphens import Spelling
from engines.layout.paragraphs import group
from engines.layout.rows import measure
from engines.layout.writing import write


def assemble(pages: Sequence[PageReading]) -> DocumentText:
    """The text of the pages in blocks, which run on over columns and pages."""
    pages = sorted(pages, key=lambda page: page.number)
    rows = [row for page, body in zip(pages, body_lines(pages), strict=True) for row in measure(page, body)]
    drafts = group(rows, unread={page.number for page in pages if page.problem})
    return write(drafts, Spelling([row.text for row in rows]))
