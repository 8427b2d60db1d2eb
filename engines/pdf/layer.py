# mypy: allow-untyped-calls
"""The words that a PDF page holds as text."""

import re
import unicodedata
from dataclasses import dataclass, replace

import numpy as np
import pymupdf

from domain.content import Line
from engines.layout.boxes import Boxes, Indices, Mask, as_boxes, as_fractions, centres, heights, hull, middles
from engines.layout.hyphens import space_between
from engines.layout.order import Pieces, reading_order

_UNMAPPED = re.compile(r"[\ufffd\x00-\x08\x0e-\x1f]")
_LIGATURE = re.compile(r"[\ufb00-\ufb06]")


@dataclass(frozen=True)
class Layer:
    """Boxes are in points of the page as displayed."""

    words: list[str]
    boxes: Boxes
    turns: int
    """Quarter turns anticlockwise that would make most of the writing level."""
    width: float
    height: float
    shown: Mask
    """Which words are painted, and not hidden behind a scan."""

    @property
    def is_garbled(self) -> bool:
        """Whether a font fails to say which characters its shapes are."""
        text = "".join(self.words)
        return len(_UNMAPPED.findall(text)) > 0.1 * len(text)

    @property
    def body_length(self) -> int:
        """The characters between the margins, where stamps and running heads do not reach."""
        down = middles(self.boxes) / self.height
        return sum(len(word) for word, y in zip(self.words, down, strict=True) if 0.1 < y < 0.9)

    def only(self, chosen: Mask) -> "Layer":
        words = [word for word, keep in zip(self.words, chosen, strict=True) if keep]
        return replace(self, words=words, boxes=self.boxes[chosen], shown=self.shown[chosen])

    @property
    def stamped(self) -> Mask:
        """Which words are painted in the margins."""
        across, down = centres(self.boxes) / self.width, middles(self.boxes) / self.height
        return self.shown & ((np.abs(down - 0.5) > 0.4) | (np.abs(across - 0.5) > 0.43))

    def stamps(self) -> list[Line]:
        """Each run of words alone, since a legend and a Bates number often share a row."""
        if not self.words:
            return []
        pieces = Pieces(self.boxes, 0.42 * float(np.median(heights(self.boxes))), self.width)
        return [
            self._line(run) for row in pieces.rows(np.arange(len(self.words))) for run in pieces.runs(row, 4)
        ]

    def lines(self) -> tuple[list[Line], list[Line]]:
        """The lines in reading order, and the line numbers."""
        if not self.words:
            return [], []
        boxes, width, height = self.boxes, self.width, self.height
        for _ in range(self.turns):
            boxes = np.column_stack([boxes[:, 1], width - boxes[:, 2], boxes[:, 3], width - boxes[:, 0]])
            width, height = height, width
        # A word's box spans the whole height of its font, of which a small letter fills under half.
        unit = max(0.42 * float(np.median(heights(boxes))), width / 2000)
        cores = boxes.copy()
        reach = np.clip(heights(boxes) / 3, 0.5 * unit, 1.1 * unit)
        cores[:, 1], cores[:, 3] = middles(boxes) - reach, middles(boxes) + reach
        rows, numbers = reading_order(Pieces(cores, unit, width), self._text)
        return [self._line(row) for row in rows], [self._line(row) for row in numbers]

    def _line(self, row: Indices) -> Line:
        return Line(self._text(row), as_fractions(hull(self.boxes[row]), self.width, self.height), 1.0)

    def _text(self, row: Indices) -> str:
        text: str = self.words[row[0]]
        for n in row[1:]:
            text += space_between(text, self.words[n]) + self.words[n]
        return text


def read_layer(page: pymupdf.Page) -> Layer:
    text = page.get_textpage(flags=pymupdf.TEXT_MEDIABOX_CLIP | pymupdf.TEXT_PRESERVE_LIGATURES)
    # Bold is sometimes made by printing a word twice.
    found = {(word[4], round(word[0]), round(word[1])): word for word in text.extractWORDS()}.values()
    turn = page.rotation_matrix
    drawn = page.get_bboxlog()
    last_scan = max((n for n, (kind, _) in enumerate(drawn) if kind.startswith("fill-im")), default=-1)
    painted = [pymupdf.Rect(box) for kind, box in drawn[last_scan + 1 :] if kind == "fill-text"]
    return Layer(
        words=[_LIGATURE.sub(lambda match: unicodedata.normalize("NFKC", match[0]), w[4]) for w in found],
        boxes=as_boxes(pymupdf.Rect(word[:4]) * turn for word in found),
        turns=(_direction(text) + page.rotation // 90) % 4,
        width=page.rect.width,
        height=page.rect.height,
        shown=np.array([any(box.intersects(w[:4]) for box in painted) for w in found], dtype=bool),
    )


def _direction(text: pymupdf.TextPage) -> int:
    """The quarter turns clockwise at which most of the writing runs, before the page is rotated."""
    lengths = [0, 0, 0, 0]
    for block in text.extractDICT()["blocks"]:
        for line in block.get("lines", ()):
            across, down = line["dir"]
            turns = round(float(np.arctan2(down, across)) / (np.pi / 2)) % 4
            lengths[turns] += sum(len(span["text"]) for span in line["spans"])
    return lengths.index(max(lengths))
