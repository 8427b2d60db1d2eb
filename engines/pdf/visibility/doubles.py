"""Detection of invisible text that doubles a picture of the same words, or type that is drawn as outlines."""

from difflib import SequenceMatcher

import numpy as np

from engines.layout.boxes import Indices, Mask, enclosing_box
from engines.ocr import OcrEngine, pixels
from engines.pdf.geometry import overlap_areas, padded
from engines.pdf.visibility.drawn_text import DrawnText, skeleton
from engines.pdf.visibility.paints import IMAGES, TEXTS, Kind
from engines.pdf.visibility.selective import Pixels, Region

_PIXELS_PER_POINT = 3
_MIN_INK_CONTRAST = 50
# A line across a word passes this many edges of ink for each letter, or more.
_MIN_EDGES_PER_LETTER = 0.8
_MAX_SHORT_WORD_LETTERS = 2
_MIN_SIMILARITY = 0.7
_SAMPLED_LINES = 4
_MAX_CHECKED_LINES = 60
_MAX_CHECKED_GLYPHS = 50


def find_doubles(text: DrawnText, hidden: Mask, engine: OcrEngine | None) -> Mask:
    """Return a mask of the hidden glyphs whose words the page shows by other means.

    There must be ink where each word is. With an `engine`, OCR must also find the same words in that ink.
    """
    paints, doubles = text.paints, np.zeros(len(hidden), dtype=bool)
    pictures = paints.boxes[paints.are(*IMAGES, Kind.FILL, Kind.STROKE)]
    if not hidden.any() or not overlap_areas(pictures, enclosing_box(text.cores[hidden])).any():
        return doubles
    region = Region.around(text.page, text.cores[hidden], _PIXELS_PER_POINT)
    picture = region.render(paints, ~paints.are(*TEXTS), grey=True)
    lines = []
    for line in _split(np.flatnonzero(hidden), text.line_numbers):
        words = _split(line, text.word_numbers)
        crops = [region.crop(picture, enclosing_box(text.cores[word])) for word in words]
        inked = [_has_letters(crop, len(word)) for word, crop in zip(words, crops, strict=True)]
        if any(inked):
            # A point or a dash has too little ink to judge.
            kept = [
                word
                for word, crop, has_ink in zip(words, crops, inked, strict=True)
                if has_ink
                or (len(word) <= _MAX_SHORT_WORD_LETTERS and crop.max(initial=0) > _MIN_INK_CONTRAST)
            ]
            lines.append(np.concatenate(kept))
    for line in _agreeing(text, lines, region, picture, engine) if engine else lines:
        doubles[line] = True
    return doubles


def _split(glyphs: Indices, numbers: Indices) -> list[Indices]:
    return np.split(glyphs, np.flatnonzero(np.diff(numbers[glyphs])) + 1)


def _has_letters(crop: Pixels, count: int) -> bool:
    """Return whether the picture of a word's box has enough marks in it to be `count` letters."""
    if not crop.size or int(crop.max()) - int(crop.min()) < _MIN_INK_CONTRAST:
        return False
    is_ink = crop < (int(crop.max()) + int(crop.min())) / 2
    edges = max(np.diff(is_ink, axis=axis).sum(axis=axis).max() for axis in (0, 1))
    return bool(edges >= max(_MIN_EDGES_PER_LETTER * count, 2))


def _agreeing(
    text: DrawnText, lines: list[Indices], region: Region, picture: Pixels, engine: OcrEngine
) -> list[Indices]:
    """Return the lines that OCR does not contradict. If a sample of them agrees, all are believed."""

    def agrees(line: Indices) -> bool:
        line = line[:_MAX_CHECKED_GLYPHS]
        stated = skeleton("".join(text.glyphs[n].text for n in line))
        crop = region.crop(picture, enclosing_box(padded(text.cores[line], 2, 1)))
        # The engine may not know another script.
        if not stated.isascii() or not stated or not crop.size:
            return True
        crop = np.rot90(crop, text.lines[text.line_numbers[line[0]]].turn)
        read = engine.read_line(
            pixels.padded(np.ascontiguousarray(crop if np.median(crop) > 110 else ~crop), 0, 12)
        )
        return SequenceMatcher(None, stated, skeleton(read.text)).ratio() >= _MIN_SIMILARITY

    longest = sorted(lines, key=len, reverse=True)[:_MAX_CHECKED_LINES]
    if all(map(agrees, longest[:_SAMPLED_LINES])):
        return lines
    agreeing = list(filter(agrees, longest))
    unchecked = sorted(lines, key=len, reverse=True)[_MAX_CHECKED_LINES:]
    return agreeing + unchecked if 2 * len(agreeing) > len(longest) else agreeing
