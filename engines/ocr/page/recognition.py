"""OCR of one row of a scan: a fast reading of the whole row, then a careful one of each doubtful word."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from domain.text.exponents import ScriptLevel
from engines.layout.boxes import Boxes, Indices, Numbers, centre_ys, enclosing_box, heights, widths
from engines.ocr import OcrEngine, Reading
from engines.ocr.page.ink import MIN_LETTER_X_HEIGHTS, Ink
from engines.ocr.page.words import Span, detect_levels, find_baseline, merge_into_glyphs
from engines.ocr.pixels import Grey, crop, padded, resize
from engines.ocr.tokens import Row, Token, has_cjk

# At 70% of its width, a line of Latin print reads the same in three quarters of the time. At 55%, one
# character in a hundred changes.
_MIN_SQUEEZE = 0.7
# A line that is squeezed less than this is not read again at full width.
_MAX_REREAD_SQUEEZE = 0.9
_LIGATURE_STRETCH = 1.3
_MIN_LETTER_WIDTH_LINE_HEIGHTS = 0.3
_MIN_PADDING_LINE_HEIGHTS = 0.12
# Wider spaces are narrowed to this, because the recogniser takes as long over blank paper as over print.
_MAX_SPACE_X_HEIGHTS = 0.9
_MIN_SPACE_X_HEIGHTS = 0.2

_GOOD_CONFIDENCE = 0.93
_MIN_LIGATURE_CONFIDENCE = 0.8
# A word is read again if any of its characters is below this.
_MIN_CHARACTER_CONFIDENCE = 0.6
# Below this, a line is too poor for its words to be worth reading again.
_MIN_LINE_CONFIDENCE_TO_REREAD = 0.75
_MAX_NOISE_CONFIDENCE = 0.5

# Marks that sit above or below the baseline without being superscripts or subscripts.
_PUNCTUATION = ",;'\"‘’“”°*()"
# Errors that squeezing causes in worn print: "1l" for "11", "frst" for "first", a speck read as an accent.
_SQUEEZE_ERROR = re.compile(r"\dl|\bl\d|\bf[cdgmnx]|\bfl(ed?|es|ms?|ter|l)|\bfr[sm]|ffc|[à-öā-ž]")
# In worn print the ligature "fi" is read as f. These are the resulting spellings, which no real word has.
_LOST_I = re.compile(r"(?<=[a-z]{2})f(?=c(?:\b|[aeiu])|gur|ne[ds]?\b|ning)|\bf(?=rst|gure|xed|ber|nal|lter)")
# The recogniser may output both a straight and a curly quotation mark for one. After a digit, the straight
# one may mean inches.
_SECOND_QUOTE = re.compile(r'(?<!\d)"(?=[“”])|(?<=[“”])"')


def correct_common_errors(word: str) -> str:
    """Restore the i of a misread "fi" ligature, and remove a doubled quotation mark."""
    return _SECOND_QUOTE.sub("", _LOST_I.sub("fi", word))


def row_box(ink: Ink, row: Indices) -> Numbers:
    """Return a row's bounding box, trimmed where a component reaches into the row above or below."""
    boxes = ink.writing.boxes[row]
    letters = boxes[heights(boxes) >= 0.5 * min(ink.writing.unit, heights(boxes).max())]
    middle_y = np.sort(centre_ys(letters))[len(letters) // 2]
    reach = 1.15 * np.sort(heights(letters))[len(letters) * 3 // 4]
    x0, y0, x1, y1 = enclosing_box(boxes)
    # A Chinese character is several components, each far shorter than the line, so `reach` would clip it.
    within_line = letters[heights(letters) <= 2.4 * ink.writing.unit]
    top, bottom = enclosing_box(within_line)[1::2] if len(within_line) else (middle_y, middle_y)
    return np.array([x0, max(y0, min(middle_y - reach, top)), x1, min(y1, max(middle_y + reach, bottom))])


def recognise_run(ink: Ink, engine: OcrEngine, run: Indices, band: Numbers) -> Row:
    """Recognise a run of adjacent components by OCR, and return its words.

    `band` is the box of the row that the run is in, and sets the top and bottom of each word's box.
    """
    x_height, (_, top, _, bottom) = ink.writing.unit, band.tolist()
    glyphs = merge_into_glyphs(ink.writing.boxes[run], x_height)
    reader = _RowReader(ink, engine, top, bottom, find_baseline(glyphs, x_height))
    line = reader.read_line(glyphs)
    if not line.text or (line.certainties.mean() < _MAX_NOISE_CONFIDENCE and len(line.text) <= 3):
        return []
    groups = line.split_words(x_height, min_gap=_MIN_SPACE_X_HEIGHTS)
    if not has_cjk(line.text) and line.certainties.mean() > _MIN_LINE_CONFIDENCE_TO_REREAD:
        texts = ["", *(group.text for group in groups), ""]
        groups = [reader.reread_if_doubtful(group, texts[n], texts[n + 2]) for n, group in enumerate(groups)]
        groups = [reader.restore_ligatures(group) for group in groups]
    row = []
    for word in (word for group in groups for word in group.split_words(x_height)):
        box = float(word.glyphs[0, 0]), top, float(word.glyphs[:, 2].max()), bottom
        text = correct_common_errors(word.text_with_exponents(x_height))
        row.append(Token(text, box, float(word.certainties.mean())))
    return row


@dataclass(frozen=True)
class _RowReader:
    """A helper that runs OCR on parts of one row. Its coordinates are in pixels of the deskewed page."""

    ink: Ink
    engine: OcrEngine
    top: float
    bottom: float
    baseline: float

    def read_line(self, glyphs: Boxes) -> Span:
        """Recognise the glyphs as one line of text.

        To save time, the line's picture is narrowed if its type is wide enough to stay legible. If the result
        has low confidence, the line is read again at full width.
        """
        x_height = self.ink.writing.unit
        patch, columns = self._make_patch(glyphs)
        # Narrow type has no width to spare: squeezed too far, "Cell" is read as "Cl" with full confidence.
        letter_count = int((heights(glyphs) >= MIN_LETTER_X_HEIGHTS * x_height).sum())
        legible_squeeze = _MIN_LETTER_WIDTH_LINE_HEIGHTS * letter_count * len(patch) / len(columns)
        is_long = len(columns) >= 4 * len(patch)
        may_squeeze = is_long and not _look_like_cjk(glyphs, x_height)
        squeeze = min(max(_MIN_SQUEEZE, legible_squeeze), 1.0) if may_squeeze else 1.0
        reading = self.engine.read_line(patch, squeeze)
        if squeeze < _MAX_REREAD_SQUEEZE and reading.confidence < _GOOD_CONFIDENCE:
            reading = max(reading, self.engine.read_line(patch), key=lambda either: either.confidence)
        levels = (
            [ScriptLevel.BASELINE] * len(glyphs) if has_cjk(reading.text) else detect_levels(glyphs, x_height)
        )
        span = _as_span(reading, columns, glyphs, levels)
        return span.with_confirmed_spaces(reading.faint_spaces, x_height)

    def restore_ligatures(self, word: Span) -> Span:
        """Return a word with any letters restored that OCR dropped from an ff, fi or fl ligature.

        A word with a wide f is read again from a stretched picture, which separates the letters.
        """
        if not word.has_wide_f(self.ink.writing.unit):
            return word
        patch, columns = self._make_patch(word.glyphs)
        reread = _as_span(self.engine.read_line(patch, _LIGATURE_STRETCH), columns, word.glyphs, word.levels)
        is_more_complete = (
            completes_ligature(word.text, reread.text) and reread.certainties.min() > _MIN_LIGATURE_CONFIDENCE
        )
        return reread if is_more_complete else word

    def reread_if_doubtful(self, word: Span, before: str, after: str) -> Span:
        """Reread a doubtful word, and return the better reading.

        The word is read alone, at full width, with its superscripts and subscripts moved to the baseline.
        `before` and `after` are the neighbouring words.
        """
        punctuation = {n for n, c in zip(word.glyph_indexes(), word.text, strict=True) if c in _PUNCTUATION}
        if "%" in word.text:
            # The two rings of a percent sign look like a superscript and a subscript.
            return replace(word, levels=[ScriptLevel.BASELINE] * len(word.levels))
        levels = [ScriptLevel.BASELINE if n in punctuation else level for n, level in enumerate(word.levels)]
        word = replace(word, levels=levels)
        letters = int((heights(word.glyphs) >= MIN_LETTER_X_HEIGHTS * self.ink.writing.unit).sum())
        length = len(word.text.replace(" ", ""))
        may_lack_characters = letters > length or any(level is not ScriptLevel.BASELINE for level in levels)
        is_suspect = " " in word.text or bool(_SQUEEZE_ERROR.search(word.text))
        is_unsure = word.certainties.min() < _MIN_CHARACTER_CONFIDENCE
        if len(word.glyphs) < 2 or not (may_lack_characters or is_suspect or is_unsure):
            return word
        patch, columns = self._make_patch(word.glyphs, levels)
        reread = _as_span(self.engine.read_line(patch), columns, word.glyphs, levels)
        gained = len(reread.text.replace(" ", "")) - length
        if not reread.text or has_cjk(reread.text) or not 0 <= gained <= max(len(word.glyphs) - length, 1):
            return word
        # A split at the wrong gap gives a word one of its neighbour's letters, which must not be read twice.
        bare = reread.text.replace(" ", "")
        if gained and (before.endswith(bare[:gained]) or after.startswith(bare[-gained:])):
            return word
        is_more_confident = reread.certainties.min() > word.certainties.min()
        is_confident = reread.certainties.mean() > _GOOD_CONFIDENCE
        is_more_complete = (is_suspect or (may_lack_characters and gained > 0)) and is_confident
        return reread if is_more_confident or is_more_complete else word

    def _make_patch(self, glyphs: Boxes, levels: Sequence[ScriptLevel] = ()) -> tuple[Grey, Numbers]:
        """Crop and pad a picture of the glyphs for the recogniser.

        Return the picture and, for each of its pixel columns, the x on the page that it came from. Wide
        spaces are narrowed. Glyphs that `levels` marks as raised or lowered are enlarged and moved to the
        baseline.
        """
        x0, _, x1, _ = enclosing_box(glyphs)
        x_height, left = self.ink.writing.unit, max(round(x0 - 1), 0)
        patch = crop(self.ink.picture, (x0, self.top, x1, self.bottom), margin=1)
        above = round(max(_MIN_PADDING_LINE_HEIGHTS * len(patch), (2.5 * x_height - len(patch)) / 2))
        side = round(0.7 * x_height)
        patch = padded(patch, above, 0)
        # How often each column is copied: 0 inside a wide space, and 2 to widen an enlarged glyph.
        repeats = np.zeros(patch.shape[1], dtype=np.intp)
        reach = _MAX_SPACE_X_HEIGHTS * max(x_height, float(np.percentile(heights(glyphs), 35))) / 2
        for start, _, end, _ in (glyphs - left).tolist():
            repeats[max(round(start - reach), 0) : round(end + reach)] = 1
        for glyph, level in zip(glyphs, levels, strict=False):
            if level is not ScriptLevel.BASELINE:
                start = round(glyph[0]) - left
                self._move_to_baseline(patch, glyph, start, round(self.baseline - self.top) + 1 + above)
                repeats[start : round(glyph[2]) - left : 3] = 2
        kept = np.repeat(np.arange(len(repeats)), repeats)
        columns = (kept + left).take(np.arange(-side, len(kept) + side), mode="clip").astype(np.float64)
        return padded(patch.take(kept, axis=1), 0, side), columns

    def _move_to_baseline(self, patch: Grey, glyph: Numbers, start: int, baseline_y: int) -> None:
        """Redraw a superscript or subscript in the picture `patch`, taller and standing on the baseline."""
        small = crop(self.ink.picture, glyph)
        height, width = min(round(1.4 * len(small)), baseline_y), small.shape[1]
        if height > 0 and baseline_y <= len(patch) and start + width <= patch.shape[1]:
            patch[:, start : start + width] = patch.max()
            patch[baseline_y - height : baseline_y, start : start + width] = resize(small, width, height)


def completes_ligature(first: str, second: str) -> bool:
    """Return whether `second` is `first` with letters restored after an f, as "first" is for "frst"."""
    pattern = re.sub(r"f+i?", r"\g<0>(?:[fil]|ni|in)?", re.escape(first))
    return first != second and bool(re.fullmatch(pattern, second))


def _look_like_cjk(glyphs: Boxes, x_height: float) -> bool:
    """Return whether most glyphs are tall and square, as Chinese and Japanese characters are.

    A line of those is not narrowed before recognition, because that would blur them.
    """
    return bool(((heights(glyphs) > 1.2 * x_height) & (widths(glyphs) > 0.85 * heights(glyphs))).mean() > 0.6)


def _as_span(reading: Reading, columns: Numbers, glyphs: Boxes, levels: list[ScriptLevel]) -> Span:
    """Pair a reading with its glyphs, and convert its character positions to pixels of the page."""
    count = len(reading.text)
    shares = np.array(reading.places or (np.arange(count) + 1.5) / (count + 2))
    places = np.interp(shares * len(columns), np.arange(len(columns)), columns)
    certainties = np.array(reading.certainties or (reading.confidence,) * count)
    return Span(reading.text, places, certainties, glyphs, levels)


def read_stop(ink: Ink, run: Indices, marks: Boxes) -> Row:
    """Read the full stop, comma, colon or semicolon that is alone after one of a row's `marks`, by its shape.

    The recogniser makes nothing of punctuation that has no letters around it.
    """
    x_height, parts = ink.writing.unit, ink.writing.boxes[run]
    x0, _, x1, bottom = enclosing_box(parts).tolist()
    before = marks[(marks[:, 2] < x1) & (marks[:, 2] > x0 - x_height)]
    if not len(before) or len(parts) > 2 or not 0.12 * x_height < x1 - x0 < 0.5 * x_height:
        return []
    _, top, _, foot = before[0].tolist()
    if abs(bottom - foot) > 0.5 * x_height:
        return []
    has_tail = bool(heights(parts).max() > 1.4 * (x1 - x0))
    return [Token((".,", ":;")[len(parts) - 1][has_tail], (x0, top, x1, foot))]


def restore_final_punctuation(ink: Ink, words: Row, row: Indices) -> Row:
    """Restore a row's final hyphen or full stop, which text layers and the recogniser both tend to drop."""
    last = words[-1].text[-1:] if words else ""
    if not (last.isascii() and last.isalnum()) or not (mark := _find_final_punctuation(ink, row, last)):
        return words
    x0, y0, _, y1 = words[-1].box
    end = float(ink.writing.boxes[row, 2].max())
    return [*words[:-1], replace(words[-1], text=words[-1].text + mark, box=(x0, y0, end, y1))]


def _find_final_punctuation(ink: Ink, row: Indices, last: str) -> str:
    """Return "-" or "." if the ink shows a hyphen or a full stop at the end of a row, or else "".

    `last` is the last character that was read.
    """
    x_height, components = ink.writing.unit, ink.writing.boxes[row]
    letters = components[heights(components) >= MIN_LETTER_X_HEIGHTS * x_height][-12:]
    if len(letters) < 3:
        return ""
    baseline_y = float(np.percentile(letters[:, 3], 35))
    x0, y0, x1, y1 = components[components[:, 2].argmax()]
    width, height, rise = (x1 - x0) / x_height, (y1 - y0) / x_height, (baseline_y - (y0 + y1) / 2) / x_height
    if height >= 0.5:
        # The component is a letter, but in worn print a hyphen may be joined to it.
        tip = crop(ink.picture, (x1 - 0.45 * x_height, y0, x1, y1)) <= ink.threshold
        rises = (baseline_y - y0 - np.flatnonzero(tip.any(axis=1))) / x_height
        is_stroke = len(rises) and rises.min() > 0.15 and rises.max() < 0.7
        return "-" if is_stroke and last.islower() and width > 1.2 else ""
    if x0 - letters[:, 2].max() > 0.6 * x_height:
        return ""
    if width >= max(0.25, height) and 0.25 < rise < 0.8:
        return "-"
    return "." if min(width, height) >= 0.2 and width < 0.5 and 0 <= rise <= 0.25 else ""
