"""The content of an exported claim chart, which the writers in `engines.reports` turn into a file."""

from dataclasses import dataclass
from datetime import date
from enum import StrEnum

NO_EVIDENCE = "No evidence found."
NOT_SEARCHED = "Not searched."
PROPOSAL_NOTICE = "Proposed, not yet reviewed"


class ChartFormat(StrEnum):
    DOCX = "DOCX"
    XLSX = "XLSX"


class Flag(StrEnum):
    """A reason to review a piece of evidence again."""

    SOURCE_REPROCESSED = "SOURCE_REPROCESSED"
    SOURCE_IGNORED = "SOURCE_IGNORED"

    @property
    def warning(self) -> str:
        """The sentence that is printed beside flagged evidence."""
        if self is Flag.SOURCE_IGNORED:
            return "This figure has since been left out of the evidence."
        return "Its source has since been reprocessed. Check it against the page."


@dataclass(frozen=True, slots=True)
class ChartEntry:
    """One piece of evidence in a chart's cell: a quotation or a figure, with its cite."""

    cite: str
    quotation: str | None
    png: bytes | None
    legends: tuple[str, ...]
    is_proposal: bool
    note: str | None
    flag: Flag | None


@dataclass(frozen=True, slots=True)
class LimitationRow:
    """One limitation of a claim, with its evidence."""

    label: str
    language: str
    """The limitation's wording."""
    cite: str
    note: str | None
    cells: list[list[ChartEntry]] | None
    """One list of evidence for each document that the chart compares the claim with.

    None if the limitation only refers back to other claims.
    """
    refers_to: tuple[int, ...] = ()
    """The numbers of the claims that the limitation's claim depends on."""
    is_searched: bool = True

    @property
    def when_empty(self) -> str:
        """The text to print in a cell that has no evidence."""
        return NO_EVIDENCE if self.is_searched else NOT_SEARCHED

    @property
    def reference_back(self) -> str:
        """The text to print in a row that only refers back to other claims, such as "See claim 1"."""
        return f"See claim{'s' * (len(self.refers_to) > 1)} {', '.join(map(str, self.refers_to))}."


@dataclass(frozen=True, slots=True)
class ChartSource:
    """The name and details of one document in a chart's heading: the patent, or a reference."""

    name: str
    particulars: str


@dataclass(frozen=True, slots=True)
class ChartSheet:
    """A whole claim chart, ready to be written as a file. `made` is the date of the export."""

    name: str
    made: date
    patent: ChartSource
    references: list[ChartSource]
    legends: list[str]
    warnings: list[str]
    rows: list[LimitationRow]


def cite_with_numerals(label: str, numerals: list[str]) -> str:
    """Return a figure's cite with reference numerals added, as in "FIG. 3, item 104"."""
    return f"{label}, item{'s' * (len(numerals) > 1)} {', '.join(numerals)}" if numerals else label
