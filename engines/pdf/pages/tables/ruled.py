"""Reads a table whose rules form a grid, and tells it from the boxes of a form."""

import re
from bisect import bisect
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby, pairwise

import numpy as np

from engines.layout.speech import opens_turn
from engines.ocr.tokens import Rectangle, Row
from engines.pdf.pages.tables.aligned import read_aligned_table
from engines.pdf.pages.tables.columns import find_columns
from engines.pdf.pages.tables.grid import Grid
from engines.pdf.pages.tables.headers import could_be_header, is_over_numbers, is_set_apart, shows_header
from engines.pdf.pages.tables.lattice import Lattice
from engines.pdf.pages.tables.phrases import Phrase, group_lines, split_phrases, tokens_of
from engines.pdf.pages.tables.rows import RowFinder

_PAGE_NUMBER = re.compile(r"page ?\d{1,4}", re.IGNORECASE)
_NUMBERED_LINE = re.compile(r"([0-9]{1,2}) \D{15}")

# The share of a grid's possible vertical walls that a table has, and a form lacks.
_MIN_REGULAR_SHARE = 0.55
_MAX_TITLE_LINES = 2
_MAX_HEADER_BANDS = 5
_MIN_PAGE_LINES = 8
_MAX_PAGE_CELLS = 12
_MAX_ICON_WIDTH_SHARE = 0.18
# A box of a form holds prose if it has more lines than this, or if it wraps and has more words than this.
_MAX_BOX_LINES = 3
_MAX_WRAPPED_BOX_WORDS = 8
_MIN_UNRULED_ROWS = 3
_MIN_FILLED_SHARE = 0.8


def read_ruled_tables(
    lattice: Lattice, rows: Sequence[Row], is_form: bool
) -> Iterator[tuple[Rectangle, Grid | list[Row]]]:
    """Yield each table in a lattice, with its box. Yield each divided band of a form as finished rows.

    `is_form` says that the page is known to hold no table.
    """
    phrases = lattice.place(rows)
    if not phrases or _holds_pages(phrases):
        return
    parts = _split_at_text(lattice, phrases)
    for part in parts:
        is_table = _is_regular(part) and (len(part.ys) > 2 or (part.ys == lattice.ys and _is_lone_row(part)))
        grid = _read_grid(part, part.place(rows)) if is_table and not is_form else None
        # Among the other parts of a form, two bands of boxes are a table only if one heads the other.
        if grid and (len(parts) == 1 or len(part.ys) > 3 or grid.header_rows):
            yield part.box, grid
            continue
        for band in (part.bands(n, n + 1) for n in range(len(part.ys) - 1)):
            if band.upright[0].sum() > 2 and (found := band.place(rows)):
                yield band.box, _read_form_band(found)


def _split_at_text(lattice: Lattice, phrases: list[Phrase]) -> list[Lattice]:
    """Return the parts of a lattice that have columns. A table keeps its titles, but not its notes."""
    is_divided = np.asarray(lattice.upright[:, 1:-1].any(axis=1))
    if not is_divided.any():
        return []
    lines = np.bincount([phrase.band for phrase in phrases], minlength=len(is_divided))
    inner = np.flatnonzero(is_divided | (lines <= _MAX_TITLE_LINES))
    whole = lattice.bands(inner[0], inner[-1] + 1)
    if 2 * lines[~is_divided].sum() <= len(group_lines(phrases)) and _is_regular(whole):
        return [whole]
    runs = [list(run) for divided, run in groupby(range(len(lines)), lambda n: is_divided[n]) if divided]
    return [lattice.bands(run[0], run[-1] + 1) for run in runs]


def _is_regular(lattice: Lattice) -> bool:
    """Return whether most of the bands that are divided have the same columns, unlike those of a form."""
    walls = lattice.upright[:, 1:-1]
    divided = walls[walls.any(axis=1)]
    return bool(divided.size and divided.mean() > _MIN_REGULAR_SHARE)


def _is_lone_row(lattice: Lattice) -> bool:
    """Return whether a lattice of one band is a row of a table, and not a caption or a note with an icon."""
    xs = lattice.xs
    has_icon = len(xs) == 3 and xs[1] - xs[0] < _MAX_ICON_WIDTH_SHARE * (xs[2] - xs[0])
    return bool(lattice.upright[0, [0, -1]].all()) and not has_icon


def _holds_pages(phrases: list[Phrase]) -> bool:
    """Return whether most of the cells are printed pages, as on a sheet of a condensed transcript."""
    cells = defaultdict(list)
    for phrase in sorted(phrases, key=lambda phrase: phrase.middle):
        cells[phrase.band, phrase.first].append(phrase.text)
    long = [lines for lines in cells.values() if len(lines) >= _MIN_PAGE_LINES]
    if not long or len(cells) > _MAX_PAGE_CELLS:
        return False
    return 2 * sum(map(_is_page, long)) > len(long)


def _is_page(lines: list[str]) -> bool:
    """Return whether a cell's lines have a page number, line numbers or the turns of testimony."""
    numbered = (match for line in lines if (match := _NUMBERED_LINE.match(line)))
    counts_up = sum(int(after[1]) - int(before[1]) == 1 for before, after in pairwise(numbered))
    has_number = any(_PAGE_NUMBER.fullmatch(line) for line in (lines[0], lines[-1]))
    return has_number or counts_up >= _MIN_PAGE_LINES or 5 * sum(map(opens_turn, lines)) >= len(lines)


def _read_form_band(phrases: list[Phrase]) -> list[Row]:
    """Return the boxes in one band of a form as a row with tabs, or one after another if any holds prose."""
    ordered = sorted(phrases, key=lambda phrase: phrase.first)
    boxes = [
        [tokens_of(line) for line in group_lines(box)] for _, box in groupby(ordered, lambda it: it.first)
    ]
    if any(
        len(box) > _MAX_BOX_LINES or (len(box) > 1 and sum(map(len, box)) > _MAX_WRAPPED_BOX_WORDS)
        for box in boxes
    ):
        return [line for box in boxes for line in box]
    row: Row = []
    for box in boxes:
        first, *rest = (token for line in box for token in line)
        row += [replace(first, lead="\t" if row else " "), *rest]
    return [row]


def _read_grid(lattice: Lattice, phrases: list[Phrase]) -> Grid | None:
    """Return the table in a lattice, or None if it is empty."""
    if not phrases:
        return None
    if _has_unruled_columns(phrases, lattice.rules.x_height):
        rows = [tokens_of(line) for line in group_lines(phrases)]
        if grid := read_aligned_table(rows, lattice.rules):
            return grid
    _part_unruled_rows(lattice, phrases)
    for phrase in phrases:
        phrase.is_shaded = lattice.rules.is_shaded(phrase.centre, phrase.middle)
    cells = RowFinder(phrases, lattice.rules.x_height, is_grid=True).cells()
    bands = _count_header_bands(phrases)
    header_rows = min((cell.span.row for cell in cells if cell.phrases[0].band >= bands), default=0)
    return Grid(cells, list(pairwise(lattice.xs)), header_rows)


def _part_unruled_rows(lattice: Lattice, phrases: list[Phrase]) -> None:
    """Give each line of a tall cell the band that it is in, if the cell is really a column with no rules."""
    tall = defaultdict(list)
    for phrase in phrases:
        if phrase.band < phrase.last_band:
            tall[phrase.band, phrase.first].append(phrase)
    for cell in tall.values():
        bands = [bisect(lattice.ys, phrase.middle) - 1 for phrase in cell]
        height = cell[0].last_band + 1 - cell[0].band
        is_list = (
            len(set(bands)) >= max(_MIN_UNRULED_ROWS, _MIN_FILLED_SHARE * height)
            and 2 * sum(it.text[:1].islower() for it in cell) < len(cell) - 1
        )
        if is_list or (len(set(bands)) == len(cell) > 1 and all(it.is_number for it in cell)):
            for phrase, band in zip(cell, bands, strict=True):
                phrase.band = phrase.last_band = min(max(band, phrase.band), phrase.last_band)


def _has_unruled_columns(phrases: list[Phrase], x_height: float) -> bool:
    """Return whether the space between two vertical rules holds several columns of values."""
    by_column = defaultdict(list)
    for phrase in phrases:
        by_column[phrase.first, phrase.last].append(split_phrases(phrase.tokens, x_height))
    for lines in by_column.values():
        parted = [
            line
            for line in lines
            if len(line) > 1 and line[-1].is_value and not line[0].text.endswith(tuple("=±×:"))
        ]
        if len(parted) >= max(_MIN_UNRULED_ROWS, len(lines) / 2) and len(find_columns(parted)) > 1:
            return True
    return False


def _count_header_bands(phrases: list[Phrase]) -> int:
    """Return the number of the first band below the headings, or 0 if the table shows none."""
    bands = defaultdict(list)
    for phrase in sorted(phrases, key=lambda phrase: phrase.band):
        bands[phrase.band].append(phrase)
    # A title may come first.
    top = next(
        (band for band in list(bands)[:_MAX_HEADER_BANDS] if any(it.first for it in bands[band])), None
    )
    if top is None:
        return 0
    end = top + 1
    while end - top < _MAX_HEADER_BANDS:
        head = [it for it in phrases if top <= it.band < end]
        line, body = bands.get(end, []), [it for it in phrases if it.band > end]
        groups = [it for it in head if it.last_band == end - 1 and it.first < it.last]
        is_divided = any(it.first < part.first <= it.last for it in groups for part in line)
        is_units = (
            bool(line) and all(it.first and not it.is_value for it in line) and is_over_numbers(line, body)
        )
        if not (
            any(it.last_band >= end for it in head)
            or is_units
            or (is_divided and (could_be_header(line) or is_set_apart(line, body) or line[0].first))
        ):
            break
        end += 1
    head, body = [it for it in phrases if top <= it.band < end], [it for it in phrases if it.band >= end]
    if any(it.last_band >= end for it in head):
        return 0
    if 2 * sum(it.is_prose for it in head) > len(head) and not is_set_apart(head, body):
        return 0
    return end if shows_header(head, body) or _is_ruled_off(head, body) else 0


def _is_ruled_off(head: list[Phrase], body: list[Phrase]) -> bool:
    """Return whether the one rule in a table of many lines is under its headings."""
    is_one_body = len({it.band for it in body}) == 1 and len(group_lines(body)) > 2 * len(group_lines(head))
    is_wordy = could_be_header(head) and not any(it.is_prose for it in head)
    return is_one_body and is_wordy and any(it.is_value for it in body)
