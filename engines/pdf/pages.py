# mypy: allow-untyped-calls
"""Decides what a page is and how to read it."""

from dataclasses import replace

import numpy as np
import pymupdf

from domain.content import Box, Line, OcrName, PageKind, PageReading, ReadMethod
from engines.layout.boxes import as_fractions, heights, widths
from engines.ocr import load_engine
from engines.ocr.ink import Ink, find_ink
from engines.ocr.scan import Scan, is_poor_layer
from engines.ocr.scattered import read_scattered
from engines.pdf import patents
from engines.pdf.document import Damaged, strictly
from engines.pdf.layer import Layer, read_layer
from engines.pdf.rasters import Raster, find_rasters, render_grey, scan_scale

# Fewer characters than this between the margins are a stamp or a label, not the page's text.
_SCANT = 200
_WHOLE_PAGE = 0.6
_WELL_READ = 0.85
_LEGIBLE = 0.7


def read_page(document: pymupdf.Document, number: int, ocr: OcrName) -> PageReading:
    unread = PageReading(number, 612.0, 792.0, PageKind.TEXT, ReadMethod.NONE)
    try:
        with strictly():
            page = document[number - 1]
            unread = replace(unread, width=page.rect.width, height=page.rect.height)
            layer, rasters = read_layer(page), find_rasters(page)
            is_scan = _is_scan(page, layer, rasters)
            lines, numbers = ([], []) if layer.is_garbled or is_scan else layer.lines()
            unread = replace(unread, margins=tuple(numbers))
            if not layer.is_garbled and (is_scan or not (layer.body_length or rasters)):
                stamps, layer = layer.only(layer.stamped), layer.only(~layer.stamped)
                unread = replace(unread, margins=tuple(stamps.stamps()))
                _erase(page, stamps)
            image = None if _is_typeset(layer, lines, rasters) else render_grey(page)
    except Damaged as damage:
        return replace(unread, problem=f"The page is damaged ({damage}).")
    pictures = tuple(as_fractions(np.array(raster.rect), unread.width, unread.height) for raster in rasters)
    if image is None:
        return replace(_with_text(unread, lines, ReadMethod.TEXT_LAYER), pictures=pictures)
    ink = find_ink(image)
    words = [] if layer.is_garbled or is_poor_layer(layer.words) else layer.words
    scan = Scan(ink, load_engine(ocr), words, ink.levelled(layer.boxes[: len(words)] * scan_scale(page)))
    reading = _read_scan(unread, scan, pictures)
    if _coverage(page, rasters) >= _WHOLE_PAGE or reading.kind is PageKind.DRAWING or not pictures:
        return reading
    if layer.is_garbled:
        return replace(reading, pictures=pictures)
    if not reading.lines:
        # A photograph alone on a page is neither empty nor illegible.
        return replace(_with_text(unread, lines, ReadMethod.TEXT_LAYER), pictures=pictures)
    return reading


def _erase(page: pymupdf.Page, stamps: Layer) -> None:
    """Takes the stamps off this copy of the page, to show what they were printed over."""
    if stamps.words:
        for box in stamps.boxes:
            page.add_redact_annot(pymupdf.Rect(*box) * page.derotation_matrix, fill=False, cross_out=False)
        page.apply_redactions(images=0, graphics=0)


def _coverage(page: pymupdf.Page, rasters: list[Raster]) -> float:
    return float(sum(raster.rect.get_area() for raster in rasters) / page.rect.get_area())


def _is_scan(page: pymupdf.Page, layer: Layer, rasters: list[Raster]) -> bool:
    """Whether the page is a picture of a page. Typeset text over a background picture is not."""
    if max((_coverage(page, [raster]) for raster in rasters), default=0) < _WHOLE_PAGE:
        return False
    if layer.body_length < _SCANT:
        return True
    drawn = [kind for kind, _ in page.get_bboxlog()]
    last_text = max((n for n, kind in enumerate(drawn) if kind == "fill-text"), default=-1)
    return "ignore-text" in drawn or any(kind.startswith("fill-im") for kind in drawn[last_text + 1 :])


def _is_typeset(layer: Layer, lines: list[Line], rasters: list[Raster]) -> bool:
    """Whether the text layer tells all that is written on the page, and the page is no drawing sheet."""
    header = [line.text for line in lines if line.box.y1 < 0.13]
    if not lines or patents.is_sheet_header(header):
        return False
    if layer.body_length < _SCANT and any(patents.names_patent(text) for text in header):
        return False
    return layer.body_length > 0 or bool(rasters)


def _with_text(page: PageReading, lines: list[Line], method: ReadMethod) -> PageReading:
    kind = PageKind.FRONT if patents.is_front_page(lines) else PageKind.TEXT
    body, head = (lines, []) if kind is PageKind.FRONT else patents.split_head(lines)
    return replace(page, kind=kind, method=method, lines=tuple(body), margins=(*page.margins, *head))


def _read_scan(page: PageReading, scan: Scan, embedded: tuple[Box, ...]) -> PageReading:
    ink = scan.ink
    if ink.letters < 3 and not len(ink.graphics) and not scan.layer_words:
        return replace(page, kind=PageKind.BLANK)
    rows = patents.header_rows(ink)
    header = patents.read_header(ink, lambda row: scan.read(row).text)
    heading = [text for text, _ in header]
    if _is_drawing(ink, heading) and (box := patents.drawing_box(ink, header)):
        is_sheet = any(patents.names_patent(row) for row in heading) and not _lies_within(box, embedded)
        page = replace(page, margins=(*page.margins, *(scan.line(row) for row in rows[: len(header)])))
        return replace(page, kind=PageKind.DRAWING, pictures=(box,) if is_sheet else embedded or (box,))
    return _read_writing(page, replace(scan, ink=patents.without_cover_drawing(ink, heading)))


def _lies_within(drawing: Box, embedded: tuple[Box, ...]) -> bool:
    """Whether the whole drawing is one raster, placed under a header that is no part of it."""
    if len(embedded) != 1 or embedded[0].y0 < 0.08:
        return False
    margins = (np.array(drawing) - np.array(embedded[0])) * (1, 1, -1, -1)
    return bool((margins > -0.012).all())


def _read_writing(page: PageReading, scan: Scan) -> PageReading:
    ink, letters = scan.ink, scan.ink.letters
    lines, numbers, method = scan.lines()
    if _confidence(lines) < _WELL_READ or _length(lines) < 0.4 * letters:
        found = [replace(line, box=_on_page(ink, line)) for line in read_scattered(ink.image, scan.engine)]
        if _length(found) * _confidence(found) ** 4 > _length(lines) * _confidence(lines) ** 4:
            lines, method = found, ReadMethod.OCR
    if not lines and letters < 20 and not len(ink.graphics):
        return replace(page, kind=PageKind.BLANK)
    if _confidence(lines) < _LEGIBLE or _length(lines) < 0.15 * letters:
        return replace(page, problem="The page has marks on it, but too little of them could be read.")
    return _with_text(replace(page, margins=(*page.margins, *numbers)), lines, method)


def _on_page(ink: Ink, line: Line) -> Box:
    return ink.on_page(np.array(line.box) * np.array(ink.image.shape[::-1] * 2))


def _is_drawing(ink: Ink, header: list[str]) -> bool:
    if patents.is_sheet_header(header):
        return True
    shares = widths(ink.graphics) * heights(ink.graphics) / ink.image.size
    if shares.sum() < 0.02 or patents.is_column_header(header) or len(ink.writing.prose_rows()) >= 10:
        return False
    is_table = ink.letters > 250 and shares.max() > 0.1 and ink.is_ruled(ink.graphics[shares.argmax()])
    return not is_table


def _length(lines: list[Line]) -> int:
    return sum(len(line.text) for line in lines)


def _confidence(lines: list[Line]) -> float:
    return sum(line.confidence * len(line.text) for line in lines) / max(_length(lines), 1)
