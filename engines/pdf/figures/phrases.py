"""A page's text as phrases (unbroken runs of words), classified to tell body text from figure labels."""

import re
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engines.formats.captions import starts_caption
from engines.layout.boxes import Boxes, Indices, Mask, Numbers, centre_ys, heights, widths
from engines.pdf.geometry import areas, group_touching, overlap_areas

# A bulleted item, the end of a sentence, or a numbered heading.
_SENTENCE = re.compile(r"[•▪◦●■]|(\S+ ){2}.*[^\W\d]{2}[.:;]$|.{6,}[。：]$|\d+(\.\d+)+\.? [A-Z][a-z]{2}")
_WORD = re.compile(r".*[^\W\d]{4}")
_TABLE_TITLE = re.compile(r"(tab(le|elle|leau|\.)|表) ?(\d|[IVX]+\b)", re.IGNORECASE)

# About thirty letters.
_MIN_PROSE_WIDTH_EMS = 14
# Font sizes, relative to that of the body text.
_MIN_PROSE_SIZE_RATIO = 0.75
_MIN_BODY_SIZE_RATIO = 0.9
_MIN_EM_POINTS = 0.1
# A limit on the work for one page.
_MAX_PROSE_LINES = 400


@dataclass(frozen=True)
class Phrases:
    """The phrases of an upright page. Boxes and sizes are in points."""

    boxes: Boxes
    texts: list[str]
    """The text of each phrase. On a scan it is empty unless the phrase has been read."""
    ems: Numbers
    """The font size of each phrase."""
    width: float
    height: float

    @cached_property
    def em(self) -> float:
        """The font size of the body text, in points. Figure detection measures distances in this unit."""
        is_long = widths(self.boxes) > _MIN_PROSE_WIDTH_EMS * self.ems
        if not is_long.any():  # Assume about 10 points on a page of ordinary size.
            return max(self.width, self.height) / 80
        # The median is weighted by the width of each line.
        weights = (widths(self.boxes[is_long]).clip(max=self.width) // 20 + 1).astype(int)
        return max(float(np.median(np.repeat(self.ems[is_long], weights))), _MIN_EM_POINTS)

    @cached_property
    def captions(self) -> Mask:
        """A mask of the phrases that start a caption."""
        return np.array([starts_caption(text) for text in self.texts], dtype=bool)

    @cached_property
    def prose(self) -> Mask:
        """A mask of the phrases that are running text: long lines, captions, and a paragraph's last line."""
        boxes, ems = self.boxes, self.ems
        is_numeric = np.array(
            [3 * sum(map(str.isdigit, text)) > len(text) for text in self.texts], dtype=bool
        )
        prose: Mask = (
            (widths(boxes) > _MIN_PROSE_WIDTH_EMS * ems)
            & (ems > _MIN_PROSE_SIZE_RATIO * self.em)
            & ~is_numeric
        ) | self.captions
        for (x0, _, x1, y1), em in zip(boxes[prose][:_MAX_PROSE_LINES], ems[prose], strict=False):
            is_next = (centre_ys(boxes) > y1) & (boxes[:, 1] < y1 + 0.7 * em) & (np.abs(ems - em) < 0.15 * em)
            is_centred = np.abs(boxes[:, ::2].sum(axis=1) - x0 - x1) < em
            is_aligned = (np.abs(boxes[:, 0] - x0) < 2 * em) | is_centred
            prose |= is_next & is_aligned
        return prose

    @cached_property
    def table_titles(self) -> Mask:
        return self._match(_TABLE_TITLE)

    @cached_property
    def paragraphs(self) -> Mask:
        """A mask of the prose lines and headings that are at body size and start at a column's left edge."""
        lefts, em = self.boxes[:, :1], self.em
        is_body_size = self.ems > _MIN_BODY_SIZE_RATIO * em
        edges = self.boxes[self.prose & ~self.captions & is_body_size, 0][:_MAX_PROSE_LINES]
        edges = edges[(np.abs(edges[:, None] - edges) < 0.15 * em).sum(axis=1) >= min(2, len(edges))]
        # A paragraph's first line may be indented, but then it runs the width of the column.
        is_full_width = widths(self.boxes) > 1.4 * _MIN_PROSE_WIDTH_EMS * em
        is_flush = (np.abs(lefts - edges) < np.where(is_full_width, 2.5, 0.15)[:, None] * em).any(axis=1)
        is_horizontal = widths(self.boxes) > heights(self.boxes)
        return np.asarray(is_flush & is_horizontal & is_body_size & (self.prose | self._match(_WORD)))

    @cached_property
    def body(self) -> Mask:
        """A mask of the phrases that are not figure labels.

        These are prose, headings, list items, and the text in the top and bottom margins.
        """
        in_margin = np.abs(centre_ys(self.boxes) / self.height - 0.5) > 0.43
        return np.asarray(
            self.prose | self.paragraphs | self.table_titles | self._match(_SENTENCE) | in_margin
        )

    @cached_property
    def stack_ids(self) -> Indices:
        """A group number for each phrase. Closely stacked short lines, as in an address, share one."""
        stack_ids, non_prose = np.arange(len(self.boxes)), np.flatnonzero(~self.prose)
        for group in group_touching(
            self.boxes[non_prose] + np.outer(self.ems[non_prose], [0, -0.25, 0, 0.25])
        ):
            stack_ids[non_prose[group]] = non_prose[group[0]]
        return stack_ids

    def text_coverage(self, box: Numbers) -> float:
        """Return the share of a box that is covered by text."""
        return float(overlap_areas(self.boxes, box).sum() / max(areas(box[None])[0], 1))

    def prose_in(self, box: Numbers) -> Mask:
        """Return a mask of the prose lines that have more than a quarter of their area in a box."""
        return self.prose & (overlap_areas(self.boxes, box) > 0.25 * areas(self.boxes))

    def count_captions_under(self, box: Numbers) -> int:
        below = np.array([box[0], box[3] - self.em, box[2], box[3] + 3 * self.em])
        return int((overlap_areas(self.boxes[self.captions], below) > 0).sum())

    def _match(self, pattern: re.Pattern[str]) -> Mask:
        return np.array([bool(pattern.match(text)) for text in self.texts], dtype=bool)
