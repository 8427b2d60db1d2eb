"""Finds the formulas on a scan that are built up in two dimensions, which no line of text can hold."""

import re
from dataclasses import replace
from itertools import pairwise
from statistics import median

import numpy as np

from engines.layout.boxes import (
    Boxes,
    Numbers,
    as_boxes,
    centred_in,
    centres,
    heights,
    hull,
    middles,
    widths,
)
from engines.ocr import OcrEngine
from engines.ocr.page.ink import Ink
from engines.ocr.pixels import crop
from engines.ocr.tokens import Rectangle, Row, around, confidence_of, formula, rectangle, row_above, text_of

_MOST_BARS = 400
_RELATION = re.compile(r"[=≤≥≈∑∫]")
_PROSE = re.compile(r"([A-Za-z]{2,},? ){6}|[\u3040-\u9fff]{8}")
_CHINESE = re.compile(r"[\u3040-\u9fff]{4}")
_DOUBTFUL = 0.88


def without_formulas(ink: Ink, engine: OcrEngine) -> tuple[Ink, Boxes]:
    """The ink with one letter-sized blot in the place of each formula, last of all, and their boxes."""
    writing, unit = ink.writing, ink.writing.unit
    marks = np.vstack([writing.boxes, ink.rules])
    bars = marks[(widths(marks) > 0.7 * unit) & (heights(marks) < 0.33 * unit)]
    bars = bars[widths(bars) < 0.4 * writing.page_width]
    found: list[Numbers] = []
    for bar in bars if len(bars) <= _MOST_BARS else ():
        if not any(centred_in(bar[None], box)[0] for box in found):
            fraction = _fraction(bar, marks, unit)
            if fraction is not None:
                box = _whole_formula(fraction, marks, unit)
                found = [*(other for other in found if not centred_in(other[None], box)[0]), box]
    # Chinese characters are built of bars too.
    readings = (engine.read_line(crop(ink.image, box, margin=4)).text for box in found)
    formulas = as_boxes([box for box, text in zip(found, readings, strict=True) if not _CHINESE.search(text)])
    kept = writing.boxes
    for box in formulas:
        kept = kept[~centred_in(kept, box)]
    level, left = middles(formulas), formulas[:, 0]
    stand_ins = np.column_stack([left, level - unit / 2, left + unit, level + unit / 2])
    return replace(ink, writing=replace(writing, boxes=np.vstack([kept, stand_ins]))), formulas


def _fraction(bar: Numbers, marks: Boxes, unit: float) -> Numbers | None:
    """Around the bar and what it divides, if it is a fraction's: not a dash, an underline or a rule."""
    x0, y0, x1, y1 = bar
    near = marks[(np.abs(middles(marks) - y0) < 3 * unit) & (marks[:, 2] > x0 - 3 * unit)]
    near = near[near[:, 0] < x1 + 3 * unit]
    letters = near[heights(near) > 0.6 * unit]
    over = (centres(letters) > x0) & (centres(letters) < x1)
    upper = letters[over & (letters[:, 3] <= y0) & (letters[:, 3] > y0 - 1.1 * unit)]
    lower = letters[over & (letters[:, 1] >= y1) & (letters[:, 1] < y1 + 1.1 * unit)]
    if not len(upper) or not len(lower):
        return None
    terms = np.array([hull(upper), hull(lower)])
    if (np.abs(centres(terms) - (x0 + x1) / 2) > 1.2 * unit).any() or widths(
        terms
    ).max() < x1 - x0 - 2 * unit:
        return None
    # Above and below a dash, the lines of a paragraph run on to the side.
    for term in terms:
        flanks = ~over & (np.abs(middles(letters) - middles(term[None])) < 0.45 * unit)
        if (
            flanks & (letters[:, 2] > x0 - unit) & (letters[:, 0] < x1 + unit) & (heights(letters) < 2 * unit)
        ).any():
            return None
    beside = near[(near[:, 2] <= x0) | (near[:, 0] >= x1)]
    signs = (np.abs(middles(beside) - y0) < 0.4 * unit) & (widths(beside) < 2.2 * unit)
    if not signs.any() or not _has_equals(marks, y0, (x0 + x1) / 2, unit):
        return None
    return hull(np.vstack([terms, bar]))


def _has_equals(marks: Boxes, level: float, centre: float, unit: float) -> bool:
    """Whether two short strokes lie one over the other, level with the bar and in its column."""
    flat = (heights(marks) < 0.33 * unit) & (widths(marks) > 0.6 * unit) & (widths(marks) < 2 * unit)
    strokes = marks[flat & (np.abs(middles(marks) - level) < 0.6 * unit)]
    across = np.sort(centres(strokes[np.abs(centres(strokes) - centre) < 35 * unit]))
    return bool((np.diff(across) < 0.2 * unit).any())


def _whole_formula(fraction: Numbers, marks: Boxes, unit: float) -> Numbers:
    """Grows sideways over all that stands level with the fraction, up to a gap as wide as a gutter's."""
    box = fraction
    band = marks[(middles(marks) > box[1] - 0.4 * unit) & (middles(marks) < box[3] + 0.4 * unit)]
    band = band[heights(band) < 3 * (box[3] - box[1])]
    while True:
        grown = hull(band[(band[:, 2] > box[0] - 2.2 * unit) & (band[:, 0] < box[2] + 2.2 * unit)])
        if (grown == box).all():
            return box
        box = grown


def with_displays(rows: list[Row], diagrams: Boxes, unit: float) -> list[Row]:
    """One formula in the place of each heap of rows that was read off an equation or a chemical structure."""
    levels = [_level(_hull(row)) for row in rows]
    steps = [below - above for above, below in pairwise(levels) if below - above > 1.5 * unit]
    pitch = min(median(steps), 3 * unit) if steps else 0.0
    rows = list(rows)
    for diagram in map(rectangle, diagrams):
        rows.insert(row_above(rows, diagram) + 1, [formula(diagram)])
    heaps: list[list[Row]] = []
    for row in rows:
        if not heaps or not _is_heaped(heaps[-1], row, pitch):
            heaps.append([])
        heaps[-1].append(row)
    return [row for heap in heaps for row in _as_display(heap)]


def _hull(row: Row) -> Rectangle:
    return around(token.box for token in row)


def _level(box: Rectangle) -> float:
    return (box[1] + box[3]) / 2


def _is_heaped(heap: list[Row], row: Row, pitch: float) -> bool:
    """Whether a row is closer to those before it than the lines of a paragraph are."""
    if _PROSE.search(text_of(row)) or _PROSE.search(text_of(heap[-1])):
        return False
    box, whole = _hull(row), around(map(_hull, heap))
    is_drawn = any(token.is_formula for other in (*heap, row) for token in other)
    if is_drawn and box[1] < whole[3] + 0.2 * pitch and box[3] > whole[1]:
        return True
    return abs(_level(box) - _level(_hull(heap[-1]))) < 0.75 * pitch


def _as_display(heap: list[Row]) -> list[Row]:
    tokens = [token for row in heap for token in row]
    text = text_of(tokens)
    is_drawn = any(token.is_formula for token in tokens)
    if len(heap) > 1:
        is_display = is_drawn or bool(_RELATION.search(text))
    else:
        is_garbled = confidence_of(tokens) < _DOUBTFUL and not re.search(r"[a-z]{4}", text)
        is_display = is_garbled and bool(_RELATION.search(text))
    return [[formula(_hull(tokens))]] if is_display else heap
