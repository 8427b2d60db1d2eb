# mypy: allow-untyped-calls
"""A page's text layer: its words, their positions, and their arrangement in rows and phrases."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pymupdf

from domain.documents.content import Box, Line
from engines.layout.boxes import (
    Boxes,
    Indices,
    Mask,
    Numbers,
    as_boxes,
    as_fractions,
    centre_xs,
    centre_ys,
    heights,
)
from engines.layout.order import Pieces, reading_order
from engines.ocr.tokens import (
    BoxConverter,
    Rectangle,
    Row,
    Token,
    as_lines,
    as_rectangle,
    bounding_box,
    text_of,
)
from engines.pdf.content.glyphs import GlyphLine, Glyphs, group_into_words
from engines.pdf.content.tokens import as_tokens
from engines.pdf.geometry import group_touching

UNMAPPED = re.compile(r"[\ufffd\x00-\x08\x0e-\x1f\x7f-\x9f\ue000-\uf8ff]")
"""A pattern for a character that its font does not map to Unicode.

Such a character is extracted as U+FFFD, a control code or a private-use code.
"""

# A word's box spans the full height of its font, of which a lowercase x fills less than half.
_X_HEIGHT_SHARE_OF_BOX = 0.42
_MAX_UNMAPPED_SHARE = 0.1
_MIN_STAMP_GAP_X_HEIGHTS = 4


@dataclass(frozen=True)
class TextLayer:
    """The words of a page's text layer. Boxes are in points on the page as displayed."""

    glyphs: list[Glyphs]
    """The glyphs of each word."""
    directions: Indices
    """The direction of each word, in clockwise quarter turns."""
    width: float
    height: float

    @cached_property
    def words(self) -> list[str]:
        return ["".join(glyph.text for glyph in word) for word in self.glyphs]

    @cached_property
    def boxes(self) -> Boxes:
        return as_boxes(bounding_box(glyph.box for glyph in word) for word in self.glyphs)

    @cached_property
    def x_height(self) -> float:
        """The estimated height of a lowercase x in the page's text, in points."""
        return max(
            _X_HEIGHT_SHARE_OF_BOX * float(np.median(heights(self.boxes))) if self.glyphs else 0,
            self.width / 2000,
        )

    @cached_property
    def ems(self) -> Numbers:
        """The font size of each word, in points."""
        return np.array([word[len(word) // 2].size for word in self.glyphs])

    @cached_property
    def runs(self) -> list[Indices]:
        """The unbroken runs of text, each as the indexes of its words in the order in which they are read.

        Rotated text is included. The runs themselves are not in reading order.
        """
        middle = (self.boxes[:, :2] + self.boxes[:, 2:]) / 2
        along = np.eye(2)[self.directions % 2]
        # Each word is stretched to meet its neighbours, and thinned to clear the lines above and below.
        ems = self.ems[:, None]
        reach = along * (self.boxes[:, 2:] - middle + 0.42 * ems) + 0.12 * ems * (1 - along)
        progress = (middle * along).sum(axis=1) * np.where(self.directions < 2, 1, -1)
        groups = group_touching(np.hstack([middle - reach, middle + reach]))
        return [run[np.argsort(progress[run], kind="stable")] for run in groups]

    @property
    def upright_turn(self) -> int:
        """The clockwise turn, in degrees, that would make most of the text upright."""
        lengths = np.bincount(self.directions, [len(word) for word in self.glyphs], minlength=4)
        return -90 * int(lengths.argmax()) % 360

    @property
    def is_garbled(self) -> bool:
        """Whether many characters have no Unicode mapping, so that the page needs OCR."""
        text = "".join(self.words)
        return len(UNMAPPED.findall(text)) > _MAX_UNMAPPED_SHARE * len(text)

    @property
    def in_margins(self) -> Mask:
        """A mask of the words in the page's margins, where stamps and running heads are."""
        return are_in_margins(self.boxes, self.width, self.height)

    @property
    def body_length(self) -> int:
        """The number of characters outside the margins."""
        return sum(len(word) for word, outer in zip(self.glyphs, self.in_margins, strict=True) if not outer)

    def select(self, chosen: Mask) -> "TextLayer":
        """Return a layer with only the words that a mask selects."""
        glyphs = [word for word, keep in zip(self.glyphs, chosen, strict=True) if keep]
        return replace(self, glyphs=glyphs, directions=self.directions[chosen])

    def to_page_box(self, box: Rectangle) -> Box:
        """Convert a box in points to fractions of the page."""
        return as_fractions(box, self.width, self.height)

    def rows(self) -> tuple[list[Row], list[Row]]:
        """Return the rows in reading order, and separately the line numbers. Rotated text comes last."""
        upright = self.select(self.directions == 0) if self.directions.any() else self
        rows, numbers = reading_order(upright._pieces, lambda row: text_of(upright._tokens(row)))
        upright_rows = [upright._tokens(row) for row in rows]
        return upright_rows + self._rotated_rows(), [upright._tokens(row) for row in numbers]

    def stamp_lines(self) -> list[Line]:
        """Return the text as lines, with each row split at wide gaps so that every stamp is its own line.

        A confidentiality legend and a Bates number, for example, may share a row.
        """
        upright = self.select(self.directions == 0)
        pieces = upright._pieces
        runs = [
            run
            for row in pieces.rows(np.arange(len(upright.glyphs)))
            for run in pieces.runs(row, _MIN_STAMP_GAP_X_HEIGHTS)
        ]
        return as_lines([upright._tokens(run) for run in runs] + self._rotated_rows(), self.to_page_box)

    def phrase_lines(self, convert: BoxConverter) -> list[Line]:
        """Return a line for each run of words, with its box converted by `convert`."""
        rows = [
            self._tokens(run) if not self.directions[run].any() else list(map(self._plain_token, run))
            for run in self.runs
        ]
        return as_lines(rows, convert)

    @cached_property
    def _pieces(self) -> Pieces:
        """The words' boxes as input for `reading_order`, each cut down to a strip along its line of text."""
        cores, x_height = self.boxes.copy(), self.x_height
        # Fonts differ in the room that they claim above and below, so a word is placed by its baseline.
        largest = (max(word, key=lambda glyph: glyph.size) for word in self.glyphs)
        midlines = np.array([glyph.baseline - 0.3 * glyph.size for glyph in largest])
        reach = np.clip(heights(cores) / 3, 0.5 * x_height, 1.1 * x_height)
        cores[:, 1], cores[:, 3] = midlines - reach, midlines + reach
        return Pieces(cores, x_height, self.width)

    def _tokens(self, row: Indices) -> Row:
        return as_tokens([self.glyphs[n] for n in row])

    def _rotated_rows(self) -> list[Row]:
        """Return the rotated text, such as a narrow column's heading, as rows in the PDF's own order."""
        rows: list[Row] = []
        for n in np.flatnonzero(self.directions):
            word = self.glyphs[n]
            if not rows or not word[0].follows_space:
                rows.append([])
            rows[-1].append(self._plain_token(int(n)))
        return rows

    def _plain_token(self, n: int) -> Token:
        """Return a word as a token, without looking for superscripts. Struck-out letters are dropped."""
        first, text = self.glyphs[n][0], "".join(glyph.text for glyph in self.glyphs[n] if not glyph.struck)
        return Token(text, as_rectangle(self.boxes[n]), size=round(first.size, 1), bold=first.bold)


def as_text_layer(page: pymupdf.Page, lines: Sequence[GlyphLine]) -> TextLayer:
    """Group the glyphs of a page's lines into words."""
    words, directions = group_into_words(lines)
    return TextLayer(words, np.array(directions, dtype=np.intp), page.rect.width, page.rect.height)


def are_in_margins(boxes: Boxes, width: float, height: float) -> Mask:
    """Return a mask of the boxes in the margins of a page, where stamps and running heads are."""
    xs, ys = centre_xs(boxes) / width, centre_ys(boxes) / height
    return (np.abs(ys - 0.5) > 0.4) | (np.abs(xs - 0.5) > 0.41)
