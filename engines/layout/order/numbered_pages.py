"""Reads a transcript or pleading paper: parts its lines from their numbers, and its printed pages' columns.

Thresholds are mostly multiples of the body text's x-height (`Pieces.unit`).
"""

from collections.abc import Callable
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from engines.layout.boxes import Indices, centre_xs, centre_ys, cluster_intervals
from engines.layout.order.pieces import MAX_WORD_SPACE_X_HEIGHTS, Pieces
from engines.layout.order.profile import find_crossing_runs, find_middle_gap
from engines.layout.order.ruler_columns import RulerColumn, find_ruler_columns
from engines.layout.speech import TIMESTAMP, ends_speech, opens_turn

_MAX_MARGIN_PAGE_WIDTHS = 0.3
# A ruler that is shorter than this counts a page that was reduced to fit several on the sheet.
_MAX_REDUCED_PAGE_WIDTHS = 0.65
_MIN_PAGE_GAP_X_HEIGHTS = 2
_MIN_FACING_LINES = 8
_MIN_FACING_PAGE_WIDTHS = 0.15
_MAX_EDGE_ROWS = 4
_MIN_STAMP_GAP_X_HEIGHTS = 6

_MAX_TIMESTAMP_X_HEIGHTS = 22
_MIN_TIMESTAMP_SHARE = 0.6
_MAX_MINUTES_PER_STAMP = 2

_MIN_BLANK_LINES = 2
_MIN_FULL_PAGE_LINES = 20
_MAX_HEADER_DISTANCE_LINES = 1.8
_MAX_HEADER_X_HEIGHTS = 14
_MIN_TURNS = 2
_MAX_UNALIGNED_SHARE = 0.75
_MIN_RUN_ON_LINES = 3
_MIN_RUN_ON_SHARE = 0.2
_MIN_FULL_LINE_SHARE = 0.75
_MIN_FULL_LINE_WORDS = 5


class NumberedSheet(NamedTuple):
    """The parts of a sheet whose lines are numbered, each as the indices of its pieces."""

    head: list[Indices]
    columns: list[Indices]
    """The text of each column of printed pages, from left to right."""
    foot: list[Indices]
    margins: list[Indices]
    """The line numbers, the timestamps, and whatever else stands in the margin outside the numbers."""


def split_numbered_sheet(pieces: Pieces, read: Callable[[Indices], str]) -> NumberedSheet | None:
    """Return the parts of a transcript's or a pleading's sheet, or None if its lines are not numbered."""
    found = find_ruler_columns(pieces, read)
    if not found:
        return None
    boxes = pieces.boxes
    xs, ys = centre_xs(boxes), centre_ys(boxes)
    margins = [number for column in found for number in column.numbers]
    rest = np.setdiff1d(np.arange(len(boxes)), np.concatenate(margins))
    cuts = _find_cuts(pieces, found)
    head, foot = _find_edge_runs(pieces, rest, found, cuts)
    rest = np.setdiff1d(rest, np.concatenate([rest[:0], *head, *foot]))
    if found[0].left < _MAX_MARGIN_PAGE_WIDTHS * pieces.page_width:
        outside = (xs[rest] < found[0].right) & found[0].covers(ys[rest])
        if any(map(pieces.is_prose, rows := pieces.rows(rest[outside]))):
            return None
        margins, rest = margins + rows, rest[~outside]
    columns = [rest[np.searchsorted(cuts, xs[rest]) == n] for n in range(len(cuts) + 1)]
    is_numbered = False
    for column in found:
        n = int(np.searchsorted(cuts, column.right))
        stamps = _find_timestamps(pieces, columns[n][column.covers(ys[columns[n]])], read)
        columns[n] = np.setdiff1d(columns[n], np.concatenate([rest[:0], *stamps]))
        margins += stamps
        is_numbered = is_numbered or _numbers_lines(pieces, column, columns[n], head, read)
    return NumberedSheet(head, columns, foot, margins) if is_numbered else None


def _find_cuts(pieces: Pieces, found: list[RulerColumn]) -> list[float]:
    """Return the x of each boundary between two columns of printed pages."""
    width, first = pieces.page_width, found[0]
    cuts = [
        column.left - pieces.unit / 2 for column in found if column.left > _MAX_MARGIN_PAGE_WIDTHS * width
    ]
    if cuts or max(ruler.bottom - ruler.top for ruler in first.rulers) > _MAX_REDUCED_PAGE_WIDTHS * width:
        return cuts
    # The right half of a last sheet may hold a certificate or an index, which has no line numbers.
    middle = find_middle_gap(pieces, _MIN_PAGE_GAP_X_HEIGHTS)
    facing = np.flatnonzero(pieces.boxes[:, 0] > (middle or np.inf))
    is_page = (
        len(pieces.rows(facing)) >= _MIN_FACING_LINES
        and pieces.width(facing) > _MIN_FACING_PAGE_WIDTHS * width
    )
    return [middle] if middle and is_page else []


def _find_edge_runs(
    pieces: Pieces, among: Indices, found: list[RulerColumn], cuts: list[float]
) -> tuple[list[Indices], list[Indices]]:
    """Return the phrases above all the line numbers and those below them, such as heads and page numbers."""
    ys = centre_ys(pieces.boxes[among])
    above = pieces.rows(among[ys < min(column.rulers[0].top for column in found)])
    below = pieces.rows(among[ys > max(column.rulers[-1].bottom for column in found)])

    def phrases(rows: list[Indices]) -> list[Indices]:
        if len(rows) <= _MAX_EDGE_ROWS:
            return [run for row in rows for run in pieces.runs(row, _MIN_STAMP_GAP_X_HEIGHTS)]
        # These are the lines of a page with no numbers, and only the sheet's own title crosses out of it.
        return [run for x in cuts[:1] for run in find_crossing_runs(pieces, np.concatenate(rows), x)]

    return phrases(above), phrases(below)


def _find_timestamps(pieces: Pieces, text: Indices, read: Callable[[Indices], str]) -> list[Indices]:
    """Return the times that stand in a column of their own, on either side of a transcript's text."""
    stamps: list[Indices] = []
    strips = cluster_intervals(pieces.boxes[text, 0], pieces.boxes[text, 2], 0.9 * pieces.unit)
    # "AM" may stand apart from its time, and so may the times of the next printed page from this one's.
    for outer in (strips[:2], strips[:1], strips[-2:], strips[-1:]) if len(strips) > 1 else ():
        strip = np.setdiff1d(text[np.concatenate(outer)], np.concatenate([text[:0], *stamps]))
        if not 0 < len(strip) < len(text) or pieces.width(strip) > _MAX_TIMESTAMP_X_HEIGHTS * pieces.unit:
            continue
        rows = pieces.rows(strip)
        if not any(TIMESTAMP.fullmatch(read(row)) for row in rows[:2]):
            continue
        times = [match for row in rows if (match := TIMESTAMP.fullmatch(read(row)))]
        minutes = [60 * int(time[1]) + int(time[2]) for time in times]
        # The times in a table of events are further apart.
        close = sum(0 <= after - before <= _MAX_MINUTES_PER_STAMP for before, after in pairwise(minutes))
        if close + 1 >= _MIN_TIMESTAMP_SHARE * len(rows):
            stamps += rows
    return stamps


def _numbers_lines(
    pieces: Pieces, column: RulerColumn, text: Indices, head: list[Indices], read: Callable[[Indices], str]
) -> bool:
    """Return whether a column's numbers count the lines of the paper, and not the items of a list or table.

    They do if they go on beside blank lines or take no notice of the text's own spacing, or if the text is
    testimony, or runs on from each line into the next.
    """
    rows = pieces.rows(text)
    ys = np.array([np.median(centre_ys(pieces.boxes[row])) for row in rows])
    ruler = max(column.rulers, key=lambda each: len(each.ticks))
    blank = sum(not (np.abs(ys - tick.y) < 0.4 * ruler.pitch).any() for tick in ruler.ticks)
    fills_page = (
        len(ruler.ticks) >= _MIN_FULL_PAGE_LINES or (~column.covers(ys)).sum() + len(head) < _MAX_EDGE_ROWS
    )
    if blank >= _MIN_BLANK_LINES and fills_page and not _has_column_heading(pieces, column, head + rows):
        return True
    rows = [row for row, is_covered in zip(rows, column.covers(ys), strict=True) if is_covered]
    texts = [read(row) for row in rows]
    if sum(map(opens_turn, texts)) >= _MIN_TURNS:
        return True
    # A list's numbers skip the lines over which its items run on.
    ticks = np.array([tick.y for each in column.rulers for tick in each.ticks])
    numbered = np.abs(ys[column.covers(ys), None] - ticks).min(axis=1) < pieces.unit
    is_even = all(abs(b.y - a.y - ruler.pitch) < 0.2 * ruler.pitch for a, b in pairwise(ruler.ticks))
    full = _MIN_FULL_LINE_SHARE * max(map(pieces.width, rows), default=0)
    run_on = [
        numbered[n + 1]
        for n, (line, following) in enumerate(pairwise(texts))
        if (following[:1].islower() or line.isupper())
        and not ends_speech(line)
        and len(line.split()) >= _MIN_FULL_LINE_WORDS
        and max(map(pieces.width, pieces.runs(rows[n], MAX_WORD_SPACE_X_HEIGHTS))) > full
    ]
    if (
        is_even
        and len(ruler.ticks) >= _MIN_FULL_PAGE_LINES
        and numbered.sum() < _MAX_UNALIGNED_SHARE * len(ticks)
    ):
        # Pleading paper's numbers are printed whatever the spacing of the text.
        return len(run_on) >= _MIN_RUN_ON_LINES and not _has_column_heading(pieces, column, head + rows)
    return bool(
        sum(run_on) >= max(_MIN_RUN_ON_SHARE * len(ruler.ticks) / (2 if is_even else 1), _MIN_RUN_ON_LINES)
    )


def _has_column_heading(pieces: Pieces, column: RulerColumn, rows: list[Indices]) -> bool:
    """Return whether a short heading such as "No." stands over the numbers, with other headings beside it."""
    first = column.rulers[0]
    reach = _MAX_HEADER_DISTANCE_LINES * first.pitch
    above = [row for row in rows if 0 < first.top - pieces.boxes[row, 1].mean() < reach]
    runs = [run for row in above for run in pieces.runs(row, 1.5)]
    return len(runs) > 1 and any(
        pieces.width(run) < _MAX_HEADER_X_HEIGHTS * pieces.unit
        and pieces.boxes[run, 0].min() < column.right
        and pieces.boxes[run, 2].max() > column.left
        for run in runs
    )
