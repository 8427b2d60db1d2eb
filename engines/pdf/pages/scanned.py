"""The reader of scanned pages, which classifies each as blank, a drawing or text, and reads the text."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from domain.documents.content import REDACTION_MARK, Box, Line, PageKind, PageReading, ReadMethod
from engines.layout.boxes import Boxes, heights, widths
from engines.ocr.page.check_boxes import extract_check_boxes
from engines.ocr.page.formulas import collapse_formulas
from engines.ocr.page.ink import Ink
from engines.ocr.page.orientation import detect_orientation
from engines.ocr.page.redactions import extract_redactions
from engines.ocr.page.scan import Scan
from engines.ocr.page.unseen_words import count_unseen_words
from engines.ocr.page.watermarks import remove_watermark
from engines.ocr.rereading.suspects import with_unsure_words
from engines.ocr.scattered import read_scattered
from engines.ocr.tokens import Token, as_lines
from engines.pdf.figures.front_page import find_front_page_drawing
from engines.pdf.figures.prose import find_paragraphs, group_into_runs
from engines.pdf.figures.scanned import extract_figures
from engines.pdf.pages import patents
from engines.pdf.pages.tables import format_tables
from engines.pdf.visibility.report import with_hidden_text_notice, with_redaction_notice

# A page that is read worse than this, line by line, is read again with the text detector. The yield is the
# number of characters read for each letter-sized component.
_GOOD_CONFIDENCE = 0.85
_GOOD_YIELD = 0.4
# A page that is still read worse than this is reported as illegible.
_MIN_LEGIBLE_CONFIDENCE = 0.7
_MIN_LEGIBLE_YIELD = 0.15

# A page with no graphics and fewer letters than this is blank.
_MIN_LETTERS_TO_READ = 3
# A page with no graphics and fewer letters than this is also blank, if none of them can be read.
_MIN_ILLEGIBLE_LETTERS = 20

# The share of the page that graphics cover.
_MIN_DRAWING_COVERAGE = 0.02
_MAX_CORRESPONDENCE_COVERAGE = 0.15

_MIN_TEXT_PAGE_PROSE_ROWS = 10
_MIN_PROSE_LINES_WITH_PATENT = 3
# A ruled frame may be a form or a table if it covers this share of a page that has this many letters.
_MIN_FORM_COVERAGE = 0.1
_MIN_FORM_LETTERS = 40
_MAX_FRAMED_DRAWING_LETTERS = 250
_MAX_LABEL_LETTERS = 24

# A raster that starts above this includes the header.
_HEADER_END_PAGE_SHARE = 0.08
_MAX_DRAWING_OVERHANG_PAGE_SHARE = 0.012

# The running head or the masthead of a US patent or published application.
_US_PUBLICATION = re.compile(
    r"\W*(1[29]\W*)?(United States Patent(?! and)|Patent Application Publication)|"
    r"US ?\d{4} ?/ ?\d{7}|(US ?)?\d{1,2}([,.] ?\d{3}){2}( ?B ?\w)?$"
)


@dataclass
class NotUpright(Exception):
    """A signal that the page must be rotated clockwise by `turn` degrees, and read again."""

    turn: int
    is_scan: bool
    stamps: tuple[Line, ...] = ()
    """The stamps that have already been read and erased from the page."""
    head: tuple[Line, ...] = ()
    """A running head that is already upright, above a table that was printed sideways."""


def read_scan(
    page: PageReading, scan: Scan, embedded: tuple[Box, ...], turned: NotUpright | None
) -> PageReading:
    """Classify a scanned page as blank, a drawing or text, and return `page` with its content filled in.

    `embedded` has the boxes of the page's large raster images. If `turned` is None, meaning that the page has
    not been rotated yet, raise `NotUpright` if it needs to be.
    """
    ink, watermarks = remove_watermark(scan.ink, scan.engine)
    scan, page = replace(scan, ink=ink), replace(page, watermarks=(*page.watermarks, *watermarks))
    if ink.letter_count < _MIN_LETTERS_TO_READ and not _has_large_ink(ink) and not scan.layer.words:
        return replace(page, kind=PageKind.BLANK)
    if turned and turned.head:
        scan = replace(scan, ink=extract_redactions(ink, scan.engine).without_grids())
        return _with_notices(_read_lines(page, scan, ink.graphics[:0]), scan)
    header = patents.read_header(ink, scan.read_text)
    header_texts = [text for text, _ in header]
    rows = [scan.read_row(row) for row in patents.find_header_rows(ink)[: len(header)]]
    is_patent = any(map(patents.mentions_patent, header_texts))
    is_sheet = patents.is_sheet_header(header_texts)
    if not is_sheet:
        scan = _with_redactions(scan, header_texts, [line.text for line in page.margins])
    box = patents.find_drawing_box(scan.ink, header) if _is_drawing(scan.ink, header_texts) else None
    if (
        not turned
        and not (is_patent and box)
        and (turn := detect_orientation(ink, scan.engine, not is_patent))
    ):
        numbers = [[word] for row in rows[1:2] for word in row if patents.is_column_header(header_texts)]
        head = as_lines(rows[:1] + numbers, ink.to_page_box) if is_patent else []
        raise NotUpright(turn, True, page.margins, tuple(head))
    if not box:
        has_figures = not patents.is_patent_header(header_texts)
        return _with_notices(_read_text_page(page, scan, header_texts, has_figures), scan)
    if not is_sheet and _has_prose(scan, is_patent):
        reading = _read_text_page(page, scan, header_texts, has_figures=True)
        if reading.lines:
            return _with_notices(replace(reading, pictures=reading.pictures or (box,)), scan)
    head = patents.find_sheet_header(as_lines(rows, ink.to_page_box))
    pictures = (box,) if is_patent and not _is_one_embedded_image(box, embedded) else embedded or (box,)
    drawing = replace(page, kind=PageKind.DRAWING, pictures=pictures, margins=(*page.margins, *head))
    # A drawing's layer has junk for words, which is no sign that it was altered.
    return (
        drawing if is_patent else _with_notices(drawing, replace(scan, may_be_altered=bool(scan.ink.marks)))
    )


def _has_large_ink(ink: Ink) -> bool:
    """Return whether a page has a graphic, or a component as long as a redacted word."""
    return bool(len(ink.graphics) or (widths(ink.letters) > 5 * ink.writing.unit).any())


def _with_redactions(scan: Scan, header_texts: list[str], stamps: list[str]) -> Scan:
    """Return the scan with its redactions found, and ready to check its hidden layer for altered words.

    A published patent is not altered, so a spot check of its layer is enough, and what is black on its
    drawing sheets is drawn.
    """
    is_published = patents.is_published(header_texts, stamps)
    if is_published and _is_drawing(scan.ink, header_texts) and not scan.ink.writing.prose_rows():
        return scan
    ink = extract_redactions(scan.ink, scan.engine)
    return replace(scan, ink=ink, may_be_altered=not is_published or bool(ink.marks))


def _has_prose(scan: Scan, is_patent: bool) -> bool:
    """Return whether a page that is mostly a drawing has prose too.

    A patent's sheet may have a note of a line or two, so a page that mentions a patent needs more.
    """
    runs = group_into_runs(scan.ink)
    line_count = sum(map(len, find_paragraphs(scan, runs, np.arange(len(runs)))))
    return line_count >= (_MIN_PROSE_LINES_WITH_PATENT if is_patent else 1)


def _with_notices(reading: PageReading, scan: Scan) -> PageReading:
    """Add notices of a scan's redactions, and of the words in its hidden layer that it does not show."""
    lines = (*reading.lines, *reading.margins)
    if scan.ink.marks:
        reading = with_redaction_notice(reading, sum(line.text.count(REDACTION_MARK) for line in lines))
    return with_hidden_text_notice(reading, count_unseen_words(scan, lines))


def _read_text_page(page: PageReading, scan: Scan, header_texts: list[str], has_figures: bool) -> PageReading:
    """Read a scanned page of text, and find its figures.

    It is searched for figures among the text only if `has_figures`. A patent's text pages are searched only
    for the front page's drawing, because its other drawings are on separate sheets.
    """
    # A US publication holds no forms. The search report at the end of another office's may.
    if not (patents.is_column_header(header_texts) or any(map(_US_PUBLICATION.match, header_texts[:3]))):
        scan = replace(scan, ink=extract_check_boxes(scan.ink, scan.engine))
    if has_figures:
        ink, figures = extract_figures(scan, page.width)
        if figures:
            reading = _read_lines(page, replace(scan, ink=ink.without_grids()), ink.graphics[:0])
            if reading.kind is PageKind.BLANK:
                return replace(page, method=ReadMethod.OCR, pictures=figures)
            if reading.kind is PageKind.TEXT and not patents.is_specification(reading):
                return replace(reading, pictures=figures)
    ink = patents.without_drawing_labels(scan.ink, header_texts)
    ink = ink.without_grids() if ink is scan.ink else ink
    reading = _read_lines(page, replace(scan, ink=ink), patents.find_drawn_formulas(scan.ink, header_texts))
    if reading.kind is PageKind.FRONT:
        return replace(reading, pictures=find_front_page_drawing(scan.ink, reading.lines))
    return reading


def _is_one_embedded_image(drawing: Box, embedded: tuple[Box, ...]) -> bool:
    """Return whether the page has just one raster, which is below the header and holds the whole drawing."""
    if len(embedded) != 1 or embedded[0].y0 < _HEADER_END_PAGE_SHARE:
        return False
    margins = (np.array(drawing) - np.array(embedded[0])) * (1, 1, -1, -1)
    return bool((margins > -_MAX_DRAWING_OVERHANG_PAGE_SHARE).all())


def _read_lines(page: PageReading, scan: Scan, drawn_formulas: Boxes) -> PageReading:
    """Return `page` with its lines read from the scan, or marked as blank, or with a `problem` if illegible.

    If reading row by row gives poor results, the engine's text detector is tried, and the better result kept.
    """
    ink, letter_count = scan.ink, scan.ink.letter_count
    rows, numbers, method = scan.read_page()
    rows = collapse_formulas(rows, drawn_formulas, ink.writing.unit)
    lines = as_lines(format_tables(rows, ink.rules, ink.writing.unit), ink.to_page_box)
    margins = as_lines(numbers, ink.to_page_box)
    # Struck-out words and formulas are skipped on purpose. Their width in x-heights counts as characters.
    skipped = sum(t.box[2] - t.box[0] for row in rows for t in row if not t.text or t.is_formula)
    skipped /= ink.writing.unit
    # The detector knows less well where a mark belongs in its line, so with marks it is a last resort.
    min_confidence = _MIN_LEGIBLE_CONFIDENCE if ink.marks else _GOOD_CONFIDENCE
    min_characters = letter_count * (_MIN_LEGIBLE_YIELD if ink.marks else _GOOD_YIELD)
    if not skipped and (
        _mean_confidence(lines) < min_confidence or _count_characters(lines) < min_characters
    ):
        marks = [Token(mark.text, mark.box) for mark in ink.marks]
        found = read_scattered(ink.picture, scan.engine, ink.to_page_box, marks)
        if _quality(found) > _quality(lines):
            lines, margins, method = list(map(with_unsure_words, found)), [], ReadMethod.OCR
    if not lines and letter_count < _MIN_ILLEGIBLE_LETTERS and not len(ink.graphics):
        return replace(page, kind=PageKind.BLANK)
    if (
        _mean_confidence(lines) < _MIN_LEGIBLE_CONFIDENCE
        or _count_characters(lines) + skipped < _MIN_LEGIBLE_YIELD * letter_count
    ):
        return replace(page, problem="The page has marks on it, but too little of them could be read.")
    if patents.is_front_page(lines) and not patents.has_us_masthead(lines):
        lines = _without_labels(lines, ink)
    return patents.with_lines(replace(page, method=method), lines, margins)


def _is_drawing(ink: Ink, header: list[str]) -> bool:
    """Return whether a page is a drawing: it has a sheet's header, or large graphics and little prose."""
    if patents.is_sheet_header(header):
        return True
    shares = widths(ink.graphics) * heights(ink.graphics) / ink.picture.size
    if shares.sum() < _MIN_DRAWING_COVERAGE or patents.is_column_header(header):
        return False
    prose = ink.writing.prose_rows()
    clear_of_graphics = [
        row for row in prose if not patents.crosses_graphic(ink.graphics, ink.writing.boxes[row[0], 3])
    ]
    # A signature, a seal or a small table does not make a short letter a drawing.
    is_correspondence = (
        len(clear_of_graphics) >= 2
        and shares.sum() < _MAX_CORRESPONDENCE_COVERAGE
        and not any(map(patents.mentions_patent, header))
    )
    if len(prose) >= _MIN_TEXT_PAGE_PROSE_ROWS or is_correspondence:
        return False
    frame = ink.graphics[shares.argmax()]
    if shares.max() < _MIN_FORM_COVERAGE or ink.letter_count < _MIN_FORM_LETTERS or not ink.is_ruled(frame):
        return True
    # A form may be nearly empty, but unlike a framed drawing it has columns from top to bottom.
    full_height_rules = int((heights(ink.without_grids().rules) > 0.85 * (frame[3] - frame[1])).sum())
    return ink.letter_count <= _MAX_FRAMED_DRAWING_LETTERS and full_height_rules < 3


def _without_labels(lines: list[Line], ink: Ink) -> list[Line]:
    """Drop the short lines that are level with a front page's drawing, as they are its labels."""
    drawn = [ink.to_page_box(box) for box in ink.graphics[widths(ink.graphics) > ink.writing.page_width / 10]]
    spans = [(box.y0 - 0.01, box.y1 + 0.01) for box in drawn if box.y0 > 0.3 and box.y1 - box.y0 < 0.6]
    return [
        line
        for line in lines
        if not any(top < line.box.y0 and line.box.y1 < bottom for top, bottom in spans)
        or len(re.findall(r"[^\W\d]", line.text)) > _MAX_LABEL_LETTERS
    ]


def _quality(lines: Sequence[Line]) -> float:
    """Score a page's lines, to compare two readings of it. More text and higher confidence score more."""
    return _count_characters(lines) * _mean_confidence(lines) ** 4


def _count_characters(lines: Sequence[Line]) -> int:
    return sum(len(line.text) for line in lines)


def _mean_confidence(lines: Sequence[Line]) -> float:
    """Return the mean confidence of the lines, weighted by their lengths."""
    return sum(line.confidence * len(line.text) for line in lines) / max(_count_characters(lines), 1)
