"""Joins separately read pages into the text of one document."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from domain.documents.content import DocumentText, PageMarks, PageReading
from engines.layout.blocks.body_lines import BodyLine, measure_lines
from engines.layout.blocks.grouping import group_into_blocks
from engines.layout.blocks.hyphens import Dehyphenator
from engines.layout.blocks.joining import join_blocks
from engines.layout.column_cites.columns import number_columns
from engines.layout.furniture.detection import FurnitureDetector
from engines.layout.furniture.edges import Edges, find_edges
from engines.layout.furniture.page_marks import find_page_marks
from engines.layout.geometry import straighten


def assemble(pages: Collection[PageReading]) -> DocumentText:
    """Join the readings of a document's pages into one text, divided into blocks.

    A block may continue across columns and pages. Page furniture, such as running heads and stamps, is left
    out. The result also records where each line came from, and each page's Bates number, legends and printed
    page number.
    """
    edges = [find_edges(straighten(page)) for page in sorted(pages, key=lambda page: page.number)]
    marks = find_page_marks(edges)
    notices = tuple(notice for page_edges in edges for notice in page_edges.page.notices)
    annotations = tuple(annotation for page_edges in edges for annotation in page_edges.page.annotations)
    lines = list(_body_lines(edges, marks))
    del edges  # Frees the unpacked pages, which take the most memory.
    drafts = group_into_blocks(lines, unread_pages={page.number for page in pages if page.problem})
    text = join_blocks(drafts, Dehyphenator([line.text for line in lines]))
    return replace(text, marks=marks, notices=notices, annotations=annotations)


def _body_lines(edges: Sequence[Edges], marks: Sequence[PageMarks]) -> Iterator[BodyLine]:
    """Yield the lines of body text on all the pages, leaving out running heads, page numbers and stamps.

    Each line has its layout measured. In a granted US patent, it also gets its column and line numbers.
    """
    detector = FurnitureDetector(edges, marks)
    columns_by_page = number_columns([page_edges.page for page_edges in edges])
    for page_edges in edges:
        page, dropped = page_edges.page, detector.find_positions(page_edges)
        lines = measure_lines(page, [n for n in range(len(page.lines)) if n not in dropped])
        if columns := columns_by_page.get(page.number):
            columns.assign_cites(lines, page)
        yield from lines
