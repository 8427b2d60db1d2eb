"""Reads writing that keeps to no lines: the labels of a drawing, a form, a page scanned sideways."""

import re
from functools import partial

import numpy as np

from domain.documents.content import Line
from engines.layout.boxes import Boxes, Numbers, as_fractions, heights, widths
from engines.layout.order import Pieces, reading_order
from engines.ocr import OcrEngine, Reading
from engines.ocr.pixels import Grey, crop
from engines.ocr.tokens import Placing, Row, Token, as_lines, rectangle

_LEAST_CONFIDENCE = 0.6
_SAMPLES = 6
_CHINESE_WORD = re.compile(r"[\u3040-\u9fff]{2}|[图図]")
_CHINESE_SIGN = re.compile(r"[\u3040-\u9fff]\W*")


def read_scattered(image: Grey, engine: OcrEngine, place: Placing | None = None) -> list[Line]:
    """Every legible run of writing, in the order in which it is read once the image is upright."""
    boxes = engine.find_text(image)
    if not len(boxes):
        return []
    patches = [crop(image, box) for box in boxes]
    turns = _turns_to_upright(patches, engine)
    readings = [_read(np.rot90(patch, turns), engine) for patch in patches]
    height, width = image.shape
    rows = [
        _words(readings[n], boxes[n], turns)
        for n in _order(boxes, width, height, turns)
        if readings[n].confidence >= _LEAST_CONFIDENCE and any(c.isalnum() for c in readings[n].text)
    ]
    return without_stray_signs(as_lines(rows, place or partial(as_fractions, width=width, height=height)))


def without_stray_signs(lines: list[Line]) -> list[Line]:
    """Where nothing else is Chinese or Japanese, a lone 中 or 十 is a part of the drawing."""
    if any(_CHINESE_WORD.search(line.text) for line in lines):
        return lines
    return [line for line in lines if not _CHINESE_SIGN.fullmatch(line.text)]


def _words(reading: Reading, box: Numbers, turns: int) -> Row:
    """Each word has its share of the box, or all of it if the run stands across the other writing."""
    axis, length = turns % 2, len(reading.text)
    start, end = box[axis::2] if turns < 2 else box[axis::2][::-1]
    is_along = abs(end - start) >= np.ptp(box[1 - axis :: 2])
    words = []
    for word in re.finditer(r"\S+", reading.text):
        part = box.copy()
        if is_along:
            part[axis::2] = sorted(start + (end - start) * offset / length for offset in word.span())
        words.append(Token(word[0], rectangle(part), reading.confidence))
    return words


def _turns_to_upright(patches: list[Grey], engine: OcrEngine) -> int:
    """Quarter turns anticlockwise, by a vote of the longest runs: a lone 6 reads as well as a 9."""
    votes = [0.2, 0.0, 0.0, 0.0]
    for patch in sorted(patches, key=lambda patch: min(patch.shape) / max(patch.shape))[:_SAMPLES]:
        for turns in (0, 2) if patch.shape[1] >= patch.shape[0] else (3, 1):
            turned = np.rot90(patch, turns)
            reading = engine.read_line(turned[:, : 6 * turned.shape[0]])
            votes[turns] += reading.confidence**4 * min(len(reading.text), 6) / 6
    return votes.index(max(votes))


def _read(patch: Grey, engine: OcrEngine) -> Reading:
    height, width = patch.shape
    reading = engine.read_line(patch)
    if height < 1.6 * width:
        return reading
    # Either one narrow character, or a label that runs along an upright line.
    turned = [engine.read_line(np.rot90(patch, turns)) for turns in (3, 1)]
    return max([reading, *(other for other in turned if len(other.text) > 1)], key=lambda r: r.confidence)


def _order(boxes: Boxes, width: int, height: int, turns: int) -> list[int]:
    for _ in range(turns):
        boxes = np.column_stack([boxes[:, 1], width - boxes[:, 2], boxes[:, 3], width - boxes[:, 0]])
        width, height = height, width
    return in_reading_order(boxes, width)


def in_reading_order(boxes: Boxes, width: int) -> list[int]:
    """The positions of runs of writing in an upright image."""
    unit = float(np.median(np.minimum(heights(boxes), widths(boxes)))) / 2
    level = boxes.copy()
    level[:, 1] = (boxes[:, 1] + boxes[:, 3] - unit) / 2
    level[:, 3] = level[:, 1] + 2 * unit
    # In a drawing every number matters, so none is offered as a line number.
    return [int(n) for row in reading_order(Pieces(level, unit, width), lambda _: "").lines for n in row]
