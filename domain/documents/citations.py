"""Where a span of text stands, as a lawyer would cite it. Whatever is not known for certain is None."""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from itertools import groupby
from typing import Any, NamedTuple, Protocol, TypeVar

from domain.documents.content import BlockKind, ContentType, DocumentText, PageMarks, PageSpan


class _Spanning(Protocol):
    @property
    def start(self) -> int: ...

    @property
    def end(self) -> int: ...


Key = TypeVar("Key")
Value = TypeVar("Value")
Spanning = TypeVar("Spanning", bound=_Spanning)


def touched(spans: Sequence[Spanning], start: int, end: int) -> Sequence[Spanning]:
    """Those of some ordered, disjoint spans that overlap another."""
    first = bisect_right(spans, start, key=lambda span: span.end)
    return spans[first : bisect_left(spans, end, key=lambda span: span.start)]


@dataclass(frozen=True, slots=True)
class Place:
    """`page`, `column`, `line`, `paragraph`, `bates` and `printed_page` say where the span starts."""

    label: str
    page: int | None = None
    last_page: int | None = None
    column: int | None = None
    line: int | None = None
    paragraph: str | None = None
    bates: str | None = None
    printed_page: str | None = None
    legends: tuple[str, ...] = ()

    def stated(self) -> dict[str, Any]:
        """Return the fields that have a value, by name."""
        return {each.name: value for each in fields(self) if (value := getattr(self, each.name))}


class NumberedLine(NamedTuple):
    start: int
    end: int
    column: int | None
    line: int | None


class Paragraph(NamedTuple):
    start: int
    end: int
    number: str | None


@dataclass(frozen=True)
class CiteMap:
    """All that a document's cites are made from. `lines` and `paragraphs` are empty if none has a number."""

    content_type: ContentType
    pages: tuple[PageSpan, ...] = ()
    marks: tuple[PageMarks, ...] = ()
    lines: tuple[NumberedLine, ...] = ()
    paragraphs: tuple[Paragraph, ...] = ()

    @classmethod
    def of(cls, read: DocumentText, content_type: ContentType) -> "CiteMap":
        lines = tuple(NumberedLine(each.start, each.end, each.column, each.line) for each in read.lines)
        # Headings have no number, and are passed over: a passage under one is still cited by paragraph.
        body = (block for block in read.blocks if block.kind is not BlockKind.HEADING)
        paragraphs = tuple(Paragraph(block.start, block.end, block.paragraph) for block in body)
        return cls(
            content_type,
            read.pages,
            read.marks,
            lines if any(line.column for line in lines) else (),
            paragraphs if any(paragraph.number for paragraph in paragraphs) else (),
        )

    def place(self, start: int, end: int) -> Place:
        """The label takes the first form that covers the whole span."""
        pages = [self.marks_of(span.page) for span in touched(self.pages, start, end)]
        lines, paragraphs = touched(self.lines, start, end), touched(self.paragraphs, start, end)
        label = _by_line(lines) or self._by_paragraph(paragraphs) or self._by_page(pages)
        at = lines[0] if lines and lines[0].column and lines[0].line else NumberedLine(start, end, None, None)
        number = paragraphs[0].number if paragraphs else None
        return _place(label or f"characters {start + 1}-{end}", pages, at.column, at.line, number)

    def picture_place(self, page: int | None, position: int) -> Place:
        pages = [self.marks_of(page)] if page else []
        return _place(self._by_page(pages) or f"picture {position + 1}", pages)

    def marks_of(self, page: int) -> PageMarks:
        return self._marks.get(page) or PageMarks(page)

    @cached_property
    def _marks(self) -> dict[int, PageMarks]:
        return {marks.page: marks for marks in self.marks}

    @cached_property
    def printed_pages(self) -> dict[str, int]:
        """The page that each printed number means. One that several pages bear means none."""
        return _unique((marks.printed.lower(), marks.page) for marks in self.marks if marks.printed)

    @cached_property
    def bates_pages(self) -> dict[str, int]:
        return _unique((bare(marks.bates), marks.page) for marks in self.marks if marks.bates)

    @cached_property
    def numbered_paragraphs(self) -> dict[int, tuple[int, int]]:
        """The span that each number means, with all its blocks. One that comes round again means none."""
        numbered = (each for each in self.paragraphs if each.number and each.number.isdecimal())
        groups = groupby(numbered, key=lambda each: each.number)
        runs = [(int(number or 0), list(run)) for number, run in groups]
        return _unique((number, (run[0].start, run[-1].end)) for number, run in runs)

    def _by_paragraph(self, paragraphs: Sequence[Paragraph]) -> str | None:
        first, last = (paragraphs[0].number, paragraphs[-1].number) if paragraphs else (None, None)
        if not all(
            each and each.isdecimal() and int(each) in self.numbered_paragraphs for each in (first, last)
        ):
            return None
        if first == last:
            return f"¶ [{first}]"
        return f"¶¶ [{first}]-[{last}]" if int(first or 0) < int(last or 0) else None

    def _by_page(self, pages: Sequence[PageMarks]) -> str | None:
        if not pages:
            return None
        first, last = pages[0], pages[-1]
        if first.bates and last.bates:
            return first.bates if first == last else f"{first.bates} to {last.bates}"
        are_printed = all(self.printed_pages.get((each.printed or "").lower()) for each in (first, last))
        if are_printed and _in_step(first, last):
            return _pages(first.printed, last.printed)
        return f"{self.content_type} {_pages(first.page, last.page)}"


def _place(
    label: str,
    pages: Sequence[PageMarks],
    column: int | None = None,
    line: int | None = None,
    paragraph: str | None = None,
) -> Place:
    if not pages:
        return Place(label, paragraph=paragraph)
    legends = tuple(dict.fromkeys(legend for marks in pages for legend in marks.legends))
    first = pages[0]
    return Place(
        label, first.page, pages[-1].page, column, line, paragraph, first.bates, first.printed, legends
    )


def _by_line(lines: Sequence[NumberedLine]) -> str | None:
    if not lines or not all(each.column and each.line for each in (lines[0], lines[-1])):
        return None
    first, last = lines[0], lines[-1]
    start = f"{first.column}:{first.line}"
    if first.column != last.column:
        return f"{start}-{last.column}:{last.line}"
    return start if first.line == last.line else f"{start}-{last.line}"


def _unique(pairs: Iterable[tuple[Key, Value]]) -> dict[Key, Value]:
    listed = list(pairs)
    counts = Counter(key for key, _ in listed)
    return {key: value for key, value in listed if counts[key] == 1}


def bare(bates: str) -> str:
    return "".join(filter(str.isalnum, bates.lower()))


def _in_step(first: PageMarks, last: PageMarks) -> bool:
    """Whether the printed numbers run on from one page to the other, and so make a range."""
    one, other = first.printed or "", last.printed or ""
    if one.isdecimal() and other.isdecimal():
        return int(other) - int(one) == last.page - first.page
    return not one.isdecimal() and not other.isdecimal()


def _pages(first: object, last: object) -> str:
    return f"p. {first}" if first == last else f"pp. {first}-{last}"
