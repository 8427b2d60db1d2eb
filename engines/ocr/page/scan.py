"""Reads a scanned page line by line, finding the lines from the ink and not with the slow detector."""

import re
import unicodedata
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from domain.content import ReadMethod
from engines.layout.boxes import Boxes, Indices, Mask, Numbers, as_boxes, centres, heights, hull, widths
from engines.layout.order import reading_order
from engines.ocr import OcrEngine
from engines.ocr.page.formulas import without_formulas
from engines.ocr.page.hidden_layer import HiddenLayer
from engines.ocr.page.ink import Ink
from engines.ocr.page.recognition import recognise, row_box, with_last_mark
from engines.ocr.page.strikethrough import struck_blots
from engines.ocr.pixels import crop
from engines.ocr.tokens import Row, Token, around, confidence_of, formula, is_unspaced, rectangle, text_of

_SMUDGE = 0.65
_SPOT_CHECKS = 8
_BOLD = 1.35
_MISREAD_STARS = re.compile(r"(?:[cs:>]?[ek*\u4e00-\u9fff]){3,5}")
_CHINESE_WORD = re.compile(r"[\u3040-\u9fff]{3}")


class Writing(NamedTuple):
    rows: list[Row]
    """In reading order."""
    numbers: list[Row]
    method: ReadMethod
    """That which read most of the rows."""


@dataclass(frozen=True)
class Scan:
    ink: Ink
    engine: OcrEngine
    layer: HiddenLayer
    formulas: Boxes = field(default_factory=lambda: as_boxes([]))
    """What the last blots of the writing stand for."""
    _seen: dict[bytes, Row] = field(default_factory=dict, init=False)

    def writing(self) -> Writing:
        ink, formulas = without_formulas(self.ink, self.engine)
        return replace(self, ink=ink, formulas=formulas)._writing()

    def read(self, row: Indices) -> Row:
        return self._from_layer(row) or self._recognise(row)

    def text(self, row: Indices) -> str:
        return text_of(self.read(row))

    def _writing(self) -> Writing:
        rows, numbers = reading_order(self.ink.writing, self.text)
        rows = [trimmed for row in rows if len(trimmed := self._without_specks(row))]
        known = {n: words for n, row in enumerate(rows) if (words := self._from_layer(row))}
        if not self._bears_out([(rows[n], text_of(words)) for n, words in known.items()]):
            known = {}
        weights = [self._stroke_width(row) for row in rows]
        usual = float(np.median(weights)) if rows else 0.0
        read = []
        for n, row in enumerate(rows):
            words = _as_stars(known.get(n) or self._recognise(row), self.ink.writing.boxes[row])
            if not _is_smudge(words, row):
                read.append([replace(word, bold=weights[n] > _BOLD * usual) for word in words])
        if any(_CHINESE_WORD.search(text_of(words)) for words in read):
            read = [row for words in read for row in (words, *self._stop_beneath(words, rows))]
        else:
            # Where nothing else is Chinese, a stray 一 or 川 is a rule or a bar code.
            read = [words for words in read if len(words) > 2 or not is_unspaced(text_of(words))]
        method = ReadMethod.TEXT_LAYER if 2 * len(known) > len(read) else ReadMethod.OCR
        return Writing(read, [self.read(row) for row in numbers], method)

    def _stop_beneath(self, words: Row, rows: list[Indices]) -> list[Row]:
        """A Japanese full stop that has run over to a line of its own, where it passes for a speck."""
        boxes = self.ink.writing.boxes
        x0, y0, _, y1 = around(word.box for word in words)
        size, w, h = y1 - y0, widths(boxes), heights(boxes)
        is_small = (np.minimum(w, h) > 0.2 * size) & (np.maximum(w, h) < 0.45 * size)
        is_beneath = (np.abs(boxes[:, 0] - x0) < 0.6 * size) & (np.abs(boxes[:, 1] - y1 - 1.6 * size) < size)
        stops = np.setdiff1d(np.flatnonzero(is_small & is_beneath), np.concatenate(rows))
        rings = [
            n
            for n in stops
            if crop(self.ink.image, boxes[n])[int(h[n] / 2), int(w[n] / 2)] > self.ink.threshold
        ]
        return [
            [Token("。", (x0, float(boxes[n, 3]) - size, float(boxes[n, 2]), float(boxes[n, 3])))]
            for n in rings[:1]
        ]

    def _bears_out(self, claims: list[tuple[Indices, str]]) -> bool:
        """Spot-checks the layer against the ink, since most of its errors look like good text."""
        claims = [(row, text) for row, text in claims if len(text) > 30]
        sample = claims[:: len(claims) // _SPOT_CHECKS + 1]
        return sum(_essence(text_of(self._recognise(row))) != _essence(text) for row, text in sample) < 2

    def _without_specks(self, row: Indices) -> Indices:
        """Dust far out in a margin would stretch the line's box and be read as punctuation."""
        writing = self.ink.writing
        runs = writing.runs(row, 2.5)
        solid = [n for n, run in enumerate(runs) if heights(writing.boxes[run]).max() >= 0.7 * writing.unit]
        return np.concatenate(runs[solid[0] : solid[-1] + 1]) if solid else row[:0]

    def _stroke_width(self, row: Indices) -> float:
        dark = crop(self.ink.image, hull(self.ink.writing.boxes[row]))[::3] <= self.ink.threshold
        edges = np.flatnonzero(np.diff(np.pad(dark, ((0, 0), (1, 1))).ravel()))
        lengths = np.sort(edges[1::2] - edges[::2])
        # The longest runs are along serifs, bars and underlines, and the shortest across hairlines.
        return float(lengths[len(lengths) // 4 : len(lengths) * 3 // 4 + 1].mean()) if len(lengths) else 0.0

    @cached_property
    def _unread(self) -> Mask:
        """The blots that are struck out, or stand for a formula."""
        unread = struck_blots(self.ink)
        unread[len(unread) - len(self.formulas) :] = True
        return unread

    def _from_layer(self, row: Indices) -> Row | None:
        words = self.layer.read(self.ink, row) if self.layer.words and not self._unread[row].any() else None
        return with_last_mark(self.ink, words, row) if words else None

    def _recognise(self, row: Indices) -> Row:
        if (key := row.tobytes()) not in self._seen:
            self._seen[key] = self._recognise_afresh(row)
        return self._seen[key]

    def _recognise_afresh(self, row: Indices) -> Row:
        writing, band = self.ink.writing, row_box(self.ink, row)
        unread = row[self._unread[row]]
        across, spans = centres(writing.boxes[row]), writing.boxes[unread][:, ::2]
        stretches = np.searchsorted(np.sort(spans.ravel()), across)
        words = [self._stand_in(int(blot)) for blot in unread]
        for stretch in np.unique(stretches[stretches % 2 == 0]):
            # Cells of a table are read apart, or the recogniser may run them together.
            for run in self._cells(row[stretches == stretch], band):
                if heights(writing.boxes[run]).max() >= 0.7 * writing.unit or self._is_mark(run, unread):
                    own = band if len(run) < 4 or len(run) == len(row) else row_box(self.ink, run)
                    words += recognise(self.ink, self.engine, run, own)
        return with_last_mark(self.ink, sorted(words, key=lambda word: word.box[0]), row)

    def _cells(self, blots: Indices, band: Numbers) -> list[Indices]:
        """Parted at every wide gap, and at every upright rule."""
        writing, rules = self.ink.writing, self.ink.rules
        walls = rules[(heights(rules) > widths(rules)) & (rules[:, 1] < band[3]) & (rules[:, 3] > band[1])]
        cells = np.searchsorted(np.sort(centres(walls)), centres(writing.boxes[blots]))
        return [run for cell in np.unique(cells) for run in writing.runs(blots[cells == cell], 4)]

    def _is_mark(self, run: Indices, unread: Indices) -> bool:
        """Whether something too small for a letter is the punctuation after a struck word."""
        boxes = self.ink.writing.boxes
        return bool((np.abs(hull(boxes[run])[0] - boxes[unread, 2]) < self.ink.writing.unit / 2).any())

    def _stand_in(self, blot: int) -> Token:
        boxes = self.ink.writing.boxes
        if blot >= len(boxes) - len(self.formulas):
            return formula(rectangle(self.formulas[blot - len(boxes)]))
        return Token("", rectangle(boxes[blot]))


def _as_stars(words: Row, blots: Boxes) -> Row:
    """The five stars that end a patent, set well apart."""
    is_spaced = len(blots) == 5 and np.diff(np.sort(blots[:, 0])).min() > 1.8 * widths(blots).max()
    if is_spaced and _MISREAD_STARS.fullmatch(text_of(words).replace(" ", "")):
        return [Token("* * * * *", around(word.box for word in words))]
    return words


def _is_smudge(words: Row, row: Indices) -> bool:
    text = text_of(words)
    if len(text) < 2 and not text.isalnum():
        return True
    return confidence_of(words) < _SMUDGE and len(row) <= 8 and len(text) <= 5


def _essence(text: str) -> list[str]:
    return re.findall(r"[^\W\d]+|[\d.,;:]", unicodedata.normalize("NFKC", text))
