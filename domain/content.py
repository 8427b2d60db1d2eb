"""What is read out of a file: the values that engines produce and storage keeps."""

from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple


class ContentType(StrEnum):
    PDF = "PDF"
    TXT = "TXT"
    DOCX = "DOCX"
    HTML = "HTML"


class PageKind(StrEnum):
    FRONT = "FRONT"
    TEXT = "TEXT"
    DRAWING = "DRAWING"
    BLANK = "BLANK"


class ReadMethod(StrEnum):
    TEXT_LAYER = "TEXT_LAYER"
    OCR = "OCR"
    NONE = "NONE"


class Box(NamedTuple):
    """A rectangle, in fractions of the page or picture as displayed, from its top left corner."""

    x0: float
    y0: float
    x1: float
    y1: float


@dataclass(frozen=True, slots=True)
class Inspection:
    """What a file turned out to be. `page_count` is None where the format has no pages."""

    content_type: ContentType
    page_count: int | None


@dataclass(frozen=True, slots=True)
class Line:
    """One line of writing. `confidence` runs from 0 to 1, and is 1 for a text layer."""

    text: str
    box: Box
    confidence: float


@dataclass(frozen=True, slots=True)
class PageReading:
    """One page, read alone. `width` and `height` are in points, as displayed."""

    number: int
    width: float
    height: float
    kind: PageKind
    method: ReadMethod
    lines: tuple[Line, ...] = ()
    """In reading order."""
    pictures: tuple[Box, ...] = ()
    problem: str | None = None
    """Why the page could not be read. A page with a problem is not an empty page."""


@dataclass(frozen=True, slots=True)
class PageSpan:
    """The part of a document's text that stands on one page."""

    page: int
    start: int
    end: int


@dataclass(frozen=True, slots=True)
class DocumentText:
    """A document's one text, normalised, with a blank line between paragraphs."""

    text: str
    pages: tuple[PageSpan, ...] = ()


@dataclass(frozen=True, slots=True)
class Picture:
    """A drawing sheet or an embedded picture, as a PNG. One that cannot be decoded has a `problem`."""

    png: bytes | None
    page: int | None = None
    box: Box | None = None
    caption: str | None = None
    problem: str | None = None


@dataclass(frozen=True, slots=True)
class Fingerprint:
    """What a picture is recognised by. Both hashes are hexadecimal."""

    pixel_hash: str
    """SHA-256 of the size and the decoded pixels: equal only for identical pictures."""
    perceptual_hash: str
    """Close, bit for bit, for pictures that look alike."""
    width: int
    height: int
