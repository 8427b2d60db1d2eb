"""The cite of one span or figure."""

from dataclasses import dataclass, fields
from typing import Any


@dataclass(frozen=True, slots=True)
class Place:
    """The cite of a span or a figure within its document.

    `label` is the cite as a lawyer writes it. `page`, `column`, `line`, `paragraph`, `bates` and
    `printed_page` say where the span starts.
    """

    label: str
    page: int | None = None
    last_page: int | None = None
    column: int | None = None
    line: int | None = None
    paragraph: str | None = None
    bates: str | None = None
    printed_page: str | None = None
    legends: tuple[str, ...] = ()
    row_heading: str | None = None
    column_headings: tuple[str, ...] = ()
    """For a span within one row of a table, the heading of each cell that it quotes, from left to right."""
    note: str | None = None
    """The number or sign of the footnote that the span lies within."""

    @property
    def pinpoint(self) -> str:
        """The label with any footnote's number, as in "p. 8 n.2". A label names the footnote's page alone."""
        return f"{self.label} n.{self.note}" if self.note and self.page else self.label

    @property
    def headings(self) -> str | None:
        """The headings of a span in a table, as a quotation shows them: "row: Rise time; column: Max"."""
        columns = "columns" if len(self.column_headings) > 1 else "column"
        parts = {"row": self.row_heading, columns: " | ".join(self.column_headings)}
        return "; ".join(f"{name}: {value}" for name, value in parts.items() if value) or None

    @classmethod
    def from_stated(cls, stated: dict[str, Any]) -> "Place":
        """Rebuild a place from the result of `stated`, whose tuples JSON has turned into lists."""
        values: dict[str, Any] = {name: tuple(v) if isinstance(v, list) else v for name, v in stated.items()}
        return cls(**values)

    def stated(self) -> dict[str, Any]:
        """Return the fields that have a value, by name."""
        return {each.name: value for each in fields(self) if (value := getattr(self, each.name))}
