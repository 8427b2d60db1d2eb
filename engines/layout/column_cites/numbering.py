"""Chooses how a patent's lines are numbered: by column, or else by page."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from domain.documents.content import PageReading
from engines.layout.blocks.body_lines import BodyLine
from engines.layout.column_cites.columns import PageColumns, number_columns
from engines.layout.column_cites.early_pages import find_early_pages, find_head_positions
from engines.layout.column_cites.margin_lines import PageRulers, find_rulers


@dataclass(frozen=True)
class PatentNumbering:
    """The numbering of a patent's pages, each by its number in the file. It is empty for other documents."""

    columns: dict[int, PageColumns] = field(default_factory=dict)
    rulers: dict[int, PageRulers] = field(default_factory=dict)
    names_column: bool = False
    """Whether a cite by page and line must also say which of the page's columns it means."""
    early_pages: dict[int, int] = field(default_factory=dict)
    """The printed page numbers of a US patent from before 1946."""

    @classmethod
    def of(cls, pages: Sequence[PageReading]) -> "PatentNumbering":
        if columns := number_columns(pages):
            return cls(columns)
        rulers, names_column = find_rulers(pages)
        return cls({}, rulers, names_column, find_early_pages(pages, rulers))

    def head_positions(self, page: PageReading) -> set[int]:
        """Return the indices of the lines that are an early US patent's running head."""
        return find_head_positions(page) if self.early_pages.get(page.number, 0) > 1 else set()

    def assign_cites(self, lines: Sequence[BodyLine], page: PageReading) -> None:
        """Set the cite of each of a page's body lines."""
        if columns := self.columns.get(page.number):
            columns.assign_cites(lines, page)
        elif rulers := self.rulers.get(page.number):
            rulers.assign_cites(lines, page, names_column=self.names_column)
