"""Makes the cite of a span of text, such as 4:12-18 or ¶ [0045]. An uncertain number is never cited."""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property
from itertools import groupby
from typing import Any, NamedTuple, Protocol, TypeVar

from domain.documents.cells import Table
from domain.documents.content import BlockKind, ContentType, DocumentText, PageMarks, PageSpan


class _Spanning(Protocol):
    @property
    def start(self) -> int: ...

    @property
    def end(self) -> int: ...


Key = TypeVar("Key")
Value = TypeVar("Value")
Spanning = TypeVar("Spanning", bound=_Spanning)


def overlapping_spans(spans: Sequence[Spanning], start: int, end: int) -> Sequence[Spanning]:
    """Return the spans that overlap `start` to `end`. `spans` must be in order and must not overlap."""
    first = bisect_right(spans, start, key=lambda span: span.end)
    return spans[first : bisect_left(spans, end, key=lambda span: span.start)]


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


class NumberedLine(NamedTuple):
    """The span of one printed line, with its column and line numbers if they are known."""

    start: int
    end: int
    column: int | None
    line: int | None


class Paragraph(NamedTuple):
    """The span of one block of text, with its printed paragraph number if it has one."""

    start: int
    end: int
    number: str | None


@dataclass(frozen=True, slots=True)
class NamedParts:
    """The spans of the parts of a patent that are cited by name: its abstract, and each claim by number."""

    abstract: tuple[int, int] | None = None
    claims: tuple[Paragraph, ...] = ()


@dataclass(frozen=True)
class CiteMap:
    """A document's page, line and paragraph numbering, from which all its cites are made.

    `lines` and `paragraphs` are empty if none of them has a number.
    """

    content_type: ContentType
    pages: tuple[PageSpan, ...] = ()
    marks: tuple[PageMarks, ...] = ()
    lines: tuple[NumberedLine, ...] = ()
    paragraphs: tuple[Paragraph, ...] = ()
    legends: tuple[str, ...] = ()
    """The confidentiality legends that apply to the whole of a file with no pages."""
    tables: tuple[Table, ...] = ()
    named: NamedParts = NamedParts()

    @classmethod
    def of(cls, read: DocumentText, content_type: ContentType) -> "CiteMap":
        """Build the cite map of a document's extracted text."""
        lines = tuple(NumberedLine(each.start, each.end, each.column, each.line) for each in read.lines)
        # Headings have no number. Skipping them lets a span that includes one be cited by paragraph.
        body = (block for block in read.blocks if block.kind is not BlockKind.HEADING)
        paragraphs = tuple(Paragraph(block.start, block.end, block.paragraph) for block in body)
        return cls(
            content_type,
            read.pages,
            read.marks,
            lines if any(line.column for line in lines) else (),
            paragraphs if any(paragraph.number for paragraph in paragraphs) else (),
            read.legends,
            tuple(
                Table(read.text[block.start : block.end], block.start, block.shape)
                for block in read.blocks
                if block.shape
            ),
        )

    def place(self, start: int, end: int) -> Place:
        """Return the cite of a span, in the most precise form that the document's numbering allows.

        The forms are, in order of preference: Abstract, column and line, paragraph, page, claim, and
        character offsets.
        """
        pages = [self.marks_of(span.page) for span in overlapping_spans(self.pages, start, end)]
        lines, paragraphs = (
            overlapping_spans(self.lines, start, end),
            overlapping_spans(self.paragraphs, start, end),
        )
        label = (
            self._abstract_label(start, end)
            or _line_label(lines)
            or self._paragraph_label(paragraphs)
            or self._page_label(pages)
            or self._claim_label(start, end)
            or f"characters {start + 1}-{end}"
        )
        at = lines[0] if lines and lines[0].column and lines[0].line else NumberedLine(start, end, None, None)
        number = paragraphs[0].number if paragraphs else None
        return self._with_headings(self._make_place(label, pages, at.column, at.line, number), start, end)

    def picture_place(self, page: int | None, position: int) -> Place:
        """Return the cite of a picture: its page, or else its number among the document's pictures."""
        pages = [self.marks_of(page)] if page else []
        return self._make_place(self._page_label(pages) or f"picture {position + 1}", pages)

    def marks_of(self, page: int) -> PageMarks:
        """Return a page's printed number, Bates number and legends, which are empty if it has none."""
        return self._marks_by_page.get(page) or PageMarks(page)

    @cached_property
    def _marks_by_page(self) -> dict[int, PageMarks]:
        return {marks.page: marks for marks in self.marks}

    @cached_property
    def printed_pages(self) -> dict[str, int]:
        """A map from each printed page number to its page in the file. Repeated numbers are left out."""
        return _unambiguous((marks.printed.lower(), marks.page) for marks in self.marks if marks.printed)

    @cached_property
    def bates_pages(self) -> dict[str, int]:
        """A map from each normalised Bates number to its page in the file. Repeated numbers are left out."""
        return _unambiguous((normalise_bates(marks.bates), marks.page) for marks in self.marks if marks.bates)

    @cached_property
    def numbered_paragraphs(self) -> dict[int, tuple[int, int]]:
        """A map from each paragraph number to that paragraph's span. Repeated numbers are left out."""
        numbered = (each for each in self.paragraphs if each.number and each.number.isdecimal())
        groups = groupby(numbered, key=lambda each: each.number)
        runs = [(int(number or 0), list(run)) for number, run in groups]
        return _unambiguous((number, (run[0].start, run[-1].end)) for number, run in runs)

    def _make_place(
        self,
        label: str,
        pages: Sequence[PageMarks],
        column: int | None = None,
        line: int | None = None,
        paragraph: str | None = None,
    ) -> Place:
        if not pages:
            return Place(label, paragraph=paragraph, legends=self.legends)
        legends = tuple(dict.fromkeys(legend for marks in pages for legend in marks.legends))
        first = pages[0]
        return Place(
            label, first.page, pages[-1].page, column, line, paragraph, first.bates, first.printed, legends
        )

    def _with_headings(self, place: Place, start: int, end: int) -> Place:
        """Add the row and column headings to the cite of a span that lies within one row of a table."""
        tables = overlapping_spans(self.tables, start, end)
        if len(tables) != 1 or start < tables[0].start or end > tables[0].end:
            return place
        cells = [cell for cell in overlapping_spans(tables[0].cells, start, end) if cell.text]
        if not cells or cells[0].span.row != cells[-1].span.row:
            return place
        # A missing heading keeps its place, so that the others stay with their cells.
        columns = tuple(cell.column_heading or "–" for cell in cells)
        has_columns = any(cell.column_heading for cell in cells)
        return replace(
            place, row_heading=cells[0].row_heading, column_headings=columns if has_columns else ()
        )

    def _abstract_label(self, start: int, end: int) -> str | None:
        abstract = self.named.abstract
        return "Abstract" if abstract and abstract[0] <= start < end <= abstract[1] else None

    def _claim_label(self, start: int, end: int) -> str | None:
        """Return a label such as "claim 3" or "claims 3-4", or None unless both ends are within claims."""
        claims = overlapping_spans(self.named.claims, start, end)
        if not claims or start < claims[0].start or end > claims[-1].end:
            return None
        first, last = claims[0].number, claims[-1].number
        return f"claim {first}" if first == last else f"claims {first}-{last}"

    def _paragraph_label(self, paragraphs: Sequence[Paragraph]) -> str | None:
        """Return a label such as ¶¶ [0045]-[0047], or None unless both ends have unambiguous numbers."""
        first, last = (paragraphs[0].number, paragraphs[-1].number) if paragraphs else (None, None)
        if not all(
            each and each.isdecimal() and int(each) in self.numbered_paragraphs for each in (first, last)
        ):
            return None
        if first == last:
            return f"¶ [{first}]"
        return f"¶¶ [{first}]-[{last}]" if int(first or 0) < int(last or 0) else None

    def _page_label(self, pages: Sequence[PageMarks]) -> str | None:
        """Return the cite of a run of pages, such as "pp. 7-8", or None if there are no pages.

        Bates numbers are preferred, then printed page numbers, then positions in the file, as in "PDF p. 7".
        """
        if not pages:
            return None
        first, last = pages[0], pages[-1]
        if first.bates and last.bates:
            return first.bates if first == last else f"{first.bates} to {last.bates}"
        are_printed = all(self.printed_pages.get((each.printed or "").lower()) for each in (first, last))
        if are_printed and _is_printed_range(first, last):
            return _format_pages(first.printed, last.printed)
        return f"{self.content_type} {_format_pages(first.page, last.page)}"


def normalise_bates(bates: str) -> str:
    """Return a Bates number as lower-case letters and digits only, for comparison."""
    return "".join(filter(str.isalnum, bates.lower()))


def _line_label(lines: Sequence[NumberedLine]) -> str | None:
    """Return a column and line label such as 4:12-18, or None unless both ends are numbered."""
    if not lines or not all(each.column and each.line for each in (lines[0], lines[-1])):
        return None
    first, last = lines[0], lines[-1]
    start = f"{first.column}:{first.line}"
    if first.column != last.column:
        return f"{start}-{last.column}:{last.line}"
    return start if first.line == last.line else f"{start}-{last.line}"


def _unambiguous(pairs: Iterable[tuple[Key, Value]]) -> dict[Key, Value]:
    """Return the pairs as a dictionary, leaving out every key that occurs more than once."""
    listed = list(pairs)
    counts = Counter(key for key, _ in listed)
    return {key: value for key, value in listed if counts[key] == 1}


def _is_printed_range(first: PageMarks, last: PageMarks) -> bool:
    """Return whether two pages' printed numbers belong to one sequence, and so can be cited as a range."""
    one, other = first.printed or "", last.printed or ""
    if one.isdecimal() and other.isdecimal():
        return int(other) - int(one) == last.page - first.page
    return not one.isdecimal() and not other.isdecimal()


def _format_pages(first: object, last: object) -> str:
    return f"p. {first}" if first == last else f"pp. {first}-{last}"
