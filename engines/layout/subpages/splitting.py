"""Divides the sheets of a file into the printed pages that they show."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from domain.documents.content import PageReading
from engines.layout.subpages.attached_numbers import detach_numbers
from engines.layout.subpages.facing import Spread, find_spread
from engines.layout.subpages.numbered import NumberColumn, find_number_columns, split_numbered
from engines.layout.subpages.numbering import assign_numbers, in_page_order
from engines.layout.subpages.subpage import Subpage

_MAX_SIZE_ERROR_SHARE = 0.1


def find_subpages(sheets: Sequence[PageReading]) -> tuple[list[PageReading], list[Subpage]]:
    """Return the sheets, and their printed pages in reading order.

    A sheet with numbered lines is returned with its heads and feet in its `margins`. The `page.number` of the
    subpages counts them, and is their sheet's number as long as no sheet shows more than one.
    """
    columns = [find_number_columns(sheet) for sheet in sheets]
    spreads = [None if found else find_spread(sheet) for sheet, found in zip(sheets, columns, strict=True)]
    result: list[PageReading] = []
    subpages: list[Subpage] = []
    extra = 0
    for n, sheet in enumerate(sheets):
        found = columns[n]
        if not found and (detached := next(_detach(sheets, columns, n), None)):
            sheet, found = detached[0], [detached[1]]
        own: list[Subpage] = []
        if found:
            sheet, own = split_numbered(sheet, found)
        elif (spread := spreads[n]) and _shows_two_pages(spread, spreads[max(n - 1, 0) : n + 2]):
            own = spread.subpages()
        own = in_page_order(own) or [Subpage(sheet.number, sheet, range(len(sheet.lines)), is_plain=True)]
        for number, subpage in enumerate(own, sheet.number + extra):
            if number != subpage.page.number:
                subpage.page = replace(subpage.page, number=number)
        extra += len(own) - 1
        result.append(sheet)
        subpages += own
    assign_numbers(subpages)
    return result, subpages


def _detach(
    sheets: Sequence[PageReading], columns: Sequence[list[NumberColumn]], n: int
) -> Iterator[tuple[PageReading, NumberColumn]]:
    """Yield the `n`th sheet without its line numbers, if they stand where those of a sheet beside it do."""
    for m in (n - 1, n + 1, n - 2, n + 2):
        if (
            0 <= m < len(sheets)
            and columns[m]
            and (found := detach_numbers(sheets[n], sheets[m], columns[m][0]))
        ):
            yield found


def _shows_two_pages(spread: Spread, around: Sequence[Spread | None]) -> bool:
    """Return whether a sheet's halves are pages, as their numbers or those of a like sheet beside it show."""
    return any(
        other
        and abs(other.sheet.width / spread.sheet.width - 1) < _MAX_SIZE_ERROR_SHARE
        and other.is_numbered
        for other in around
    )
