"""Cites a patent that numbers every fifth line but not its columns, as in "p. 2, ll. 15-18"."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from domain.documents.citations.printed_pages import LineCite, Pagination
from domain.documents.citations.spans import overlapping_spans
from domain.text.spans import Span

# A cite may start or end on a blank line, as around a heading, so its ends may be off by this many lines.
MAX_BLANK_LINES = 2


class MarginLine(NamedTuple):
    """The span of one printed line, and its number on its page if that is certain."""

    start: int
    end: int
    line: int | None
    page_column: int | None
    """1 for the left column and 2 for the right, if each counts its lines from 1."""


class LineAddress(NamedTuple):
    """A line as a cite names it. `column` is None if the page's lines are counted through."""

    page: str
    column: int | None
    line: int


def cite_lines(lines: Sequence[MarginLine], pagination: Pagination, start: int, end: int) -> LineCite | None:
    """Return a span's cite by page and line, or None unless both its ends are on numbered lines."""
    cited = overlapping_spans(lines, start, end)
    first, last = (_address(cited[n], pagination) if cited else None for n in (0, -1))
    if not first or not last or _order(last) < _order(first):
        return None
    one, other = (f"col. {each.column}, " if each.column else "" for each in (first, last))
    if first == last:
        place = f"l. {first.line}"
    elif first.page != last.page:
        place = f"l. {first.line} to p. {last.page}, {other}l. {last.line}"
    elif first.column != last.column:
        place = f"l. {first.line} to {other}l. {last.line}"
    else:
        place = f"ll. {first.line}-{last.line}"
    return LineCite(f"p. {first.page}, {one}{place}", first.line)


def find_lines(
    lines: Sequence[MarginLine], pagination: Pagination, first: LineAddress, last: LineAddress
) -> Span | None:
    """Return the span from one line to another, or None if it is absent or the cite lacks a needed column."""
    one, other = (pagination.positions.get(each.page) for each in (first, last))
    pages = pagination.span_of_pages(one, other) if one and other else None
    cited = [
        (address, line)
        for line in (overlapping_spans(lines, *pages) if pages else ())
        if (address := _address(line, pagination)) and _order(first) <= _order(address) <= _order(last)
    ]
    if not cited or any(_order(below) < _order(above) for (above, _), (below, _) in pairwise(cited)):
        return None
    for (found, _), wanted in ((cited[0], first), (cited[-1], last)):
        if found[:2] != wanted[:2] or abs(found.line - wanted.line) > MAX_BLANK_LINES:
            return None
    return Span(cited[0][1].start, cited[-1][1].end)


def _address(line: MarginLine, pagination: Pagination) -> LineAddress | None:
    pages = pagination.pages_at(line.start, line.end)
    number = pages[0].number if pagination.page_label(pages) else None
    return (
        LineAddress(number, line.page_column, line.line)
        if line.line and number and number.isdecimal()
        else None
    )


def _order(address: LineAddress) -> tuple[int, int, int]:
    return int(address.page), address.column or 0, address.line
