# mypy: allow-untyped-calls
"""The text that goes with each of a page's pictures: its caption, and the words inside it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import pairwise

import numpy as np
import pymupdf

from domain.documents.content import Box, Line, PageKind, PageReading, ReadMethod
from engines.formats.captions import starts_caption
from engines.layout.boxes import Boxes, Numbers, as_boxes, as_fractions, centred_in, heights, widths
from engines.ocr.tokens import Rectangle
from engines.pdf.content.paths import read_drawings, to_displayed
from engines.pdf.content.rasters import find_all_rasters
from engines.pdf.content.text_layer import UNMAPPED, TextLayer
from engines.pdf.geometry import areas, overlap_areas
from engines.pdf.pictures.captions import find_captions
from engines.pdf.visibility.fields import prepare_fields
from engines.pdf.visibility.marks import insert_marks
from engines.pdf.visibility.view import PageContent

# A raster that covers this share of the page is a scan of it.
_MIN_SCAN_COVERAGE = 0.6
_MAX_OUTLINED_LETTER_POINTS = 24
# An arrowhead or a dot has no more segments than this.
_MAX_SIMPLE_SHAPE_SEGMENTS = 9


@dataclass(frozen=True)
class PictureText:
    """A picture's caption, the words inside it, and its orientation."""

    caption: str | None = None
    lines: tuple[Line, ...] | None = None
    """The lines of text inside the picture, with boxes in fractions of the picture once it is upright.

    It is None if the picture needs OCR, because the text layer may not have all its words.
    """
    turn: int = 0
    """The clockwise turn, in degrees, that makes the picture upright."""
    has_layer_text: bool = False
    """Whether any word of the text layer lies on the picture."""


def find_picture_texts(page: pymupdf.Page, reading: PageReading) -> list[PictureText]:
    """Return the text for each box in `reading.pictures`, in the same order."""
    if reading.kind is PageKind.DRAWING:
        return [PictureText()] * len(reading.pictures)
    rasters = as_boxes(raster.box for raster in find_all_rasters(page))
    is_scan = (areas(rasters) > _MIN_SCAN_COVERAGE * page.rect.get_area()).any()
    if is_scan or reading.method is not ReadMethod.TEXT_LAYER:
        lines = [
            part for line in reading.lines for part in _split_captions(_rotate_line(line, reading.turned))
        ]
        return [
            PictureText(caption, turn=reading.turned)
            for caption in _find_captions_when_turned(reading, lines, reading.turned)
        ]
    return _find_in_layer(page, reading, rasters)


def _find_in_layer(page: pymupdf.Page, reading: PageReading, rasters: Boxes) -> list[PictureText]:
    view = PageContent.of(page, prepare_fields(page), engine=None).view(is_scan=False, engine=None)
    layer = insert_marks(view.layer, [mark for mark in view.find_marks(view.layer, None) if mark.is_certain])
    boxes = as_boxes(reading.pictures) * np.tile([layer.width, layer.height], 2)
    inside = [layer.select(centred_in(layer.boxes, region)) for region in boxes]

    @cache
    def captions(turn: int) -> list[str | None]:
        upright = layer.select(layer.directions == -turn // 90 % 4)
        lines = [_rotate_line(line, turn) for line in upright.phrase_lines(layer.to_page_box)]
        return _find_captions_when_turned(reading, lines, turn)

    turns = [
        reading.turned if caption else _picture_turn(words, reading.turned)
        for words, caption in zip(inside, captions(reading.turned), strict=True)
    ]
    needs_ocr = (
        np.vstack([rasters, _find_outlined_letters(page)])
        if any(words.glyphs for words in inside)
        else rasters
    )
    return [
        PictureText(
            captions(turn)[n], _lines_inside(words, region, turn, needs_ocr), turn, bool(words.glyphs)
        )
        for n, (words, region, turn) in enumerate(zip(inside, boxes, turns, strict=True))
    ]


def _picture_turn(words: TextLayer, page_turn: int) -> int:
    """Return the clockwise rotation, in degrees, that makes a picture upright.

    A wide figure may lie sideways on an upright page, so its own text decides if it has three or more runs
    and all have one direction. Otherwise, as with one rotated axis title, the result is `page_turn`.
    """
    has_one_direction = len(words.runs) >= 3 and len(set(words.directions)) == 1
    return words.upright_turn if has_one_direction else page_turn


def _lines_inside(words: TextLayer, region: Numbers, turn: int, needs_ocr: Boxes) -> tuple[Line, ...] | None:
    """Return the text layer's lines in a picture, or None if the picture must be read by OCR.

    `needs_ocr` has the boxes of rasters and outlined letters, which may hold words that the layer lacks.
    """
    if (
        not words.glyphs
        or (overlap_areas(needs_ocr, region) > 0).any()
        or UNMAPPED.search("".join(words.words))
    ):
        return None

    def place(box: Rectangle) -> Box:
        return as_fractions(box - np.tile(region[:2], 2), *(region[2:] - region[:2]))

    lines = (_rotate_line(line, turn) for line in words.phrase_lines(place))
    return tuple(sorted(lines, key=lambda line: (round(line.box.y0, 2), line.box.x0)))


def _find_outlined_letters(page: pymupdf.Page) -> Boxes:
    """Return the boxes of small, intricate filled paths, which may be text converted to outlines."""
    filled = (
        it["rect"]
        for it in read_drawings(page)
        if it["type"] == "f" and len(it["items"]) > _MAX_SIMPLE_SHAPE_SEGMENTS
    )
    boxes = to_displayed(page, as_boxes(filled))
    return boxes[np.minimum(widths(boxes), heights(boxes)) < _MAX_OUTLINED_LETTER_POINTS]


def _find_captions_when_turned(reading: PageReading, lines: Sequence[Line], turn: int) -> list[str | None]:
    """Return each picture's caption, with the page rotated by `turn`. `lines` must be rotated already."""
    if reading.kind is PageKind.FRONT:
        return [None] * len(reading.pictures)
    width, height = (reading.height, reading.width) if turn % 180 else (reading.width, reading.height)

    def in_points(box: Box) -> Box:
        return Box(box.x0 * width, box.y0 * height, box.x1 * width, box.y1 * height)

    pictures = [in_points(_rotate_box(box, turn)) for box in reading.pictures]
    return find_captions(pictures, [replace(line, box=in_points(line.box), words=()) for line in lines])


def _split_captions(line: Line) -> list[Line]:
    """Split a line that has several captions side by side, and divide its width among them.

    OCR reads such captions as one line.
    """
    text, (x0, y0, x1, y1) = line.text, line.box
    starts = [word.start() for word in re.finditer(r"\S+", text) if starts_caption(text[word.start() :])]
    if len(starts) < 2 or starts[0]:
        return [line]
    step = (x1 - x0) / len(text)
    return [
        replace(line, text=text[start:end].strip(), box=Box(x0 + start * step, y0, x0 + end * step, y1))
        for start, end in pairwise([*starts, len(text)])
    ]


def _rotate_line(line: Line, turn: int) -> Line:
    words = tuple(word._replace(box=_rotate_box(word.box, turn)) for word in line.words)
    return replace(line, box=_rotate_box(line.box, turn), words=words)


def _rotate_box(box: Box, turn: int) -> Box:
    """Rotate a box, given in fractions of the page, clockwise by `turn` degrees."""
    for _ in range(turn // 90):
        box = Box(round(1 - box.y1, 5), box.x0, round(1 - box.y0, 5), box.x1)
    return box
