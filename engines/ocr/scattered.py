"""OCR of text that is not set in lines, such as a drawing's labels or a form, using the text detector."""

import re
from collections.abc import Sequence
from functools import partial

import numpy as np

from domain.documents.content import Line
from engines.layout.boxes import Boxes, Numbers, as_boxes, as_fractions, heights, widths
from engines.layout.order import Pieces, reading_order
from engines.ocr import OcrEngine, Reading
from engines.ocr.pixels import Grey, crop
from engines.ocr.tokens import BoxConverter, Row, Token, as_lines, as_rectangle

_MIN_CONFIDENCE = 0.6
_MAX_ORIENTATION_SAMPLES = 6
# A run that is this many times as tall as it is wide may be vertical text.
_MIN_VERTICAL_ASPECT_RATIO = 1.6
_CJK_WORD = re.compile(r"[\u3040-\u9fff]{2}|[图図]")
_LONE_CJK_CHARACTER = re.compile(r"[\u3040-\u9fff]\W*")


def read_scattered(
    picture: Grey, engine: OcrEngine, place: BoxConverter | None = None, marks: Sequence[Token] = ()
) -> list[Line]:
    """Find and recognise the text in a picture, and return one line for each legible run of text.

    The picture may be sideways or upside down. The lines are in the order in which they would be read if it
    were upright. `place` converts each pixel box to the box that is returned. By default, boxes are returned
    as fractions of the picture. `marks`, such as redactions, are put among the lines as they are.
    """
    boxes = engine.find_text(picture)
    if not len(boxes) and not marks:
        return []
    patches = [crop(picture, box) for box in boxes]
    turns = _detect_quarter_turns(patches, engine)
    readings = [_read_run(np.rot90(patch, turns), engine) for patch in patches]
    height, width = picture.shape
    runs = [
        _split_into_words(reading, box, turns) if _is_legible(reading) else []
        for reading, box in zip(readings, boxes, strict=True)
    ]
    runs += [[mark] for mark in marks]
    boxes = np.vstack([boxes, as_boxes(mark.box for mark in marks)])
    rows = [runs[n] for n in _order_when_upright(boxes, width, height, turns) if runs[n]]
    return without_stray_cjk(as_lines(rows, place or partial(as_fractions, width=width, height=height)))


def without_stray_cjk(lines: list[Line]) -> list[Line]:
    """Drop each line that is a single Chinese or Japanese character, unless the text is in that script.

    Parts of a drawing are easily misread as 中 or 十. All lines are kept if any of them has two such
    characters in a row, or the character for "figure" (图 or 図).
    """
    if any(_CJK_WORD.search(line.text) for line in lines):
        return lines
    return [line for line in lines if not _LONE_CJK_CHARACTER.fullmatch(line.text)]


def _is_legible(reading: Reading) -> bool:
    return reading.confidence >= _MIN_CONFIDENCE and any(map(str.isalnum, reading.text))


def _split_into_words(reading: Reading, box: Numbers, turns: int) -> Row:
    """Split a recognised run of text into words, and share its box among them by their lengths.

    If the run is perpendicular to the picture's other text, each word gets the whole box.
    """
    axis, length = turns % 2, len(reading.text)
    start, end = box[axis::2] if turns < 2 else box[axis::2][::-1]
    is_along = abs(end - start) >= np.ptp(box[1 - axis :: 2])
    words = []
    for word in re.finditer(r"\S+", reading.text):
        part = box.copy()
        if is_along:
            part[axis::2] = sorted(start + (end - start) * offset / length for offset in word.span())
        words.append(Token(word[0], as_rectangle(part), reading.confidence))
    return words


def _detect_quarter_turns(patches: list[Grey], engine: OcrEngine) -> int:
    """Return the anticlockwise quarter turns that make the text upright.

    Only the longest runs vote, because a short one is ambiguous: an inverted 6 reads as a 9.
    """
    # Upright has a head start, so that weak evidence turns nothing.
    votes = [0.2, 0.0, 0.0, 0.0]
    for patch in sorted(patches, key=lambda patch: min(patch.shape) / max(patch.shape))[
        :_MAX_ORIENTATION_SAMPLES
    ]:
        for turns in (0, 2) if patch.shape[1] >= patch.shape[0] else (3, 1):
            turned = np.rot90(patch, turns)
            reading = engine.read_line(turned[:, : 6 * turned.shape[0]])
            votes[turns] += reading.confidence**4 * min(len(reading.text), 6) / 6
    return votes.index(max(votes))


def _read_run(patch: Grey, engine: OcrEngine) -> Reading:
    """Recognise a picture of one run of text.

    A tall picture is also tried sideways, both ways, and the most confident reading is returned.
    """
    height, width = patch.shape
    reading = engine.read_line(patch)
    if height < _MIN_VERTICAL_ASPECT_RATIO * width:
        return reading
    # A tall run is either one narrow character or a vertical label.
    turned = [engine.read_line(np.rot90(patch, turns)) for turns in (3, 1)]
    return max([reading, *(other for other in turned if len(other.text) > 1)], key=lambda r: r.confidence)


def _order_when_upright(boxes: Boxes, width: int, height: int, turns: int) -> list[int]:
    """Return the indexes of the boxes in reading order, after `turns` anticlockwise quarter turns."""
    for _ in range(turns):
        boxes = np.column_stack([boxes[:, 1], width - boxes[:, 2], boxes[:, 3], width - boxes[:, 0]])
        width, height = height, width
    return in_reading_order(boxes, width)


def in_reading_order(boxes: Boxes, width: int) -> list[int]:
    """Return the indexes of the boxes of text in an upright picture, in reading order."""
    x_height = float(np.median(np.minimum(heights(boxes), widths(boxes)))) / 2
    # Boxes of equal height keep a vertical label from joining several rows into one.
    uniform = boxes.copy()
    uniform[:, 1] = (boxes[:, 1] + boxes[:, 3] - x_height) / 2
    uniform[:, 3] = uniform[:, 1] + 2 * x_height
    # Every number in a drawing matters. With no text to look at, none can be dropped as a line number.
    return [
        int(n) for row in reading_order(Pieces(uniform, x_height, width), lambda _: "").lines for n in row
    ]
