"""The gaps in a row of words that are too wide to be spaces."""

import re
from dataclasses import replace
from itertools import pairwise
from statistics import median

from engines.ocr.tokens import Row, Token, text_of

Gaps = dict[int, tuple[float, float]]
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


def tab_aligned_gaps(rows: list[Row], gaps: list[Gaps], x_height: float) -> list[Row]:
    """Return the rows with a tab at each wide gap, where the gaps of neighbouring rows line up.

    This is for text that is set in columns but is no grid, such as a form or the caption of a pleading.
    """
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


def _insert_tabs(row: Row, gaps: Gaps) -> Row:
    return [replace(token, lead="\t") if n in gaps else token for n, token in enumerate(row)]


def find_wide_gaps(row: Row, x_height: float) -> Gaps:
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


def _gaps_line_up(upper: Row, above: Gaps, lower: Row, below: Gaps, x_height: float) -> bool:
    """Return whether two rows are close, and most of their wide gaps overlap horizontally."""
    pitch = lower[0].box[1] - upper[0].box[1]
    shared = sum(
        any(min(right, x1) - max(left, x0) > x_height / 2 for x0, x1 in below.values())
        for left, right in above.values()
    )
    min_shared = _MIN_ALIGNED_GAP_SHARE * min(len(above), len(below))
    return 0 < pitch < _MAX_ROW_PITCH_X_HEIGHTS * x_height and shared >= min_shared
