"""An image's importance and its description's source, with helpers for titles, covers and figure cites."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from enum import StrEnum

from domain.documents.citations import Place
from domain.documents.content import PageKind, Picture


class DiagramType(StrEnum):
    """The importance of a figure, which sets its weight in completion and how strictly it is reviewed."""

    CRITICAL = "CRITICAL"
    SUPPORTING = "SUPPORTING"
    DECORATIVE = "DECORATIVE"


class DescriptionSource(StrEnum):
    """The author of a description. EXTRACTED is drafted from the caption, OCR and text, with no LLM."""

    EXTRACTED = "EXTRACTED"
    MODEL = "MODEL"
    HUMAN = "HUMAN"


_TITLE_FIELD = re.compile(
    r"[(\[（] ?54 ?[)\]）](?: ?title ?:| ?发明名称)?\s*([^\n(\[]{4,200})", re.IGNORECASE
)
_MAX_TITLE_OFFSET = 4000


def title_of(text: str, first_heading: str | None) -> str | None:
    """Return a document's title: the field marked (54) on a patent, or else the text's opening heading."""
    if field := _TITLE_FIELD.search(text, 0, _MAX_TITLE_OFFSET):
        return field[1].strip()
    return first_heading if first_heading and text.startswith(first_heading) else None


def is_cover(picture: Picture, kind: PageKind | None, page_count: int | None) -> bool:
    """Return whether a picture is a cover picture. `kind` is the kind of the page that it is on.

    Any picture on a patent's front page is one. So is an unlabelled picture on the first of several pages,
    unless that page is a drawing sheet.
    """
    opens = picture.page == 1 and (page_count or 0) > 1 and not picture.label
    return kind is PageKind.FRONT or (opens and kind is not PageKind.DRAWING)


def figure_cites(
    pictures: Sequence[Picture], places: Sequence[Place], on_sheets: Sequence[bool]
) -> list[Place]:
    """Return the cite of each picture, such as "FIG. 3", given the cite of its page in `places`.

    The page is added if several pictures have the label, or if the picture is on a page other than a drawing
    sheet. A picture with no label is cited by its page alone.
    """
    counts = Counter(picture.label for picture in pictures)

    def cite(picture: Picture, place: Place, on_sheet: bool) -> Place:
        if picture.label is None:
            return place
        is_enough = counts[picture.label] == 1 and (on_sheet or picture.page is None)
        return replace(place, label=f"FIG. {picture.label}" + ("" if is_enough else f", {place.label}"))

    return [cite(*each) for each in zip(pictures, places, on_sheets, strict=True)]
