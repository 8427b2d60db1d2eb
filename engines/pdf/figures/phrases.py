"""The writing on a page in short runs, sorted into its body and what may be a figure's labels."""

import re
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engines.formats.captions import starts_caption
from engines.layout.boxes import Boxes, Indices, Mask, Numbers, heights, middles, widths
from engines.pdf.geometry import overlaps, sizes, touching

_SENTENCE = re.compile(r"[•▪◦●■]|(\S+ ){2}.*[^\W\d]{2}[.:;]$|.{6,}[。：]$|\d+(\.\d+)+\.? [A-Z][a-z]{2}")
_WORD = re.compile(r".*[^\W\d]{4}")
_TABLE_TITLE = re.compile(r"(tab(le|elle|leau|\.)|表) ?(\d|[IVX]+\b)", re.IGNORECASE)
# In ems. A line of some thirty letters.
_LONG = 14
_MOST_PROSE = 400


@dataclass(frozen=True)
class Phrases:
    """In points of the page, which stands upright."""

    boxes: Boxes
    texts: list[str]
    """Empty for one that has not been read."""
    ems: Numbers
    """The size of each one's type."""
    width: float
    height: float

    @cached_property
    def em(self) -> float:
        """The size of the body's type."""
        is_long = widths(self.boxes) > _LONG * self.ems
        if not is_long.any():
            return max(self.width, self.height) / 80
        return float(
            np.median(np.repeat(self.ems[is_long], (widths(self.boxes[is_long]) // 20 + 1).astype(int)))
        )

    @cached_property
    def captions(self) -> Mask:
        """The first line of each."""
        return np.array([starts_caption(text) for text in self.texts], dtype=bool)

    @cached_property
    def prose(self) -> Mask:
        """The lines of paragraphs and captions, with the short ones that end them."""
        boxes, ems = self.boxes, self.ems
        is_scale = np.array([3 * sum(map(str.isdigit, text)) > len(text) for text in self.texts], dtype=bool)
        prose: Mask = ((widths(boxes) > _LONG * ems) & (ems > 0.75 * self.em) & ~is_scale) | self.captions
        for (x0, _, x1, y1), em in zip(boxes[prose][:_MOST_PROSE], ems[prose], strict=False):
            is_next = (middles(boxes) > y1) & (boxes[:, 1] < y1 + 0.7 * em) & (np.abs(ems - em) < 0.15 * em)
            is_flush = (np.abs(boxes[:, 0] - x0) < 2 * em) | (
                np.abs(boxes[:, ::2].sum(axis=1) - x0 - x1) < em
            )
            prose |= is_next & is_flush
        return prose

    @cached_property
    def table_titles(self) -> Mask:
        return self._match(_TABLE_TITLE)

    @cached_property
    def paragraphs(self) -> Mask:
        """What keeps to the left edge of a column, in the body's type: its prose, and the headings in it."""
        lefts, em = self.boxes[:, :1], self.em
        edges = self.boxes[self.prose & ~self.captions & (self.ems > 0.9 * em), 0][:_MOST_PROSE]
        edges = edges[(np.abs(edges[:, None] - edges) < 0.15 * em).sum(axis=1) >= min(2, len(edges))]
        # A paragraph's first line may be indented, but then it runs the width of the column.
        is_full = widths(self.boxes) > 1.4 * _LONG * em
        is_flush = (np.abs(lefts - edges) < np.where(is_full, 2.5, 0.15)[:, None] * em).any(axis=1)
        is_level = widths(self.boxes) > heights(self.boxes)
        return np.asarray(is_flush & is_level & (self.ems > 0.9 * em) & (self.prose | self._match(_WORD)))

    @cached_property
    def body(self) -> Mask:
        """Prose, and also headings, items of lists, running heads and stamps."""
        in_margin = np.abs(middles(self.boxes) / self.height - 0.5) > 0.43
        return np.asarray(
            self.prose | self.paragraphs | self.table_titles | self._match(_SENTENCE) | in_margin
        )

    @cached_property
    def stacks(self) -> Indices:
        """The same number for short lines that stand close over one another, as those of an address do."""
        stacks, loose = np.arange(len(self.boxes)), np.flatnonzero(~self.prose)
        for group in touching(self.boxes[loose] + np.outer(self.ems[loose], [0, -0.25, 0, 0.25])):
            stacks[loose[group]] = loose[group[0]]
        return stacks

    def cover(self, area: Numbers) -> float:
        """The share of the area that is written on."""
        return float(overlaps(self.boxes, area).sum() / max(sizes(area[None])[0], 1))

    def prose_in(self, area: Numbers) -> Mask:
        """The lines of which a good part lies in the area."""
        return self.prose & (overlaps(self.boxes, area) > 0.25 * sizes(self.boxes))

    def captions_under(self, area: Numbers) -> int:
        below = np.array([area[0], area[3] - self.em, area[2], area[3] + 3 * self.em])
        return int((overlaps(self.boxes[self.captions], below) > 0).sum())

    def _match(self, pattern: re.Pattern[str]) -> Mask:
        return np.array([bool(pattern.match(text)) for text in self.texts], dtype=bool)
