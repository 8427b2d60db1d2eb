"""Finds the tables that lie between horizontal rules which all start and end alike: a stack of rules."""

from bisect import bisect
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise

from engines.layout.boxes import Boxes, centre_ys, cluster_intervals
from engines.ocr.tokens import Rectangle, Row
from engines.pdf.pages.tables.columns import crosses, find_columns
from engines.pdf.pages.tables.gaps import find_wide_gaps
from engines.pdf.pages.tables.phrases import CAPTION, PrintedLine, group_lines, split_phrases, tokens_of

_MIN_GAPPED_SHARE = 0.4
_MAX_HEADING_LINES = 2
_MAX_SHORT_BAND_LINES = 3
_MAX_PROSE_TABLE_COLUMNS = 3
_MAX_PROSE_ROW_LINES = 25


def find_ruled_off_areas(
    stack: Boxes, rows: Sequence[Row], x_height: float
) -> Iterator[tuple[Rectangle, bool]]:
    """Yield the box of each table within a stack, and whether the table has a rule within it."""
    left, right = float(stack[:, 0].min()) - x_height, float(stack[:, 2].max()) + x_height
    levels = cluster_intervals(stack[:, 1], stack[:, 3], x_height)
    ys = [float(centre_ys(stack[level]).mean()) for level in levels]
    bands: list[list[Row]] = [[] for _ in ys[1:]]
    for row in rows:
        y = (row[0].box[1] + row[0].box[3]) / 2
        if ys[0] < y < ys[-1] and row[0].box[0] < right and row[-1].box[2] > left:
            bands[bisect(ys, y) - 1].append(row)
    is_split = [any(below[0].box[3] < above[0].box[1] for above, below in pairwise(band)) for band in bands]
    if len(bands) == 1 and is_split[0]:
        return
    lines = [_lines_within(band, left, right, x_height) for band in bands]
    widths = [_count_columns(band, x_height) for band in lines]
    for n, band in enumerate(lines):
        beside = [width for width in widths[max(n - 1, 0) : n] + widths[n + 1 : n + 2] if width > 1]
        if is_split[n] and not _is_row_among(band, widths[n], beside):
            widths[n] = 0
    for is_table, group in groupby(range(len(bands)), lambda n: widths[n] > 0):
        divided = [n for n in group if widths[n] > 1]
        if is_table and divided:
            yield (left, ys[divided[0]], right, ys[divided[-1] + 1]), len(divided) > 1


def _is_row_among(band: list[PrintedLine], width: int, beside: list[int]) -> bool:
    """Return whether a band that was read as the two columns of a page is really part of a table.

    `width` is its number of columns, and `beside` has those of the bands next to it that have several.
    """
    phrases = [phrase for line in band for phrase in line]
    if not beside or 3 * sum(phrase.is_value for phrase in phrases) > len(phrases):
        return bool(beside)
    is_short = len(band) <= _MAX_PROSE_ROW_LINES * len(beside)
    return is_short and max(beside) <= max(width + 1, _MAX_PROSE_TABLE_COLUMNS)


def _lines_within(band: list[Row], left: float, right: float, x_height: float) -> list[PrintedLine]:
    """Return a band's printed lines, or none if its words or its rows run out past either side."""
    phrases = [phrase for row in band for phrase in split_phrases(row, x_height)]
    if any(it.left + x_height < edge < it.right - x_height for it in phrases for edge in (left, right)):
        return []
    outside = [it for it in phrases if not left < it.centre < right]
    has_cells_outside = bool(outside) and not any(it.is_prose for it in outside)
    if has_cells_outside and (2 * len(outside) >= len(band) or len(band) <= _MAX_SHORT_BAND_LINES):
        return []
    return group_lines(it for it in phrases if left < it.centre < right)


def _count_columns(band: list[PrintedLine], x_height: float) -> int:
    """Return the number of columns in a band, 1 if it could be a heading within a table, or else 0."""
    if not band or any(len(line) == 1 and CAPTION.match(line[0].text) for line in band):
        return 0
    gapped = sum(bool(find_wide_gaps(tokens_of(line), x_height)) for line in band if len(line) > 1)
    columns = find_columns(band)
    is_clear = not any(crosses(phrase, columns) for line in band for phrase in line)
    is_divided = gapped >= _MIN_GAPPED_SHARE * len(band) or (is_clear and len(band) > 1)
    return len(columns) if is_divided and len(columns) > 1 else int(len(band) <= _MAX_HEADING_LINES)
