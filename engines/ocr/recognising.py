"""Reads one row of a scan's ink by OCR."""

import re
from dataclasses import replace

import numpy as np

from engines.layout.boxes import Boxes, Indices, Numbers, heights, hull, middles
from engines.ocr import OcrEngine, Reading
from engines.ocr.ink import Ink
from engines.ocr.pixels import Grey, crop
from engines.ocr.tokens import Row, confidence_of, is_unspaced, text_of
from engines.ocr.words import as_words, glyphs_of

# At 70% of its width a line of Latin print reads the same, in three quarters of the time.
_SQUEEZE = 0.7
# The least width that a letter needs, as a share of the line's height.
_LETTER_ROOM = 0.3
_HEADROOM = 0.12
# In small letters. The recogniser takes as long over white paper as over print.
_WIDEST_SPACE = 0.9
_DOUBTFUL = 0.93
_NOISE = 0.5
# What squeezing does to worn print: "1l" for "11", "frst" for "first", and a speck read as an accent.
_SQUEEZED_OUT = re.compile(r"\dl|\bl\d|\bf[cdgmnx]|\bfr[sm]|ffc|[à-ö]")


def row_box(ink: Ink, row: Indices) -> Numbers:
    """Around the row, but not around the part of a blot that reaches into the next."""
    boxes = ink.writing.boxes[row]
    letters = boxes[heights(boxes) >= 0.5 * min(ink.writing.unit, heights(boxes).max())]
    level, reach = np.median(middles(letters)), 1.15 * np.percentile(heights(letters), 75)
    x0, y0, x1, y1 = hull(boxes)
    # A Chinese character is several blots, each far smaller than the line is high.
    tallest = letters[heights(letters) <= 2.4 * ink.writing.unit]
    top, bottom = hull(tallest)[1::2] if len(tallest) else (level, level)
    return np.array([x0, max(y0, min(level - reach, top)), x1, min(y1, max(level + reach, bottom))])


def recognise(ink: Ink, engine: OcrEngine, run: Indices, band: Numbers) -> Row:
    """The words of a run of blots, which lies within the box `band`."""
    unit, (_, top, _, bottom) = ink.writing.unit, band.tolist()
    blots = ink.writing.boxes[run]
    patch, columns = _patch(ink, blots, top, bottom)
    reading = _read(engine, patch, letters=int((heights(blots) >= 0.7 * unit).sum()))
    count = len(reading.text)
    shares = reading.places or (np.arange(count) + 1.5) / (count + 2)
    places = np.interp(np.array(shares) * len(columns), np.arange(len(columns)), columns)
    words = as_words(reading, places, glyphs_of(blots, unit), unit)
    if confidence_of(words) < _NOISE and len(text_of(words)) <= 3:
        return []
    return [replace(word, box=(word.box[0], top, word.box[2], bottom)) for word in words]


def _patch(ink: Ink, blots: Boxes, top: float, bottom: float) -> tuple[Grey, Numbers]:
    """The run on clean paper with its wide spaces closed up, and where each column of pixels came from."""
    x0, _, x1, _ = hull(blots)
    unit, left = ink.writing.unit, max(round(x0 - 1), 0)
    patch = crop(ink.image, (x0, top, x1, bottom), margin=1)
    kept = np.zeros(patch.shape[1], dtype=bool)
    reach = _WIDEST_SPACE * unit / 2
    for start, _, end, _ in blots - left:
        kept[max(round(start - reach), 0) : round(end + reach)] = True
    above, side = round(max(_HEADROOM * len(patch), (2.5 * unit - len(patch)) / 2)), round(0.7 * unit)
    columns = np.pad(np.flatnonzero(kept) + float(left), side, mode="edge")
    return np.pad(patch[:, kept], ((above, above), (side, side)), constant_values=patch.max()), columns


def _read(engine: OcrEngine, patch: Grey, letters: int) -> Reading:
    if patch.shape[1] < 4 * patch.shape[0]:
        return engine.read_line(patch)
    # Narrow type has no width to spare: squeezed too far, "Cell" is read as "Cl" with full confidence.
    squeeze = min(max(_SQUEEZE, _LETTER_ROOM * letters * patch.shape[0] / patch.shape[1]), 1.0)
    reading = engine.read_line(patch, squeeze)
    if squeeze < 0.9 and (_SQUEEZED_OUT.search(reading.text) or is_unspaced(reading.text)):
        return engine.read_line(patch)
    if squeeze < 0.9 and reading.confidence < _DOUBTFUL:
        return max(reading, engine.read_line(patch), key=lambda either: either.confidence)
    return reading


def with_last_mark(ink: Ink, words: Row, row: Indices) -> Row:
    """Restores a closing hyphen or full stop, which text layers and the recogniser both tend to drop."""
    last = words[-1].text[-1:] if words else ""
    if not (last.isascii() and last.isalnum()) or not (mark := _last_mark(ink, row, last)):
        return words
    x0, y0, _, y1 = words[-1].box
    end = float(ink.writing.boxes[row, 2].max())
    return [*words[:-1], replace(words[-1], text=words[-1].text + mark, box=(x0, y0, end, y1))]


def _last_mark(ink: Ink, row: Indices, last: str) -> str:
    unit, blots = ink.writing.unit, ink.writing.boxes[row]
    letters = blots[heights(blots) >= 0.7 * unit][-12:]
    if len(letters) < 3:
        return ""
    foot = float(np.percentile(letters[:, 3], 35))
    x0, y0, x1, y1 = blots[blots[:, 2].argmax()]
    width, height, rise = (x1 - x0) / unit, (y1 - y0) / unit, (foot - (y0 + y1) / 2) / unit
    if height >= 0.5:
        # In worn print the hyphen touches the letter before it.
        tip = crop(ink.image, (x1 - 0.45 * unit, y0, x1, y1)) <= ink.threshold
        rises = (foot - y0 - np.flatnonzero(tip.any(axis=1))) / unit
        is_stroke = len(rises) and rises.min() > 0.15 and rises.max() < 0.7
        return "-" if is_stroke and last.islower() and width > 1.2 else ""
    if x0 - letters[:, 2].max() > 0.6 * unit:
        return ""
    if width >= max(0.25, height) and 0.25 < rise < 0.8:
        return "-"
    return "." if min(width, height) >= 0.2 and width < 0.5 and 0 <= rise <= 0.25 else ""
