"""OCR of the reference numerals and words that stand among the lines of a drawing."""

from __future__ import annotations

import re
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from domain.documents.content import Guess
from engines.figures.sheets.components import Components
from engines.figures.sheets.geometry import grown, turn_boxes
from engines.layout.boxes import Boxes, Mask, Numbers, enclosing_box
from engines.ocr import OcrEngine, Reading
from engines.ocr.pixels import crop

MIN_LEGIBLE_CONFIDENCE = 0.6
MIN_SURE_CONFIDENCE = 0.95
_MAX_TEXT_SQUARES = 2500
"""The limit on the text that is read on one sheet, which is about ten seconds of OCR.

Each line counts as its length divided by its height, plus one.
"""
_NUMERAL = re.compile(r"\d\d")
_MIN_SIDEWAYS_ASPECT_RATIO = 1.3
"""The ratio of height to width from which a text box may hold sideways text."""
# Ratios of height to width, below which a text box may be upright, or very probably is.
_MAX_UPRIGHT_ASPECT_RATIO = 3
_MAX_SURELY_UPRIGHT_ASPECT_RATIO = 2
_MIN_LONG_LINE_ASPECT_RATIO = 5
"""The ratio of width to height above which a text box is too long to be a reference numeral.

Such a box is read only once, without erasing the lines that cross into it.
"""
_MIN_SHARE_IN_BOX = 0.7
_MIN_SMALL_COMPONENT_SHARE_IN_BOX = 0.35
_MAX_SMALL_COMPONENT_LINE_HEIGHTS = 0.8


@dataclass(frozen=True, eq=False)
class TextRun:
    """One line of text on a sheet, with its box in the sheet's pixels."""

    reading: Reading
    box: Numbers
    turns: int = 0
    """The quarter turns anticlockwise that set the text upright."""
    guesses: tuple[Guess, ...] = ()
    """The likely readings of a reference numeral that was read again."""

    @property
    def text(self) -> str:
        return self.reading.text

    @property
    def height(self) -> float:
        """The height of the line of text. For sideways text, that is the width of its box."""
        return float((self.box[2:] - self.box[:2])[1 - self.turns % 2])

    def part(self, start: int, end: int) -> TextRun:
        """Return a run that holds only `text[start:end]`, with the matching part of the box."""
        text, confidence, places, certainties = self.reading[:4]
        places = places or tuple((at + 0.5) / len(text) for at in range(len(text)))
        edges = [0.0, *((a + b) / 2 for a, b in pairwise(places)), 1.0]
        left, right = edges[start], edges[end]
        share = turn_boxes(np.array([left, 0, right, 1]), (1, 1), -self.turns)
        box = np.tile(self.box[:2], 2) + share * np.tile(self.box[2:] - self.box[:2], 2)
        own = tuple((place - left) / max(right - left, 1e-6) for place in places[start:end])
        return TextRun(Reading(text[start:end], confidence, own, certainties[start:end]), box, self.turns)


def read_runs(components: Components, boxes: Boxes, engine: OcrEngine) -> list[TextRun]:
    """Read the detected text boxes, and return the legible runs.

    Only a limited amount of text is read on one sheet. The largest text comes first, so that the figure
    labels are not left out.
    """
    short, long = np.sort(boxes[:, 2:] - boxes[:, :2], axis=1).T
    order = np.argsort(-short, kind="stable")
    within_budget = order[np.cumsum((long / short + 1)[order]) <= _MAX_TEXT_SQUARES]
    runs = [_read_box(components, box, engine) for box in boxes[within_budget]]
    return [
        run
        for run in runs
        if run.reading.confidence >= MIN_LEGIBLE_CONFIDENCE and any(map(str.isalnum, run.text))
    ]


def read_components(
    components: Components, chosen: Mask, engine: OcrEngine, turns: int = 0, squeeze: float = 1.0
) -> TextRun:
    """Read the chosen components as one line, with all other ink erased."""
    box = enclosing_box(components.boxes[chosen])
    patch = np.rot90(components.patch(box, chosen), turns)
    margin = max(round(0.2 * len(patch)), 2)
    reading = engine.read_line(np.pad(patch, margin, constant_values=components.paper), squeeze)
    return TextRun(reading, grown(box, margin), turns)


def _read_box(components: Components, box: Numbers, engine: OcrEngine) -> TextRun:
    """Read a box in each orientation that its shape allows, and return the most confident run."""
    width, height = box[2:] - box[:2]
    if height < _MIN_SIDEWAYS_ASPECT_RATIO * width:
        return _read_at_turn(components, box, 0, engine)
    # A tall box holds either one narrow character, or text that runs up or down the sheet.
    upright = (
        [_read_at_turn(components, box, 0, engine)] if height < _MAX_UPRIGHT_ASPECT_RATIO * width else []
    )
    if (
        upright
        and upright[0].reading.confidence >= MIN_SURE_CONFIDENCE
        and height < _MAX_SURELY_UPRIGHT_ASPECT_RATIO * width
    ):
        return upright[0]
    sideways = [_read_at_turn(components, box, 3, engine)]
    if sideways[0].reading.confidence < MIN_SURE_CONFIDENCE:
        sideways.append(_read_at_turn(components, box, 1, engine))
    runs = upright + [run for run in sideways if len(run.text) > 1 or not upright]
    return max(runs, key=lambda run: run.reading.confidence)


def _read_at_turn(components: Components, box: Numbers, turns: int, engine: OcrEngine) -> TextRun:
    """Read a box at one orientation, ignoring the drawing's lines that cross into it.

    OCR confidently reads the end of a lead line as 2, 5 or 7, so such lines are erased. That also erases a
    character that touches a line. So unless the result is a confident numeral, the box is also read with
    nothing erased, and the better reading is kept.
    """
    patch = np.rot90(crop(components.grey, box), turns)
    height, width = patch.shape
    if width > _MIN_LONG_LINE_ASPECT_RATIO * height:
        return TextRun(engine.read_line(patch, squeeze=0.75), box, turns)
    is_small = components.sizes < _MAX_SMALL_COMPONENT_LINE_HEIGHTS * height
    own = components.within(box, _MIN_SHARE_IN_BOX)
    own |= is_small & components.within(box, _MIN_SMALL_COMPONENT_SHARE_IN_BOX)
    clean = np.rot90(components.patch(box, own), turns)
    if not own.any() or np.array_equal(clean, patch):
        return TextRun(engine.read_line(patch), box, turns)
    reading = engine.read_line(clean)
    if not (_NUMERAL.search(reading.text) and min_char_confidence(reading) >= MIN_SURE_CONFIDENCE):
        whole = engine.read_line(patch)
        if min_char_confidence(whole) >= min(min_char_confidence(reading), MIN_SURE_CONFIDENCE):
            reading = whole
    return TextRun(reading, box, turns)


def min_char_confidence(reading: Reading) -> float:
    """Return the confidence of a reading's most doubtful letter or digit.

    If it has no letter or digit, return half its overall confidence.
    """
    pairs = zip(reading.text, reading.certainties, strict=False)
    return min(
        (confidence for character, confidence in pairs if character.isalnum()), default=reading.confidence / 2
    )
