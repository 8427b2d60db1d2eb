"""Finds the gutter between two columns, and the lines that run across it.

Distances are in units of the height of a small letter.
"""

import re
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from engines.layout.boxes import Indices, centres, heights, hull, middles, widths
from engines.layout.order.pieces import Pieces

_FIELD_CODE = re.compile(r"[(\[（][1-8]\d[)\]）]")
_MOST_BANDS = 40


class Gutter(NamedTuple):
    left: float
    right: float

    @property
    def centre(self) -> float:
        return (self.left + self.right) / 2


def find_gutter(pieces: Pieces, read: Callable[[Indices], str]) -> Gutter | None:
    gutter = _emptiest_strip(pieces) or _find_gutter_of_fields(pieces, read)
    if gutter and _is_wide(gutter, pieces.unit):
        return gutter
    # A narrow one may be only a gap between the cells of a wide table.
    other = _find_gutter_in_part(pieces)
    is_elsewhere = other and not (gutter and other.left <= gutter.centre <= other.right)
    return other if is_elsewhere else gutter


def _is_wide(gutter: Gutter, unit: float) -> bool:
    """Wider than the spaces that line up by chance in type of fixed pitch."""
    return gutter.right - gutter.left >= 2.5 * unit


def _find_gutter_of_fields(pieces: Pieces, read: Callable[[Indices], str]) -> Gutter | None:
    """A front page may have columns only in its upper part, over an abstract of full width."""
    upper = replace(pieces, boxes=pieces.boxes[pieces.boxes[:, 3] < 0.6 * pieces.page_width])
    gutter = _emptiest_strip(upper)
    left = np.flatnonzero(centres(pieces.boxes) < gutter.centre) if gutter else np.arange(0)
    return gutter if has_fields(pieces, pieces.rows(left), read) else None


def has_fields(pieces: Pieces, rows: list[Indices], read: Callable[[Indices], str]) -> bool:
    """Whether a row starts with a code such as (54), as the fields of a patent's front page do."""
    # A code is one word, or four blots of which the first is a bracket.
    is_bracket = heights(pieces.boxes) > 2.5 * widths(pieces.boxes)
    starts = [row[: 4 if is_bracket[row[0]] else 1] for row in rows if len(row) > 1]
    codes = [run for run in starts if 2.2 < pieces.width(run) / pieces.unit < 5]
    return any(_FIELD_CODE.fullmatch(read(run)) for run in codes[:6])


def _find_gutter_in_part(pieces: Pieces) -> Gutter | None:
    """A wide table hides the gutter of the columns above and below it."""
    levels, height = middles(pieces.boxes), 24 * pieces.unit
    found = []
    for top in np.arange(_MOST_BANDS) * height / 2:
        band = replace(pieces, boxes=pieces.boxes[(levels >= top) & (levels < top + height)])
        if (gutter := _emptiest_strip(band)) and _is_wide(gutter, pieces.unit) and _parts_prose(band, gutter):
            found.append(gutter)
    return sorted(found, key=lambda gutter: gutter.centre)[len(found) // 2] if found else None


def _parts_prose(band: Pieces, gutter: Gutter) -> bool:
    """Whether full lines stand on both sides, and none runs across as it would over a river of spaces."""
    on_left = centres(band.boxes) < gutter.centre
    sides = (band.rows(np.flatnonzero(side)) for side in (on_left, ~on_left))
    is_full = all(sum(map(band.is_prose, rows)) >= max(4, 0.7 * len(rows)) for rows in sides)
    return is_full and not crossings(band, np.arange(len(band.boxes)), gutter)


def _emptiest_strip(pieces: Pieces) -> Gutter | None:
    """The strip near the middle of the page that has far less writing in it than lies beside it."""
    step = pieces.unit / 4
    size = int(pieces.page_width / step) + 2
    if len(pieces.boxes) < 12 or size < 160:
        return None
    changes = np.zeros(size + 1)
    weight = np.minimum(heights(pieces.boxes) / pieces.unit, 1)
    np.add.at(changes, np.clip(pieces.boxes[:, 0] / step, 0, size).astype(int), weight)
    np.add.at(changes, np.clip(pieces.boxes[:, 2] / step + 1, 0, size).astype(int), -weight)
    cover = np.convolve(np.cumsum(changes), np.ones(3) / 3, mode="same")

    places = np.arange(int(0.4 * size), int(0.6 * size))
    windows = np.lib.stride_tricks.sliding_window_view(cover, 40)
    beside = np.median(windows[np.stack([places - 60, places + 20])], axis=2)
    best = int((beside.mean(axis=0) - 2 * cover[places]).argmax())
    lowest, (on_left, on_right) = int(places[best]), beside[:, best].tolist()
    if max(on_left, on_right) < 2.5 or cover[lowest] > 0.5 * max(on_left, on_right):
        return None
    left = right = lowest
    while lowest - left < 28 and cover[left - 1] < 0.55 * max(on_left, 2):
        left -= 1
    beyond = np.flatnonzero(cover[lowest : lowest + 56] >= 0.55 * on_right)
    if lowest - left >= 20 and on_right >= 2 and len(beyond) and lowest + beyond[0] - left > 36:
        # The left column is ragged, and only the right one has an edge to go by.
        right = lowest + int(beyond[0]) - 1
        return Gutter((right - 12) * step, (right + 1) * step)
    # Beside an empty right column, the line numbers must not be taken for its edge.
    while right - left < 28 and cover[right + 1] < 0.55 * (on_right if on_right >= 2 else on_left):
        right += 1
    return Gutter(left * step, (right + 1) * step)


def crossings(pieces: Pieces, among: Indices, gutter: Gutter) -> list[tuple[float, float]]:
    """The top and bottom of each line that runs across the gutter."""
    boxes, unit = pieces.boxes, pieces.unit
    near = among[(boxes[among, 2] > gutter.centre - 5 * unit) & (boxes[among, 0] < gutter.centre + 5 * unit)]
    near = near[heights(boxes[near]) >= 0.6 * unit]
    space = min(max(0.55 * (gutter.right - gutter.left) / unit, 1.1), 2)
    bands = []
    for row in pieces.rows(near):
        size = float(np.median(heights(boxes[row]))) / unit
        for run in pieces.runs(row, max(space, 0.9 * size)):
            x0, y0, x1, y1 = hull(boxes[run])
            if x0 < gutter.centre - 0.8 * unit and x1 > gutter.centre + 0.8 * unit and x1 - x0 > 4 * unit:
                bands.append((y0 - 0.3 * unit, y1 + 0.3 * unit))
    return bands
