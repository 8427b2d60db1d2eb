# mypy: allow-untyped-calls
"""The words that a PDF page holds as text."""

import re
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pymupdf

from domain.content import Box, Line
from engines.layout.boxes import (
    Boxes,
    Indices,
    Mask,
    Numbers,
    as_boxes,
    as_fractions,
    centres,
    heights,
    middles,
)
from engines.layout.order import Pieces, reading_order
from engines.ocr.tokens import Placing, Rectangle, Row, Token, around, as_lines, rectangle, text_of
from engines.pdf.content.glyphs import Glyphs, as_tokens, read_words
from engines.pdf.geometry import touching

UNMAPPED = re.compile(r"[\ufffd\x00-\x08\x0e-\x1f\x7f-\x9f\ue000-\uf8ff]")


@dataclass(frozen=True)
class Layer:
    """Boxes are in points of the page as displayed."""

    glyphs: list[Glyphs]
    """Word by word."""
    directions: Indices
    """The quarter turns clockwise at which each word runs."""
    width: float
    height: float

    @cached_property
    def words(self) -> list[str]:
        return ["".join(glyph.text for glyph in word) for word in self.glyphs]

    @cached_property
    def boxes(self) -> Boxes:
        return as_boxes(around(glyph.box for glyph in word) for word in self.glyphs)

    @cached_property
    def unit(self) -> float:
        """A word's box spans the whole height of its font, of which a small letter fills under half."""
        return max(0.42 * float(np.median(heights(self.boxes))) if self.glyphs else 0, self.width / 2000)

    @cached_property
    def ems(self) -> Numbers:
        """The size of each word's type."""
        return np.array([word[len(word) // 2].size for word in self.glyphs])

    @cached_property
    def runs(self) -> list[Indices]:
        """The words in unbroken runs, whichever way they read. Each is in the order in which it is read."""
        middle = (self.boxes[:, :2] + self.boxes[:, 2:]) / 2
        along = np.eye(2)[self.directions % 2]
        # Each word is stretched to meet its neighbours, and thinned to clear the lines above and below.
        reach = along * (self.boxes[:, 2:] - middle + 0.42 * self.ems[:, None]) + 0.12 * self.ems[:, None] * (
            1 - along
        )
        progress = (middle * along).sum(axis=1) * np.where(self.directions < 2, 1, -1)
        groups = touching(np.hstack([middle - reach, middle + reach]))
        return [run[np.argsort(progress[run], kind="stable")] for run in groups]

    @property
    def turned(self) -> int:
        """Degrees clockwise that would make most of the writing level."""
        lengths = np.bincount(self.directions, [len(word) for word in self.glyphs], minlength=4)
        return -90 * int(lengths.argmax()) % 360

    @property
    def is_garbled(self) -> bool:
        """Whether a font fails to say which characters its shapes are."""
        text = "".join(self.words)
        return len(UNMAPPED.findall(text)) > 0.1 * len(text)

    @property
    def in_margins(self) -> Mask:
        """Which words stand where stamps and running heads do."""
        across, down = centres(self.boxes) / self.width, middles(self.boxes) / self.height
        return (np.abs(down - 0.5) > 0.4) | (np.abs(across - 0.5) > 0.41)

    @property
    def body_length(self) -> int:
        return sum(len(word) for word, outer in zip(self.glyphs, self.in_margins, strict=True) if not outer)

    def only(self, chosen: Mask) -> "Layer":
        glyphs = [word for word, keep in zip(self.glyphs, chosen, strict=True) if keep]
        return replace(self, glyphs=glyphs, directions=self.directions[chosen])

    def place(self, box: Rectangle) -> Box:
        return as_fractions(box, self.width, self.height)

    def rows(self) -> tuple[list[Row], list[Row]]:
        """The rows in reading order, and the line numbers. Writing that is not level comes last."""
        level = self.only(self.directions == 0) if self.directions.any() else self
        rows, numbers = reading_order(level._pieces, lambda row: text_of(level._tokens(row)))
        return [level._tokens(row) for row in rows] + self._askew(), [level._tokens(row) for row in numbers]

    def stamps(self) -> list[Line]:
        """Each run of words alone, since a legend and a Bates number often share a row."""
        level = self.only(self.directions == 0)
        pieces = level._pieces
        runs = [run for row in pieces.rows(np.arange(len(level.glyphs))) for run in pieces.runs(row, 4)]
        return as_lines([level._tokens(run) for run in runs] + self._askew(), self.place)

    def phrases(self, place: Placing) -> list[Line]:
        """A line for each of the runs."""
        rows = [
            self._tokens(run) if not self.directions[run].any() else list(map(self._plain, run))
            for run in self.runs
        ]
        return as_lines(rows, place)

    @cached_property
    def _pieces(self) -> Pieces:
        cores, unit = self.boxes.copy(), self.unit
        # Fonts differ in the room that they claim above and below, so a word is placed by its baseline.
        largest = (max(word, key=lambda glyph: glyph.size) for word in self.glyphs)
        waists = np.array([glyph.baseline - 0.3 * glyph.size for glyph in largest])
        reach = np.clip(heights(cores) / 3, 0.5 * unit, 1.1 * unit)
        cores[:, 1], cores[:, 3] = waists - reach, waists + reach
        return Pieces(cores, unit, self.width)

    def _tokens(self, row: Indices) -> Row:
        return as_tokens([self.glyphs[n] for n in row])

    def _askew(self) -> list[Row]:
        """Sideways writing, such as the heading of a narrow column, in the order in which it is stored."""
        rows: list[Row] = []
        for n in np.flatnonzero(self.directions):
            word = self.glyphs[n]
            if not rows or not word[0].follows_space:
                rows.append([])
            rows[-1].append(self._plain(int(n)))
        return rows

    def _plain(self, n: int) -> Token:
        first = self.glyphs[n][0]
        return Token(self.words[n], rectangle(self.boxes[n]), size=round(first.size, 1), bold=first.bold)


def read_layer(page: pymupdf.Page) -> Layer:
    words, directions = read_words(page)
    return Layer(words, np.array(directions, dtype=np.intp), page.rect.width, page.rect.height)


def painted_over_scan(page: pymupdf.Page, layer: Layer) -> Mask:
    """Which words show, being neither invisible nor beneath a picture."""
    across, down = centres(layer.boxes), middles(layer.boxes)
    shown = np.zeros(len(across), dtype=bool)
    for kind, box in page.get_bboxlog():
        if kind in ("fill-text", "fill-image"):
            x0, y0, x1, y1 = pymupdf.Rect(box) * page.rotation_matrix + (-2, -3, 2, 3)
            shown[(x0 < across) & (across < x1) & (y0 < down) & (down < y1)] = kind == "fill-text"
    return shown
