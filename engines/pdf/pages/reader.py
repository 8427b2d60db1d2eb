# mypy: allow-untyped-calls
"""Decides what a page is and how to read it.

A page that is not upright is turned, in memory, and read again; its boxes are then turned back.
"""

import re
from dataclasses import replace

import pymupdf

from domain.content import Box, Line, OcrName, PageKind, PageReading, ReadMethod
from engines.layout.stamps import has_stamp_form
from engines.ocr import OcrEngine, load_engine
from engines.ocr.page.hidden_layer import HiddenLayer, is_poor_layer
from engines.ocr.page.ink import find_ink
from engines.ocr.page.scan import Scan
from engines.ocr.tokens import Row, as_lines, rectangle
from engines.pdf.content.paths import read_drawings
from engines.pdf.content.rasters import Raster, find_all_rasters, render_grey, scan_scale
from engines.pdf.content.rules import annotated_strikes, find_rules, strike_out
from engines.pdf.content.text_layer import Layer, painted_over_scan, read_layer
from engines.pdf.document import Damaged, strictly
from engines.pdf.figures.front_page import largest_below_masthead
from engines.pdf.figures.typeset import find_typeset_figures
from engines.pdf.pages import layer_checks, patents
from engines.pdf.pages.formulas import is_black_on_white, with_formulas
from engines.pdf.pages.scanned import NotUpright, read_scan
from engines.pdf.pages.tables import with_tables

# Fewer characters than this between the margins are a stamp or a label, not the page's text.
_SCANT = 200
_WHOLE_PAGE = 0.6
_PROSE = re.compile(r"\b([a-z]+,? ){2}[a-z]+")


def read_page(document: pymupdf.Document, number: int, ocr: OcrName) -> PageReading:
    unread = PageReading(number, 612.0, 792.0, PageKind.TEXT, ReadMethod.NONE)
    engine = load_engine(ocr)
    try:
        with strictly():
            page = document[number - 1]
            unread = replace(unread, width=page.rect.width, height=page.rect.height)
        try:
            return _read(page, unread, engine, turned=None)
        except NotUpright as found:
            with strictly():
                _turn(page, found)
            margins = found.stamps + found.head
            reading = _read(page, replace(unread, margins=margins), engine, found)
            return _turned_back(reading, found.turn, kept=len(margins))
    except Damaged as damage:
        return replace(unread, problem=f"The page is damaged ({damage}).")


def _read(
    page: pymupdf.Page, unread: PageReading, engine: OcrEngine, turned: NotUpright | None
) -> PageReading:
    with strictly():
        layer, rasters = read_layer(page), find_all_rasters(page)
        large = [raster for raster in rasters if raster.is_large]
        is_scan, typeset = turned.is_scan if turned else _is_scan(page, layer, large), None
        if not is_scan and not layer.is_garbled:
            if not turned and layer.turned and not _has_sheet_header(layer):
                raise NotUpright(layer.turned, is_scan=False)
            typeset = _read_typeset(page, unread, layer, rasters, engine)
            if typeset and (layer.body_length or large) and not _may_be_sheet(layer):
                return typeset
        if layer.is_garbled or not (is_scan or typeset):
            layer = layer.only(layer.directions < 0)
        elif is_scan or not layer.body_length:
            stamped = layer.in_margins & painted_over_scan(page, layer)
            unread = replace(unread, margins=(*unread.margins, *_lift_stamps(page, layer.only(stamped))))
            layer = layer.only(~stamped)
        image = render_grey(page)
    ink = find_ink(image)
    # A layer that does not run with the writing was made from the page the wrong way up.
    words = [] if is_poor_layer(layer.words) or (turned and layer.turned) else layer.words
    hidden = HiddenLayer(words, ink.levelled(layer.boxes[: len(words)] * scan_scale(page)))
    pictures = tuple(layer.place(raster.box) for raster in large)
    reading = read_scan(unread, Scan(ink, engine, hidden), pictures, turned)
    if typeset and _is_better(typeset, reading, has_body=bool(layer.body_length)):
        return typeset
    if reading.kind is PageKind.DRAWING:
        return reading
    if not pictures or _coverage(page, large) >= _WHOLE_PAGE:
        return reading
    if not reading.lines:
        # A photograph alone on a page is neither empty nor illegible.
        return replace(unread, method=ReadMethod.TEXT_LAYER, pictures=pictures)
    return reading if is_scan or typeset else replace(reading, pictures=pictures)


def _is_better(typeset: PageReading, seen: PageReading, has_body: bool) -> bool:
    """Whether the text layer's reading is to be kept, and not what was seen in the page's picture.

    What was lifted off the margins as stamps may be the page's only text, such as a last line that ran over.
    """
    if has_body:
        return seen.kind is not PageKind.DRAWING and bool(typeset.lines or typeset.pictures)
    lifted = [line.text for line in seen.margins]
    written = [text for text in lifted if not has_stamp_form(text)]
    if seen.kind is PageKind.DRAWING:
        return any(map(_PROSE.search, written)) and not any(map(patents.names_patent, lifted))
    return seen.kind is PageKind.BLANK and bool(written)


def _turn(page: pymupdf.Page, found: NotUpright) -> None:
    """Paints out the head that has been read, which would now stand sideways."""
    for line in found.head:
        area = pymupdf.Rect(line.box) * pymupdf.Matrix(page.rect.width, page.rect.height)
        page.draw_rect(area * page.derotation_matrix, color=(1, 1, 1), fill=(1, 1, 1), width=3)
    page.set_rotation((page.rotation + found.turn) % 360)


def _read_typeset(
    page: pymupdf.Page, unread: PageReading, layer: Layer, rasters: list[Raster], engine: OcrEngine
) -> PageReading | None:
    """None if the layer is not what the page shows."""
    drawings = read_drawings(page)
    rules = find_rules(page, drawings)
    strike_out(layer.glyphs, rules, annotated_strikes(page))

    def read(words: Layer, order: tuple[list[Row], list[Row]]) -> tuple[PageReading, list[Raster]]:
        rows, pictures = with_formulas(page, layer_checks.mend(page, order[0], engine), rasters)
        lines = as_lines(with_tables(rows, rules, words.unit), words.place)
        reading = replace(unread, method=ReadMethod.TEXT_LAYER)
        return patents.with_lines(reading, lines, as_lines(order[1], words.place)), pictures

    order = layer.rows()
    if layer_checks.is_false(page, order[0], engine):
        return None
    reading, pictures = read(layer, order)
    if patents.is_specification(reading):
        return replace(reading, pictures=tuple(layer.place(it.box) for it in pictures if it.is_large))
    boxes, labels = find_typeset_figures(page, layer, pictures, drawings)
    if reading.kind is PageKind.FRONT:
        boxes = largest_below_masthead(boxes, layer.height)
    elif labels.any():
        body = layer.only(~labels)
        reading, _ = read(body, body.rows())
    return replace(reading, pictures=tuple(layer.place(rectangle(box)) for box in boxes))


def _lift_stamps(page: pymupdf.Page, stamps: Layer) -> list[Line]:
    """Takes the stamps off this copy of the page, to show what they were printed over."""
    if stamps.words:
        for annotation in list(page.annots([pymupdf.mupdf.PDF_ANNOT_REDACT])):
            page.delete_annot(annotation)
        for box in stamps.boxes:
            page.add_redact_annot(pymupdf.Rect(*box) * page.derotation_matrix, fill=(), cross_out=False)
        page.apply_redactions(images=0, graphics=0)
    return stamps.stamps()


def _coverage(page: pymupdf.Page, rasters: list[Raster]) -> float:
    return float(sum(raster.rect.get_area() for raster in rasters) / page.rect.get_area())


def _is_scan(page: pymupdf.Page, layer: Layer, rasters: list[Raster]) -> bool:
    """Whether the page is a picture of a page. Typeset text over a background picture is not."""
    if max((_coverage(page, [raster]) for raster in rasters), default=0) < _WHOLE_PAGE:
        return not layer.body_length and any(_is_shrunk_page(page, raster) for raster in rasters)
    if layer.body_length < _SCANT:
        return True
    drawn = [kind for kind, _ in page.get_bboxlog()]
    last_text = max((n for n, kind in enumerate(drawn) if kind == "fill-text"), default=-1)
    return "ignore-text" in drawn or any(kind.startswith("fill-im") for kind in drawn[last_text + 1 :])


def _is_shrunk_page(page: pymupdf.Page, raster: Raster) -> bool:
    """A scan is shrunk to make room for stamps. It keeps the shape of its paper, and is of one colour."""
    has_shape = 0.69 < raster.rect.width / raster.rect.height < 0.79
    return has_shape and _coverage(page, [raster]) > _WHOLE_PAGE / 2 and is_black_on_white(page, raster.box)


def _header(layer: Layer) -> list[str]:
    return [line.text for line in layer.only(layer.boxes[:, 3] < 0.13 * layer.height).stamps()]


def _has_sheet_header(layer: Layer) -> bool:
    return patents.is_sheet_header(_header(layer.only(layer.directions == 0)))


def _may_be_sheet(layer: Layer) -> bool:
    header = _header(layer)
    is_scant = layer.body_length < _SCANT
    return patents.is_sheet_header(header) or (is_scant and any(map(patents.names_patent, header)))


def _turned_back(reading: PageReading, turn: int, kept: int) -> PageReading:
    """With its boxes on the page as displayed, where the first `kept` of its margins already are."""

    def back(box: Box) -> Box:
        for _ in range(turn // 90):
            box = Box(box.y0, round(1 - box.x1, 5), box.y1, round(1 - box.x0, 5))
        return box

    def moved(line: Line) -> Line:
        return replace(line, box=back(line.box), words=tuple(w._replace(box=back(w.box)) for w in line.words))

    return replace(
        reading,
        lines=tuple(map(moved, reading.lines)),
        margins=(*reading.margins[:kept], *map(moved, reading.margins[kept:])),
        pictures=tuple(map(back, reading.pictures)),
        turned=turn,
    )
