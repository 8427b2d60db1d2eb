"""Finds the labels among the writing on a sheet, and tells them from mentions of other figures."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from engines.figures.sheets.geometry import covered, turn_boxes
from engines.figures.sheets.lettering import LEGIBLE, Run, read_marks
from engines.figures.sheets.marks import Marks
from engines.figures.sheets.spelling import Spelling, is_bare, is_clipped, opens_label, spell
from engines.layout.boxes import Indices, Mask, Numbers, as_boxes, clusters, heights, hull, middles, widths
from engines.ocr import OcrEngine

_POINTER = re.compile(r"\b(?:to|from|see|of|in)\W*$", re.IGNORECASE)
_MOST_LABELS = 40
_MOST_WORDS = 12
# What it counts, beside the confidence of each reading, that the text announces a label.
_LISTED = 0.8

# In heights of the label.
_LETTER_GAP = 0.15
_WORD_GAP = 0.6
_GAP_BEFORE_NUMBER = 2.0
# Of the height of the sheet's largest label.
_SMALLEST = 0.6


@dataclass(frozen=True, eq=False)
class Label:
    readings: tuple[str, ...]
    """The likeliest first. None at all if only the word FIG could be read."""
    confidence: float
    box: Numbers
    marks: Mask
    turns: int

    @property
    def height(self) -> float:
        return float((self.box[2:] - self.box[:2])[1 - self.turns % 2])


def find_labels(marks: Marks, runs: Sequence[Run], listed: Sequence[str], engine: OcrEngine) -> list[Label]:
    labels: list[Label] = []
    for run in [run for run in runs if opens_label(run.text) or is_clipped(run.text)][:_MOST_LABELS]:
        label = _read_label(marks, run, listed, engine)
        if label and not any(covered(label.box, other.box) > 0.3 for other in labels):
            labels.append(label)
    labels = [label for label in labels if not _is_pointed_to(label, runs)]
    if len(labels) < 2:
        return labels
    # One in a box names a block of a diagram, or a sheet in a key to several.
    own = [label for label in labels if not marks.is_boxed(label.box, 3.5 * label.height)]
    tallest = max((label.height for label in own if label.readings), default=0)
    return [label for label in own if label.height >= _SMALLEST * tallest]


def _read_label(marks: Marks, run: Run, listed: Sequence[str], engine: OcrEngine) -> Label | None:
    """Reads it again from the ink: the detector clips labels, parts them, and runs them into their titles."""
    first = spell(run.reading) if run.reading.confidence >= LEGIBLE else None
    own, spellings = _read_along(marks, run, engine)
    if first:
        spellings.append(first)
    if not own.any():
        # Its letters touch the drawing, or its number is illegible.
        box = run.part(0, first.end).box if first else run.box
        own = marks.within(box)
    else:
        box = hull(marks.boxes[own])
    if not spellings:
        return Label((), 0.0, box, own, run.turns) if is_bare(run.text) else None
    support = {each.label: _LISTED * (each.label in listed) for each in spellings}
    for each in spellings:
        support[each.label] += each.confidence
    readings = tuple(sorted(support, key=lambda label: -support[label]))
    confidence = max(each.confidence for each in spellings if each.label == readings[0])
    return Label(readings, confidence, box, own, run.turns)


def _read_along(marks: Marks, run: Run, engine: OcrEngine) -> tuple[Mask, list[Spelling]]:
    """The longest start of the run's line that spells a label and no more: its marks, and two readings."""
    taken, own = marks.none(), marks.none()
    spellings: list[Spelling] = []
    for word in _words(marks, run):
        if word.gap > (_WORD_GAP if spellings else _GAP_BEFORE_NUMBER):
            break
        taken[word.marks] = True
        reading = read_marks(marks, taken, engine, run.turns).reading
        found = spell(reading)
        if found and found.end == len(reading.text):
            own, spellings = taken.copy(), [found]
        elif spellings or found:
            # Fig. 21E, with its title hard upon it, or Fig. 21 with a title that starts with an E?
            if spellings and (joined := re.search(rf"{re.escape(spellings[0].label)}[A-Z]", reading.text)):
                spellings.append(Spelling(joined[0], spellings[0].confidence / 2, joined.end()))
            break
    # Narrowed, the same ink is misread in other ways.
    if spellings and (again := spell(read_marks(marks, own, engine, run.turns, squeeze=0.7).reading)):
        spellings.append(again)
    return own, spellings


class _Word(NamedTuple):
    marks: Indices
    gap: float
    """Before it, in heights of the line."""


def _words(marks: Marks, run: Run) -> Iterator[_Word]:
    """The words from the start of a run on, to beyond its end. Spaced letters are words too."""
    inside = marks.within(run.box) & marks.drawn
    if not inside.any():
        return
    boxes = turn_boxes(marks.boxes, marks.image.shape, run.turns)
    left, top, right, bottom = hull(boxes[inside])
    height = bottom - top
    left -= 1.2 * height * is_clipped(run.text)
    level = (middles(boxes) > top) & (middles(boxes) < bottom) & (heights(boxes) < 1.6 * height)
    level &= (boxes[:, 0] >= left) & (boxes[:, 0] < right + 6 * height) & (widths(boxes) < 4 * height)
    line = np.flatnonzero(inside | level & (marks.areas > 0.003 * height**2))
    words = [line[word] for word in clusters(boxes[line, 0], boxes[line, 2], _LETTER_GAP * height)]
    end, stops = boxes[words[0], 0].min(), line[:0]
    for word in words[:_MOST_WORDS]:
        # A full stop or a dash goes with the word after it.
        stops = np.concatenate([stops, word])
        if heights(boxes[word]).max() > 0.3 * height:
            yield _Word(stops, (boxes[word, 0].min() - end) / height)
            end, stops = boxes[word, 2].max(), line[:0]


def _is_pointed_to(label: Label, runs: Sequence[Run]) -> bool:
    """Whether it follows a word such as FROM, in lettering of its own size."""
    before = label.box - np.array([1, 0.8, 0, 0]) * label.height
    pointers = as_boxes(run.box for run in runs if _POINTER.search(run.text) and run.height > label.height)
    return bool(covered(pointers, before).any())
