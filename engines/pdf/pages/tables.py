"""Finds the tables among a page's rows, by their rules or by the gaps that line up in them.

Distances are in units of the height of a small letter.
"""

import re
from bisect import bisect
from collections import defaultdict
from dataclasses import replace
from itertools import pairwise
from statistics import median

import numpy as np

from engines.layout.boxes import Boxes, centres, clusters, heights, middles, widths
from engines.ocr.tokens import Row, Token, around, text_of

_Gaps = dict[int, tuple[float, float]]
"""The left and right of each wide gap, by the position of the word after it."""

_MARKER = re.compile(r"[^\w\s]|o|[\[(（【]\w{1,6}[\])）】]|\w{1,4}[.)]|\d+(\.\d+)+\.|FIGS?\..{1,6}")
_WIDE = 2.0
_CERTAIN = 5.0


def with_tables(rows: list[Row], rules: Boxes, unit: float) -> list[Row]:
    """Tabs part the cells of a row. A ruled row that holds prose is instead read cell by cell."""
    tabbed = _tabbed_at_gaps(rows, unit)
    bands = _ruled_bands(rules, unit)
    if not bands:
        return tabbed
    slots: list[Row | int] = []
    cells: defaultdict[int, defaultdict[int, list[Row]]] = defaultdict(lambda: defaultdict(list))
    for row, fallback in zip(rows, tabbed, strict=True):
        band = _band_of(row, bands)
        if band is None:
            slots.append(fallback)
            continue
        if band not in cells:
            slots.append(band)
        for cell, part in _by_cell(row, bands[band][2]).items():
            cells[band][cell].append(part)
    return [row for slot in slots for row in (_ruled_rows(cells[slot]) if isinstance(slot, int) else [slot])]


def _ruled_bands(rules: Boxes, unit: float) -> list[tuple[float, float, list[float]]]:
    """The top, the bottom and the walls of each row of a grid."""
    level, upright = rules[widths(rules) > 4 * unit], rules[heights(rules) > 2 * unit]
    if not 2 <= len(level) <= 500 or not 3 <= len(upright) <= 2000:
        return []
    floors = [level[group] for group in clusters(middles(level), middles(level), unit / 2)]
    bands = []
    for above, below in pairwise(floors):
        top, bottom = float(middles(above).mean()), float(middles(below).mean())
        walls = centres(upright[(upright[:, 1] < top + unit) & (upright[:, 3] > bottom - unit)])
        edges = [float(walls[group].mean()) for group in clusters(walls, walls, unit)]
        # Boxes that merely stand side by side, as in a flowchart, share no line that spans them all.
        if len(edges) >= 3 and max(_longest(above, unit), _longest(below, unit)) > 0.8 * np.ptp(edges):
            bands.append((top, bottom, edges))
    return bands


def _longest(floor: Boxes, unit: float) -> float:
    return max(float(np.ptp(floor[run][:, ::2])) for run in clusters(floor[:, 0], floor[:, 2], unit / 4))


def _band_of(row: Row, bands: list[tuple[float, float, list[float]]]) -> int | None:
    x0, y0, x1, y1 = around(token.box for token in row)
    for n, (top, bottom, walls) in enumerate(bands):
        if top < (y0 + y1) / 2 < bottom and x1 > walls[0] and x0 < walls[-1]:
            return n
    return None


def _by_cell(row: Row, walls: list[float]) -> dict[int, Row]:
    cells = defaultdict(list)
    for token in row:
        cells[bisect(walls, (token.box[0] + token.box[2]) / 2)].append(token)
    return cells


def _ruled_rows(cells: dict[int, list[Row]]) -> list[Row]:
    order = sorted(cells)
    if any(len(lines) > 3 or (len(lines) > 1 and sum(map(len, lines)) > 8) for lines in cells.values()):
        return [line for cell in order for line in cells[cell]]
    row: Row = []
    for before, cell in pairwise([order[0] - 1, *order]):
        first, *rest = (token for line in cells[cell] for token in line)
        row += [replace(first, lead="\t" * (cell - before)), *rest]
    return [row]


def _tabbed_at_gaps(rows: list[Row], unit: float) -> list[Row]:
    gaps = [_wide_gaps(row, unit) for row in rows]
    runs: list[list[int]] = []
    for n in (n for n, found in enumerate(gaps) if found):
        last = runs[-1][-1] if runs else None
        # One row without gaps, such as the second line of a cell, does not end a table.
        if last is None or n - last > 2 or not _line_up(rows[last], gaps[last], rows[n], gaps[n], unit):
            runs.append([])
        runs[-1].append(n)
    tabular = {n for run in runs if len(run) >= 2 and sum(len(gaps[n]) for n in run) >= 3 for n in run}
    return [_tabbed(row, gaps[n]) if n in tabular else row for n, row in enumerate(rows)]


def _tabbed(row: Row, gaps: _Gaps) -> Row:
    return [replace(token, lead="\t") if n in gaps else token for n, token in enumerate(row)]


def _wide_gaps(row: Row, unit: float) -> _Gaps:
    spaces = [(after.box[0] - before.box[2]) / unit for before, after in pairwise(row)]
    narrow = [space for space in spaces if space < _CERTAIN]
    if not spaces or max(spaces) < _WIDE or any(token.is_formula for token in row):
        return {}
    # Justifying widens all of a line's spaces alike. So does a table, but a table's words are figures.
    is_figures = 2 * sum(_is_figure(token) for token in row) >= len(row)
    least = _WIDE if is_figures or not narrow else min(max(_WIDE, 2.2 * median(narrow)), _CERTAIN)
    gaps = {n: (row[n - 1].box[2], row[n].box[0]) for n, space in enumerate(spaces, 1) if space >= least}
    if gaps and len(gaps) <= 2 and _MARKER.fullmatch(text_of(row[: min(gaps)])):
        return gaps if len(gaps) == 2 and is_figures else {}
    return gaps


def _is_figure(token: Token) -> bool:
    return any(character.isdigit() for character in token.text)


def _line_up(upper: Row, above: _Gaps, lower: Row, below: _Gaps, unit: float) -> bool:
    drop = lower[0].box[1] - upper[0].box[1]
    shared = sum(
        any(min(right, x1) - max(left, x0) > unit / 2 for x0, x1 in below.values())
        for left, right in above.values()
    )
    return 0 < drop < 10 * unit and shared >= 0.6 * min(len(above), len(below))
