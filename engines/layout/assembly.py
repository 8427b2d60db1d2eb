"""Joins separately read pages into the text of one document."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from domain.documents.content import DocumentText, PageMarks, PageReading
from engines.layout.blocks.body_lines import BodyLine, measure_lines
from engines.layout.blocks.grouping import group_into_blocks
from engines.layout.blocks.hyphens import Dehyphenator
from engines.layout.blocks.joining import join_blocks
from engines.layout.column_cites.numbering import PatentNumbering
from engines.layout.furniture.detection import FurnitureDetector
from engines.layout.furniture.edges import find_edges
from engines.layout.furniture.page_marks import find_page_marks
from engines.layout.geometry import straighten
from engines.layout.stamps import find_bates, find_legend, is_court_header
from engines.layout.subpages.placing import place_on_sheets
from engines.layout.subpages.splitting import find_subpages
from engines.layout.subpages.subpage import Subpage


def assemble(pages: Collection[PageReading]) -> DocumentText:
    """Join the readings of a document's pages into one text, divided into blocks.

    A block may continue across columns and pages, and past footnotes. Page furniture, such as running heads
    and stamps, is left out. The result also records where each line came from, and each page's Bates number,
    legends and printed page number. A suspect word gets its likeliest reading, and a doubt if that is unsure.
    """
    sheets, subpages = find_subpages(
        [straighten(page) for page in sorted(pages, key=lambda page: page.number)]
    )
    numbering = PatentNumbering.of([subpage.page for subpage in subpages])
    marks = _find_marks(sheets, subpages, numbering)
    notices = tuple(notice for sheet in sheets for notice in sheet.notices)
    annotations = tuple(annotation for sheet in sheets for annotation in sheet.annotations)
    after_gaps = _pages_after_gaps(subpages)
    lines = list(_body_lines(subpages, marks, numbering))
    # Free the unpacked lines, which take the most memory.
    del sheets
    for subpage in subpages:
        subpage.page = replace(subpage.page, lines=(), margins=())
    text = join_blocks(group_into_blocks(lines, after_gaps), Dehyphenator([line.text for line in lines]))
    return replace(place_on_sheets(text, subpages), marks=marks, notices=notices, annotations=annotations)


def _find_marks(
    sheets: Sequence[PageReading], subpages: Sequence[Subpage], numbering: PatentNumbering
) -> tuple[PageMarks, ...]:
    """Return the marks of each sheet, and give a plain subpage its sheet's printed number.

    A sheet that shows several pages has no printed number of its own.
    """
    marks = {each.page: each for each in find_page_marks([find_edges(sheet) for sheet in sheets])}
    seen = set()
    for subpage in subpages:
        own = marks[subpage.sheet]
        if subpage.is_plain:
            if printed := numbering.early_pages.get(subpage.page.number):
                own = marks[own.page] = replace(own, printed=str(printed))
            subpage.printed = own.printed
        else:
            marks[own.page] = replace(own, printed=None if own.page in seen else subpage.printed)
        seen.add(own.page)
    return tuple(marks.values())


def _pages_after_gaps(subpages: Sequence[Subpage]) -> set[int]:
    """Return the pages that follow one that could not be read, or pages that an excerpt leaves out."""
    after_unread = {each.page.number + 1 for each in subpages if each.page.problem}
    numbered = [(it.page.number, int(it.printed)) for it in subpages if it.printed and it.printed.isdecimal()]
    return after_unread | {
        later
        for (page, number), (later, next_number) in pairwise(numbered)
        if next_number - number > later - page
    }


def _body_lines(
    subpages: Sequence[Subpage], marks: Sequence[PageMarks], numbering: PatentNumbering
) -> Iterator[BodyLine]:
    """Yield the lines of body text on all the subpages, leaving out running heads, page numbers and stamps.

    Each line has its layout measured. In a patent, it also gets its column and line numbers.
    """
    by_sheet = {each.page: each for each in marks}
    edges = [find_edges(subpage.page) for subpage in subpages]
    detector = FurnitureDetector(
        edges,
        [replace(by_sheet[each.sheet], page=each.page.number, printed=each.printed) for each in subpages],
    )
    for subpage, page_edges in zip(subpages, edges, strict=True):
        page = subpage.page
        # Testimony repeats itself, so "A. Yes." at the top of several pages is no running head.
        dropped = {
            n
            for n in detector.find_positions(page_edges)
            if n not in subpage.level_lines or _is_stamp(page.lines[n].text, by_sheet[subpage.sheet])
        }
        dropped |= numbering.head_positions(page)
        body = [n for n in range(len(page.lines)) if n not in dropped]
        lines = measure_lines(page, body, is_numbered=bool(subpage.last_line))
        numbering.assign_cites(lines, page)
        yield from lines


def _is_stamp(text: str, marks: PageMarks) -> bool:
    """Return whether a line holds a court's header, or its sheet's legend or Bates number."""
    bates = find_bates(text)
    return (
        is_court_header(text)
        or find_legend(text) in marks.legends
        or bool(bates and bates.text == marks.bates)
    )
