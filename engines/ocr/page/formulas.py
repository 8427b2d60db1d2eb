"""Detection of displayed formulas on a scan, such as fractions and chemical structures.

Their parts are not on one line, so OCR would garble them. Each is replaced with a placeholder token.
"""

import re
from dataclasses import replace
from itertools import pairwise
from statistics import median

import numpy as np

from engines.layout.boxes import (
    Boxes,
    Numbers,
    as_boxes,
    centre_xs,
    centre_ys,
    centred_in,
    cluster_intervals,
    enclosing_box,
    heights,
    widths,
)
from engines.ocr import OcrEngine
from engines.ocr.page.ink import Ink
from engines.ocr.pixels import crop
from engines.ocr.tokens import (
    Rectangle,
    Row,
    as_rectangle,
    bounding_box,
    confidence_of,
    formula_token,
    row_above,
    text_of,
)

_RELATION = re.compile(r"[=≤≥≈∑∫]")
_PROSE = re.compile(r"([A-Za-z]{2,},? ){6}|[\u3040-\u9fff]{8}")
_CJK_TEXT = re.compile(r"[\u3040-\u9fff]{4}")

# A page with more horizontal strokes than this is not searched for fractions.
_MAX_BARS = 400
_MAX_BAR_THICKNESS_X_HEIGHTS = 0.33
_MAX_BAR_PAGE_WIDTHS = 0.4
_MAX_EQUALS_DISTANCE_X_HEIGHTS = 35
# A wider gap is a gutter, or the space before an equation's number.
_MAX_SYMBOL_GAP_X_HEIGHTS = 2.2
# Rows closer than this share of the normal line spacing may be parts of one formula.
_MAX_TIER_DISTANCE_PITCHES = 0.75
_MIN_CELL_GAP_X_HEIGHTS = 4
_MAX_FORMULA_PARTS = 3
_MAX_GARBLED_CONFIDENCE = 0.88


def extract_fractions(ink: Ink, engine: OcrEngine) -> tuple[Ink, Boxes]:
    """Find the equations that contain a fraction, and return the ink without them and their boxes.

    Each equation is replaced with one letter-sized placeholder, which keeps its place in the reading order.
    The placeholders are appended to `ink.writing.boxes`, in the same order as the returned boxes.
    """
    writing, x_height = ink.writing, ink.writing.unit
    components = np.vstack([writing.boxes, ink.rules])
    bars = components[
        (widths(components) > 0.7 * x_height)
        & (heights(components) < _MAX_BAR_THICKNESS_X_HEIGHTS * x_height)
    ]
    bars = bars[widths(bars) < _MAX_BAR_PAGE_WIDTHS * writing.page_width]
    found: list[Numbers] = []
    for bar in bars if len(bars) <= _MAX_BARS else ():
        if not any(centred_in(bar[None], box)[0] for box in found):
            fraction = _find_fraction(bar, components, x_height)
            if fraction is not None:
                box = _grow_to_formula(fraction, components, x_height)
                found = [*(other for other in found if not centred_in(other[None], box)[0]), box]
    # Chinese characters also have strokes above and below a bar, so each candidate is read to rule them out.
    readings = (engine.read_line(crop(ink.picture, box, margin=4)).text for box in found)
    formulas = as_boxes(
        [box for box, text in zip(found, readings, strict=True) if not _CJK_TEXT.search(text)]
    )
    kept = writing.boxes
    for box in formulas:
        kept = kept[~centred_in(kept, box)]
    y, left = centre_ys(formulas), formulas[:, 0]
    placeholders = np.column_stack([left, y - x_height / 2, left + x_height, y + x_height / 2])
    return replace(ink, writing=replace(writing, boxes=np.vstack([kept, placeholders]))), formulas


def _find_fraction(bar: Numbers, components: Boxes, x_height: float) -> Numbers | None:
    """Return the box of the fraction whose dividing line is `bar`, or None if it is not such a line.

    A fraction has terms centred above and below the bar, and an equals sign on the same line. That rules out
    a dash, an underline or a table's border.
    """
    x0, y0, x1, y1 = bar
    near = components[
        (np.abs(centre_ys(components) - y0) < 3 * x_height) & (components[:, 2] > x0 - 3 * x_height)
    ]
    near = near[near[:, 0] < x1 + 3 * x_height]
    letters = near[heights(near) > 0.6 * x_height]
    over = (centre_xs(letters) > x0) & (centre_xs(letters) < x1)
    numerator = letters[over & (letters[:, 3] <= y0) & (letters[:, 3] > y0 - 1.1 * x_height)]
    denominator = letters[over & (letters[:, 1] >= y1) & (letters[:, 1] < y1 + 1.1 * x_height)]
    if not len(numerator) or not len(denominator):
        return None
    terms = np.array([enclosing_box(numerator), enclosing_box(denominator)])
    # Both terms are centred on a fraction's bar, and the wider one nearly spans it.
    is_off_centre = (np.abs(centre_xs(terms) - (x0 + x1) / 2) > 1.2 * x_height).any()
    if is_off_centre or widths(terms).max() < x1 - x0 - 2 * x_height:
        return None
    # Above and below a dash, the lines of a paragraph continue to either side.
    for term in terms:
        flanks = ~over & (np.abs(centre_ys(letters) - centre_ys(term[None])) < 0.45 * x_height)
        if (
            flanks
            & (letters[:, 2] > x0 - x_height)
            & (letters[:, 0] < x1 + x_height)
            & (heights(letters) < 2 * x_height)
        ).any():
            return None
    beside = near[(near[:, 2] <= x0) | (near[:, 0] >= x1)]
    signs = (np.abs(centre_ys(beside) - y0) < 0.4 * x_height) & (widths(beside) < 2.2 * x_height)
    if not signs.any() or not _has_equals_sign(components, y0, (x0 + x1) / 2, x_height):
        return None
    return enclosing_box(np.vstack([terms, bar]))


def _has_equals_sign(components: Boxes, y: float, centre: float, x_height: float) -> bool:
    """Return whether an equals sign (two short bars, one over the other) is beside a fraction's bar."""
    is_short_bar = (
        (heights(components) < _MAX_BAR_THICKNESS_X_HEIGHTS * x_height)
        & (widths(components) > 0.6 * x_height)
        & (widths(components) < 2 * x_height)
    )
    strokes = components[is_short_bar & (np.abs(centre_ys(components) - y) < 0.6 * x_height)]
    xs = np.sort(
        centre_xs(strokes[np.abs(centre_xs(strokes) - centre) < _MAX_EQUALS_DISTANCE_X_HEIGHTS * x_height])
    )
    return bool((np.diff(xs) < 0.2 * x_height).any())


def _grow_to_formula(fraction: Numbers, components: Boxes, x_height: float) -> Numbers:
    """Widen a fraction's box over everything on its line, up to the first wide gap on each side."""
    box, max_gap = fraction, _MAX_SYMBOL_GAP_X_HEIGHTS * x_height
    band = components[
        (centre_ys(components) > box[1] - 0.4 * x_height) & (centre_ys(components) < box[3] + 0.4 * x_height)
    ]
    band = band[heights(band) < 3 * (box[3] - box[1])]
    while True:
        grown = enclosing_box(band[(band[:, 2] > box[0] - max_gap) & (band[:, 0] < box[2] + max_gap)])
        if (grown == box).all():
            return box
        box = grown


def collapse_formulas(rows: list[Row], drawn_formulas: Boxes, x_height: float) -> list[Row]:
    """Replace the rows that OCR read from each formula with one placeholder row.

    A formula shows as tightly stacked rows, or as one garbled row, with a sign such as = or ∑.
    `drawn_formulas` are the boxes of graphics known to be formulas. Each gets a placeholder too, which
    absorbs the rows that overlap it.
    """
    ys = [_middle_y(_row_box(row)) for row in rows]
    steps = [below - above for above, below in pairwise(ys) if below - above > 1.5 * x_height]
    pitch = min(median(steps), 3 * x_height) if steps else 0.0
    rows = list(rows)
    for drawn in map(as_rectangle, drawn_formulas):
        rows.insert(row_above(rows, drawn) + 1, [formula_token(drawn)])
    stacks: list[list[Row]] = []
    for row in rows:
        if not stacks or not _continues_stack(stacks[-1], row, pitch):
            stacks.append([])
        stacks[-1].append(row)
    return [row for stack in stacks for row in _collapse_if_formula(stack, x_height)]


def _row_box(row: Row) -> Rectangle:
    return bounding_box(token.box for token in row)


def _middle_y(box: Rectangle) -> float:
    return (box[1] + box[3]) / 2


def _continues_stack(stack: list[Row], row: Row, pitch: float) -> bool:
    """Return whether `row` may be part of the same formula as `stack`, the rows just before it.

    It may if it is closer to the last of them than normal line spacing (`pitch`), as a denominator is to its
    numerator. Where either has a formula placeholder, it is enough that the row touches the stack. The result
    is always False if the row, or the one before it, reads as prose.
    """
    if _PROSE.search(text_of(row)) or _PROSE.search(text_of(stack[-1])):
        return False
    box, whole = _row_box(row), bounding_box(map(_row_box, stack))
    has_placeholder = any(token.is_formula for other in (*stack, row) for token in other)
    if has_placeholder and box[1] < whole[3] + 0.2 * pitch and box[3] > whole[1]:
        return True
    return abs(_middle_y(box) - _middle_y(_row_box(stack[-1]))) < _MAX_TIER_DISTANCE_PITCHES * pitch


def _collapse_if_formula(stack: list[Row], x_height: float) -> list[Row]:
    """Return one placeholder row if a group of closely spaced rows is a formula, or else the rows."""
    tokens = [token for row in stack for token in row]
    text = text_of(tokens)
    has_placeholder = any(token.is_formula for token in tokens)
    if len(stack) > 1:
        # The lines of a table's row are closely stacked too, where its cells are centred on one that wraps.
        lefts, _, rights, _ = np.array([token.box for token in tokens]).T
        cells = cluster_intervals(lefts, rights, _MIN_CELL_GAP_X_HEIGHTS * x_height)
        is_formula = has_placeholder or (len(cells) <= _MAX_FORMULA_PARTS and bool(_RELATION.search(text)))
    else:
        is_garbled = confidence_of(tokens) < _MAX_GARBLED_CONFIDENCE and not re.search(r"[a-z]{4}", text)
        is_formula = is_garbled and bool(_RELATION.search(text))
    return [[formula_token(_row_box(tokens))]] if is_formula else stack
