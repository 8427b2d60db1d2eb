"""Detection of tables among a page's rows, by their rules or by gaps that line up from row to row.

A band is one row of a ruled table: the space between two horizontal rules.
"""

import re
from bisect import bisect
from collections import defaultdict
from dataclasses import replace
from itertools import pairwise
from statistics import median

import numpy as np

from engines.layout.boxes import Boxes, centre_xs, centre_ys, cluster_intervals, heights, widths
from engines.ocr.tokens import Row, Token, bounding_box, text_of

_Gaps = dict[int, tuple[float, float]]
"""The left and right of each wide gap in a row, keyed by the index of the word after it."""

# A bullet or a paragraph number. The gap after one does not make a table.
_LIST_MARKER = re.compile(r"[^\w\s]|o|[\[(（【]\w{1,6}[\])）】]|\w{1,4}[.)]|\d+(\.\d+)+\.|FIGS?\..{1,6}")

# A gap under the minimum never separates cells. A gap over the maximum is never a space between words.
_MIN_CELL_GAP_X_HEIGHTS = 2.0
_MAX_WORD_SPACE_X_HEIGHTS = 5.0
# A gap between those two limits separates cells if it is this many times the row's median space.
_MIN_CELL_GAP_RATIO = 2.2
_MAX_ROW_PITCH_X_HEIGHTS = 10
_MIN_ALIGNED_GAP_SHARE = 0.6
# A cell holds prose if it has more lines than this, or if it wraps and has more words than this.
_MAX_CELL_LINES = 3
_MAX_WRAPPED_CELL_WORDS = 8
# Limits on the work for one page.
_MAX_HORIZONTAL_RULES = 500
_MAX_VERTICAL_RULES = 2000


def format_tables(rows: list[Row], rules: Boxes, x_height: float) -> list[Row]:
    """Return the rows with tabs inserted between table cells.

    In a ruled table, the lines of one table row are merged into one row. If any of its cells holds prose, the
    lines are instead listed one cell after another, without tabs.
    """
    tabbed = _tab_aligned_gaps(rows, x_height)
    bands = _find_bands(rules, x_height)
    if not bands:
        return tabbed
    # A slot is a finished row, or the index of a band whose rows go in that place.
    slots: list[Row | int] = []
    cells: defaultdict[int, defaultdict[int, list[Row]]] = defaultdict(lambda: defaultdict(list))
    for row, fallback in zip(rows, tabbed, strict=True):
        band = _band_of(row, bands)
        if band is None:
            slots.append(fallback)
            continue
        if band not in cells:
            slots.append(band)
        for cell, part in _split_by_cell(row, bands[band][2]).items():
            cells[band][cell].append(part)
    return [
        row for slot in slots for row in (_band_as_rows(cells[slot]) if isinstance(slot, int) else [slot])
    ]


def _find_bands(rules: Boxes, x_height: float) -> list[tuple[float, float, list[float]]]:
    """Find the rows of ruled tables. Return each one's top, its bottom and the x of its vertical rules."""
    horizontal, vertical = rules[widths(rules) > 4 * x_height], rules[heights(rules) > 2 * x_height]
    if not 2 <= len(horizontal) <= _MAX_HORIZONTAL_RULES or not 3 <= len(vertical) <= _MAX_VERTICAL_RULES:
        return []
    borders = [
        horizontal[group]
        for group in cluster_intervals(centre_ys(horizontal), centre_ys(horizontal), x_height / 2)
    ]
    bands = []
    for above, below in pairwise(borders):
        top, bottom = float(centre_ys(above).mean()), float(centre_ys(below).mean())
        dividers = centre_xs(
            vertical[(vertical[:, 1] < top + x_height) & (vertical[:, 3] > bottom - x_height)]
        )
        edges = [float(dividers[group].mean()) for group in cluster_intervals(dividers, dividers, x_height)]
        # Boxes that are only side by side, as in a flowchart, have no rule that spans them all.
        longest = max(_longest_unbroken(above, x_height), _longest_unbroken(below, x_height))
        if len(edges) >= 3 and longest > 0.8 * np.ptp(edges):
            bands.append((top, bottom, edges))
    return bands


def _longest_unbroken(border: Boxes, x_height: float) -> float:
    """Return the length of the longest unbroken stretch of a horizontal border."""
    return max(
        float(np.ptp(border[run][:, ::2]))
        for run in cluster_intervals(border[:, 0], border[:, 2], x_height / 4)
    )


def _band_of(row: Row, bands: list[tuple[float, float, list[float]]]) -> int | None:
    """Return the index of the band (row of a ruled table) that contains a row of text, or None."""
    x0, y0, x1, y1 = bounding_box(token.box for token in row)
    for n, (top, bottom, dividers) in enumerate(bands):
        if top < (y0 + y1) / 2 < bottom and x1 > dividers[0] and x0 < dividers[-1]:
            return n
    return None


def _split_by_cell(row: Row, dividers: list[float]) -> dict[int, Row]:
    cells = defaultdict(list)
    for token in row:
        cells[bisect(dividers, (token.box[0] + token.box[2]) / 2)].append(token)
    return cells


def _band_as_rows(cells: dict[int, list[Row]]) -> list[Row]:
    """Join the cells of one row of a ruled table into a single row of text, separated by tabs.

    If any cell holds prose, return the lines of all the cells instead, one cell after another.
    """
    order = sorted(cells)
    if any(
        len(lines) > _MAX_CELL_LINES or (len(lines) > 1 and sum(map(len, lines)) > _MAX_WRAPPED_CELL_WORDS)
        for lines in cells.values()
    ):
        return [line for cell in order for line in cells[cell]]
    row: Row = []
    for before, cell in pairwise([order[0] - 1, *order]):
        first, *rest = (token for line in cells[cell] for token in line)
        row += [replace(first, lead="\t" * (cell - before)), *rest]
    return [row]


def _tab_aligned_gaps(rows: list[Row], x_height: float) -> list[Row]:
    """Return the rows with a tab at each wide gap, where the gaps of neighbouring rows line up."""
    gaps = [_find_wide_gaps(row, x_height) for row in rows]
    runs: list[list[int]] = []
    for n in (n for n, found in enumerate(gaps) if found):
        last = runs[-1][-1] if runs else None
        # One row without gaps, such as the second line of a cell, does not end a table.
        if (
            last is None
            or n - last > 2
            or not _gaps_line_up(rows[last], gaps[last], rows[n], gaps[n], x_height)
        ):
            runs.append([])
        runs[-1].append(n)
    tabular = {n for run in runs if len(run) >= 2 and sum(len(gaps[n]) for n in run) >= 3 for n in run}
    return [_insert_tabs(row, gaps[n]) if n in tabular else row for n, row in enumerate(rows)]


def _insert_tabs(row: Row, gaps: _Gaps) -> Row:
    return [replace(token, lead="\t") if n in gaps else token for n, token in enumerate(row)]


def _find_wide_gaps(row: Row, x_height: float) -> _Gaps:
    """Return the gaps in a row that are wide enough to separate cells."""
    spaces = [(after.box[0] - before.box[2]) / x_height for before, after in pairwise(row)]
    narrow = [space for space in spaces if space < _MAX_WORD_SPACE_X_HEIGHTS]
    if not spaces or max(spaces) < _MIN_CELL_GAP_X_HEIGHTS or any(token.is_formula for token in row):
        return {}
    # Justification widens all of a line's spaces alike. So does a table, but its words are mostly numbers.
    is_numeric = 2 * sum(_has_digit(token) for token in row) >= len(row)
    min_gap = (
        _MIN_CELL_GAP_X_HEIGHTS
        if is_numeric or not narrow
        else min(
            max(_MIN_CELL_GAP_X_HEIGHTS, _MIN_CELL_GAP_RATIO * median(narrow)), _MAX_WORD_SPACE_X_HEIGHTS
        )
    )
    gaps = {n: (row[n - 1].box[2], row[n].box[0]) for n, space in enumerate(spaces, 1) if space >= min_gap}
    if gaps and len(gaps) <= 2 and _LIST_MARKER.fullmatch(text_of(row[: min(gaps)])):
        return gaps if len(gaps) == 2 and is_numeric else {}
    return gaps


def _has_digit(token: Token) -> bool:
    return any(character.isdigit() for character in token.text)


def _gaps_line_up(upper: Row, above: _Gaps, lower: Row, below: _Gaps, x_height: float) -> bool:
    """Return whether two rows are close, and most of their wide gaps overlap horizontally."""
    pitch = lower[0].box[1] - upper[0].box[1]
    shared = sum(
        any(min(right, x1) - max(left, x0) > x_height / 2 for x0, x1 in below.values())
        for left, right in above.values()
    )
    min_shared = _MIN_ALIGNED_GAP_SHARE * min(len(above), len(below))
    return 0 < pitch < _MAX_ROW_PITCH_X_HEIGHTS * x_height and shared >= min_shared
