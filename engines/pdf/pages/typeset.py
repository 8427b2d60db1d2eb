# mypy: allow-untyped-calls
"""The reader of typeset (born-digital) pages, which takes their words from the text layer."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pymupdf

from domain.documents.content import REDACTION_MARK, PageKind, PageReading, ReadMethod
from engines.layout.boxes import Boxes, Mask, as_boxes, heights, widths
from engines.ocr import OcrEngine
from engines.ocr.tokens import Row, as_lines, as_rectangle
from engines.pdf.content.paths import MAX_RULE_THICKNESS_POINTS, Drawing, read_drawings, to_displayed
from engines.pdf.content.rasters import Raster
from engines.pdf.content.rules import find_rules, find_strikeout_annotations, mark_struck_glyphs
from engines.pdf.content.text_layer import TextLayer
from engines.pdf.figures.front_page import largest_below_masthead
from engines.pdf.figures.typeset import find_typeset_figures
from engines.pdf.geometry import areas, overlap_areas, padded
from engines.pdf.pages import layer_checks, patents
from engines.pdf.pages.formulas import place_formulas
from engines.pdf.pages.right_to_left import in_logical_order
from engines.pdf.pages.signs import correct_signs
from engines.pdf.pages.tables import find_shading, format_tables
from engines.pdf.visibility.check_boxes import separate_box_characters
from engines.pdf.visibility.marks import Mark, attach_punctuation, insert_marks
from engines.pdf.visibility.report import with_redaction_notice
from engines.pdf.visibility.view import PageView

_MIN_COVERED_SHARE = 0.85


def read_typeset(
    page: pymupdf.Page, empty: PageReading, view: PageView, rasters: list[Raster], engine: OcrEngine
) -> PageReading | None:
    """Read a page from its text layer, and find its figures.

    Return None if the layer's text is not what the page shows.
    """
    layer = separate_box_characters(correct_signs(page, view.layer))
    drawings = read_drawings(page)
    marks = view.find_marks(layer, engine)
    drawn, pictured = _without_marks(page, drawings, rasters, marks, view)
    if not all(mark.is_certain for mark in marks):
        # A drawing may have black boxes and small squares of its own.
        figures, _ = find_typeset_figures(page, layer, pictured, drawn)
        marks = [mark for mark in marks if mark.is_certain or not _is_in_any(mark, figures)]
        drawn, pictured = _without_marks(page, drawings, rasters, marks, view)
    layer = insert_marks(layer, marks)
    if view.hidden.any():
        attach_punctuation(layer)
    reading = _read_words(page, empty, layer, pictured, drawn, engine)
    return reading and with_redaction_notice(reading, sum(mark.text == REDACTION_MARK for mark in marks))


def _read_words(
    page: pymupdf.Page,
    empty: PageReading,
    layer: TextLayer,
    rasters: list[Raster],
    drawings: list[Drawing],
    engine: OcrEngine,
) -> PageReading | None:
    rules, shading = find_rules(page, drawings), find_shading(page, drawings)
    mark_struck_glyphs(layer, rules, find_strikeout_annotations(page))

    def read(words: TextLayer, order: tuple[list[Row], list[Row]]) -> tuple[PageReading, list[Raster]]:
        rows, pictures = place_formulas(page, layer_checks.repair_unmapped(page, order[0], engine), rasters)
        rows = in_logical_order(format_tables(rows, rules, words.x_height, shading))
        lines = as_lines(rows, words.to_page_box)
        reading = replace(empty, method=ReadMethod.TEXT_LAYER)
        return patents.with_lines(reading, lines, as_lines(order[1], words.to_page_box)), pictures

    order = layer.rows()
    if layer_checks.has_wrong_characters(page, order[0], engine):
        return None
    reading, pictures = read(layer, order)
    if patents.is_specification(reading):
        return replace(reading, pictures=tuple(layer.to_page_box(it.box) for it in pictures if it.is_large))
    boxes, labels = find_typeset_figures(page, layer, pictures, drawings)
    if reading.kind is PageKind.FRONT:
        boxes = largest_below_masthead(boxes, layer.height)
    elif labels.any():
        body = layer.select(~labels)
        reading, _ = read(body, body.rows())
    return replace(reading, pictures=tuple(layer.to_page_box(as_rectangle(box)) for box in boxes))


def _is_in_any(mark: Mark, figures: Boxes) -> bool:
    return bool((overlap_areas(padded(figures, 2), mark.box) > 0).any())


def _lie_in(boxes: Boxes, shapes: Boxes) -> Mask:
    """Return a mask of the boxes that the shapes cover, one shape alone or several together."""
    covered = sum((overlap_areas(boxes, shape) for shape in shapes), np.zeros(len(boxes)))
    return np.asarray(covered > _MIN_COVERED_SHARE * areas(boxes))


def _without_marks(
    page: pymupdf.Page, drawings: list[Drawing], rasters: list[Raster], marks: Sequence[Mark], view: PageView
) -> tuple[list[Drawing], list[Raster]]:
    """Return the drawings and rasters but for those that are marks, or that only hide words."""
    if not marks and not view.hidden.any():
        return drawings, rasters
    paths = to_displayed(page, as_boxes(drawing.get("rect") or page.rect for drawing in drawings))
    images = as_boxes(raster.box for raster in rasters)
    shapes = padded(np.unique(as_boxes(mark.shape for mark in marks), axis=0), 3)
    # The rules of a cell that is blacked out stay, but the sides of a check box go.
    is_rule = np.minimum(widths(paths), heights(paths)) <= MAX_RULE_THICKNESS_POINTS
    squares = padded(as_boxes(mark.shape for mark in marks if mark.text != REDACTION_MARK), 1.5)
    is_marks_path = np.where(is_rule, _lie_in(padded(paths, 0.1), squares), _lie_in(paths, shapes))
    is_marks_image = _lie_in(images, shapes) | view.are_blank_patches(images)
    return (
        [
            it
            for it, gone in zip(drawings, is_marks_path, strict=True)
            if not gone or it["type"] in ("clip", "group")
        ],
        [it for it, gone in zip(rasters, is_marks_image, strict=True) if not gone],
    )
