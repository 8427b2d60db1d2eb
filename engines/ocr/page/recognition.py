"""Reads one row of a scan's ink by OCR."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from domain.exponents import Level
from engines.layout.boxes import Boxes, Indices, Numbers, heights, hull, middles, widths
from engines.ocr import OcrEngine, Reading
from engines.ocr.page.ink import Ink
from engines.ocr.page.words import Span, baseline, glyphs_of, levels_of
from engines.ocr.pixels import Grey, crop, padded, resize
from engines.ocr.tokens import Row, Token, is_unspaced

# At 70% of its width a line of Latin print reads the same, in three quarters of the time.
_SQUEEZE = 0.7
_STRETCH = 1.3
# The least width that a letter needs, as a share of the line's height.
_LETTER_ROOM = 0.3
_HEADROOM = 0.12
# In small letters. The recogniser takes as long over white paper as over print.
_WIDEST_SPACE = 0.9
_NARROWEST_SPACE = 0.2
_DOUBTFUL = 0.93
_SURE = 0.8
_UNSURE = 0.6
_HOPELESS = 0.75
_PUNCTUATION = ",;'\"‘’“”°*()"
_NOISE = 0.5
# What squeezing does to worn print: "1l" for "11", "frst" for "first", and a speck read as an accent.
_SQUEEZED_OUT = re.compile(r"\dl|\bl\d|\bf[cdgmnx]|\bfl(ed?|es|ms?|ter|l)|\bfr[sm]|ffc|[à-öā-ž]")
# In worn print the ligature "fi" passes for an f. No word is spelled so.
_LOST_I = re.compile(r"(?<=[a-z]{2})f(?=c(?:\b|[aeiu])|gur|ne[ds]?\b|ning)|\bf(?=rst|gure|xed|ber|nal|lter)")
# Torn between a straight and a curly quotation mark, the recogniser gives both. After a digit, one is inches.
_SECOND_QUOTE = re.compile(r'(?<!\d)"(?=[“”])|(?<=[“”])"')


def mended(word: str) -> str:
    return _SECOND_QUOTE.sub("", _LOST_I.sub("fi", word))


def row_box(ink: Ink, row: Indices) -> Numbers:
    """Around the row, but not around the part of a blot that reaches into the next."""
    boxes = ink.writing.boxes[row]
    letters = boxes[heights(boxes) >= 0.5 * min(ink.writing.unit, heights(boxes).max())]
    level = np.sort(middles(letters))[len(letters) // 2]
    reach = 1.15 * np.sort(heights(letters))[len(letters) * 3 // 4]
    x0, y0, x1, y1 = hull(boxes)
    # A Chinese character is several blots, each far smaller than the line is high.
    tallest = letters[heights(letters) <= 2.4 * ink.writing.unit]
    top, bottom = hull(tallest)[1::2] if len(tallest) else (level, level)
    return np.array([x0, max(y0, min(level - reach, top)), x1, min(y1, max(level + reach, bottom))])


def recognise(ink: Ink, engine: OcrEngine, run: Indices, band: Numbers) -> Row:
    """The words of a run of blots, which lies within the box `band`."""
    unit, (_, top, _, bottom) = ink.writing.unit, band.tolist()
    glyphs = glyphs_of(ink.writing.boxes[run], unit)
    strip = _Strip(ink, engine, top, bottom, baseline(glyphs, unit))
    line = strip.read_line(glyphs)
    if not line.text or (line.certainties.mean() < _NOISE and len(line.text) <= 3):
        return []
    groups = line.words(unit, least_gap=_NARROWEST_SPACE)
    if not is_unspaced(line.text) and line.certainties.mean() > _HOPELESS:
        texts = ["", *(group.text for group in groups), ""]
        groups = [strip.looked_at_again(group, texts[n], texts[n + 2]) for n, group in enumerate(groups)]
        groups = [strip.with_ligatures(group) for group in groups]
    row = []
    for word in (word for group in groups for word in group.words(unit)):
        box = float(word.glyphs[0, 0]), top, float(word.glyphs[:, 2].max()), bottom
        row.append(Token(mended(word.spelled(unit)), box, float(word.certainties.mean())))
    return row


@dataclass(frozen=True)
class _Strip:
    """The part of the page that one row stands in."""

    ink: Ink
    engine: OcrEngine
    top: float
    bottom: float
    baseline: float

    def read_line(self, glyphs: Boxes) -> Span:
        unit = self.ink.writing.unit
        patch, columns = self._patch(glyphs)
        # Narrow type has no width to spare: squeezed too far, "Cell" is read as "Cl" with full confidence.
        room = _LETTER_ROOM * int((heights(glyphs) >= 0.7 * unit).sum()) * len(patch) / len(columns)
        is_long = len(columns) >= 4 * len(patch)
        squeeze = min(max(_SQUEEZE, room), 1.0) if is_long and not _are_square(glyphs, unit) else 1.0
        reading = self.engine.read_line(patch, squeeze)
        if squeeze < 0.9 and reading.confidence < _DOUBTFUL:
            reading = max(reading, self.engine.read_line(patch), key=lambda either: either.confidence)
        levels = [Level.BASELINE] * len(glyphs) if is_unspaced(reading.text) else levels_of(glyphs, unit)
        return _as_span(reading, columns, glyphs, levels).with_spaces(reading.faint_spaces, unit)

    def with_ligatures(self, word: Span) -> Span:
        """Stretched, a ligature gives the recogniser room for both its letters."""
        if not word.has_wide_f(self.ink.writing.unit):
            return word
        patch, columns = self._patch(word.glyphs)
        again = _as_span(self.engine.read_line(patch, _STRETCH), columns, word.glyphs, word.levels)
        is_fuller = completes_ligature(word.text, again.text) and again.certainties.min() > _SURE
        return again if is_fuller else word

    def looked_at_again(self, word: Span, before: str, after: str) -> Span:
        """A doubtful word is read alone, at its full width and with its exponents set on the line."""
        marks = {n for n, c in zip(word.glyph_of_each(), word.text, strict=True) if c in _PUNCTUATION}
        if "%" in word.text:
            # Its two rings stand as an exponent and a subscript would.
            return replace(word, levels=[Level.BASELINE] * len(word.levels))
        levels = [Level.BASELINE if n in marks else level for n, level in enumerate(word.levels)]
        word = replace(word, levels=levels)
        letters = int((heights(word.glyphs) >= 0.7 * self.ink.writing.unit).sum())
        length = len(word.text.replace(" ", ""))
        lacks_some = letters > length or any(level is not Level.BASELINE for level in levels)
        is_suspect = " " in word.text or bool(_SQUEEZED_OUT.search(word.text))
        if len(word.glyphs) < 2 or not (lacks_some or is_suspect or word.certainties.min() < _UNSURE):
            return word
        patch, columns = self._patch(word.glyphs, levels)
        again = _as_span(self.engine.read_line(patch), columns, word.glyphs, levels)
        gained = len(again.text.replace(" ", "")) - length
        if not again.text or is_unspaced(again.text) or not 0 <= gained <= max(len(word.glyphs) - length, 1):
            return word
        # A cut in the wrong gap gives a word one of its neighbour's letters, which must not be read twice.
        bare = again.text.replace(" ", "")
        if gained and (before.endswith(bare[:gained]) or after.startswith(bare[-gained:])):
            return word
        is_surer = again.certainties.min() > word.certainties.min()
        is_fuller = (is_suspect or (lacks_some and gained > 0)) and again.certainties.mean() > _DOUBTFUL
        return again if is_surer or is_fuller else word

    def _patch(self, glyphs: Boxes, levels: Sequence[Level] = ()) -> tuple[Grey, Numbers]:
        """The glyphs on clean paper with wide spaces closed up, and where each column of pixels came from."""
        x0, _, x1, _ = hull(glyphs)
        unit, left = self.ink.writing.unit, max(round(x0 - 1), 0)
        patch = crop(self.ink.image, (x0, self.top, x1, self.bottom), margin=1)
        above, side = round(max(_HEADROOM * len(patch), (2.5 * unit - len(patch)) / 2)), round(0.7 * unit)
        patch = padded(patch, above, 0)
        repeats = np.zeros(patch.shape[1], dtype=np.intp)
        reach = _WIDEST_SPACE * max(unit, float(np.percentile(heights(glyphs), 35))) / 2
        for start, _, end, _ in (glyphs - left).tolist():
            repeats[max(round(start - reach), 0) : round(end + reach)] = 1
        for glyph, level in zip(glyphs, levels, strict=False):
            if level is not Level.BASELINE:
                start = round(glyph[0]) - left
                self._set_on_line(patch, glyph, start, round(self.baseline - self.top) + 1 + above)
                repeats[start : round(glyph[2]) - left : 3] = 2
        kept = np.repeat(np.arange(len(repeats)), repeats)
        columns = (kept + left).take(np.arange(-side, len(kept) + side), mode="clip").astype(np.float64)
        return padded(patch.take(kept, axis=1), 0, side), columns

    def _set_on_line(self, patch: Grey, glyph: Numbers, start: int, foot: int) -> None:
        small = crop(self.ink.image, glyph)
        height, width = min(round(1.4 * len(small)), foot), small.shape[1]
        if height > 0 and foot <= len(patch) and start + width <= patch.shape[1]:
            patch[:, start : start + width] = patch.max()
            patch[foot - height : foot, start : start + width] = resize(small, width, height)


def completes_ligature(first: str, second: str) -> bool:
    """Whether the second reading is the first, with no change but a letter or two more just after an f."""
    pattern = re.sub(r"f+i?", r"\g<0>(?:[fil]|ni|in)?", re.escape(first))
    return first != second and bool(re.fullmatch(pattern, second))


def _are_square(glyphs: Boxes, unit: float) -> bool:
    """Whether they are as tall and as broad as Chinese characters, whose strokes squeezing would merge."""
    return bool(((heights(glyphs) > 1.2 * unit) & (widths(glyphs) > 0.85 * heights(glyphs))).mean() > 0.6)


def _as_span(reading: Reading, columns: Numbers, glyphs: Boxes, levels: list[Level]) -> Span:
    count = len(reading.text)
    shares = np.array(reading.places or (np.arange(count) + 1.5) / (count + 2))
    places = np.interp(shares * len(columns), np.arange(len(columns)), columns)
    certainties = np.array(reading.certainties or (reading.confidence,) * count)
    return Span(reading.text, places, certainties, glyphs, levels)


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
