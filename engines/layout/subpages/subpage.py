"""One printed page on a sheet. Positions are fractions of the sheet's width or height."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from domain.documents.content import Box, Line, PageReading
from engines.layout.stamps import PageNumber


class Folio(NamedTuple):
    """What may be a subpage's printed number."""

    number: PageNumber
    at_foot: bool
    distance: float
    """How far it is from the subpage's text."""
    confidence: float


@dataclass(slots=True)
class Subpage:
    """A printed page, and where its lines are on the sheet that shows it."""

    sheet: int
    """The number of the file's page."""
    page: PageReading
    """The printed page, as if it had been read alone."""
    positions: Sequence[int]
    """The index of each of its lines among the sheet's."""
    is_plain: bool = False
    """Whether it is a whole sheet with no numbered lines, so that the sheet's printed number is its own."""
    top: float = 0.0
    """Where its text starts on the sheet."""
    folios: list[Folio] = field(default_factory=list)
    printed: str | None = None
    last_line: int | None = None
    line_numbers: dict[int, int] = field(default_factory=dict)
    """The printed number of each line that has one, by the line's index in `page.lines`."""
    level_lines: set[int] = field(default_factory=set)
    """The indices of the lines that are level with a line number."""


def crop(sheet: PageReading, lines: Sequence[Line], frame: Box, margins: Sequence[Line] = ()) -> PageReading:
    """Return a page that consists of some lines of a sheet, and whose edges are those of `frame`."""
    width, height = max(frame.x1 - frame.x0, 0.01), max(frame.y1 - frame.y0, 0.01)

    def move(box: Box) -> Box:
        x0, x1 = ((x - frame.x0) / width for x in (box.x0, box.x1))
        y0, y1 = ((y - frame.y0) / height for y in (box.y0, box.y1))
        return Box(x0, y0, x1, y1)

    return replace(
        sheet,
        width=sheet.width * width,
        height=sheet.height * height,
        lines=tuple(replace(line, box=move(line.box)) for line in lines),
        margins=tuple(replace(line, box=move(line.box)) for line in margins),
    )
