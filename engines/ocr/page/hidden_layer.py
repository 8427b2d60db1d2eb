"""The hidden text layer that an earlier OCR left on a scan.

Its words are used for each line that they cover. Its geometry is not, since such layers interleave columns,
skip lines and drop hyphens.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from domain.exponents import Level
from engines.layout.boxes import Boxes, Indices, Numbers, centres, heights, middles
from engines.ocr.page.ink import Ink
from engines.ocr.page.recognition import row_box
from engines.ocr.page.words import glyphs_of, levels_of
from engines.ocr.tokens import Row, Token, is_unspaced

_LOOSE_PUNCTUATION = re.compile(
    r" (?=[,;:)\]”]|\.(?!\d))|(?<=[(\[“]) |(?<=\w) (?=[-/] \w)|(?<=\w [-/]) (?=\w)"
)
# What poor OCR leaves behind: "?nd" for "find", "l2" for "12", and specks read as signs.
_MISREAD = re.compile(r"[A-Za-z]\?[a-z]|\?[a-z]{2}|\bl\d+\b|\b\d+l\b|[a-z][<>~‘|](?!\w)|\ufffd")
# "neW" and "I0072" are misread, but "pH" and "I2C" are not: these condemn a line, never a page.
# Nor do such layers know Greek: 5 μm becomes "5 pm" or "5 um", and γ a 7.
_SUSPECT = re.compile(r"\b[a-z]+[A-Z]|\bI\d|\d[IO]\b|\b[A-Z]?O\d|\d ?[puL][.,]?[mlLgMsFAV]\b|[a-z]\d[A-Za-z]")
_CAPITALS = re.compile(r"(?![ACGTU]+$)[A-Z]{4,}")


def is_poor_layer(words: Sequence[str]) -> bool:
    """Where a few errors show, many more do not, such as "H" for the numeral 11."""
    return sum(bool(_MISREAD.search(word)) for word in words) >= max(2, len(words) / 500)


@dataclass(frozen=True)
class HiddenLayer:
    words: Sequence[str]
    boxes: Boxes
    """In pixels of the levelled scan."""

    def read(self, ink: Ink, row: Indices) -> Row | None:
        """The layer's words for a row, if they account for its ink exactly once."""
        unit, boxes = ink.writing.unit, self.boxes
        x0, y0, x1, y1 = row_box(ink, row).tolist()
        level = np.abs(middles(boxes) - (y0 + y1) / 2) < max(unit, (y1 - y0) / 2)
        found = np.flatnonzero(level & (centres(boxes) > x0 - unit / 2) & (centres(boxes) < x1 + unit / 2))
        found = found[np.argsort(boxes[found, 0], kind="stable")]
        text = " ".join(self.words[n] for n in found.tolist())
        if not text or _MISREAD.search(text) or _SUSPECT.search(text):
            return None
        blots = ink.writing.boxes[row]
        if not self._covers(found, blots, unit) or (not is_unspaced(text) and _has_exponent(blots, unit)):
            return None
        loose = {space.end() for space in _LOOSE_PUNCTUATION.finditer(text)}
        words, start = [], 0
        for n in found.tolist():
            box = float(boxes[n, 0]), y0, float(boxes[n, 2]), y1
            words.append(Token(self.words[n], box, lead="" if start in loose else " "))
            start += len(self.words[n]) + 1
        return words

    def _covers(self, found: Indices, blots: Boxes, unit: float) -> bool:
        boxes = self.boxes[found]
        letters = centres(blots[heights(blots) >= 0.7 * unit])[:, None]
        covered = ((letters > boxes[:, 0] - unit) & (letters < boxes[:, 2] + unit)).any(axis=1)
        solid = self.boxes[[n for n in found.tolist() if self.words[n][0].isalnum()]]
        if not covered.all() or (solid[:-1, 2] - solid[1:, 0] > 1.5 * unit).any():
            return False
        return not any(self._is_miscounted(n, letters, unit) for n in found.tolist())

    def _is_miscounted(self, word: int, letters: Numbers, unit: float) -> bool:
        """Figures and capitals stand apart and can be counted, which shows 16 given as 6."""
        text, (x0, _, x1, _) = self.words[word], self.boxes[word]
        is_capitals = bool(_CAPITALS.fullmatch(text))
        if not (is_capitals or text[0].isdigit()):
            return False
        count = int(((letters > x0 - unit / 2) & (letters < x1)).sum())
        return count > len(text) or (is_capitals and count == len(text) - 1 and "I" in text)


def _has_exponent(blots: Boxes, unit: float) -> bool:
    """Such layers flatten exponents, or turn them into quotation marks."""
    return any(level is not Level.BASELINE for level in levels_of(glyphs_of(blots, unit), unit))
