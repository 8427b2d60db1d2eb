"""Decides whether a scanned page is blank, a drawing or writing, and reads it as that."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from domain.content import Box, Line, PageKind, PageReading, ReadMethod
from engines.layout.boxes import Boxes, heights, widths
from engines.ocr.page.formulas import with_displays
from engines.ocr.page.ink import Ink
from engines.ocr.page.orientation import find_turn
from engines.ocr.page.scan import Scan
from engines.ocr.scattered import read_scattered
from engines.ocr.tokens import as_lines
from engines.pdf.figures.front_page import find_cover_drawing
from engines.pdf.figures.scanned import without_figures
from engines.pdf.pages import patents
from engines.pdf.pages.tables import with_tables

_WELL_READ = 0.85
_LEGIBLE = 0.7


@dataclass
class NotUpright(Exception):
    """The page must be turned clockwise by `turn` degrees, and read again."""

    turn: int
    is_scan: bool
    stamps: tuple[Line, ...] = ()
    """Those that have been taken off it."""
    head: tuple[Line, ...] = ()
    """A running head that is upright as it is, over a table that was printed sideways."""


def read_scan(
    page: PageReading, scan: Scan, embedded: tuple[Box, ...], turned: NotUpright | None
) -> PageReading:
    ink = scan.ink
    if ink.letters < 3 and not len(ink.graphics) and not scan.layer.words:
        return replace(page, kind=PageKind.BLANK)
    if turned and turned.head:
        return _read_writing(page, replace(scan, ink=ink.without_grids()), ink.graphics[:0])
    header = patents.read_header(ink, scan.text)
    heading = [text for text, _ in header]
    rows = [scan.read(row) for row in patents.header_rows(ink)[: len(header)]]
    names_patent = any(map(patents.names_patent, heading))
    box = patents.drawing_box(ink, header) if _is_drawing(ink, heading) else None
    if not turned and not (names_patent and box) and (turn := find_turn(ink, scan.engine, not names_patent)):
        numbers = [[word] for row in rows[1:2] for word in row if patents.is_column_header(heading)]
        head = as_lines(rows[:1] + numbers, ink.on_page) if names_patent else []
        raise NotUpright(turn, True, page.margins, tuple(head))
    if box:
        head = [line for line in as_lines(rows, ink.on_page) if patents.heads_sheet(line.text)]
        is_sheet = names_patent and not _lies_within(box, embedded)
        pictures = (box,) if is_sheet else embedded or (box,)
        return replace(page, kind=PageKind.DRAWING, pictures=pictures, margins=(*page.margins, *head))
    return _read_text_page(page, scan, heading)


def _read_text_page(page: PageReading, scan: Scan, heading: list[str]) -> PageReading:
    """A patent keeps its drawings to its sheets and its front page. Other documents set them in the text."""
    if not patents.is_patent_header(heading):
        ink, figures = without_figures(scan, page.width)
        if figures:
            reading = _read_writing(page, replace(scan, ink=ink.without_grids()), ink.graphics[:0])
            if reading.kind is PageKind.BLANK:
                return replace(page, method=ReadMethod.OCR, pictures=figures)
            if reading.kind is PageKind.TEXT and not patents.is_specification(reading):
                return replace(reading, pictures=figures)
    ink = patents.without_cover_drawing(scan.ink, heading)
    ink = ink.without_grids() if ink is scan.ink else ink
    reading = _read_writing(page, replace(scan, ink=ink), patents.find_diagrams(scan.ink, heading))
    if reading.kind is PageKind.FRONT:
        return replace(reading, pictures=find_cover_drawing(scan.ink, reading.lines))
    return reading


def _lies_within(drawing: Box, embedded: tuple[Box, ...]) -> bool:
    """Whether the whole drawing is one raster, placed under a header that is no part of it."""
    if len(embedded) != 1 or embedded[0].y0 < 0.08:
        return False
    margins = (np.array(drawing) - np.array(embedded[0])) * (1, 1, -1, -1)
    return bool((margins > -0.012).all())


def _read_writing(page: PageReading, scan: Scan, diagrams: Boxes) -> PageReading:
    ink, letters = scan.ink, scan.ink.letters
    rows, numbers, method = scan.writing()
    rows = with_displays(rows, diagrams, ink.writing.unit)
    lines = as_lines(with_tables(rows, ink.rules, ink.writing.unit), ink.on_page)
    margins = as_lines(numbers, ink.on_page)
    # What is struck out, or part of a formula, is accounted for though it is not read.
    passed = sum(t.box[2] - t.box[0] for row in rows for t in row if not t.text or t.is_formula)
    passed /= ink.writing.unit
    if not passed and (_confidence(lines) < _WELL_READ or _length(lines) < 0.4 * letters):
        found = read_scattered(ink.image, scan.engine, ink.on_page)
        if _length(found) * _confidence(found) ** 4 > _length(lines) * _confidence(lines) ** 4:
            lines, margins, method = found, [], ReadMethod.OCR
    if not lines and letters < 20 and not len(ink.graphics):
        return replace(page, kind=PageKind.BLANK)
    if _confidence(lines) < _LEGIBLE or _length(lines) + passed < 0.15 * letters:
        return replace(page, problem="The page has marks on it, but too little of them could be read.")
    if patents.is_front_page(lines) and not patents.has_us_masthead(lines):
        lines = _without_labels(lines, ink)
    return patents.with_lines(replace(page, method=method), lines, margins)


def _is_drawing(ink: Ink, header: list[str]) -> bool:
    if patents.is_sheet_header(header):
        return True
    shares = widths(ink.graphics) * heights(ink.graphics) / ink.image.size
    if shares.sum() < 0.02 or patents.is_column_header(header):
        return False
    prose = ink.writing.prose_rows()
    clear = [row for row in prose if not patents.is_crossed(ink.graphics, ink.writing.boxes[row[0], 3])]
    # A short letter is no drawing for having a signature, a seal or a small table.
    is_letter = len(clear) >= 2 and shares.sum() < 0.15 and not any(map(patents.names_patent, header))
    if len(prose) >= 10 or is_letter:
        return False
    frame = ink.graphics[shares.argmax()]
    if shares.max() < 0.1 or ink.letters < 40 or not ink.is_ruled(frame):
        return True
    # A form may be nearly empty, but unlike a framed drawing it has columns from top to bottom.
    walls = int((heights(ink.without_grids().rules) > 0.85 * (frame[3] - frame[1])).sum())
    return ink.letters <= 250 and walls < 3


def _without_labels(lines: list[Line], ink: Ink) -> list[Line]:
    """The labels of a figure in the middle of a front page are no part of its text."""
    drawn = [ink.on_page(box) for box in ink.graphics[widths(ink.graphics) > ink.writing.page_width / 10]]
    spans = [(box.y0 - 0.01, box.y1 + 0.01) for box in drawn if box.y0 > 0.3 and box.y1 - box.y0 < 0.6]
    return [
        line
        for line in lines
        if not any(top < line.box.y0 and line.box.y1 < bottom for top, bottom in spans)
        or len(re.findall(r"[^\W\d]", line.text)) > 24
    ]


def _length(lines: Sequence[Line]) -> int:
    return sum(len(line.text) for line in lines)


def _confidence(lines: Sequence[Line]) -> float:
    return sum(line.confidence * len(line.text) for line in lines) / max(_length(lines), 1)
