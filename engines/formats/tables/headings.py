"""The recognition of a table's rows of column headings.

A wrong heading would be quoted with every cell under it, so a row that the file does not mark as a heading
counts only if it plainly looks like one.
"""

import re
from collections.abc import Callable, Sequence
from itertools import takewhile

from engines.formats.tables.grid import Row

_FORM_FIELD = re.compile(r"[☐☒]|:\Z")
_MAX_HEADER_ROWS = 8
_MAX_UNMARKED_HEADING_CHARS = 200


def count_header_rows(rows: Sequence[Row]) -> int:
    """Return how many of a table's first rows are its title and column headings. No row may be empty."""
    titles = sum(1 for _ in takewhile(_is_title, rows))
    marked = sum(1 for _ in takewhile(lambda row: row.is_header, rows[titles:]))
    # Some writers mark every row, which says nothing.
    if 0 < marked <= _MAX_HEADER_ROWS and titles + marked < len(rows):
        return _with_spanned_rows(rows, titles + marked)
    formatted = _count_formatted_rows(rows[titles:]) if titles < _MAX_HEADER_ROWS else 0
    return _with_spanned_rows(rows, titles + formatted) if formatted else 0


def _with_spanned_rows(rows: Sequence[Row], count: int) -> int:
    """Add to a count of headings the rows that they span down to, if those divide a heading above."""
    while (
        count < min(len(rows) - 1, _MAX_HEADER_ROWS)
        and any(index + cell.down > count for index, row in enumerate(rows[:count]) for cell in row.filled)
        and _divides(rows[count], rows[count - 1])
    ):
        count += 1
    return count


def _is_title(row: Row) -> bool:
    return len(row.cells) == 1 and row.cells[0].column == 0 and row.cells[0].across > 1


def _count_formatted_rows(rows: Sequence[Row]) -> int:
    """Count the first rows if bold type or a fill sets them apart from the rest."""
    if not rows or not _could_be_headings(rows[0]):
        return 0
    fill = rows[0].filled[0].fill
    looks: list[Callable[[Row], bool]] = [
        lambda row: all(cell.bold for cell in row.filled),
        lambda row: fill is not None and all(cell.fill == fill for cell in row.filled),
    ]
    for has_look in (it for it in looks if it(rows[0])):
        count = 1
        while (
            count < min(len(rows), _MAX_HEADER_ROWS)
            and _divides(rows[count], rows[count - 1])
            and has_look(rows[count])
        ):
            count += 1
        body = [row for row in rows[count:] if len(row.filled) > 1]
        # Only a last row of totals may look the same. Others are stripes, or headings of their own.
        if body and not has_look(body[0]) and not any(map(has_look, body[:-1])):
            return count
    return 0


def _divides(row: Row, above: Row) -> bool:
    """Tell whether a row has several cells under one that spans, as "Min" and "Max" are under "Limits"."""
    starts = {cell.column for cell in row.filled}
    return any(
        len(starts.intersection(range(cell.column, cell.column + cell.across))) > 1 for cell in above.filled
    )


def _could_be_headings(row: Row) -> bool:
    """Tell whether a row has several short cells, none of which is a form's label ("Date:") or box."""
    texts = [cell.text for cell in row.filled]
    is_short = all(len(text) <= _MAX_UNMARKED_HEADING_CHARS for text in texts)
    return len(texts) > 1 and is_short and not any(map(_FORM_FIELD.search, texts))
