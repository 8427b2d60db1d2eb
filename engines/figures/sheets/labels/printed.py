"""Reading of a figure label in plain lettering, which OCR spells out as "FIG. 2A" or "图3"."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from engines.figures.sheets.components import Components
from engines.figures.sheets.geometry import turn_boxes
from engines.figures.sheets.label_parsing import ParsedLabel, is_prefix_only, parse_label
from engines.figures.sheets.labels.label import Label
from engines.figures.sheets.text_runs import MIN_LEGIBLE_CONFIDENCE, TextRun, read_components
from engines.layout.boxes import (
    Indices,
    Mask,
    centre_ys,
    cluster_intervals,
    enclosing_box,
    heights,
    widths,
)
from engines.ocr import OcrEngine

_OPEN_BRACKET = re.compile(r"[(（] ?[A-Za-z]?$")
"""The start of the "(a)" of "5(a)", whose characters may each stand apart."""
_MAX_WORDS = 12
_LISTED_BONUS = 0.8
"""The bonus to the score of a possible figure number that is in the document's own list of figures."""

# Gaps are in line heights.
_MAX_LETTER_GAP = 0.15
_MAX_WORD_GAP = 0.6
_MAX_GAP_BEFORE_BRACKET = 1.2
_MAX_GAP_BEFORE_NUMBER = 2.0

# Lengths are in line heights, and the area in their squares.
_MAX_LETTER_HEIGHT = 1.6
_MAX_DISTANCE_PAST_RUN = 6
_MAX_LETTER_WIDTH = 4
_MAX_PUNCTUATION_HEIGHT = 0.3
_MIN_LETTER_AREA = 0.003


def read_printed_label(
    components: Components, run: TextRun, listed: Sequence[str], engine: OcrEngine
) -> Label | None:
    """Return the figure label that a run appears to start with, or None if it proves not to be one.

    The run is read again from its connected components, because the text detector's box may clip a label,
    split it, or join it to a title.
    """
    first = parse_label(run.reading) if run.reading.confidence >= MIN_LEGIBLE_CONFIDENCE else None
    own, parses = _read_word_by_word(components, run, engine)
    if first:
        parses.append(first)
    if not own.any():
        # Its letters touch the drawing, or its number is illegible.
        box = run.part(0, first.end).box if first else run.box
        own = components.within(box)
    else:
        box = enclosing_box(components.boxes[own])
    if not parses:
        return Label((), 0.0, box, own, run.turns) if is_prefix_only(run.text) else None
    scores = {each.label: _LISTED_BONUS * (each.label in listed) for each in parses}
    for each in parses:
        scores[each.label] += each.confidence
    candidates = tuple(sorted(scores, key=lambda label: -scores[label]))
    confidence = max(each.confidence for each in parses if each.label == candidates[0])
    return Label(candidates, confidence, box, own, run.turns)


def _read_word_by_word(
    components: Components, run: TextRun, engine: OcrEngine
) -> tuple[Mask, list[ParsedLabel]]:
    """Read a run's line with one more word each time, to find where its figure label ends.

    Return the label's components, and its alternative readings. Both are empty if no label is found.
    """
    taken, own = components.empty_mask(), components.empty_mask()
    parses: list[ParsedLabel] = []
    for word in _find_words(components, run):
        if word.gap > (_MAX_GAP_BEFORE_BRACKET if parses else _MAX_GAP_BEFORE_NUMBER):
            break
        taken[word.components] = True
        reading = read_components(components, taken, engine, run.turns).reading
        if parses and _OPEN_BRACKET.search(reading.text):
            continue
        if parses and word.gap > _MAX_WORD_GAP and not reading.text.endswith((")", "）")):
            break
        found = parse_label(reading)
        if found and found.end == len(reading.text):
            own, parses = taken.copy(), [found]
        elif parses or found:
            # This is either "Fig. 21E" with a title close behind it, or "Fig. 21" before a title "E…".
            if parses and (joined := re.search(rf"{re.escape(parses[0].label)}[A-Z]", reading.text)):
                parses.append(ParsedLabel(joined[0], parses[0].confidence / 2, joined.end()))
            break
    # OCR makes different mistakes on a narrowed line, so that gives a second opinion.
    if parses and (
        again := parse_label(read_components(components, own, engine, run.turns, squeeze=0.7).reading)
    ):
        parses.append(again)
    return own, parses


class _Word(NamedTuple):
    """Components that stand close together on a line."""

    components: Indices
    gap: float
    """The space before the word, in line heights."""


def _find_words(components: Components, run: TextRun) -> Iterator[_Word]:
    """Yield the words on a run's line, including any that lie just beyond the end of its box.

    In widely spaced text, each letter is a word.
    """
    inside = components.within(run.box) & components.drawn
    if not inside.any():
        return
    boxes = turn_boxes(components.boxes, components.grey.shape, run.turns)
    left, top, right, bottom = enclosing_box(boxes[inside])
    height = bottom - top
    on_line = (
        (centre_ys(boxes) > top)
        & (centre_ys(boxes) < bottom)
        & (heights(boxes) < _MAX_LETTER_HEIGHT * height)
    )
    on_line &= (
        (boxes[:, 0] >= left)
        & (boxes[:, 0] < right + _MAX_DISTANCE_PAST_RUN * height)
        & (widths(boxes) < _MAX_LETTER_WIDTH * height)
    )
    line = np.flatnonzero(inside | on_line & (components.areas > _MIN_LETTER_AREA * height**2))
    words = [
        line[word] for word in cluster_intervals(boxes[line, 0], boxes[line, 2], _MAX_LETTER_GAP * height)
    ]
    end, pending = boxes[words[0], 0].min(), line[:0]
    for word in words[:_MAX_WORDS]:
        # A full stop or a dash goes with the word after it.
        pending = np.concatenate([pending, word])
        if heights(boxes[word]).max() > _MAX_PUNCTUATION_HEIGHT * height:
            yield _Word(pending, (boxes[word, 0].min() - end) / height)
            end, pending = boxes[word, 2].max(), line[:0]
