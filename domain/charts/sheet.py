"""A claim chart as it is handed in."""

from dataclasses import dataclass
from datetime import date
from enum import StrEnum

GAP = "No evidence found."
NOT_SEARCHED = "Not searched."
PROPOSAL = "Proposed, not yet reviewed"
CORRECTED = "has a certificate of correction, which is not applied to the text here."


class ChartFormat(StrEnum):
    DOCX = "DOCX"
    XLSX = "XLSX"


class Flag(StrEnum):
    """Why a piece of evidence should be looked at again."""

    SOURCE_REPROCESSED = "SOURCE_REPROCESSED"
    SOURCE_IGNORED = "SOURCE_IGNORED"

    @property
    def warning(self) -> str:
        if self is Flag.SOURCE_IGNORED:
            return "This figure has since been left out of the evidence."
        return "Its source has since been reprocessed. Check it against the page."


@dataclass(frozen=True, slots=True)
class Entry:
    """A quotation, or a figure."""

    cite: str
    quotation: str | None
    png: bytes | None
    legends: tuple[str, ...]
    is_proposal: bool
    note: str | None
    flag: Flag | None


@dataclass(frozen=True, slots=True)
class Row:
    """`cells` has the entries of each reference. None says that the row needs none."""

    label: str
    language: str
    cite: str
    note: str | None
    cells: list[list[Entry]] | None
    refers_to: tuple[int, ...] = ()
    is_searched: bool = True

    @property
    def when_empty(self) -> str:
        return GAP if self.is_searched else NOT_SEARCHED

    @property
    def reference_back(self) -> str:
        return f"See claim{'s' * (len(self.refers_to) > 1)} {', '.join(map(str, self.refers_to))}."


@dataclass(frozen=True, slots=True)
class Source:
    name: str
    particulars: str


@dataclass(frozen=True, slots=True)
class Sheet:
    name: str
    made: date
    patent: Source
    references: list[Source]
    legends: list[str]
    warnings: list[str]
    rows: list[Row]


def with_items(label: str, numerals: list[str]) -> str:
    """FIG. 3, item 104."""
    return f"{label}, item{'s' * (len(numerals) > 1)} {', '.join(numerals)}" if numerals else label
