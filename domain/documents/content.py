"""The data types for the content that is extracted from a file: pages, lines, blocks and pictures."""

from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from domain.documents.notices import Annotation, Notice
from domain.documents.tables import RowShape, TableShape

FORMULA_MARK = "[formula]"
"""The placeholder in a document's text for a formula that is a picture."""
REDACTION_MARK = "[redacted]"
"""The placeholder for words that are blacked out. It keeps the words around them from closing up."""
EMPTY_BOX, TICKED_BOX = "☐", "☒"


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
    """The main content of a page. FRONT is a patent's front page, and DRAWING is a drawing sheet."""

    FRONT = "FRONT"
    TEXT = "TEXT"
    DRAWING = "DRAWING"
    BLANK = "BLANK"


class ReadMethod(StrEnum):
    """The source of a page's text: the PDF's text layer, OCR, a form's data, or a person who typed it in."""

    TEXT_LAYER = "TEXT_LAYER"
    OCR = "OCR"
    FORM_DATA = "FORM_DATA"
    PERSON = "PERSON"
    NONE = "NONE"

    @property
    def has_boxes(self) -> bool:
        """Whether the boxes of the page's lines are real positions on the page."""
        return self not in (ReadMethod.FORM_DATA, ReadMethod.PERSON)


class OcrName(StrEnum):
    """The name of an OCR engine."""

    RAPIDOCR = "rapidocr"
    DOCTR = "doctr"


class LineRole(StrEnum):
    PROSE = "PROSE"
    TABLE_ROW = "TABLE_ROW"
    """A row of a table, with tabs between its cells."""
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
    """One word of a line, `line.text[start:end]`, with its box and its OCR confidence."""

    start: int
    end: int
    box: Box
    confidence: float


class Candidate(NamedTuple):
    """One reading of a scanned word."""

    text: str
    support: float
    """How strongly the ink speaks for it: the log of its odds against a reading that no reader gave."""


class Suspect(NamedTuple):
    """A word of a line, or a few, that may have been misread. The whole document picks its reading."""

    start: int
    candidates: tuple[Candidate, ...]
    """The readings. The first is the one that the line's text has at `start`."""


class Guess(NamedTuple):
    """One way to read some ink, with its probability."""

    text: str
    probability: float


@dataclass(frozen=True, slots=True)
class Line:
    """One line of text, normalised. `confidence` runs from 0 to 1, and is 1 for text that needed no OCR."""

    text: str
    box: Box
    confidence: float
    words: tuple[Word, ...] = ()
    role: LineRole = LineRole.PROSE
    size: float | None = None
    """The font size in points, if it is known."""
    bold: bool = False
    row: RowShape | None = None
    """The line's part in its table, if it is a row of one."""
    suspects: tuple[Suspect, ...] = ()
    """The words that OCR is not sure of, in order."""
    guesses: tuple[Guess, ...] = ()
    """The likely readings of a doubtful reference numeral in a figure, the likeliest first."""


@dataclass(frozen=True, slots=True)
class PageReading:
    """The result of reading one page on its own. `width` and `height` are in points, as displayed."""

    number: int
    width: float
    height: float
    kind: PageKind
    method: ReadMethod
    lines: tuple[Line, ...] = ()
    """The lines of the page's body, in reading order."""
    pictures: tuple[Box, ...] = ()
    problem: str | None = None
    """The reason why the page could not be read. None if it was read, even if it is empty."""
    margins: tuple[Line, ...] = ()
    """The text that is kept out of `lines`: line and column numbers, running heads and stamps."""
    turned: int = 0
    """The clockwise rotation, in degrees, that makes the displayed page's text upright."""
    watermarks: tuple[str, ...] = ()
    """The distinct texts that are printed across the page, over or under its own. They are not in `lines`."""
    notices: tuple[Notice, ...] = ()
    annotations: tuple[Annotation, ...] = ()


@dataclass(frozen=True, slots=True)
class PageSpan:
    """A span of a document's text that is on one page.

    A page has several if its footnotes follow a paragraph that ends on a later page.
    """

    page: int
    start: int
    end: int


@dataclass(frozen=True, slots=True)
class PrintedSpan:
    """A span of a document's text that is on one printed page. A condensed sheet shows several such pages."""

    position: int
    """The printed page's position among those of the document, from 1."""
    start: int
    end: int
    number: str | None = None
    """The page number as printed. None if it is uncertain."""
    last_line: int | None = None
    """The page's last line number, if it is a page of a transcript or a pleading."""


class PageLine(NamedTuple):
    """The span of a line of a transcript or a pleading, and its number on its page, if that is certain."""

    start: int
    end: int
    number: int | None


@dataclass(frozen=True, slots=True)
class PageMarks:
    """A page's printed number, Bates number and confidentiality legends. An uncertain number is None."""

    page: int
    printed: str | None = None
    bates: str | None = None
    legends: tuple[str, ...] = ()


class PlacedLine(NamedTuple):
    """The link from a span of the document's text to the line of a page that it came from.

    `position` is the line's index in the `lines` of that page. The span `start` to `end` is a copy of all or
    part of the line's text, beginning at `offset` within the line. Where another reading of one of the line's
    `suspects` was chosen, the span has that reading's characters in the same places.
    """

    start: int
    end: int
    page: int
    position: int
    offset: int = 0
    column: int | None = None
    line: int | None = None
    """The line's number in a patent: within `column`, or else on its page. None if it is uncertain."""
    page_column: int | None = None
    """1 or 2, if the page's two columns have no numbers of their own and each counts its lines from 1."""


@dataclass(frozen=True, slots=True)
class Block:
    """A heading, paragraph, table, formula or footnote, as a span of the document's text.

    A table has a line for each row, with tabs between its cells.
    """

    kind: BlockKind
    start: int
    end: int
    level: int | None = None
    """A heading's level, from 1."""
    paragraph: str | None = None
    """The printed number of the paragraph that the block starts or continues, without brackets: 0045."""
    png: bytes | None = None
    """A formula's picture. It is kept only for a file with no pages, since it cannot be cropped from one."""
    shape: TableShape | None = None
    """A table's headings and spanning cells."""
    note: str | None = None
    """The printed number or sign of the footnote that the block is, or is a part of: 2, or *."""


class Doubt(NamedTuple):
    """A span of a document's text that may have been misread. It is usually one word with its punctuation."""

    start: int
    end: int
    other_readings: tuple[str, ...] = ()
    """What else the ink may say, the likeliest first. Each could replace the whole span."""


@dataclass(frozen=True, slots=True)
class DocumentText:
    """A document's whole text and its structure. The text has a blank line between paragraphs."""

    text: str
    pages: tuple[PageSpan, ...] = ()
    """The spans of the file's pages, in order of `start`."""
    blocks: tuple[Block, ...] = ()
    """The blocks in order, with only white space between them."""
    lines: tuple[PlacedLine, ...] = ()
    """The printed lines, in order of `start`."""
    marks: tuple[PageMarks, ...] = ()
    legends: tuple[str, ...] = ()
    """The confidentiality legends of a file with no pages, which apply to all of its text."""
    notices: tuple[Notice, ...] = ()
    annotations: tuple[Annotation, ...] = ()
    printed: tuple[PrintedSpan, ...] = ()
    """The printed pages, in order of `start`. Empty unless some share a sheet or have numbered lines."""
    page_lines: tuple[PageLine, ...] = ()
    """The lines of the pages that have numbered lines, without their footnotes, in order of `start`."""
    doubts: tuple[Doubt, ...] = ()
    """The words that may have been misread, in order of `start`. They do not overlap."""


@dataclass(frozen=True, slots=True)
class Picture:
    """A figure or an embedded picture, as a PNG. One that cannot be decoded has a `problem`."""

    png: bytes | None
    page: int | None = None
    box: Box | None = None
    caption: str | None = None
    problem: str | None = None
    label: str | None = None
    """The figure's label, in capitals and without its prefix: 2A for "Fig. 2a"."""
    label_boxes: tuple[Box, ...] = ()
    """The boxes that cover the label in the PNG."""
    lines: tuple[Line, ...] | None = None
    """The numerals and words in the PNG, without the label. None if OCR has not read it."""
    turned: int = 0
    """The clockwise rotation, in degrees, that was applied to make the PNG upright."""
    offset: int | None = None
    """The picture's offset in the document's text. It is set only if the file's format has no pages."""
    other_labels: tuple[str, ...] = ()
    """OCR's alternatives for a label on a drawing sheet, the likeliest first."""
    label_confidence: float = 1.0
    """OCR's confidence in the least certain character of a label on a drawing sheet."""
