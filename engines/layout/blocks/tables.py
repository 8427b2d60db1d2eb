"""Joins the rows of a table, which may run over columns and pages, and works out its shape."""

from collections.abc import Sequence
from dataclasses import replace
from difflib import SequenceMatcher
from itertools import groupby, pairwise, takewhile

from domain.documents.tables import CellSpan, RowShape, TableShape
from engines.layout.blocks.body_lines import BodyLine

# Distances are fractions of the page's width.
_MAX_COLUMN_DISTANCE = 0.02
_MAX_STRAY_OVERLAP = 0.012
# OCR may not read a repeated header just as it read the first.
_MIN_HEADER_SIMILARITY = 0.85
_MAX_COMPARED_CHARS = 400


def continues_table(rows: Sequence[BodyLine], row: BodyLine) -> bool:
    """Return whether a row belongs to the table whose rows come just before it.

    A table goes on in the next column or page if it has the same columns there, and no other headings.
    """
    before = rows[-1]
    if not before.row or not row.row:
        is_alike = row.page == before.page or row.text.count("\t") == before.text.count("\t")
        return is_alike and before.row is row.row
    if _part_of(row) == _part_of(before):
        return True
    if not (row.page == before.page + 1 or (row.page == before.page and row.starts_column)):
        return False
    first = rows[0].row or before.row
    is_as_wide = len(row.row.columns) == len(first.columns)
    if row.row.is_header:
        return is_as_wide and _repeats_header(row, rows)
    return (row.row.is_caption and is_as_wide) or _match_columns(row.row, first) is not None


def finish_table(rows: list[BodyLine]) -> tuple[list[BodyLine], TableShape]:
    """Return the rows of a table as they go into the text, and the table's shape.

    The caption and the headings that are repeated above each further part of the table are left out. A part
    that lacks a column gets empty cells in its place, and its rows are then returned in pieces.
    """
    first, *rest = (list(part) for _, part in groupby(rows, _part_of))
    if rest and first[0].row and len(first) > 1 and all(part[0].text == first[0].text for part in rest):
        # Only a header is printed again at the top of each part.
        first[0] = replace(first[0], row=replace(first[0].row, is_header=True))
    pieces = [[row] for row in first]
    for part in rest:
        narrow, wide = part[0].row or RowShape(), first[0].row or RowShape()
        places = _match_columns(narrow, wide) if len(narrow.columns) < len(wide.columns) else None
        pieces += (_spread(row, places) if places else [row] for row in part if not _is_repeated(row, first))
    kept = [_join_pieces(row) for row in pieces]
    shapes = [row.row or RowShape() for row in kept]
    header_rows = next((n for n, it in enumerate(shapes) if not (it.is_header or it.is_caption)), 0)
    spans = tuple(_place_span(span, n, kept) for n, shape in enumerate(shapes) for span in shape.spans)
    if not any(shape.is_header for shape in shapes[:header_rows]):
        header_rows = 0
    # One line number would be wrong for some of the words of a row that is printed on several lines.
    cited = [
        replace(piece, cite=(None, None, None)) if shape.is_wrapped else piece
        for row, shape in zip(pieces, shapes, strict=True)
        for piece in row
    ]
    return cited, TableShape(header_rows, spans)


def _spread(row: BodyLine, places: Sequence[int]) -> list[BodyLine]:
    """Return a piece for each of a row's cells, after the empty cells that move it to its place."""
    shape = row.row or RowShape()
    spans = (
        CellSpan(0, places[it.column], it.rows, places[it.column + it.columns - 1] + 1 - places[it.column])
        for it in shape.spans
    )
    shape = replace(shape, spans=tuple(spans))
    pieces, offset, reached = [], row.offset, 0
    for place, text in zip(places[row.empty_cells :], row.text.split("\t"), strict=False):
        if text:
            pieces.append(replace(row, text=text, offset=offset, empty_cells=place - reached, row=shape))
            reached = place
        offset += len(text) + 1
    return pieces


def _join_pieces(pieces: Sequence[BodyLine]) -> BodyLine:
    first, *rest = pieces
    return replace(first, text=first.text + "".join("\t" * it.empty_cells + it.text for it in rest))


def _place_span(span: CellSpan, row: int, rows: Sequence[BodyLine]) -> CellSpan:
    """Return a span that starts in a table's `row`. It covers no text, even if a row has been left out."""

    def is_free(other: BodyLine) -> bool:
        cells = [""] * other.empty_cells + other.text.split("\t")
        return _part_of(other) == _part_of(rows[row]) and not any(cells[span.column :][: span.columns])

    return span._replace(row=row, rows=1 + len(list(takewhile(is_free, rows[row + 1 : row + span.rows]))))


def _part_of(row: BodyLine) -> tuple[int, int | None]:
    """Return a row's page, and its table's position there."""
    return row.page, row.row.table if row.row else None


def _is_repeated(row: BodyLine, first_part: Sequence[BodyLine]) -> bool:
    return row.row is not None and (row.row.is_caption or _repeats_header(row, first_part))


def _repeats_header(row: BodyLine, rows: Sequence[BodyLine]) -> bool:
    """Return whether a row says the same as one of the headings at the top of a table."""
    for other in rows:
        if not other.row or not (other.row.is_header or other.row.is_caption):
            break
        if other.text == row.text or (row.row and row.row.is_header and _is_misread(other, row)):
            return True
    return False


def _is_misread(one: BodyLine, other: BodyLine) -> bool:
    """Return whether two scanned rows differ only as two readings of the same words might."""
    texts = ["".join(row.text.split()).lower()[:_MAX_COMPARED_CHARS] for row in (one, other)]
    if texts[0] == texts[1]:
        return True
    # Headings that differ in a number, such as "Example 1" and "Example 2", are different headings.
    digits = [[character for character in text if character.isdigit()] for text in texts]
    is_scanned = one.size is None or other.size is None
    return (
        is_scanned
        and digits[0] == digits[1]
        and SequenceMatcher(None, texts[0], texts[1], autojunk=False).ratio() > _MIN_HEADER_SIMILARITY
    )


def _match_columns(narrow: RowShape, wide: RowShape) -> list[int] | None:
    """Return the column of `wide` that each column of `narrow` is in line with, or None if one is in doubt.

    The two may be in different columns of a page, or on pages with different margins.
    """
    if not wide.columns or 2 * len(narrow.columns) <= len(wide.columns):
        return None
    (left, _), (_, right) = narrow.columns[0], narrow.columns[-1]
    for shift in (0, wide.columns[0][0] - left, wide.columns[-1][1] - right):
        found = [_find_column(start + shift, end + shift, wide) for start, end in narrow.columns]
        matched = [n for n in found if n is not None]
        if len(matched) == len(found) and all(a < b for a, b in pairwise(matched)):
            return matched
    return None


def _find_column(left: float, right: float, row: RowShape) -> int | None:
    """Return the one column of a row that a range is in line with, if there is one."""
    overlaps = [min(right, end) - max(left, start) for start, end in row.columns]
    best = max(overlaps)
    is_clear = best > -_MAX_COLUMN_DISTANCE and sum(it > _MAX_STRAY_OVERLAP for it in overlaps) <= 1
    return overlaps.index(best) if is_clear else None
