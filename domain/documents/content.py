"""What is read out of a file: the values that engines produce and storage keeps."""

from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

FORMULA_MARK = "[formula]"


class ContentType(StrEnum):
    PDF = "PDF"
    TXT = "TXT"
    DOCX = "DOCX"
    HTML = "HTML"
    XML = "XML"
    TIFF = "TIFF"
    PNG = "PNG"
    JPEG = "JPEG"

    @property
    def is_picture(self) -> bool:
        return self in (ContentType.TIFF, ContentType.PNG, ContentType.JPEG)


class PageKind(StrEnum):
    FRONT = "FRONT"
    TEXT = "TEXT"
    DRAWING = "DRAWING"
    BLANK = "BLANK"


class ReadMethod(StrEnum):
    TEXT_LAYER = "TEXT_LAYER"
    OCR = "OCR"
    PERSON = "PERSON"
    NONE = "NONE"


class OcrName(StrEnum):
    RAPIDOCR = "rapidocr"
    DOCTR = "doctr"


class LineRole(StrEnum):
    PROSE = "PROSE"
    TABLE_ROW = "TABLE_ROW"
    """Its cells are separated by tabs."""
    FORMULA = "FORMULA"
    """A formula that is a picture. Its text is `FORMULA_MARK`."""


class BlockKind(StrEnum):
    HEADING = "HEADING"
    PARAGRAPH = "PARAGRAPH"
    TABLE = "TABLE"
    FORMULA = "FORMULA"
    FOOTNOTE = "FOOTNOTE"


class Box(NamedTuple):
    """A rectangle, in fractions of the page or picture as displayed, from its top left corner."""

    x0: float
    y0: float
    x1: float
    y1: float


class Word(NamedTuple):
    """`line.text[start:end]`, and where it stands."""

    start: int
    end: int
    box: Box
    confidence: float


@dataclass(frozen=True, slots=True)
class Line:
    """One line of writing, normalised. `confidence` runs from 0 to 1, and is 1 for typeset text."""

    text: str
    box: Box
    confidence: float
    words: tuple[Word, ...] = ()
    role: LineRole = LineRole.PROSE
    size: float | None = None
    """Of its type, in points, where that is known."""
    bold: bool = False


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
    margins: tuple[Line, ...] = ()
    """What was read and kept out of `lines`: line and column numbers, running heads, stamps."""
    turned: int = 0
    """Degrees clockwise by which the page, as displayed, must be turned for its writing to stand upright."""


@dataclass(frozen=True, slots=True)
class PageSpan:
    """The part of a document's text that stands on one page."""

    page: int
    start: int
    end: int


@dataclass(frozen=True, slots=True)
class PageMarks:
    """What is printed or stamped on a page to identify it. None rather than a guess."""

    page: int
    printed: str | None = None
    bates: str | None = None
    legends: tuple[str, ...] = ()


class PlacedLine(NamedTuple):
    """`text[start:end]` is a page's `lines[position].text` from `offset` on, or the first part of that."""

    start: int
    end: int
    page: int
    position: int
    offset: int = 0
    column: int | None = None
    line: int | None = None
    """With `column`, as printed on a granted US patent. None rather than a guess."""


@dataclass(frozen=True, slots=True)
class Block:
    """A span of the text. A table has a line for each row, with tabs between its cells."""

    kind: BlockKind
    start: int
    end: int
    level: int | None = None
    """Of a heading, from 1."""
    paragraph: str | None = None
    """The number of the paragraph that it is or continues, as printed but with no brackets: 0045."""
    png: bytes | None = None
    """A formula's picture, in a format that has no pages to crop it from."""


@dataclass(frozen=True, slots=True)
class DocumentText:
    """A document's one text, normalised, with a blank line between paragraphs."""

    text: str
    pages: tuple[PageSpan, ...] = ()
    blocks: tuple[Block, ...] = ()
    """In order, with only white space between them."""
    lines: tuple[PlacedLine, ...] = ()
    """In order of `start`."""
    marks: tuple[PageMarks, ...] = ()


@dataclass(frozen=True, slots=True)
class Picture:
    """A figure or an embedded picture, as a PNG. One that cannot be decoded has a `problem`."""

    png: bytes | None
    page: int | None = None
    box: Box | None = None
    caption: str | None = None
    problem: str | None = None
    label: str | None = None
    """Without its prefix, in capitals: 2A for "Fig. 2a"."""
    label_boxes: tuple[Box, ...] = ()
    """Where in the PNG the label stands."""
    lines: tuple[Line, ...] | None = None
    """The numerals and words in the PNG, without the label. None if it has not been read."""
    turned: int = 0
    """Degrees clockwise by which the PNG was turned from the page, to stand upright."""
    offset: int | None = None
    """Where in the document's text it stands, in a format that has no pages."""
    other_labels: tuple[str, ...] = ()
    """What else a label on a drawing sheet could be read as, the likeliest first."""
    label_confidence: float = 1.0
    """In the most doubtful character of such a label."""
