"""Marks, such as `[redacted]` and ☒, and their insertion among a page's words."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

import numpy as np

from domain.documents.content import REDACTION_MARK
from engines.layout.boxes import Boxes, Indices, Numbers, as_boxes, centred_in
from engines.pdf.content.glyphs import Glyph, Glyphs
from engines.pdf.content.text_layer import TextLayer
from engines.pdf.geometry import gaps

_CLOSING, _OPENING = ",.;:!?)]}”’%", "([{“‘$€£#"
_MAX_JOINING_GAP_EMS = 0.35
_MAX_STRAY_GAP_EMS = 4
_DEFAULT_SIZE_POINTS = 11


@dataclass(frozen=True)
class Mark:
    """A text that stands for something drawn on the page."""

    text: str
    box: Numbers
    shape: Numbers
    """The box of the whole shape. A redaction of several lines has a mark on each."""
    is_certain: bool = True
    """If not, it is to be ignored where it turns out to be part of a figure."""
    starts_in_word: bool = False
    ends_in_word: bool = False


@dataclass(frozen=True)
class Surroundings:
    """The upright words of a page, for finding those that are on a line with something."""

    layer: TextLayer

    @cached_property
    def baselines(self) -> Numbers:
        return np.array([word[len(word) // 2].baseline for word in self.layer.glyphs])

    @cached_property
    def midlines(self) -> Numbers:
        return np.asarray(self.baselines - 0.3 * self.layer.ems)

    @cached_property
    def strips(self) -> Boxes:
        """Each word as a box of no height, along the middle of its small letters."""
        return np.column_stack([self.layer.boxes[:, 0], self.midlines, self.layer.boxes[:, 2], self.midlines])

    @cached_property
    def em(self) -> float:
        """The usual font size, in points."""
        return float(np.median(self.layer.ems)) if self.layer.glyphs else _DEFAULT_SIZE_POINTS

    def inside(self, box: Numbers) -> Indices:
        is_upright = (self.layer.directions == 0)[:, None]
        return np.flatnonzero(centred_in(np.where(is_upright, self.strips, self.layer.boxes), box))

    def level_with(self, box: Numbers, max_gap: float = np.inf) -> Indices:
        """Return the words at a box's height, outside it and within `max_gap` of it, the nearest first."""
        level = (box[1] < self.midlines) & (self.midlines < box[3]) & (self.layer.directions == 0)
        chosen = np.flatnonzero(level & ~centred_in(self.strips, box))
        distances = gaps(self.strips[chosen], box)
        return chosen[np.argsort(distances, kind="stable")][: int((distances <= max_gap).sum())]

    def either_side(self, box: Numbers, max_gap: float) -> tuple[int | None, int | None]:
        """Return the nearest word on a box's left, and on its right. Each is None if there is none."""
        near = self.level_with(box, max_gap)
        is_left = self.strips[near, 0] < box[0]
        return next(iter(near[is_left].tolist()), None), next(iter(near[~is_left].tolist()), None)


def insert_marks(layer: TextLayer, marks: Sequence[Mark]) -> TextLayer:
    """Return the layer with a word for each mark, in place of any words that are inside the mark's box."""
    if not marks:
        return layer
    replaced = np.zeros(len(layer.glyphs), dtype=bool)
    everything = Surroundings(layer)
    for mark in marks:
        replaced[everything.inside(mark.box)] = True
    around = Surroundings(layer.select(~replaced))
    words = [_as_word(mark, around) for mark in marks]
    directions = np.concatenate([around.layer.directions, np.zeros(len(words), dtype=np.intp)])
    return replace(layer, glyphs=around.layer.glyphs + words, directions=directions)


def attach_punctuation(layer: TextLayer) -> None:
    """Join a closing mark to the word before it, across the gap that a shorter, retyped word has left."""
    around = Surroundings(layer)
    for n, word in enumerate(layer.glyphs):
        if not word[0].follows_space and not layer.words[n].strip(_CLOSING):
            left, _ = around.either_side(layer.boxes[n], _MAX_STRAY_GAP_EMS * word[0].size)
            if left is not None:
                word[0].box = (float(layer.boxes[left, 2]), *word[0].box[1:])


def _as_word(mark: Mark, around: Surroundings) -> Glyphs:
    """Return a mark as a word on the line of its neighbours, and set the spaces on either side of it."""
    x0, y0, x1, y1 = mark.box.tolist()
    size, level = around.em, around.level_with(mark.box)
    baseline = min((y0 + y1) / 2 + 0.3 * size, y0 + size)
    if len(level):
        first = level[around.midlines[level] <= around.midlines[level].min() + size / 2][0]
        nearest = level[0] if y1 - y0 < 2 * size else first
        size, baseline = float(around.layer.ems[nearest]), float(around.baselines[nearest])
    line = np.array([x0, baseline - 0.7 * size, x1, baseline + 0.1 * size])
    left, right = around.either_side(line, _MAX_JOINING_GAP_EMS * size)
    is_redaction, follows_space = mark.text == REDACTION_MARK, True
    if left is not None:
        before = around.layer.glyphs[left][-1]
        follows_space = not (mark.starts_in_word or (is_redaction and before.text in _OPENING))
        x0 = min(before.box[2], x1 - 1) if not follows_space or before.box[2] > x0 else x0
    if right is not None:
        after = around.layer.glyphs[right][0]
        after.follows_space = not (mark.ends_in_word or (is_redaction and after.text in _CLOSING))
        x1 = max(after.box[0], x0 + 1) if not after.follows_space or after.box[0] < x1 else x1
    if is_redaction and left is None and right is None and y1 - y0 > 1.4 * size and x1 - x0 > 2 * size:
        # A box that fills a table's cell reaches nearer to the next cell's words than its own words did.
        x0, x1 = x0 + size / 3, x1 - 2 * size / 3
    edges = np.linspace(x0, x1, len(mark.text) + 1).tolist()
    boxes = as_boxes((a, baseline - 0.9 * size, b, baseline + 0.25 * size) for a, b in pairwise(edges))
    word = [
        Glyph(letter, tuple(box), baseline, size, False)
        for letter, box in zip(mark.text, boxes.tolist(), strict=True)
    ]
    word[0].follows_space = follows_space
    return word
