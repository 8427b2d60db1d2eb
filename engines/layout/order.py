"""Groups the pieces of a page into lines, in reading order.

A piece is a word of a text layer or a blot of ink. Distances are in units of the height of a small letter.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from engines.layout.boxes import Boxes, Indices, centres, clusters, heights, hull, middles, widths

_LINE_NUMBER = re.compile(r"[1-9]?[05]")
_FIELD_CODE = re.compile(r"[(\[（][1-8]\d[)\]）]")


class Gutter(NamedTuple):
    left: float
    right: float

    @property
    def centre(self) -> float:
        return (self.left + self.right) / 2


class Order(NamedTuple):
    lines: list[Indices]
    numbers: list[Indices]
    """The line numbers, in the gutter or the margin."""


@dataclass(frozen=True)
class Pieces:
    boxes: Boxes
    unit: float
    page_width: float

    def rows(self, among: Indices) -> list[Indices]:
        """The pieces in rows from top to bottom, each from left to right. Stray specks are left out."""
        rows: list[Indices] = []
        # Ordinary letters go first, so that a blot which joins two lines cannot merge them.
        for tallest in (2.4 * self.unit, np.inf):
            size = heights(self.boxes[among])
            seeds = (size >= 0.6 * self.unit) & (size <= tallest)
            if seeds.any():
                found = self._level_groups(among[seeds])
                found, among = self._adopt(found, among[~seeds])
                rows += found
        rows = self._absorb(rows)
        rows.sort(key=lambda row: float(np.median(middles(self.boxes[row]))))
        return [row[np.argsort(self.boxes[row, 0], kind="stable")] for row in rows]

    def runs(self, row: Indices, gap: float) -> list[Indices]:
        """A row, cut at every space wider than `gap` units."""
        return [row[run] for run in clusters(self.boxes[row, 0], self.boxes[row, 2], gap * self.unit)]

    def width(self, group: Indices) -> float:
        return float(self.boxes[group, 2].max() - self.boxes[group, 0].min())

    def is_prose(self, row: Indices) -> bool:
        """Whether a row holds an unbroken line about as wide as a column."""
        return any(self.width(run) > 0.27 * self.page_width for run in self.runs(row, 3))

    def prose_rows(self) -> list[Indices]:
        """The rows of ink, in either half of the page, that look like lines of a paragraph."""
        left = self.boxes[:, 0] < self.page_width / 2
        rows = self.rows(np.flatnonzero(left)) + self.rows(np.flatnonzero(~left))
        return [row for row in rows if len(row) >= 18 and self.is_prose(row)]

    def _level_groups(self, seeds: Indices) -> list[Indices]:
        boxes = self.boxes[seeds]
        reach = 0.15 * heights(boxes)
        return [seeds[group] for group in clusters(middles(boxes) - reach, middles(boxes) + reach, 0)]

    def _absorb(self, rows: list[Indices]) -> list[Indices]:
        """Merges a row into a weightier one that it lies within, as the strokes of a Chinese character do."""
        kept: list[Indices] = []
        spans: list[tuple[float, float]] = []
        for row in sorted(
            rows, key=lambda row: -float((widths(self.boxes[row]) * heights(self.boxes[row])).sum())
        ):
            tops, bottoms = np.sort(self.boxes[row, 1]), np.sort(self.boxes[row, 3])
            extent = tops[len(row) // 2], bottoms[len(row) // 2]
            host = next((n for n, span in enumerate(spans) if _belongs(extent, span)), None)
            if host is None:
                kept.append(row)
                spans.append((tops[len(row) // 6], bottoms[-1 - len(row) // 6]))
            else:
                kept[host] = np.concatenate([kept[host], row])
        return kept

    def _adopt(self, rows: list[Indices], others: Indices) -> tuple[list[Indices], Indices]:
        """Gives punctuation and odd pieces to the nearest row, and returns those that are near none."""
        levels = np.array([np.median(middles(self.boxes[row])) for row in rows])
        sizes = np.array([np.median(heights(self.boxes[row])) for row in rows])
        distance = np.abs(middles(self.boxes[others])[:, None] - levels)
        nearest = distance.argmin(axis=1)
        near = distance.min(axis=1) <= np.maximum(1.3 * self.unit, 0.8 * sizes[nearest])
        grown = [np.concatenate([row, others[near & (nearest == n)]]) for n, row in enumerate(rows)]
        return grown, others[~near]


def _belongs(extent: tuple[float, float], span: tuple[float, float]) -> bool:
    """Whether a row lies within another, or is small and hangs from it as commas and subscripts do."""
    (y0, y1), (top, bottom) = extent, span
    shared = min(y1, bottom) - max(y0, top)
    return top <= (y0 + y1) / 2 <= bottom or (shared > 0.2 * (y1 - y0) and y1 - y0 < 0.7 * (bottom - top))


def reading_order(pieces: Pieces, read: Callable[[Indices], str]) -> Order:
    """The lines of a page, and apart from them the line numbers, which `read` helps to tell."""
    in_margin = _margin_numbers(pieces, read)
    everything = np.setdiff1d(np.arange(len(pieces.boxes)), in_margin)
    gutter = _find_gutter(pieces) or _find_gutter_of_fields(pieces, read)
    if gutter is None:
        return Order(pieces.rows(everything), pieces.rows(in_margin))
    in_gutter = _line_numbers(pieces, gutter, read)
    body = np.setdiff1d(everything, in_gutter)
    numbered = len(body) < len(everything)
    lines: list[Indices] = []
    for section, crosses in _sections(pieces, body, gutter):
        on_left = centres(pieces.boxes[section]) < gutter.centre
        columns = [] if crosses else [pieces.rows(section[on_left]), pieces.rows(section[~on_left])]
        is_prose = numbered or any(_is_column(pieces, column) for column in columns)
        if columns and (is_prose or all(_has_fields(pieces, column, read) for column in columns)):
            lines += columns[0] + columns[1]
        else:
            lines += pieces.rows(section)
    return Order(lines, pieces.rows(in_margin) + pieces.rows(in_gutter))


def _is_column(pieces: Pieces, rows: list[Indices]) -> bool:
    """Tells a column of prose from one side of a table, which is read across."""
    return sum(pieces.is_prose(row) for row in rows) >= max(3, 0.3 * len(rows))


def _has_fields(pieces: Pieces, rows: list[Indices], read: Callable[[Indices], str]) -> bool:
    """Whether a row starts with a code such as (54), as the fields of a patent's front page do."""
    # A code is one word, or four blots of which the first is a bracket.
    is_bracket = heights(pieces.boxes) > 2.5 * widths(pieces.boxes)
    starts = [row[: 4 if is_bracket[row[0]] else 1] for row in rows if len(row) > 1]
    codes = [run for run in starts if 2.2 < pieces.width(run) / pieces.unit < 5]
    return any(_FIELD_CODE.fullmatch(read(run)) for run in codes[:6])


def _find_gutter_of_fields(pieces: Pieces, read: Callable[[Indices], str]) -> Gutter | None:
    """A front page may have columns only in its upper part, over an abstract of full width."""
    upper = replace(pieces, boxes=pieces.boxes[pieces.boxes[:, 3] < 0.6 * pieces.page_width])
    gutter = _find_gutter(upper)
    left = np.flatnonzero(centres(pieces.boxes) < gutter.centre) if gutter else np.arange(0)
    return gutter if _has_fields(pieces, pieces.rows(left), read) else None


def _find_gutter(pieces: Pieces) -> Gutter | None:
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

    def beside(x: int) -> tuple[float, float]:
        return float(np.median(cover[max(x - 60, 0) : x - 20])), float(np.median(cover[x + 20 : x + 60]))

    def depth(x: int) -> float:
        return sum(beside(x)) / 2 - 2 * float(cover[x])

    lowest = max(range(int(0.4 * size), int(0.6 * size)), key=depth)
    on_left, on_right = beside(lowest)
    if max(on_left, on_right) < 2.5 or cover[lowest] > 0.5 * max(on_left, on_right):
        return None
    left = right = lowest
    while lowest - left < 28 and cover[left - 1] < 0.55 * max(on_left, 2):
        left -= 1
    # Beside an empty right column, the line numbers must not be taken for its edge.
    while right - left < 28 and cover[right + 1] < 0.55 * (on_right if on_right >= 2 else on_left):
        right += 1
    return Gutter(left * step, (right + 1) * step)


def _margin_numbers(pieces: Pieces, read: Callable[[Indices], str]) -> Indices:
    """Line numbers left of all the prose: in fives as in European patents, or every line as in pleadings."""
    boxes = pieces.boxes
    rows = pieces.rows(np.arange(len(boxes)))
    runs = [run for row in rows for run in pieces.runs(row, 2)]
    edge = min((boxes[run[0], 0] for run in runs if pieces.is_prose(run)), default=0)
    marks = pieces.rows(np.flatnonzero(boxes[:, 2] < edge - pieces.unit))
    marks = [mark for mark in marks if pieces.width(mark) < 4 * pieces.unit]
    texts = [read(mark) for mark in marks] if len(marks) >= 3 else []
    in_fives = [mark for mark, text in zip(marks, texts, strict=False) if _LINE_NUMBER.fullmatch(text)]
    if len(in_fives) >= max(3, 0.7 * len(marks)):
        return np.concatenate(in_fives)
    if sum(text == str(n) for n, text in enumerate(texts, 1)) >= 24:
        return np.concatenate(marks)
    return np.arange(0)


def _line_numbers(pieces: Pieces, gutter: Gutter, read: Callable[[Indices], str]) -> Indices:
    """The pieces that count the lines in fives. A few that read so give away the rest, legible or not."""
    boxes, slack = pieces.boxes, 0.25 * pieces.unit
    inside = np.flatnonzero((boxes[:, 0] >= gutter.left - slack) & (boxes[:, 2] <= gutter.right + slack))
    inside = inside[np.abs(centres(boxes[inside]) - gutter.centre) < (gutter.right - gutter.left) / 2 - slack]
    marks = [row for row in pieces.rows(inside) if pieces.width(row) < 4 * pieces.unit]
    marks = [mark for mark in marks if not _is_within_word(pieces, mark)]
    legible = [hull(boxes[mark]) for mark in marks if _LINE_NUMBER.fullmatch(read(mark).strip(" .,"))]
    if len(legible) < max(2, len(marks) / 5):
        return inside[:0]
    x0, _, x1, _ = np.median(legible, axis=0)
    in_line = np.abs(centres(boxes[inside]) - (x0 + x1) / 2) < (x1 - x0) / 2 + 0.6 * pieces.unit
    numbers: Indices = inside[in_line & (widths(boxes[inside]) < 4 * pieces.unit)]
    titles = _crossings(pieces, np.arange(len(boxes)), gutter)
    first, last = min(box[1] for box in legible), max(box[3] for box in legible)
    for top, bottom in titles:
        # A number set tight between the columns also looks like a crossing, but no title stands among them.
        if bottom < first or top > last:
            numbers = numbers[(middles(boxes[numbers]) < top) | (middles(boxes[numbers]) > bottom)]
    return numbers


def _is_within_word(pieces: Pieces, mark: Indices) -> bool:
    """Whether other pieces press on it from both sides, as on the middle digits of a patent's number."""
    boxes, reach = pieces.boxes, 0.7 * pieces.unit
    x0, y0, x1, y1 = hull(boxes[mark])
    level = boxes[(boxes[:, 1] < y1) & (boxes[:, 3] > y0)]
    before = (level[:, 0] < x0) & (level[:, 2] > x0 - reach)
    after = (level[:, 2] > x1) & (level[:, 0] < x1 + reach)
    return bool(before.any() and after.any())


def _crossings(pieces: Pieces, among: Indices, gutter: Gutter) -> list[tuple[float, float]]:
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


def _sections(pieces: Pieces, among: Indices, gutter: Gutter) -> list[tuple[Indices, bool]]:
    """The page in horizontal slices, each with whether its writing crosses the gutter."""
    bands = np.array(_crossings(pieces, among, gutter)).reshape(-1, 2)
    merged = clusters(bands[:, 0], bands[:, 1], 3 * pieces.unit)
    spans = [(bands[group, 0].min(), bands[group, 1].max()) for group in merged]
    edges = [edge for span in spans if not _is_blemish(pieces, gutter, *span) for edge in span]
    slices = np.searchsorted(edges, middles(pieces.boxes[among]))
    return [(among[slices == n], bool(n % 2)) for n in np.unique(slices)]


def _is_blemish(pieces: Pieces, gutter: Gutter, top: float, bottom: float) -> bool:
    """Whether both columns run on past a lone crossing, as they do past a smudge but not past a title."""
    if bottom - top > 4.5 * pieces.unit:
        return False
    boxes, reach = pieces.boxes, 6 * pieces.unit
    sides = (
        (boxes[:, 2] > gutter.left - reach) & (centres(boxes) < gutter.left),
        (boxes[:, 0] < gutter.right + reach) & (centres(boxes) > gutter.right),
    )
    above = (middles(boxes) < top) & (middles(boxes) > top - reach / 2)
    below = (middles(boxes) > bottom) & (middles(boxes) < bottom + reach / 2)
    return sum(bool((side & level).any()) for side in sides for level in (above, below)) >= 3
