"""Finds the gutter between two columns, and the lines that cross it.

Thresholds are mostly multiples of the body text's x-height (`Pieces.unit`).
"""

import re
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from engines.layout.boxes import Indices, centre_xs, centre_ys, enclosing_box, heights, widths
from engines.layout.order.pieces import MIN_LETTER_X_HEIGHTS, Pieces

# The INID code that labels a field on a patent's front page, such as (54) for the title.
_INID_CODE = re.compile(r"[(\[（][1-8]\d[)\]）]")
_MAX_BANDS = 40
_MIN_GUTTER_X_HEIGHTS = 2.5
_BAND_X_HEIGHTS = 24
_MIN_INID_CODE_X_HEIGHTS = 2.2
_MAX_INID_CODE_X_HEIGHTS = 5
_INID_FIELDS_BOTTOM_PAGE_WIDTHS = 0.6
_MIN_CROSSING_X_HEIGHTS = 4
_MIN_OVERHANG_X_HEIGHTS = 0.8
_MIN_PROSE_ROWS = 4
_MIN_PROSE_SHARE = 0.7
_MIN_PIECES = 12

_MIN_TABLE_ROWS = 4
_MAX_VALUES_WIDTH_RATIO = 0.8
_MAX_LEVEL_OFFSET_X_HEIGHTS = 0.3
_MIN_LEVEL_SHARE = 0.8
_MIN_CELL_GAP_X_HEIGHTS = 2
_MAX_RAG_X_HEIGHTS = 5
_MAX_FULL_LINE_SHARE = 0.6

# The projection profile's bins are a quarter of an x-height wide.
_MIN_PAGE_BINS = 160
_MAX_GUTTER_BINS = 28
_MIN_RAGGED_LEFT_BINS = 20
_MIN_RAGGED_GAP_BINS = 36
_RAGGED_GUTTER_BINS = 12
_MIN_COLUMN_LINES = 2.5
# A column starts where the profile reaches this share of its height within the column.
_COLUMN_EDGE_SHARE = 0.55


class Gutter(NamedTuple):
    """The left and right edges of the gap between two columns."""

    left: float
    right: float

    @property
    def centre(self) -> float:
        return (self.left + self.right) / 2


def find_gutter(pieces: Pieces, read: Callable[[Indices], str]) -> Gutter | None:
    """Return the gap between the page's two columns, or None if there is none.

    `read` is a function that returns the text of the pieces (words or ink blots) at the given indices.
    """
    gutter = _find_emptiest_strip(pieces) or _find_front_page_gutter(pieces, read)
    if gutter and _parts_cells(pieces, gutter):
        return None
    if gutter and _is_wide(gutter, pieces.unit):
        return gutter
    # A narrow gutter may be only a gap between the cells of a wide table.
    other = _find_gutter_in_bands(pieces)
    is_elsewhere = other and not (gutter and other.left <= gutter.centre <= other.right)
    return other if is_elsewhere else gutter


def _parts_cells(pieces: Pieces, gutter: Gutter) -> bool:
    """Return whether a gap is between a table's column of long texts and its columns of short values.

    It is if the right side has no prose, and its rows are level with lines that do not fill the left side.
    """
    boxes, unit = pieces.boxes, pieces.unit
    on_left, on_right = boxes[:, 2] < gutter.centre, boxes[:, 0] > gutter.right
    if widths(boxes[on_right]).sum() > _MAX_VALUES_WIDTH_RATIO * widths(boxes[on_left]).sum():
        return False
    for top, bottom in find_crossings(pieces, np.arange(len(boxes)), gutter):
        is_clear = (centre_ys(boxes) < top) | (centre_ys(boxes) > bottom)
        on_left, on_right = on_left & is_clear, on_right & is_clear
    values = pieces.rows(np.flatnonzero(on_right))
    if len(values) < _MIN_TABLE_ROWS or any(map(pieces.is_prose, values)):
        return False
    names = pieces.rows(np.flatnonzero(on_left))
    ys = np.array([np.median(boxes[row, 3]) for row in names] or [np.inf])
    distances = np.abs(np.array([np.median(boxes[row, 3]) for row in values])[:, None] - ys)
    level = distances.argmin(axis=1)[distances.min(axis=1) < _MAX_LEVEL_OFFSET_X_HEIGHTS * unit]
    if len(level) < _MIN_LEVEL_SHARE * len(values):
        return False
    ends = np.array([boxes[names[n], 2].max() for n in level])
    is_unbroken = [len(pieces.runs(names[n], _MIN_CELL_GAP_X_HEIGHTS)) == 1 for n in level]
    is_full = (ends > ends.max() - _MAX_RAG_X_HEIGHTS * unit) & is_unbroken
    return bool(is_full.mean() < _MAX_FULL_LINE_SHARE)


def _is_wide(gutter: Gutter, unit: float) -> bool:
    """Return whether the gutter is wider than the spaces that line up by chance in monospaced type."""
    return gutter.right - gutter.left >= _MIN_GUTTER_X_HEIGHTS * unit


def _find_front_page_gutter(pieces: Pieces, read: Callable[[Indices], str]) -> Gutter | None:
    """Return the gutter between the fields in the upper part of a patent's front page.

    The abstract below them may span the page, and so hide the gutter.
    """
    upper = replace(
        pieces, boxes=pieces.boxes[pieces.boxes[:, 3] < _INID_FIELDS_BOTTOM_PAGE_WIDTHS * pieces.page_width]
    )
    gutter = _find_emptiest_strip(upper)
    left = np.flatnonzero(centre_xs(pieces.boxes) < gutter.centre) if gutter else np.arange(0)
    return gutter if has_inid_codes(pieces, pieces.rows(left), read) else None


def has_inid_codes(pieces: Pieces, rows: list[Indices], read: Callable[[Indices], str]) -> bool:
    """Return whether any of the rows starts with an INID code.

    INID codes label the fields of a patent's front page, such as (54) for the title.
    """
    # A code is one word, or four blots of which the first is a bracket.
    is_bracket = heights(pieces.boxes) > 2.5 * widths(pieces.boxes)
    starts = [row[: 4 if is_bracket[row[0]] else 1] for row in rows if len(row) > 1]
    codes = [
        run
        for run in starts
        if _MIN_INID_CODE_X_HEIGHTS < pieces.width(run) / pieces.unit < _MAX_INID_CODE_X_HEIGHTS
    ]
    return any(_INID_CODE.fullmatch(read(run)) for run in codes[:6])


def _find_gutter_in_bands(pieces: Pieces) -> Gutter | None:
    """Search horizontal bands of the page one by one, and return the median of their gutters.

    A wide table hides the gutter from a search of the whole page.
    """
    ys, height = centre_ys(pieces.boxes), _BAND_X_HEIGHTS * pieces.unit
    found = []
    for top in np.arange(_MAX_BANDS) * height / 2:
        band = replace(pieces, boxes=pieces.boxes[(ys >= top) & (ys < top + height)])
        if (
            (gutter := _find_emptiest_strip(band))
            and _is_wide(gutter, pieces.unit)
            and _separates_prose(band, gutter)
        ):
            found.append(gutter)
    return sorted(found, key=lambda gutter: gutter.centre)[len(found) // 2] if found else None


def _separates_prose(band: Pieces, gutter: Gutter) -> bool:
    """Return whether full lines of prose stand on both sides of the gutter, and no line crosses it."""
    on_left = centre_xs(band.boxes) < gutter.centre
    sides = (band.rows(np.flatnonzero(side)) for side in (on_left, ~on_left))
    is_full = all(
        sum(map(band.is_prose, rows)) >= max(_MIN_PROSE_ROWS, _MIN_PROSE_SHARE * len(rows)) for rows in sides
    )
    return is_full and not find_crossings(band, np.arange(len(band.boxes)), gutter)


def _find_emptiest_strip(pieces: Pieces) -> Gutter | None:
    """Return the vertical strip near the middle of the page that has far less text than its surroundings.

    Return None if there is no such strip. This uses a vertical projection profile: the page's width is cut
    into narrow bins, and `profile` estimates how many lines of text cover each.
    """
    bin_width = pieces.unit / 4
    bin_count = int(pieces.page_width / bin_width) + 2
    if len(pieces.boxes) < _MIN_PIECES or bin_count < _MIN_PAGE_BINS:
        return None
    changes = np.zeros(bin_count + 1)
    weight = np.minimum(heights(pieces.boxes) / pieces.unit, 1)
    np.add.at(changes, np.clip(pieces.boxes[:, 0] / bin_width, 0, bin_count).astype(int), weight)
    np.add.at(changes, np.clip(pieces.boxes[:, 2] / bin_width + 1, 0, bin_count).astype(int), -weight)
    profile = np.convolve(np.cumsum(changes), np.ones(3) / 3, mode="same")

    # Compare each bin in the middle fifth of the page with a window 5 to 15 x-heights away on each side.
    candidates = np.arange(int(0.4 * bin_count), int(0.6 * bin_count))
    windows = np.lib.stride_tricks.sliding_window_view(profile, 40)
    beside = np.median(windows[np.stack([candidates - 60, candidates + 20])], axis=2)
    best = int((beside.mean(axis=0) - 2 * profile[candidates]).argmax())
    lowest, (on_left, on_right) = int(candidates[best]), beside[:, best].tolist()
    if max(on_left, on_right) < _MIN_COLUMN_LINES or profile[lowest] > 0.5 * max(on_left, on_right):
        return None
    # Widen the strip from its emptiest bin to the edges of the columns.
    left = right = lowest
    while lowest - left < _MAX_GUTTER_BINS and profile[left - 1] < _COLUMN_EDGE_SHARE * max(on_left, 2):
        left -= 1
    dense_bins = np.flatnonzero(profile[lowest : lowest + 56] >= _COLUMN_EDGE_SHARE * on_right)
    if (
        lowest - left >= _MIN_RAGGED_LEFT_BINS
        and on_right >= 2
        and len(dense_bins)
        and lowest + dense_bins[0] - left > _MIN_RAGGED_GAP_BINS
    ):
        # The left column is ragged, so measure from the edge of the right one.
        right = lowest + int(dense_bins[0]) - 1
        return Gutter((right - _RAGGED_GUTTER_BINS) * bin_width, (right + 1) * bin_width)
    # Beside an empty right column, the line numbers must not be taken for its edge.
    column_lines = on_right if on_right >= 2 else on_left
    while right - left < _MAX_GUTTER_BINS and profile[right + 1] < _COLUMN_EDGE_SHARE * column_lines:
        right += 1
    return Gutter(left * bin_width, (right + 1) * bin_width)


def find_crossings(pieces: Pieces, among: Indices, gutter: Gutter) -> list[tuple[float, float]]:
    """Return the top and bottom of each line that crosses the gutter."""
    boxes, unit = pieces.boxes, pieces.unit
    near = among[(boxes[among, 2] > gutter.centre - 5 * unit) & (boxes[among, 0] < gutter.centre + 5 * unit)]
    near = near[heights(boxes[near]) >= MIN_LETTER_X_HEIGHTS * unit]
    max_space = min(max(0.55 * (gutter.right - gutter.left) / unit, 1.1), 2)
    bands = []
    for row in pieces.rows(near):
        letter_height = float(np.median(heights(boxes[row]))) / unit
        for run in pieces.runs(row, max(max_space, 0.9 * letter_height)):
            x0, y0, x1, y1 = enclosing_box(boxes[run])
            if (
                x0 < gutter.centre - _MIN_OVERHANG_X_HEIGHTS * unit
                and x1 > gutter.centre + _MIN_OVERHANG_X_HEIGHTS * unit
                and x1 - x0 > _MIN_CROSSING_X_HEIGHTS * unit
            ):
                bands.append((y0 - 0.3 * unit, y1 + 0.3 * unit))
    return bands
