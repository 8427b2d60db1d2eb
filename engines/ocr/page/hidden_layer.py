"""Reuse of the invisible text layer that an earlier OCR left on a scan.

The layer supplies the words of each line that it covers. The lines themselves are found from the ink, because
such layers interleave columns, skip lines and drop hyphens. The page may have been redacted or altered since
the layer was made, so a word counts only where there is writing beneath it.
"""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import cached_property

import numpy as np

from domain.text.exponents import ScriptLevel
from engines.layout.boxes import Boxes, Indices, Numbers, centre_xs, centre_ys, heights, widths
from engines.ocr.page.ink import MIN_LETTER_X_HEIGHTS, Ink
from engines.ocr.page.recognition import row_box
from engines.ocr.page.words import detect_levels, merge_into_glyphs
from engines.ocr.pixels import crop
from engines.ocr.tokens import Row, Token, Votes, confidence_of, has_cjk

# Spaces that such layers add around punctuation, as in "( a ) ," and "and / or".
_SPURIOUS_SPACE = re.compile(r" (?=[,;:)\]”]|\.(?!\d))|(?<=[(\[“]) |(?<=\w) (?=[-/] \w)|(?<=\w [-/]) (?=\w)")
# Sure signs of poor OCR: "?nd" for "find", "l2" for "12", and specks read as symbols.
_MISREAD = re.compile(r"[A-Za-z]\?[a-z]|\?[a-z]{2}|\bl\d+\b|\b\d+l\b|[a-z][<>~‘|](?!\w)|\ufffd")
# Likely errors, such as "neW" and "I0072". As "pH" and "I2C" match too, these reject a line, never a page.
# Such layers also lack Greek: 5 μm becomes "5 pm" or "5 um", and γ becomes 7.
_SUSPECT = re.compile(r"\b[a-z]+[A-Z]|\bI\d|\d[IO]\b|\b[A-Z]?O\d|\d ?[puL][.,]?[mlLgMsFAV]\b|[a-z]\d[A-Za-z]")
# A word in capitals, other than a DNA or RNA sequence.
_CAPITALS = re.compile(r"(?![ACGTU]+$)[A-Z]{4,}")

_MAX_WORDS_PER_MISREAD = 500
_MIN_INKED_SHARE = 0.35
_MAX_WORD_OVERLAP_X_HEIGHTS = 1.5
# A word's box may be a little too wide. A longer stretch of it without writing is a part that was removed.
_MAX_UNWRITTEN_X_HEIGHTS = 1.5
MIN_OVERRULING_CONFIDENCE = 0.85
"""The confidence from which OCR's reading of a word is preferred to the layer's."""


def is_poor_layer(words: Sequence[str]) -> bool:
    """Return whether a hidden text layer has so many evident OCR errors that none of it should be used.

    A few evident errors imply many more that cannot be detected, such as "H" for the numeral 11.
    """
    return sum(bool(_MISREAD.search(word)) for word in words) >= max(2, len(words) / _MAX_WORDS_PER_MISREAD)


@dataclass(frozen=True)
class HiddenLayer:
    """The words of a scan's invisible text layer, and their boxes."""

    words: Sequence[str]
    boxes: Boxes
    """The box of each word, in pixels of the deskewed scan."""

    def read(self, ink: Ink, row: Indices) -> Row | None:
        """Return the layer's words for one row of the scan, or None if the row needs OCR.

        It needs OCR if the layer's words are missing, look misread or do not match the ink. It also does if
        it has a superscript or subscript, which such layers lose.
        """
        x_height, band = ink.writing.unit, row_box(ink, row)
        found = self._find_words(band, x_height)
        text = " ".join(self.words[n] for n in found.tolist())
        if not text or _MISREAD.search(text) or _SUSPECT.search(text):
            return None
        components = ink.writing.boxes[row]
        if not self._covers(found, components, x_height) or (
            not has_cjk(text) and _has_exponent(components, x_height)
        ):
            return None
        if not self._are_written(found, ink, (band[1], band[3])):
            return None
        return self._as_tokens(found, band)

    def words_in(self, ink: Ink, row: Indices) -> Row:
        """Return whatever words the layer has for a row, right or wrong."""
        band = row_box(ink, row)
        return self._as_tokens(self._find_words(band, ink.writing.unit), band)

    def _find_words(self, band: Numbers, x_height: float) -> Indices:
        """Return the indexes of the words in a row's box, from left to right."""
        (x0, y0, x1, y1), (xs, ys) = band.tolist(), self._centres
        in_row = np.abs(ys - (y0 + y1) / 2) < max(x_height, (y1 - y0) / 2)
        found = np.flatnonzero(in_row & (xs > x0 - x_height / 2) & (xs < x1 + x_height / 2))
        return found[np.argsort(self.boxes[found, 0], kind="stable")]

    @cached_property
    def _centres(self) -> tuple[Numbers, Numbers]:
        return centre_xs(self.boxes), centre_ys(self.boxes)

    def _as_tokens(self, found: Indices, band: Numbers) -> Row:
        """Return the words at the indexes `found`, joined where the layer has a spurious space."""
        text = " ".join(self.words[n] for n in found.tolist())
        unspaced_starts = {space.end() for space in _SPURIOUS_SPACE.finditer(text)}
        words: Row = []
        start = 0
        for n in found.tolist():
            word, x0, x1 = self.words[n], float(self.boxes[n, 0]), float(self.boxes[n, 2])
            if start in unspaced_starts and words:
                last = words.pop()
                word, x0, x1 = last.text + word, last.box[0], max(x1, last.box[2])
            words.append(Token(word, (x0, float(band[1]), x1, float(band[3])), votes=Votes(layer=word)))
            start += len(self.words[n]) + 1
        return words

    def _are_written(self, found: Indices, ink: Ink, band: tuple[float, float]) -> bool:
        """Return whether each of the words at the indexes `found` has writing all along it.

        `band` is the top and bottom of their row. Blank paper is not writing, nor is a solid bar.
        """
        x_height, middle = ink.writing.unit, sum(band) / 2
        reach = max((band[1] - band[0]) / 2, 0.75 * x_height)
        dark = crop(ink.picture, (0, middle - reach, ink.picture.shape[1], middle + reach)) <= ink.threshold
        # An underline may be left where a word was whited out.
        shares = dark[: round(0.75 * len(dark))].mean(axis=0)
        xs = np.flatnonzero((shares > 0) & (shares < 0.95))
        for n, (x0, _, x1, _) in zip(found.tolist(), self.boxes[found].tolist(), strict=True):
            written = xs[slice(*xs.searchsorted((x0, x1)))]
            longest = np.diff(written, prepend=x0, append=x1).max()
            is_missing = not len(written) or longest > _MAX_UNWRITTEN_X_HEIGHTS * x_height
            if is_missing and bare(self.words[n]) and not (len(written) and has_cjk(self.words[n])):
                return False
        return True

    def _covers(self, found: Indices, components: Boxes, x_height: float) -> bool:
        """Return whether the layer's words at the indexes `found` account for all the letters of a row.

        Every letter must lie in a word's box, the boxes must not overlap much, and no word may be miscounted.
        """
        boxes = self.boxes[found]
        # A row of a few stray marks must not take the words of the line that it lies in.
        if widths(components).sum() < _MIN_INKED_SHARE * widths(boxes).sum():
            return False
        letter_centres = centre_xs(components[heights(components) >= MIN_LETTER_X_HEIGHTS * x_height])[
            :, None
        ]
        is_in_word = (letter_centres > boxes[:, 0] - x_height) & (letter_centres < boxes[:, 2] + x_height)
        covered = is_in_word.any(axis=1)
        word_boxes = self.boxes[[n for n in found.tolist() if self.words[n][0].isalnum()]]
        overlaps = word_boxes[:-1, 2] - word_boxes[1:, 0]
        if not covered.all() or (overlaps > _MAX_WORD_OVERLAP_X_HEIGHTS * x_height).any():
            return False
        return not any(self._is_miscounted(n, letter_centres, x_height) for n in found.tolist())

    def _is_miscounted(self, word: int, letter_centres: Numbers, x_height: float) -> bool:
        """Return whether a word of the layer disagrees with the number of characters printed in its box.

        That is so if the word is too short, such as "6" for 16, or is in capitals and has a spurious I. Only
        numbers and words in capitals are checked, because their characters seldom touch.
        """
        text, (x0, _, x1, _) = self.words[word], self.boxes[word]
        is_capitals = bool(_CAPITALS.fullmatch(text))
        if not (is_capitals or text[0].isdigit()):
            return False
        count = int(((letter_centres > x0 - x_height / 2) & (letter_centres < x1)).sum())
        return count > len(text) or (is_capitals and count == len(text) - 1 and "I" in text)


def is_overruled(from_layer: Row, from_ocr: Row) -> bool:
    """Return whether OCR is sure that a row has other letters or digits than the layer gives it."""
    layer, seen = ([word for word in row if bare(word.text)] for row in (from_layer, from_ocr))
    old, new = ([bare(word.text) for word in row] for row in (layer, seen))
    return any(
        "".join(old[start:end]) != "".join(new[first:last])
        and confidence_of(seen[first:last] or seen) >= MIN_OVERRULING_CONFIDENCE
        for _, start, end, first, last in SequenceMatcher(None, old, new).get_opcodes()
    )


def bare(word: str) -> str:
    """Return a word's letters and digits, in lower case."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", word))).lower()


def _has_exponent(components: Boxes, x_height: float) -> bool:
    """Return whether a row has a superscript or subscript, which hidden text layers tend to get wrong."""
    levels = detect_levels(merge_into_glyphs(components, x_height), x_height)
    return any(level is not ScriptLevel.BASELINE for level in levels)
