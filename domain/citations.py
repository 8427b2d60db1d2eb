"""Where a passage or a picture stands in its document."""

from collections.abc import Sequence
from dataclasses import dataclass

from domain.content import PageSpan


@dataclass(frozen=True, slots=True)
class Place:
    page: int | None
    label: str


def pages_of(start: int, end: int, pages: Sequence[PageSpan]) -> tuple[int | None, int | None]:
    """The first and last page that a span touches."""
    touched = [span.page for span in pages if span.start < end and start < span.end]
    return (touched[0], touched[-1]) if touched else (None, None)


def passage_place(first: int | None, last: int | None, start: int, end: int) -> Place:
    """A page is labelled as the PDF's, since the number printed on it may differ."""
    if first is None:
        return Place(None, f"characters {start + 1}-{end}")
    return Place(first, f"PDF p. {first}" if first == last else f"PDF pp. {first}-{last}")


def picture_place(page: int | None, position: int) -> Place:
    return Place(page, f"picture {position + 1}" if page is None else f"PDF p. {page}")
