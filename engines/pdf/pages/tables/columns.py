"""Finds a table's columns from the white space that runs down between its phrases."""

import re
from bisect import bisect, bisect_left
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from engines.ocr.tokens import Token
from engines.pdf.pages.tables.phrases import MIN_TIGHT_GAP_X_HEIGHTS, Phrase, PrintedLine

_AFTER_EXPONENT = re.compile(r"10⁻?[⁰¹²³⁴-⁹]+(?=[0-9])")

# The lines that cross a gap between columns, as a share of those that have words on both sides of it.
_MAX_CROSSING_SHARE = 0.6
_MAX_HEADING_LINES = 4
_MAX_FALSE_GAP_X_HEIGHTS = 2.6
_MAX_FALSE_COLUMN_SHARE = 0.3
_MIN_FLUSH_SHARE = 0.4
_MIN_TIGHT_GAP_RATIO = 1.4
_MAX_MISALIGNMENT_X_HEIGHTS = 0.2
# A phrase covers a further column if it reaches this far into it.
_MIN_REACH_X_HEIGHTS = 0.3


class Column(NamedTuple):
    """The left and right of the words in a column, apart from those that span."""

    left: float
    right: float


class _Placed(NamedTuple):
    left: float
    right: float
    line: int


def part_at_flush_edges(lines: Sequence[PrintedLine], x_height: float) -> list[PrintedLine]:
    """Split each phrase in which a word, after a slight gap, starts just where many other phrases do."""
    starts, slack = (
        sorted(it.left for line in lines for it in line),
        2 * _MAX_MISALIGNMENT_X_HEIGHTS * x_height,
    )
    needed = max(3, _MIN_FLUSH_SHARE * len(lines))

    def part(phrase: Phrase) -> list[Phrase]:
        cuts = [
            n
            for n, (before, after) in enumerate(pairwise(phrase.tokens), 1)
            if after.box[0] - before.box[2] > _min_tight_gap(phrase, x_height)
            and bisect(starts, after.box[0] + slack) - bisect_left(starts, after.box[0] - slack) >= needed
            and (n > 1 or before.text[-1:].isalnum())
        ]
        return [Phrase(phrase.tokens[a:b]) for a, b in pairwise([0, *cuts, None])] if cuts else [phrase]

    return [[each for phrase in line for each in part(phrase)] for line in lines]


def _min_tight_gap(phrase: Phrase, x_height: float) -> float:
    """Return the width from which a gap in a phrase is more than one of its spaces."""
    spaces = [after.box[0] - before.box[2] for before, after in pairwise(phrase.tokens)]
    return max(
        MIN_TIGHT_GAP_X_HEIGHTS * x_height, _MIN_TIGHT_GAP_RATIO * min(spaces) if len(spaces) > 1 else 0
    )


def find_columns(lines: Sequence[PrintedLine]) -> list[Column]:
    """Return the columns of a table, from left to right."""
    pending = [[_Placed(it.left, it.right, n) for n, line in enumerate(lines) for it in line]]
    groups: list[list[_Placed]] = []
    while pending:
        group = pending.pop()
        if parts := _divide(group):
            pending += reversed(parts)
        else:
            groups.append(group)
    return [_extent(group) for group in _without_stray_headings(groups)]


def _extent(group: list[_Placed]) -> Column:
    return Column(min(it.left for it in group), max(it.right for it in group))


def _divide(group: list[_Placed]) -> list[list[_Placed]] | None:
    """Divide phrases where the fewest cross, and leave those out. Return None if they are one column."""
    parts: list[list[_Placed]] = []
    reached = -np.inf
    for placed in sorted(group):
        if placed.left > reached:
            parts.append([])
        parts[-1].append(placed)
        reached = max(reached, placed.right)
    if len(parts) > 1:
        return parts
    gaps = [
        (a.right, b.left)
        for a, b in pairwise(_in_reading_order(group))
        if a.line == b.line and a.right < b.left
    ]
    if len(gaps) < 2:
        return None
    lefts, rights = np.sort([it.left for it in group]), np.sort([it.right for it in group])
    starts, ends = np.sort(gaps, axis=0).T
    xs = rights + 1e-3
    crossing = np.searchsorted(lefts, xs) - np.searchsorted(rights, xs)
    parted = np.searchsorted(starts, xs) - np.searchsorted(ends, xs)
    shares = np.where(parted > 1, crossing / np.maximum(parted, 1), np.inf)
    if shares.min() > _MAX_CROSSING_SHARE:
        return None
    x = xs[shares.argmin()]
    return [[it for it in group if it.right < x], [it for it in group if it.left >= x]]


def _in_reading_order(group: list[_Placed]) -> list[_Placed]:
    return sorted(group, key=lambda it: (it.line, it.left))


def _without_stray_headings(groups: list[list[_Placed]]) -> list[list[_Placed]]:
    """Remove each column that is only a heading, set to one side of its values or between two columns."""
    n = 0
    while n < len(groups):
        end = max(it.line for it in groups[n])
        below = [m for m in (n - 1, n + 1) if 0 <= m < len(groups) and min(it.line for it in groups[m]) > end]
        if end >= _MAX_HEADING_LINES or not below:
            n += 1
            continue
        stray = _extent(groups[n])
        nearest = min(below, key=lambda m: _distance(stray, _extent(groups[m])))
        if len(below) == 1:
            groups[nearest] += groups[n]
        del groups[n]
    return groups


def _distance(one: Column, other: Column) -> float:
    return max(one.left - other.right, other.left - one.right)


def without_false_columns(
    columns: Sequence[Column], head: Sequence[PrintedLine], body: Sequence[PrintedLine], x_height: float
) -> list[Column]:
    """Join each sparse or unheaded column to the one before, if only narrow gaps part them.

    Spaces line up by chance in monospaced type.
    """
    counts = Counter(phrase.first for line in body for phrase in line)
    headed = {column for line in head for phrase in line for column in phrase.columns}
    kept = {0, 1, *(n for n in headed if not 0 < counts[n] < _MAX_FALSE_COLUMN_SHARE * len(body))}
    for line in (*head, *body):
        kept.add(line[0].first)
        for before, after in pairwise(line):
            is_apart = after.left - before.right > _MAX_FALSE_GAP_X_HEIGHTS * x_height
            if is_apart or (before.is_value and after.is_value):
                kept.add(after.first)
    starts = sorted(kept.intersection(range(len(columns))))
    return [Column(columns[a].left, columns[b - 1].right) for a, b in pairwise([*starts, len(columns)])]


def crosses(phrase: Phrase, columns: Sequence[Column]) -> bool:
    """Return whether a phrase reaches into more than one column."""
    return sum(phrase.left < column.right and column.left < phrase.right for column in columns) > 1


def edges_of(columns: Sequence[Column]) -> list[float]:
    """Return the table's left edge, the middle of each gap between columns, and its right edge."""
    middles = [(before.right + after.left) / 2 for before, after in pairwise(columns)]
    return [columns[0].left, *middles, columns[-1].right]


def assign_columns(line: PrintedLine, columns: Sequence[Column], x_height: float) -> PrintedLine:
    """Return a line's phrases with their columns set. Cells that were set close together are parted."""
    lefts, rights = zip(*columns, strict=True)
    reach = _MIN_REACH_X_HEIGHTS * x_height

    def place(phrase: Phrase) -> Phrase:
        first, last = bisect(rights, phrase.left + reach), bisect(lefts, phrase.right - reach) - 1
        if first > last:
            extent = Column(phrase.left, phrase.right)
            beside = [n for n in (last, first) if 0 <= n < len(columns)]
            first = last = min(beside, key=lambda n: _distance(extent, columns[n]))
        phrase.first, phrase.last = first, last
        return phrase

    placed = [
        place(part)
        for phrase in line
        for part in _part_cells(place(phrase), columns, x_height, len(line) == 1)
    ]
    for before, after in pairwise(placed):
        # A long phrase may overhang the next column, which has words of its own.
        if before.last >= after.first > before.first:
            before.last = after.first - 1
        elif after.last > before.last >= after.first:
            after.first = before.last + 1
    return placed


def _part_numbers(token: Token) -> list[Token]:
    """Split a word in which OCR has run a number on after an exponent."""
    if not (match := _AFTER_EXPONENT.search(token.text)):
        return [token]
    (left, top, right, bottom), at = token.box, match.end()
    x = left + (right - left) * at / len(token.text)
    return [
        replace(token, text=token.text[:at], box=(left, top, x, bottom)),
        replace(token, text=token.text[at:], box=(x, top, right, bottom), lead=" "),
    ]


def _part_cells(phrase: Phrase, columns: Sequence[Column], x_height: float, is_alone: bool) -> list[Phrase]:
    """Split a phrase that covers several columns, wherever a space in it is really the gap between two.

    A phrase that `is_alone` on its line may be a title, so an ordinary space does not split it.
    """
    if phrase.first == phrase.last:
        return [phrase]
    tokens = [part for token in phrase.tokens for part in _part_numbers(token)]
    slack = _MAX_MISALIGNMENT_X_HEIGHTS * x_height
    min_gap = _min_tight_gap(phrase, x_height)
    cuts = {0, len(tokens)}
    for left, right in pairwise(columns[phrase.first : phrase.last + 1]):
        for n, (before, after) in enumerate(pairwise(tokens), 1):
            if before.box[2] > right.left + slack or after.box[0] < left.right - slack:
                continue
            starts_column = abs(after.box[0] - right.left) < slack and not after.text[:1].islower()
            gap = after.box[0] - before.box[2]
            if is_alone and gap < MIN_TIGHT_GAP_X_HEIGHTS * x_height:
                continue
            has_room = (
                gap > MIN_TIGHT_GAP_X_HEIGHTS * x_height
                and not after.text[:1].islower()
                and abs(after.box[0] - right.left) < 2 * x_height
            )
            if (
                gap > min_gap
                or starts_column
                or has_room
                or (Phrase([before]).is_value and Phrase([after]).is_value)
            ):
                cuts.add(n)
                break
    return [Phrase(tokens[start:end]) for start, end in pairwise(sorted(cuts))]
