"""OCR of one row of a scan: a fast reading of the whole row, and a careful one of a suspect word."""

import re
from dataclasses import dataclass, replace

import numpy as np

from domain.text.exponents import ScriptLevel
from engines.layout.boxes import Boxes, Indices, Numbers, centre_xs, centre_ys, enclosing_box, heights
from engines.ocr import OcrEngine, Reading, Step
from engines.ocr.page.ink import MIN_LETTER_X_HEIGHTS, Ink
from engines.ocr.page.words import LOOSE_PUNCTUATION, Span, detect_levels, find_baseline, merge_into_glyphs
from engines.ocr.patches import Band, look_like_cjk
from engines.ocr.pixels import crop
from engines.ocr.rereading.alternatives import likeliest_readings
from engines.ocr.tokens import Row, Token, Votes, has_cjk
from engines.proofreading.plausibility import EXPONENT, parts_of
from engines.proofreading.vocabulary import is_listed, run_together_cost

# At 70% of its width, a line of Latin print reads the same in three quarters of the time. At 55%, one
# character in a hundred changes.
_MIN_SQUEEZE = 0.7
# A line that is squeezed less than this is not read again at full width.
_MAX_REREAD_SQUEEZE = 0.9
_QUICK_SQUEEZE = 0.8
_STRETCH = 1.3
_MIN_LETTER_WIDTH_LINE_HEIGHTS = 0.3
_MIN_SPACE_X_HEIGHTS = 0.3
# A thin 1 stands well apart from the digit before it.
_MIN_SPACE_AFTER_DIGIT_X_HEIGHTS = 0.45

_GOOD_CONFIDENCE = 0.93
_MAX_NOISE_CONFIDENCE = 0.5
# The share of the marks that are found at the ends of rows by their shape, and are only specks.
_SPECK_SHARE = 0.1

# Marks that sit above or below the baseline without being superscripts or subscripts.
_PUNCTUATION = ",;'\"‘’“”°*()"
# The recogniser may output both a straight and a curly quotation mark for one. After a digit, the straight
# one may mean inches.
_SECOND_QUOTE = re.compile(r'(?<!\d)"(?=[“”])|(?<=[“”])"')


def without_second_quote(word: str) -> str:
    """Remove the straight one of two quotation marks that were read for one."""
    return _SECOND_QUOTE.sub("", word)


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
    x_height = ink.writing.unit
    glyphs = merge_into_glyphs(ink.writing.boxes[run], x_height)
    reader = _RowReader.of(ink, engine, glyphs, band)
    line = reader.read_line(glyphs)
    if not line.text or (line.certainties.mean() < _MAX_NOISE_CONFIDENCE and len(line.text) <= 3):
        return []
    is_cjk = has_cjk(line.text)
    words = line.split_words(x_height, sure_only=not is_cjk)
    if not is_cjk:
        words = [part for word in words for part in reader.reread_exponents(word)]
    return [
        Token(
            _spell(word, word.text, x_height),
            (float(word.glyphs[0, 0]), float(band[1]), float(word.glyphs[:, 2].max()), float(band[3])),
            float(word.certainties.mean()),
            votes=Votes(
                (_readings_of(word, x_height),), letters=0 if is_cjk else _count_letters(word, x_height)
            ),
        )
        for word in words
    ]


def reread_word(ink: Ink, engine: OcrEngine, row: Indices, word: Token, *, quickly: bool = False) -> Token:
    """Read a word of a row again, alone, and return it with that vote added.

    It is read at full precision, unless `quickly`.
    """
    x_height, (x0, _, x1, _) = ink.writing.unit, word.box
    glyphs = merge_into_glyphs(ink.writing.boxes[row], x_height)
    reader = _RowReader.of(ink, engine, glyphs, np.array(word.box))
    is_inside = (centre_xs(glyphs) > x0) & (centre_xs(glyphs) < x1)
    if word.votes and not word.votes.ocr:
        # A hidden layer's boxes are rough, so the gaps in the ink say where its word ends.
        space = _MIN_SPACE_AFTER_DIGIT_X_HEIGHTS if word.text[-1].isdecimal() else _MIN_SPACE_X_HEIGHTS
        words = np.cumsum(np.r_[0, glyphs[1:, 0] - glyphs[:-1, 2] > space * x_height])
        is_inside = (np.bincount(words, is_inside) >= 0.5 * np.bincount(words))[words]
    glyphs = glyphs[is_inside]
    # A word with an exponent has been read alone already.
    if not word.votes or len(word.votes.ocr) > 1 or not len(glyphs) or EXPONENT.search(word.text):
        return word
    patch, columns = reader.band.make_patch(glyphs)
    # Stretching parts the letters of a ligature, and words that are set tightly.
    is_tight = "f" in word.text or any(map(run_together_cost, parts_of(word.text)))
    reading = engine.read_options(patch, _QUICK_SQUEEZE if quickly else _STRETCH if is_tight else 1.0)
    if not reading.text or has_cjk(reading.text):
        return word
    span = _as_span(reading, columns, glyphs, [ScriptLevel.BASELINE] * len(glyphs))
    box = float(glyphs[0, 0]), word.box[1], float(glyphs[:, 2].max()), word.box[3]
    votes = word.votes._replace(ocr=(*word.votes.ocr, _readings_of(span, x_height)))
    # The ink's box replaces a hidden layer's only if it holds the same word.
    return replace(word, box=box if parts_of(reading.text) == parts_of(word.text) else word.box, votes=votes)


def _count_letters(word: Span, x_height: float) -> int:
    """Return how many of a word's glyphs are as tall and as wide as whole letters."""
    sizes = ((x1 - x0, y1 - y0) for x0, y0, x1, y1 in word.glyphs.tolist())
    return sum(height > 0.85 * x_height and width > 0.35 * x_height for width, height in sizes)


def _readings_of(word: Span, x_height: float) -> tuple[tuple[str, float], ...]:
    """Return the likeliest readings of a word, with their probabilities."""
    readings: dict[str, float] = {}
    found = likeliest_readings(word.steps)
    if word.text not in found or (" " in word.text and found[word.text] < 0.5):
        # The ink's gaps have confirmed a space that the recogniser was unsure of.
        found[word.text] = max(found.get(word.text, 0), found.get(word.text.replace(" ", ""), 0))
    for text, probability in found.items():
        spelled = _spell(word, text, x_height)
        readings[spelled] = readings.get(spelled, 0) + probability
    return tuple(readings.items())


def _spell(word: Span, text: str, x_height: float) -> str:
    """Return a reading of a word as it goes into the text, with the exponents that the ink shows."""
    if text.isascii() and text.isalpha() and all(level is ScriptLevel.BASELINE for level in word.levels):
        return text
    if len(text) != len(word.text):
        word = replace(word, places=np.linspace(word.places[0], word.places[-1], len(text)))
    spelled = replace(word, text=text).text_with_exponents(x_height)
    return without_second_quote(LOOSE_PUNCTUATION.sub("", spelled))


@dataclass(frozen=True)
class _RowReader:
    """A helper that runs OCR on parts of one row. Its coordinates are in pixels of the deskewed page."""

    ink: Ink
    engine: OcrEngine
    band: Band

    @classmethod
    def of(cls, ink: Ink, engine: OcrEngine, glyphs: Boxes, box: Numbers) -> "_RowReader":
        """Return the reader of the glyphs of a row whose top and bottom are those of `box`."""
        x_height = ink.writing.unit
        band = Band(ink.picture, ink.threshold, x_height, box[1], box[3], find_baseline(glyphs, x_height))
        return cls(ink, engine, band.fitted_to(glyphs))

    def read_line(self, glyphs: Boxes) -> Span:
        """Recognise the glyphs as one line of text.

        To save time, the line's picture is narrowed if its type is wide enough to stay legible. If the result
        has low confidence, the line is read again at full width.
        """
        x_height = self.ink.writing.unit
        patch, columns = self.band.make_patch(glyphs)
        # Narrow type has no width to spare: squeezed too far, "Cell" is read as "Cl" with full confidence.
        letter_count = int((heights(glyphs) >= MIN_LETTER_X_HEIGHTS * x_height).sum())
        legible_squeeze = _MIN_LETTER_WIDTH_LINE_HEIGHTS * letter_count * len(patch) / len(columns)
        is_long = len(columns) >= 4 * len(patch)
        may_squeeze = is_long and not look_like_cjk(glyphs, x_height)
        squeeze = min(max(_MIN_SQUEEZE, legible_squeeze), 1.0) if may_squeeze else 1.0
        reading = self.engine.read_options(patch, squeeze)
        if squeeze < _MAX_REREAD_SQUEEZE and reading.confidence < _GOOD_CONFIDENCE:
            reading = max(reading, self.engine.read_options(patch), key=lambda either: either.confidence)
        levels = (
            [ScriptLevel.BASELINE] * len(glyphs) if has_cjk(reading.text) else detect_levels(glyphs, x_height)
        )
        span = _as_span(reading, columns, glyphs, levels)
        return span.with_confirmed_spaces(reading.faint_spaces, x_height)

    def reread_exponents(self, word: Span) -> list[Span]:
        """Read a word again if it has superscripts or subscripts, with those moved to the baseline.

        Return the better reading, divided at its spaces.
        """
        if all(level is ScriptLevel.BASELINE for level in word.levels):
            return [word]
        letters = word.text.rstrip(".,;:")
        # The two rings of a percent sign look like exponents, and so does a worn letter in a plain word.
        if "%" in word.text or (len(letters) > 2 and is_listed(letters)):
            return [replace(word, levels=[ScriptLevel.BASELINE] * len(word.levels))]
        punctuation = {n for n, c in zip(word.glyph_indexes(), word.text, strict=True) if c in _PUNCTUATION}
        levels = [ScriptLevel.BASELINE if n in punctuation else level for n, level in enumerate(word.levels)]
        word = replace(word, levels=levels)
        if all(level is ScriptLevel.BASELINE for level in levels):
            return [word]
        if len(word.glyphs) > 1:
            patch, columns = self.band.make_patch(word.glyphs, levels)
            reread = _as_span(self.engine.read_options(patch), columns, word.glyphs, levels)
            word = reread if _is_better(reread, word) else word
        return word.split_words(self.ink.writing.unit)


def _is_better(reread: Span, first: Span) -> bool:
    """Return whether a word's second reading has lost nothing, and is surer or has found more characters."""
    length = len(first.text.replace(" ", ""))
    gained = len(reread.text.replace(" ", "")) - length
    if not reread.text or has_cjk(reread.text) or not 0 <= gained <= max(len(first.glyphs) - length, 1):
        return False
    is_more_complete = (gained > 0 or " " in first.text) and reread.certainties.mean() > _GOOD_CONFIDENCE
    return bool(is_more_complete or reread.certainties.min() > first.certainties.min())


def _as_span(reading: Reading, columns: Numbers, glyphs: Boxes, levels: list[ScriptLevel]) -> Span:
    """Pair a reading with its glyphs, and convert its character positions to pixels of the page."""
    count = len(reading.text)
    shares = np.array(reading.places or (np.arange(count) + 1.5) / (count + 2))
    places = np.interp(shares * len(columns), np.arange(len(columns)), columns)
    certainties = np.array(reading.certainties or (reading.confidence,) * count)
    xs = np.interp([step.place * len(columns) for step in reading.steps], np.arange(len(columns)), columns)
    steps = [Step(x, step.options) for x, step in zip(xs.tolist(), reading.steps, strict=True)]
    return Span(reading.text, places, certainties, glyphs, levels, steps)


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
    if votes := words[-1].votes:
        # Only the ink's shape speaks for the mark, so a reading without it stays possible.
        marked = (tuple(_with_mark(readings, mark).items()) for readings in votes.ocr)
        votes = votes._replace(ocr=tuple(marked), layer=votes.layer and votes.layer + mark)
    return [*words[:-1], replace(words[-1], text=words[-1].text + mark, box=(x0, y0, end, y1), votes=votes)]


def _with_mark(readings: tuple[tuple[str, float], ...], mark: str) -> dict[str, float]:
    marked: dict[str, float] = {}
    for text, probability in readings:
        shares = (
            ((text + mark, 1 - _SPECK_SHARE), (text, _SPECK_SHARE)) if text[-1].isalnum() else ((text, 1),)
        )
        for each, share in shares:
            marked[each] = marked.get(each, 0) + share * probability
    return marked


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
