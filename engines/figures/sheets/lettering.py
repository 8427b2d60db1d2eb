"""Reads the numerals and words on a sheet, among the lines of its drawings."""

from __future__ import annotations

import re
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from engines.figures.sheets.geometry import grown, turn_boxes
from engines.figures.sheets.marks import Marks
from engines.layout.boxes import Boxes, Mask, Numbers, hull
from engines.ocr import OcrEngine, Reading
from engines.ocr.pixels import crop

LEGIBLE = 0.6
SURE = 0.95
# What is read of one sheet at most, in squares of a line's height: some ten seconds' work.
_MOST_WRITING = 2500
_NUMERAL = re.compile(r"\d\d")


@dataclass(frozen=True, eq=False)
class Run:
    """A run of writing, in pixels of the sheet."""

    reading: Reading
    box: Numbers
    turns: int = 0
    """Quarter turns anticlockwise that it needs to stand upright."""

    @property
    def text(self) -> str:
        return self.reading.text

    @property
    def height(self) -> float:
        """Across the writing."""
        return float((self.box[2:] - self.box[:2])[1 - self.turns % 2])

    def part(self, start: int, end: int) -> Run:
        """`text[start:end]`, with its share of the box."""
        text, confidence, places, certainties = self.reading[:4]
        places = places or tuple((at + 0.5) / len(text) for at in range(len(text)))
        edges = [0.0, *((a + b) / 2 for a, b in pairwise(places)), 1.0]
        left, right = edges[start], edges[end]
        share = turn_boxes(np.array([left, 0, right, 1]), (1, 1), -self.turns)
        box = np.tile(self.box[:2], 2) + share * np.tile(self.box[2:] - self.box[:2], 2)
        own = tuple((place - left) / max(right - left, 1e-6) for place in places[start:end])
        return Run(Reading(text[start:end], confidence, own, certainties[start:end]), box, self.turns)


def read_runs(marks: Marks, boxes: Boxes, engine: OcrEngine) -> list[Run]:
    """What is written in the boxes. The largest writing comes first, so that labels are always read."""
    short, long = np.sort(boxes[:, 2:] - boxes[:, :2], axis=1).T
    order = np.argsort(-short, kind="stable")
    afforded = order[np.cumsum((long / short + 1)[order]) <= _MOST_WRITING]
    runs = [_read(marks, box, engine) for box in boxes[afforded]]
    return [run for run in runs if run.reading.confidence >= LEGIBLE and any(map(str.isalnum, run.text))]


def read_marks(marks: Marks, chosen: Mask, engine: OcrEngine, turns: int = 0, squeeze: float = 1.0) -> Run:
    """Reads these marks as one line, with nothing else around them."""
    box = hull(marks.boxes[chosen])
    patch = np.rot90(marks.patch(box, chosen), turns)
    margin = max(round(0.2 * len(patch)), 2)
    reading = engine.read_line(np.pad(patch, margin, constant_values=marks.paper), squeeze)
    return Run(reading, grown(box, margin), turns)


def _read(marks: Marks, box: Numbers, engine: OcrEngine) -> Run:
    width, height = box[2:] - box[:2]
    if height < 1.3 * width:
        return _read_turned(marks, box, 0, engine)
    # Either one narrow character, or writing that runs up or down the sheet.
    upright = [_read_turned(marks, box, 0, engine)] if height < 3 * width else []
    if upright and upright[0].reading.confidence >= SURE and height < 2 * width:
        return upright[0]
    across = [_read_turned(marks, box, 3, engine)]
    if across[0].reading.confidence < SURE:
        across.append(_read_turned(marks, box, 1, engine))
    runs = upright + [run for run in across if len(run.text) > 1 or not upright]
    return max(runs, key=lambda run: run.reading.confidence)


def _read_turned(marks: Marks, box: Numbers, turns: int, engine: OcrEngine) -> Run:
    """The end of a lead line reads as a sure 2, 5 or 7, so a numeral is read without lines that enter.

    That also takes away a character which touches a line, so anything else is read as it stands too.
    """
    patch = np.rot90(crop(marks.image, box), turns)
    height, width = patch.shape
    if width > 5 * height:
        return Run(engine.read_line(patch, squeeze=0.75), box, turns)
    own = marks.within(box, 0.7) | marks.within(box, 0.35) & (marks.sizes < 0.8 * height)
    clean = np.rot90(marks.patch(box, own), turns)
    if not own.any() or np.array_equal(clean, patch):
        return Run(engine.read_line(patch), box, turns)
    reading = engine.read_line(clean)
    if not (_NUMERAL.search(reading.text) and certainty(reading) >= SURE):
        whole = engine.read_line(patch)
        reading = whole if certainty(whole) >= min(certainty(reading), SURE) else reading
    return Run(reading, box, turns)


def certainty(reading: Reading) -> float:
    """In its most doubtful letter or digit."""
    pairs = zip(reading.text, reading.certainties, strict=False)
    return min((share for sign, share in pairs if sign.isalnum()), default=reading.confidence / 2)
