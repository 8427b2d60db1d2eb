"""Joins pages, each read alone, into a document's one text."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from domain.content import DocumentText, PageMarks, PageReading
from engines.layout.blocks.body_lines import Row, measure
from engines.layout.blocks.grouping import group
from engines.layout.blocks.hyphens import Spelling
from engines.layout.blocks.joining import write
from engines.layout.column_cites.columns import number_columns
from engines.layout.furniture.detection import Furniture
from engines.layout.furniture.edges import Edges, find_edges
from engines.layout.furniture.page_marks import find_marks
from engines.layout.geometry import upright


def assemble(pages: Collection[PageReading]) -> DocumentText:
    """The text of the pages in blocks, which run on over columns and pages, and all that cites it."""
    edges = [find_edges(upright(page)) for page in sorted(pages, key=lambda page: page.number)]
    marks = find_marks(edges)
    rows = list(_body(edges, marks))
    del edges  # Packed pages are in memory only until here.
    drafts = group(rows, unread={page.number for page in pages if page.problem})
    return replace(write(drafts, Spelling([row.text for row in rows])), marks=marks)


def _body(edges: Sequence[Edges], marks: Sequence[PageMarks]) -> Iterator[Row]:
    furniture = Furniture(edges, marks)
    numbered = number_columns([edge.page for edge in edges])
    for edge in edges:
        page, dropped = edge.page, furniture.positions(edge)
        rows = measure(page, [n for n in range(len(page.lines)) if n not in dropped])
        if columns := numbered.get(page.number):
            columns.number(rows, page)
        yield from rows
