"""Reads a scanned page line by line, finding the lines from the ink and not with the slow detector.

A scan often carries a hidden text layer from an earlier OCR. Its words are used for each line that they
cover; its geometry is not, since such layers interleave columns, skip lines and drop hyphens.
"""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from domain.content import Line, ReadMethod
from engines.layout.boxes import Boxes, Indices, Numbers, centres, heights, hull, middles
from engines.layout.hyphens import space_between
from engines.layout.order import reading_order
from engines.ocr import OcrEngine, Reading
from engines.ocr.ink import Ink
from engines.ocr.pixels import Grey, crop

# At 70% of its width a line of Latin print reads the same, in three quarters of the time.
_SQUEEZE = 0.7
# The least width that a letter needs, as a share of the line's height.
_LETTER_ROOM = 0.3
_HEADROOM = 0.12
_DOUBTFUL = 0.93
_NOISE = 0.5
_SMUDGE = 0.65
_SPOT_CHECKS = 8
_LOOSE_PUNCTUATION = re.compile(
    r" (?=[,;:)\]”]|\.(?!\d))|(?<=[(\[“]) |(?<=\w) (?=[-/] \w)|(?<=\w [-/]) (?=\w)"
)


# What poor OCR leaves behind: "?nd" for "find", "l2" for "12", and specks read as signs.
_MISREAD = re.compile(r"[A-Za-z]\?[a-z]|\?[a-z]{2}|\bl\d+\b|\b\d+l\b|[a-z][<>~‘|](?!\w)|\ufffd")
# "neW" and "I0072" are misread, but "pH" and "I2C" are not: these condemn a line, never a page.
_SUSPECT = re.compile(r"\b[a-z]+[A-Z]|\bI\d|\d[IO]\b|\bO\d")
# What squeezing does to worn print: "1l" for "11", "frst" for "first", and a speck read as an accent.
_SQUEEZED_OUT = re.compile(r"\dl|\bl\d|\bf[cdgmnx]|\bfr[sm]|ffc|[à-ö]")


def is_poor_layer(words: Sequence[str]) -> bool:
    """Where a few errors show, many more do not, such as "H" for the numeral 11."""
    return sum(bool(_MISREAD.search(word)) for word in words) >= max(2, len(words) / 500)


def _essence(text: str) -> list[str]:
    return re.findall(r"[^\W\d]+|[\d.,;:]", unicodedata.normalize("NFKC", text))


@dataclass(frozen=True)
class Scan:
    ink: Ink
    engine: OcrEngine
    layer_words: Sequence[str]
    layer_boxes: Boxes
    """In pixels of `ink.image`."""
    _seen: dict[bytes, Reading] = field(default_factory=dict, init=False)

    def lines(self) -> tuple[list[Line], list[Line], ReadMethod]:
        """The lines in reading order, the line numbers, and the method that read most of the lines."""
        rows, numbers = reading_order(self.ink.writing, lambda row: self.read(row).text)
        rows = [trimmed for row in rows if len(trimmed := self._without_specks(row))]
        known = {n: reading for n, row in enumerate(rows) if (reading := self._from_layer(row))}
        if not self._bears_out([(rows[n], reading.text) for n, reading in known.items()]):
            known = {}
        lines = []
        for n, row in enumerate(rows):
            text, confidence, *_ = known.get(n) or self._recognise(row)
            is_speck = len(text) < 2 and not text.isalnum()
            if not is_speck and (confidence >= _SMUDGE or len(row) > 8 or len(text) > 5):
                lines.append(Line(text, self.ink.on_page(self._box(row)), confidence))
        method = ReadMethod.TEXT_LAYER if 2 * len(known) > len(lines) else ReadMethod.OCR
        return lines, [line for row in numbers if (line := self.line(row)).text], method

    def line(self, row: Indices) -> Line:
        text, confidence, *_ = self.read(row)
        return Line(text, self.ink.on_page(self._box(row)), confidence)

    def read(self, row: Indices) -> Reading:
        return self._from_layer(row) or self._recognise(row)

    def _bears_out(self, claims: list[tuple[Indices, str]]) -> bool:
        """Spot-checks the layer against the ink, since most of its errors look like good text."""
        claims = [(row, text) for row, text in claims if len(text) > 30]
        sample = claims[:: len(claims) // _SPOT_CHECKS + 1]
        wrong = (_essence(self._recognise(row).text) != _essence(text) for row, text in sample)
        return sum(wrong) < 2

    def _without_specks(self, row: Indices) -> Indices:
        """Dust far out in a margin would stretch the line's box and be read as punctuation."""
        writing = self.ink.writing
        runs = writing.runs(row, 2.5)
        solid = [n for n, run in enumerate(runs) if heights(writing.boxes[run]).max() >= 0.7 * writing.unit]
        return np.concatenate(runs[solid[0] : solid[-1] + 1]) if solid else row[:0]

    def _box(self, row: Indices) -> Numbers:
        """Around the row, but not around the part of a blot that reaches into the next."""
        boxes = self.ink.writing.boxes[row]
        letters = boxes[heights(boxes) >= 0.5 * min(self.ink.writing.unit, heights(boxes).max())]
        level, reach = np.median(middles(letters)), 1.15 * np.percentile(heights(letters), 75)
        x0, y0, x1, y1 = hull(boxes)
        return np.array([x0, max(y0, level - reach), x1, min(y1, level + reach)])

    def _recognise(self, row: Indices) -> Reading:
        if (key := row.tobytes()) not in self._seen:
            self._seen[key] = self._recognise_afresh(row)
        return self._seen[key]

    def _recognise_afresh(self, row: Indices) -> Reading:
        # Cells of a table are read apart: the recogniser is slow over wide gaps, and may close them.
        runs = [run for run in self.ink.writing.runs(row, 4) if len(self._without_specks(run))]
        _, top, _, bottom = self._box(row)
        readings = [self._recognise_run(run, self._patch(run, top, bottom)) for run in runs]
        readings = [r for r in readings if r.confidence >= _NOISE or len(r.text) > 3]
        length = sum(len(reading.text) for reading in readings)
        confidence = sum(reading.confidence * len(reading.text) for reading in readings) / max(length, 1)
        text = " ".join(reading.text for reading in readings)
        return Reading(self._with_last_mark(text, row), round(confidence, 3))

    def _patch(self, run: Indices, top: float, bottom: float) -> Grey:
        x0, _, x1, _ = hull(self.ink.writing.boxes[run])
        patch = crop(self.ink.image, (x0, top, x1, bottom), margin=1)
        unit = self.ink.writing.unit
        above = round(max(_HEADROOM * len(patch), (2.5 * unit - len(patch)) / 2))
        return np.pad(patch, ((above, above), (round(unit),) * 2), constant_values=patch.max())

    def _recognise_run(self, run: Indices, patch: Grey) -> Reading:
        if patch.shape[1] < 4 * patch.shape[0]:
            return self.engine.read_line(patch)
        writing = self.ink.writing
        letters = int((heights(writing.boxes[run]) >= 0.7 * writing.unit).sum())
        # Narrow type has no width to spare: squeezed too far, "Cell" is read as "Cl" with full confidence.
        squeeze = min(max(_SQUEEZE, _LETTER_ROOM * letters * patch.shape[0] / patch.shape[1]), 1.0)
        reading = self.engine.read_line(patch, squeeze)
        if squeeze < 0.9 and reading.confidence < _DOUBTFUL:
            return max(reading, self.engine.read_line(patch), key=lambda either: either.confidence)
        if squeeze < 0.9 and _SQUEEZED_OUT.search(reading.text):
            return self.engine.read_line(patch)
        return reading

    def _from_layer(self, row: Indices) -> Reading | None:
        """The layer's words for a row, if they account for its ink exactly once."""
        unit, boxes = self.ink.writing.unit, self.layer_boxes
        x0, y0, x1, y1 = self._box(row)
        level = np.abs(middles(boxes) - (y0 + y1) / 2) < max(unit, (y1 - y0) / 2)
        words = np.flatnonzero(level & (centres(boxes) > x0 - unit / 2) & (centres(boxes) < x1 + unit / 2))
        if not len(words):
            return None
        words = words[np.argsort(boxes[words, 0], kind="stable")]
        blots = self.ink.writing.boxes[row]
        letters = centres(blots[heights(blots) >= 0.7 * unit])[:, None]
        covered = ((letters > boxes[words, 0] - unit) & (letters < boxes[words, 2] + unit)).any(axis=1)
        solid = boxes[[n for n in words.tolist() if self.layer_words[n][0].isalnum()]]
        if any(self._lost_digit(n, letters) for n in words.tolist()):
            return None
        if not covered.all() or (solid[:-1, 2] - solid[1:, 0] > 1.5 * unit).any():
            return None
        text = self.layer_words[words[0]]
        for n in words[1:]:
            text += space_between(text, self.layer_words[n]) + self.layer_words[n]
        if _MISREAD.search(text) or _SUSPECT.search(text):
            return None
        return Reading(self._with_last_mark(_LOOSE_PUNCTUATION.sub("", text), row), 1.0)

    def _lost_digit(self, word: int, letters: Numbers) -> bool:
        """Whether a number has more figures on the page than in the layer, as when 16 is given as 6."""
        text, (x0, _, x1, _) = self.layer_words[word], self.layer_boxes[word]
        slack = 0.5 * self.ink.writing.unit
        return text[0].isdigit() and int(((letters > x0 - slack) & (letters < x1)).sum()) > len(text)

    def _with_last_mark(self, text: str, row: Indices) -> str:
        """Restores a closing hyphen or full stop, which text layers and the recogniser both tend to drop."""
        unit, blots = self.ink.writing.unit, self.ink.writing.boxes[row]
        letters = blots[heights(blots) >= 0.7 * unit][-12:]
        if len(letters) < 3 or not (text[-1:].isascii() and text[-1:].isalnum()):
            return text
        foot = float(np.percentile(letters[:, 3], 35))
        x0, y0, x1, y1 = blots[blots[:, 2].argmax()]
        width, height, rise = (x1 - x0) / unit, (y1 - y0) / unit, (foot - (y0 + y1) / 2) / unit
        if height >= 0.5:
            # In worn print the hyphen touches the letter before it.
            tip = crop(self.ink.image, (x1 - 0.45 * unit, y0, x1, y1)) <= self.ink.threshold
            rises = (foot - y0 - np.flatnonzero(tip.any(axis=1))) / unit
            is_stroke = len(rises) and rises.min() > 0.15 and rises.max() < 0.7
            return f"{text}-" if is_stroke and text[-1].islower() and width > 1.2 else text
        if x0 - letters[:, 2].max() > 0.6 * unit:
            return text
        if width >= max(0.25, height) and 0.25 < rise < 0.8:
            return f"{text}-"
        return f"{text}." if min(width, height) >= 0.2 and width < 0.5 and 0 <= rise <= 0.25 else text
