# mypy: allow-untyped-calls
"""The page reader, which uses the text layer if that can be trusted, and otherwise OCR.

A page that is not upright is rotated in memory and read again. Its boxes are then rotated back.
"""

import re
from dataclasses import replace

import numpy as np
import pymupdf

from domain.documents.content import Box, Line, OcrName, PageKind, PageReading, ReadMethod
from engines.layout.boxes import as_boxes, enclosing_box
from engines.layout.stamps import looks_like_stamp
from engines.ocr import OcrEngine, load_engine
from engines.ocr.page.hidden_layer import HiddenLayer, is_poor_layer
from engines.ocr.page.ink import Ink, find_ink
from engines.ocr.page.scan import Scan
from engines.ocr.tokens import as_rectangle
from engines.pdf.content.rasters import Raster, find_all_rasters, render_scale
from engines.pdf.content.text_layer import TextLayer
from engines.pdf.document import DamagedPage, detect_damage
from engines.pdf.geometry import padded
from engines.pdf.pages import patents
from engines.pdf.pages.formulas import is_black_on_white
from engines.pdf.pages.scanned import NotUpright, read_scan
from engines.pdf.pages.typeset import read_typeset
from engines.pdf.visibility.annotations import take_off_annotations
from engines.pdf.visibility.fields import prepare_fields
from engines.pdf.visibility.report import with_additions, with_hidden_text_notice
from engines.pdf.visibility.view import PageContent, PageView

# Fewer characters than this between the margins are a stamp or a label, not the page's text.
_MIN_BODY_CHARACTERS = 200
# A raster that covers this share of the page may be a scan of it.
_MIN_SCAN_COVERAGE = 0.6
# Width over height, in a range that includes A4 and US Letter.
_MIN_PAPER_ASPECT_RATIO = 0.69
_MAX_PAPER_ASPECT_RATIO = 0.79
_LABEL_PADDING_POINTS = 5
_PROSE = re.compile(r"\b([a-z]+,? ){2}[a-z]+")


def read_page(document: pymupdf.Document, number: int, ocr: OcrName) -> PageReading:
    """Read a page, counted from 1. A damaged page gives a reading with a `problem`, not an exception."""
    empty = PageReading(number, 612.0, 792.0, PageKind.TEXT, ReadMethod.NONE)
    engine = load_engine(ocr)
    try:
        with detect_damage():
            page = document[number - 1]
            empty = replace(empty, width=page.rect.width, height=page.rect.height)
            additions, fields = take_off_annotations(page, keep_strikeouts=True), prepare_fields(page)
            content = PageContent.of(page, fields, engine)
        empty = replace(empty, watermarks=content.watermarks)
        try:
            reading, view = _read_as_oriented(content, empty, engine, turned=None)
        except NotUpright as orientation:
            with detect_damage():
                _rotate_page(page, orientation)
                content = PageContent.of(page, fields, engine)
            margins = orientation.stamps + orientation.head
            reading, view = _read_as_oriented(content, replace(empty, margins=margins), engine, orientation)
            reading = _rotate_back(reading, orientation.turn, unrotated_margins=len(margins))
    except DamagedPage as damage:
        return replace(empty, problem=f"The page is damaged ({damage}).")
    reading = with_hidden_text_notice(reading, len(view.hidden_words))
    return with_additions(reading, additions, view.hidden_words)


def _read_as_oriented(
    content: PageContent, empty: PageReading, engine: OcrEngine, turned: NotUpright | None
) -> tuple[PageReading, PageView]:
    """Read a page in its present orientation. Return a filled-in copy of `empty`, and the view that was read.

    On the first attempt `turned` is None, and `NotUpright` is raised if the page must be rotated. The caller
    rotates it, and passes that exception as `turned` for the second attempt.
    """
    page = content.text.page
    with detect_damage():
        rasters = find_all_rasters(page) if content.has_images else []
        large = [raster for raster in rasters if raster.is_large]
        is_scan, typeset = turned.is_scan if turned else _is_scan(page, content, large), None
        view = content.view(is_scan, engine)
        layer = view.layer
        if not is_scan and not layer.is_garbled:
            if large and _is_plainly_sheet(layer):
                return _as_sheet(empty, view, large), view
            if not turned and layer.upright_turn and not _has_sheet_header(layer):
                raise NotUpright(layer.upright_turn, is_scan=False)
            typeset = read_typeset(page, empty, view, rasters, engine)
            if typeset and (layer.body_length or large or view.is_all_redacted) and not _may_be_sheet(view):
                return typeset, view
        if layer.is_garbled or not (is_scan or typeset):
            # The layer is garbled or does not match the page, so select none of its words.
            layer = layer.select(layer.directions < 0)
        elif is_scan or not layer.body_length:
            stamped = layer.in_margins & view.printed_words()
            empty = replace(empty, margins=(*empty.margins, *_remove_stamps(page, layer.select(stamped))))
            layer = layer.select(~stamped)
            if stamped.any() and content.watermarks:
                content = PageContent.of(page, content.fields, engine)  # The paints were renumbered.
        picture = content.render_for_ocr()
    ink = find_ink(picture)
    # A hidden layer that is not upright with the page was made by OCR of the page the wrong way up.
    words = [] if turned and layer.upright_turn else layer.words
    hidden = HiddenLayer(words, ink.deskew_boxes(layer.boxes[: len(words)] * render_scale(page)))
    pictures = tuple(layer.to_page_box(raster.box) for raster in large)
    reading = read_scan(empty, _as_scan(ink, engine, hidden), pictures, turned)
    if typeset and _prefers_text_layer(typeset, reading, has_body=bool(layer.body_length)):
        return typeset, view
    reading = _with_prose_from_margins(reading, empty.margins) if typeset and reading.lines else reading
    if reading.kind is PageKind.DRAWING or not pictures or _coverage(page, large) >= _MIN_SCAN_COVERAGE:
        return reading, view
    return _with_pictures(reading, empty, pictures, is_all_read=bool(is_scan or typeset)), view


def _as_scan(ink: Ink, engine: OcrEngine, layer: HiddenLayer) -> Scan:
    if is_poor_layer(layer.words):
        return Scan(ink, engine, HiddenLayer([], as_boxes([])), poor_layer=layer)
    return Scan(ink, engine, layer)


def _with_pictures(
    reading: PageReading, empty: PageReading, pictures: tuple[Box, ...], is_all_read: bool
) -> PageReading:
    """Give a page that OCR read its pictures, unless `is_all_read` says that their words are its text."""
    if not reading.lines:
        # A photograph alone on a page is neither empty nor illegible.
        return replace(empty, method=ReadMethod.TEXT_LAYER, pictures=pictures, notices=reading.notices)
    return reading if is_all_read else replace(reading, pictures=pictures)


def _with_prose_from_margins(reading: PageReading, erased: tuple[Line, ...]) -> PageReading:
    """Move the lines of prose that were `erased` as stamps into the body of a page of outlined type."""
    prose = [line for line in erased if _PROSE.search(line.text) and not looks_like_stamp(line.text)]
    above, below = ([line for line in prose if (line.box.y0 < 0.5) == is_top] for is_top in (True, False))
    margins = tuple(line for line in reading.margins if line not in prose)
    return replace(reading, lines=(*above, *reading.lines, *below), margins=margins)


def _prefers_text_layer(typeset: PageReading, from_ocr: PageReading, has_body: bool) -> bool:
    """Return whether to use the text layer's reading of a page that was also read by OCR.

    `has_body` says whether the layer has text outside the margins. If so, it is used unless OCR found a
    drawing or its own reading is empty. If not, it is used only where the text in the margins is real text
    and not stamps, such as a last line that ran over from the page before.
    """
    if has_body:
        return from_ocr.kind is not PageKind.DRAWING and bool(typeset.lines or typeset.pictures)
    margin_texts = [line.text for line in from_ocr.margins]
    non_stamps = [text for text in margin_texts if not looks_like_stamp(text)]
    if from_ocr.kind is PageKind.DRAWING:
        return any(map(_PROSE.search, non_stamps)) and not any(map(patents.mentions_patent, margin_texts))
    return from_ocr.kind is PageKind.BLANK and bool(non_stamps)


def _rotate_page(page: pymupdf.Page, orientation: NotUpright) -> None:
    """Rotate the page in memory by `orientation.turn` degrees.

    A running head that has already been read is painted out first, because the rotation would turn it
    sideways.
    """
    for line in orientation.head:
        area = pymupdf.Rect(line.box) * pymupdf.Matrix(page.rect.width, page.rect.height)
        page.draw_rect(area * page.derotation_matrix, color=(1, 1, 1), fill=(1, 1, 1), width=3)
    page.set_rotation((page.rotation + orientation.turn) % 360)


def _remove_stamps(page: pymupdf.Page, stamps: TextLayer) -> list[Line]:
    """Erase stamped text, such as a Bates number, from the page in memory, and return it as lines.

    That lets OCR read whatever the stamps covered.
    """
    if stamps.words:
        # Delete the file's own pending redactions, or they would be applied too.
        for annotation in list(page.annots([pymupdf.mupdf.PDF_ANNOT_REDACT])):
            page.delete_annot(annotation)
        for box in stamps.boxes:
            page.add_redact_annot(pymupdf.Rect(*box) * page.derotation_matrix, fill=(), cross_out=False)
        page.apply_redactions(images=0, graphics=0)
    return stamps.stamp_lines()


def _coverage(page: pymupdf.Page, rasters: list[Raster]) -> float:
    """Return the rasters' total area, as a share of the page's."""
    return float(sum(raster.rect.get_area() for raster in rasters) / page.rect.get_area())


def _is_scan(page: pymupdf.Page, content: PageContent, rasters: list[Raster]) -> bool:
    """Return whether a page is a scanned image. A typeset page with a background image is not."""
    if max((_coverage(page, [raster]) for raster in rasters), default=0) < _MIN_SCAN_COVERAGE:
        may_be_shrunk = [it for it in rasters if _coverage(page, [it]) > _MIN_SCAN_COVERAGE / 2]
        return any(not content.body_length and _is_shrunk_page(page, raster) for raster in may_be_shrunk)
    return content.body_length < _MIN_BODY_CHARACTERS or content.has_scan_layer


def _is_shrunk_page(page: pymupdf.Page, raster: Raster) -> bool:
    """Return whether a raster is a scan that was shrunk to make room for stamps.

    Such a scan is black on white, and keeps the proportions of its paper.
    """
    aspect_ratio = raster.rect.width / raster.rect.height
    has_paper_shape = _MIN_PAPER_ASPECT_RATIO < aspect_ratio < _MAX_PAPER_ASPECT_RATIO
    return has_paper_shape and is_black_on_white(page, raster.box)


def _header_texts(layer: TextLayer) -> list[str]:
    in_header = layer.boxes[:, 3] < patents.RUNNING_HEAD_PAGE_SHARE * layer.height
    return [line.text for line in layer.select(in_header).stamp_lines()]


def _has_sheet_header(layer: TextLayer) -> bool:
    return patents.is_sheet_header(_header_texts(layer.select(layer.directions == 0)))


def _is_plainly_sheet(layer: TextLayer) -> bool:
    """Return whether a typeset page has a drawing sheet's header, and no more words than labels."""
    if layer.body_length >= _MIN_BODY_CHARACTERS or not _has_sheet_header(layer):
        return False
    return not _PROSE.search(" ".join(layer.select(~layer.in_margins).words))


def _as_sheet(empty: PageReading, view: PageView, rasters: list[Raster]) -> PageReading:
    """Return a typeset drawing sheet, whose picture is all that is drawn or written between its margins."""
    layer = view.layer
    labels = padded(layer.boxes[~layer.in_margins], _LABEL_PADDING_POINTS)
    box = enclosing_box(np.vstack([as_boxes(it.box for it in rasters), view.content.artwork, labels]))
    margins = (*empty.margins, *layer.select(layer.in_margins).stamp_lines())
    picture = layer.to_page_box(as_rectangle(box))
    return replace(empty, kind=PageKind.DRAWING, pictures=(picture,), margins=margins)


def _may_be_sheet(view: PageView) -> bool:
    """Return whether a typeset page may be one of a patent's drawing sheets."""
    header = _header_texts(view.layer)
    is_pictorial = view.layer.body_length < _MIN_BODY_CHARACTERS and len(view.content.artwork) > 0
    return patents.is_sheet_header(header) or (is_pictorial and any(map(patents.mentions_patent, header)))


def _rotate_back(reading: PageReading, turn: int, unrotated_margins: int) -> PageReading:
    """Map the boxes read from a rotated page back to the page as displayed.

    The first `unrotated_margins` lines of the margins were read before the rotation, and are not moved.
    """

    def rotate_box(box: Box) -> Box:
        for _ in range(turn // 90):
            box = Box(box.y0, round(1 - box.x1, 5), box.y1, round(1 - box.x0, 5))
        return box

    def rotate_line(line: Line) -> Line:
        return replace(
            line, box=rotate_box(line.box), words=tuple(w._replace(box=rotate_box(w.box)) for w in line.words)
        )

    return replace(
        reading,
        lines=tuple(map(rotate_line, reading.lines)),
        margins=(
            *reading.margins[:unrotated_margins],
            *map(rotate_line, reading.margins[unrotated_margins:]),
        ),
        pictures=tuple(map(rotate_box, reading.pictures)),
        turned=turn,
    )
