# mypy: allow-untyped-calls
"""Reading of a watermark whose letters are drawn as outlines, as word processors export theirs."""

import cv2
import numpy as np

from engines.layout.boxes import Mask, enclosing_box
from engines.ocr import OcrEngine
from engines.ocr.pixels import padded
from engines.pdf.visibility.drawn_text import DrawnText
from engines.pdf.visibility.paints import Kind
from engines.pdf.visibility.selective import Pixels, Region
from engines.pdf.visibility.watermarks import are_pale, is_status

_MIN_LETTER_POINTS = 12
_MIN_LENGTH_PAGE_SHARE = 0.3
_MAX_SHAPES = 120
_MAX_SHADES = 2
_MIN_LETTERS = 4
_MIN_ASPECT_RATIO = 2
_SIDE_PIXELS = 700
_MIN_CONFIDENCE = 0.8


def read_outlined_watermarks(text: DrawnText, engine: OcrEngine) -> tuple[Mask, list[str]]:
    """Return a mask of the paints that spell a legend or a word such as DRAFT, and what they spell."""
    paints = text.paints
    candidates = paints.are(Kind.FILL) & are_pale(paints) & ~paints.indirect
    candidates &= (paints.boxes[:, 2:] - paints.boxes[:, :2]).max(axis=1) > _MIN_LETTER_POINTS
    found, texts = np.zeros(len(candidates), dtype=bool), []
    shades = np.nan_to_num(np.column_stack([paints.colours, paints.alphas])).round(2)
    distinct, counts = np.unique(shades[candidates], axis=0, return_counts=True)
    for shade in distinct[np.argsort(-counts)][:_MAX_SHADES]:
        chosen = candidates & (shades == shade).all(axis=1)
        box = enclosing_box(paints.boxes[chosen])
        length = float((box[2:] - box[:2]).max())
        if chosen.sum() > _MAX_SHAPES or length < _MIN_LENGTH_PAGE_SHARE * text.page.rect.width:
            continue
        picture = Region.around(text.page, box[None], _SIDE_PIXELS / length).render(paints, chosen, grey=True)
        if words := _read(picture, engine):
            found |= chosen
            texts.append(words)
    return found, texts


def _read(picture: Pixels, engine: OcrEngine) -> str | None:
    """Return the text of a picture of one line at any angle, if it is what a watermark says."""
    ink = (picture < (int(picture.min()) + 255) / 2).view(np.uint8)
    if cv2.connectedComponents(ink)[0] <= _MIN_LETTERS:
        return None
    centre, (width, height), angle = cv2.minAreaRect(cv2.findNonZero(ink))
    if width < height:
        width, height, angle = height, width, angle + 90
    if width < _MIN_ASPECT_RATIO * height or height < 4:
        return None
    turn = cv2.getRotationMatrix2D(centre, (angle + 90) % 180 - 90, 1)
    turn[:, 2] += np.array([width + 8, height + 8]) / 2 - centre
    level = np.asarray(
        255 - cv2.warpAffine(ink * np.uint8(255), turn, (int(width) + 8, int(height) + 8)), np.uint8
    )
    reading = engine.read_line(padded(level, 0, 12))
    return reading.text if reading.confidence > _MIN_CONFIDENCE and is_status(reading.text) else None
