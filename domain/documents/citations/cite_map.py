"""The numbering of a document, and the choice among the forms of cite that it allows."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby
from typing import NamedTuple

from domain.documents.cells import Table, table_at
from domain.documents.citations.margin_lines import MarginLine, cite_lines
from domain.documents.citations.place import Place
from domain.documents.citations.printed_pages import Pagination, format_pages
from domain.documents.citations.spans import overlapping_spans, unambiguous
from domain.documents.content import (
    BlockKind,
    ContentType,
    DocumentText,
    PageLine,
    PageMarks,
    PageSpan,
    PrintedSpan,
)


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
    printed: tuple[PrintedSpan, ...] = ()
    """The printed pages, if some share a sheet or have numbered lines. Otherwise `marks` numbers `pages`."""
    page_lines: tuple[PageLine, ...] = ()
    notes: tuple[Paragraph, ...] = ()
    """The span and the number of each footnote that has a number."""
    margin_lines: tuple[MarginLine, ...] = ()
    """The lines of a patent that is cited by page and line."""

    @classmethod
    def of(cls, read: DocumentText, content_type: ContentType) -> "CiteMap":
        """Build the cite map of a document's extracted text."""
        lines = tuple(NumberedLine(each.start, each.end, each.column, each.line) for each in read.lines)
        # Headings have no number. Skipping them lets a span that includes one be cited by paragraph.
        body = (block for block in read.blocks if block.kind is not BlockKind.HEADING)
        paragraphs = tuple(Paragraph(block.start, block.end, block.paragraph) for block in body)
        has_columns = any(line.column for line in lines)
        runs = ((note, list(run)) for note, run in groupby(read.blocks, key=lambda block: block.note))
        return cls(
            content_type,
            read.pages,
            read.marks,
            lines if has_columns else (),
            paragraphs if any(paragraph.number for paragraph in paragraphs) else (),
            read.legends,
            tuple(
                Table(read.text[block.start : block.end], block.start, block.shape)
                for block in read.blocks
                if block.shape
            ),
            printed=read.printed,
            # Beside a patent's columns, 4:12 would be ambiguous.
            page_lines=() if has_columns else read.page_lines,
            notes=tuple(Paragraph(run[0].start, run[-1].end, note) for note, run in runs if note),
            margin_lines=tuple(MarginLine(it.start, it.end, it.line, it.page_column) for it in read.lines)
            if not has_columns and any(line.line for line in lines)
            else (),
        )

    def place(self, start: int, end: int) -> Place:
        """Return the cite of a span, in the most precise form that the document's numbering allows.

        The forms are, in order of preference: column and line, Abstract, paragraph, page and line, page,
        claim, footnote, and character offsets.
        """
        numbers = sorted({span.page for span in overlapping_spans(self.pages, start, end)})
        pages, printed = list(map(self.marks_of, numbers)), self.pagination.pages_at(start, end)
        lines, paragraphs = (
            overlapping_spans(self.lines, start, end),
            overlapping_spans(self.paragraphs, start, end),
        )
        by_line, note = self.pagination.line_cite(start, end), self._note_at(start, end)
        by_line = by_line or cite_lines(self.margin_lines, self.pagination, start, end)
        label = (
            _line_label(lines)
            or self._abstract_label(start, end)
            or self._paragraph_label(paragraphs)
            or (by_line and by_line.label)
            or self._page_label(pages, printed)
            or self._claim_label(start, end)
            or (note in self.numbered_notes and f"n.{note}")
            or f"characters {start + 1}-{end}"
        )
        place = replace(
            self._make_place(label, pages),
            line=by_line.line if by_line else None,
            paragraph=paragraphs[0].number if paragraphs else None,
            printed_page=printed[0].number if printed else None,
            note=note,
        )
        if lines and lines[0].column and lines[0].line:
            place = replace(place, column=lines[0].column, line=lines[0].line)
        return self._with_headings(place, start, end)

    def picture_place(self, page: int | None, position: int) -> Place:
        """Return the cite of a picture: its page, or else its number among the document's pictures."""
        if not page:
            return self._make_place(f"picture {position + 1}", [])
        marks = self.marks_of(page)
        is_own = self._pages_by_number.get((marks.printed or "").lower()) == page
        printed = format_pages(marks.printed, marks.printed) if is_own else None
        return self._make_place(marks.bates or printed or f"{self.content_type} p. {page}", [marks])

    def marks_of(self, page: int) -> PageMarks:
        """Return a page's printed number, Bates number and legends, which are empty if it has none."""
        return self._marks_by_page.get(page) or PageMarks(page)

    @cached_property
    def _marks_by_page(self) -> dict[int, PageMarks]:
        return {marks.page: marks for marks in self.marks}

    @cached_property
    def pagination(self) -> Pagination:
        """The document's printed pages, and their numbered lines."""
        if self.printed:
            return Pagination(self.printed, self.page_lines, ())
        spans = [PrintedSpan(it.page, it.start, it.end, self.marks_of(it.page).printed) for it in self.pages]
        return Pagination(spans, (), [PrintedSpan(marks.page, 0, 0, marks.printed) for marks in self.marks])

    @cached_property
    def _pages_by_number(self) -> dict[str, int]:
        """A map from each printed page number to its page in the file. Repeated numbers are left out."""
        return unambiguous((marks.printed.lower(), marks.page) for marks in self.marks if marks.printed)

    @cached_property
    def numbered_notes(self) -> dict[str | None, Paragraph]:
        """A map from each footnote's number to that footnote. Repeated numbers are left out."""
        return unambiguous((note.number, note) for note in self.notes)

    @cached_property
    def bates_pages(self) -> dict[str, int]:
        """A map from each normalised Bates number to its page in the file. Repeated numbers are left out."""
        return unambiguous((normalise_bates(marks.bates), marks.page) for marks in self.marks if marks.bates)

    @cached_property
    def numbered_paragraphs(self) -> dict[int, tuple[int, int]]:
        """A map from each paragraph number to that paragraph's span. Repeated numbers are left out."""
        numbered = (each for each in self.paragraphs if each.number and each.number.isdecimal())
        groups = groupby(numbered, key=lambda each: each.number)
        runs = [(int(number or 0), list(run)) for number, run in groups]
        return unambiguous((number, (run[0].start, run[-1].end)) for number, run in runs)

    def _make_place(self, label: str, pages: Sequence[PageMarks]) -> Place:
        if not pages:
            return Place(label, legends=self.legends)
        legends = tuple(dict.fromkeys(legend for marks in pages for legend in marks.legends))
        first = pages[0]
        return Place(
            label, first.page, pages[-1].page, bates=first.bates, printed_page=first.printed, legends=legends
        )

    def _note_at(self, start: int, end: int) -> str | None:
        """Return the number of the footnote that a span lies within."""
        notes = overlapping_spans(self.notes, start, end)
        return notes[0].number if notes and notes[0].start <= start and end <= notes[0].end else None

    def _with_headings(self, place: Place, start: int, end: int) -> Place:
        """Add the row and column headings to the cite of a span that lies within one row of a table."""
        table = table_at(self.tables, start)
        if not (cells := table.quoted_cells(start, end) if table else []):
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

    def _page_label(self, pages: Sequence[PageMarks], printed: Sequence[PrintedSpan]) -> str | None:
        """Return the cite of a run of pages, such as "pp. 7-8", or None if there are no pages.

        Bates numbers are preferred, then printed page numbers, then positions in the file, as in "PDF p. 7".
        """
        if not pages:
            return self.pagination.page_label(printed)
        first, last = pages[0], pages[-1]
        if first.bates and last.bates:
            return first.bates if first == last else f"{first.bates} to {last.bates}"
        return (
            self.pagination.page_label(printed)
            or f"{self.content_type} {format_pages(first.page, last.page)}"
        )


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
