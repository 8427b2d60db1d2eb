"""Reads the numerals and words on a sheet, among the lines of its drawings."""

from __future__ import annotations

import re
from dataclasses import dataclass
from itertools import pairwise

import cv2
import numpy as np

from engines.figures.sheets.geometry import grown, turn_box
from engines.figures.sheets.marks import Marks
from engines.layout.boxes import Boxes, Mask, Numbers, heights, hull, widths
from engines.ocr import OcrEngine, Reading
from engines.ocr.pixels import Grey, crop

LEGIBLE = 0.6
_SURE = 0.95
_SAMPLES = 4
# What is read of one sheet at most, in squares of a line's height: some ten seconds' work.
_MOST_WRITING = 2500
_MOST_STRAYS = 24
_STRAY_NUMERAL = re.compile(r"[1-9]\d{1,3}[A-Za-z]?['′]?|[2-79]")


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
        share = turn_box(np.array([left, 0, right, 1]), (1, 1), -self.turns)
        box = np.tile(self.box[:2], 2) + share * np.tile(self.box[2:] - self.box[:2], 2)
        own = tuple((place - left) / max(right - left, 1e-6) for place in places[start:end])
        return Run(Reading(text[start:end], confidence, own, certainties[start:end]), box, self.turns)


def find_turns(image: Grey, boxes: Boxes, engine: OcrEngine) -> int:
    """Quarter turns anticlockwise that set most of the writing upright."""
    shapes = np.log(widths(boxes) / heights(boxes))
    # A lone digit is taller than it is wide, so only a clearly tall box speaks for a sideways sheet.
    if (np.clip(shapes - 0.1, 0, 1) - np.clip(-shapes - 0.35, 0, 1)).sum() < 0:
        shapes, votes = -shapes, {3: 0.3, 1: 0.0}
    else:
        votes = {0: 0.6, 2: 0.0}
    usual, other = votes
    for box in boxes[np.argsort(-shapes, kind="stable")[:_SAMPLES]]:
        for turns in votes:
            patch = np.rot90(crop(image, box), turns)
            votes[turns] += engine.read_line(patch[:, : 5 * len(patch)]).confidence ** 4
        if votes[usual] - votes[other] > 0.9:
            break
    return usual if votes[usual] >= votes[other] else other


def read_runs(marks: Marks, boxes: Boxes, engine: OcrEngine) -> list[Run]:
    """What is written in the boxes. The largest writing comes first, so that labels are always read."""
    short, long = np.sort(boxes[:, 2:] - boxes[:, :2], axis=1).T
    order = np.argsort(-short, kind="stable")
    afforded = order[np.cumsum((long / short + 1)[order]) <= _MOST_WRITING]
    runs = [_read(marks, box, engine) for box in boxes[afforded]]
    return [run for run in runs if run.reading.confidence >= LEGIBLE and any(map(str.isalnum, run.text))]


def read_strays(marks: Marks, runs: list[Run], engine: OcrEngine) -> list[Run]:
    """Reads groups of loose marks that the detector passed over, as it does lone digits and ornate labels."""
    loose = marks.drawn & (heights(marks.boxes) > 0.6 * marks.unit) & (marks.sizes < 12 * marks.unit)
    loose &= heights(marks.boxes) < 6 * marks.unit
    for run in runs:
        loose &= ~marks.within(run.box)
    groups = sorted(_rows(marks, loose), key=lambda group: -marks.areas[group].sum())
    return [read_marks(marks, group, engine) for group in groups[:_MOST_STRAYS]]


def is_numeral(stray: Run) -> bool:
    """Any stroke reads as 1, and any ring as 0 or 8."""
    return bool(_STRAY_NUMERAL.fullmatch(stray.text)) and certainty(stray.reading) >= _SURE


def read_marks(marks: Marks, chosen: Mask, engine: OcrEngine, turns: int = 0, squeeze: float = 1.0) -> Run:
    """Reads these marks as one line, with nothing else around them."""
    box = hull(marks.boxes[chosen])
    patch = np.rot90(marks.patch(box, chosen), turns)
    margin = max(round(0.2 * len(patch)), 2)
    reading = engine.read_line(np.pad(patch, margin, constant_values=marks.paper), squeeze)
    return Run(reading, grown(box, margin), turns)


def _rows(marks: Marks, chosen: Mask) -> list[Mask]:
    """The chosen marks, grouped where they stand side by side as the characters of a word do."""
    step = max(round(marks.unit / 6), 1)
    grid = np.zeros([side // step + 1 for side in marks.ids.shape], np.uint8)
    boxes = marks.boxes[chosen]
    for box, height in zip(boxes, heights(boxes), strict=True):
        crop(grid, grown(box, 0.35 * height, -0.3 * height) / step)[:] = 1
    _, ids = cv2.connectedComponents(grid)
    columns, rows = ((boxes[:, :2] + boxes[:, 2:]) / 2 // step).astype(np.intp).T
    found = np.zeros(len(chosen), np.intp)
    found[chosen] = ids[rows, columns]
    groups = (found == n for n in np.unique(found[found > 0])[: 20 * _MOST_STRAYS])
    return [group for group in groups if _looks_written(marks, group)]


def _looks_written(marks: Marks, group: Mask) -> bool:
    box = hull(marks.boxes[group])
    width, height = box[2:] - box[:2]
    return bool(0.45 < width / height < 8 and 0.12 < marks.areas[group].sum() / (width * height) < 0.6)


def _read(marks: Marks, box: Numbers, engine: OcrEngine) -> Run:
    width, height = box[2:] - box[:2]
    if height < 1.3 * width:
        return _read_turned(marks, box, 0, engine)
    # Either one narrow character, or writing that runs up or down the sheet.
    upright = [_read_turned(marks, box, 0, engine)] if height < 3 * width else []
    if upright and upright[0].reading.confidence >= _SURE and height < 2 * width:
        return upright[0]
    across = [_read_turned(marks, box, 3, engine)]
    if across[0].reading.confidence < _SURE:
        across.append(_read_turned(marks, box, 1, engine))
    runs = upright + [run for run in across if len(run.text) > 1 or not upright]
    return max(runs, key=lambda run: run.reading.confidence)


def _read_turned(marks: Marks, box: Numbers, turns: int, engine: OcrEngine) -> Run:
    """The end of a lead line reads as a 1, 2, 5 or 7, so what is doubtful is read again without such lines."""
    patch = np.rot90(crop(marks.image, box), turns)
    squeeze = 0.75 if patch.shape[1] > 5 * patch.shape[0] else 1.0
    reading = engine.read_line(patch, squeeze)
    if certainty(reading) < _SURE and len(reading.text) <= 12:
        own = marks.within(box, 0.7)
        clean = np.rot90(marks.patch(box, own), turns)
        if own.any() and not np.array_equal(clean, patch):
            reading = max(reading, engine.read_line(clean, squeeze), key=certainty)
    return Run(reading, box, turns)


def certainty(reading: Reading) -> float:
    """In its most doubtful letter or digit."""
    pairs = zip(reading.text, reading.certainties, strict=False)
    return min((share for sign, share in pairs if sign.isalnum()), default=reading.confidence / 2)
