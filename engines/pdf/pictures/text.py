# mypy: allow-untyped-calls
"""The words that go with each of a page's pictures: its caption, and those set in it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import pairwise

import numpy as np
import pymupdf

from domain.content import Box, Line, PageKind, PageReading, ReadMethod
from engines.formats.captions import starts_caption
from engines.layout.boxes import Boxes, Numbers, as_boxes, as_fractions, centred_in, heights, widths
from engines.ocr.tokens import Rectangle
from engines.pdf.content.paths import displayed, read_drawings
from engines.pdf.content.rasters import find_all_rasters
from engines.pdf.content.text_layer import UNMAPPED, Layer, read_layer
from engines.pdf.geometry import overlaps, sizes
from engines.pdf.pictures.captions import find_captions

_WHOLE_PAGE = 0.6
_LARGEST_LETTER = 24


@dataclass(frozen=True)
class Wording:
    caption: str | None = None
    lines: tuple[Line, ...] | None = None
    """On the picture once it is turned. None unless the text layer holds all of them."""
    turn: int = 0
    is_lettered: bool = False
    """Whether any of the text layer lies on it."""


def find_wording(page: pymupdf.Page, reading: PageReading) -> list[Wording]:
    if reading.kind is PageKind.DRAWING:
        return [Wording()] * len(reading.pictures)
    rasters = as_boxes(raster.box for raster in find_all_rasters(page))
    is_scan = (sizes(rasters) > _WHOLE_PAGE * page.rect.get_area()).any()
    if is_scan or reading.method is not ReadMethod.TEXT_LAYER:
        lines = [part for line in reading.lines for part in _parted(_turned(line, reading.turned))]
        return [
            Wording(caption, turn=reading.turned) for caption in _captions(reading, lines, reading.turned)
        ]
    return _from_layer(page, reading, rasters)


def _from_layer(page: pymupdf.Page, reading: PageReading, rasters: Boxes) -> list[Wording]:
    layer = read_layer(page)
    areas = as_boxes(reading.pictures) * np.tile([layer.width, layer.height], 2)
    owned = [layer.only(centred_in(layer.boxes, area)) for area in areas]

    @cache
    def captions(turn: int) -> list[str | None]:
        upright = layer.only(layer.directions == -turn // 90 % 4)
        return _captions(reading, [_turned(line, turn) for line in upright.phrases(layer.place)], turn)

    turns = [
        reading.turned if caption else _own_turn(words, reading.turned)
        for words, caption in zip(owned, captions(reading.turned), strict=True)
    ]
    pictured = (
        np.vstack([rasters, _outlined_letters(page)]) if any(words.glyphs for words in owned) else rasters
    )
    return [
        Wording(captions(turn)[n], _lines(words, area, turn, pictured), turn, bool(words.glyphs))
        for n, (words, area, turn) in enumerate(zip(owned, areas, turns, strict=True))
    ]


def _own_turn(words: Layer, page_turn: int) -> int:
    """A wide figure may lie on its side on an upright page. The title of one axis does not show that."""
    is_agreed = len(words.runs) >= 3 and len(set(words.directions)) == 1
    return words.turned if is_agreed else page_turn


def _lines(words: Layer, area: Numbers, turn: int, pictured: Boxes) -> tuple[Line, ...] | None:
    """None if there may be more words in `pictured`, where only OCR can read them."""
    if not words.glyphs or (overlaps(pictured, area) > 0).any() or UNMAPPED.search("".join(words.words)):
        return None

    def place(box: Rectangle) -> Box:
        return as_fractions(box - np.tile(area[:2], 2), *(area[2:] - area[:2]))

    lines = (_turned(line, turn) for line in words.phrases(place))
    return tuple(sorted(lines, key=lambda line: (round(line.box.y0, 2), line.box.x0)))


def _outlined_letters(page: pymupdf.Page) -> Boxes:
    """Small filled paths with more corners than an arrowhead or a dot has."""
    filled = (it["rect"] for it in read_drawings(page) if it["type"] == "f" and len(it["items"]) > 9)
    boxes = displayed(page, as_boxes(filled))
    return boxes[np.minimum(widths(boxes), heights(boxes)) < _LARGEST_LETTER]


def _captions(reading: PageReading, lines: Sequence[Line], turn: int) -> list[str | None]:
    """`lines` have been turned already."""
    if reading.kind is PageKind.FRONT:
        return [None] * len(reading.pictures)
    width, height = (reading.height, reading.width) if turn % 180 else (reading.width, reading.height)

    def in_points(box: Box) -> Box:
        return Box(box.x0 * width, box.y0 * height, box.x1 * width, box.y1 * height)

    pictures = [in_points(_turned_box(box, turn)) for box in reading.pictures]
    return find_captions(pictures, [replace(line, box=in_points(line.box), words=()) for line in lines])


def _parted(line: Line) -> list[Line]:
    """Captions that stand abreast on a scan are read as one line. Each gets its share of the width."""
    text, (x0, y0, x1, y1) = line.text, line.box
    starts = [word.start() for word in re.finditer(r"\S+", text) if starts_caption(text[word.start() :])]
    if len(starts) < 2 or starts[0]:
        return [line]
    step = (x1 - x0) / len(text)
    return [
        replace(line, text=text[start:end].strip(), box=Box(x0 + start * step, y0, x0 + end * step, y1))
        for start, end in pairwise([*starts, len(text)])
    ]


def _turned(line: Line, turn: int) -> Line:
    words = tuple(word._replace(box=_turned_box(word.box, turn)) for word in line.words)
    return replace(line, box=_turned_box(line.box, turn), words=words)


def _turned_box(box: Box, turn: int) -> Box:
    for _ in range(turn // 90):
        box = Box(round(1 - box.y1, 5), box.x0, round(1 - box.y0, 5), box.x1)
    return box
