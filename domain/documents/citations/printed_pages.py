"""Cites text by its printed page, as in "p. 7", or by the page and line of a transcript, as in 41:17-18."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from domain.documents.citations.spans import overlapping_spans, unambiguous
from domain.documents.content import PageLine, PrintedSpan
from domain.text.spans import Span

# The white space between two paragraphs, with which a span may start or end.
_MAX_GAP_CHARS = 2


class LineCite(NamedTuple):
    """The label of a span that is cited by page and line, and the line on which it starts."""

    label: str
    line: int


class _CitedLine(NamedTuple):
    position: int
    """The position of the line's printed page."""
    line: PageLine


class Pagination:
    """A document's printed pages, and the numbered lines on them."""

    def __init__(
        self, spans: Sequence[PrintedSpan], lines: Sequence[PageLine], empty: Sequence[PrintedSpan]
    ) -> None:
        """Index the pages. `empty` are those that have a number but no text."""
        self._spans, self._lines = spans, lines
        self._pages = {span.position: span for span in (*empty, *spans)}
        self._spans_by_position: defaultdict[int, list[PrintedSpan]] = defaultdict(list)
        for span in spans:
            self._spans_by_position[span.position].append(span)
        numbered = [(page.number.lower(), page) for page in self._pages.values() if page.number]
        # A transcript's word index counts its own pages from 1, but a cite never means those.
        self.positions = unambiguous((number, page.position) for number, page in numbered) | unambiguous(
            (number, page.position) for number, page in numbered if page.last_line
        )
        """The position of the page that has each number, in lower case. Repeated numbers are left out."""

    def pages_at(self, start: int, end: int) -> list[PrintedSpan]:
        """Return the printed pages that a span is on, in their order."""
        return sorted(overlapping_spans(self._spans, start, end), key=lambda span: span.position)

    def page_label(self, pages: Sequence[PrintedSpan]) -> str | None:
        """Return a label such as "pp. 7-8", or None unless the first and last pages' numbers can be cited."""
        if not pages or not self._is_range(pages[0], pages[-1]):
            return None
        return format_pages(pages[0].number, pages[-1].number)

    def line_cite(self, start: int, end: int) -> LineCite | None:
        """Return a span's cite by page and line, or None unless both its ends are on numbered lines."""
        lines = self._lines_between(start, end)
        if not lines or not lines[0].line.number or not lines[-1].line.number:
            return None
        if max(lines[0].line.start - start, end - lines[-1].line.end) > _MAX_GAP_CHARS:
            return None
        # The two columns of a caption are read one after the other, so the lines may not be in order.
        places = [(position, line.number) for position, line in lines if line.number]
        (first_page, first), (last_page, last) = min(places), max(places)
        one, other = self._pages[first_page], self._pages[last_page]
        if not (one.number or "").isdecimal() or not self._is_range(one, other):
            return None
        if first_page != last_page:
            return LineCite(f"{one.number}:{first}-{other.number}:{last}", first)
        return LineCite(f"{one.number}:{first}" + (f"-{last}" if last != first else ""), first)

    def span_of_pages(self, first: int, last: int) -> Span | None:
        """Return the span that covers the printed pages from one position to another."""
        spans = [span for n in range(first, last + 1) for span in self._spans_by_position.get(n, ())]
        return Span(min(span.start for span in spans), max(span.end for span in spans)) if spans else None

    def span_of_lines(self, first: tuple[str, int], last: tuple[str, int]) -> Span | None:
        """Return the span from one (page number, line) to another, or None if it is absent or in doubt."""
        ends = [(self.positions.get(number, 0), line) for number, line in (first, last)]
        if not all(page and 0 < line <= (self._pages[page].last_line or 0) for page, line in ends):
            return None
        pages = self.span_of_pages(ends[0][0], ends[1][0])
        lines = self._lines_between(*pages) if pages else []
        places = [(position, line.number or 0) for position, line in lines]
        cited = [n for n, place in enumerate(places) if place[1] and ends[0] <= place <= ends[1]]
        if not cited:
            return None
        # A cite may start or end on a blank line, but not on one whose number was not read.
        for wanted, n, step in ((ends[0], cited[0], -1), (ends[1], cited[-1], 1)):
            if wanted not in places and 0 <= n + step < len(places) and not places[n + step][1]:
                return None
        return Span(lines[cited[0]].line.start, lines[cited[-1]].line.end)

    def _lines_between(self, start: int, end: int) -> list[_CitedLine]:
        """Return the lines of numbered pages that a span overlaps, in the order of the text."""
        return [
            _CitedLine(span.position, line)
            for span in (overlapping_spans(self._spans, start, end) if self._lines else ())
            for line in overlapping_spans(self._lines, max(start, span.start), min(end, span.end))
        ]

    def _is_range(self, first: PrintedSpan, last: PrintedSpan) -> bool:
        """Return whether two pages' numbers name them alone and belong to one sequence."""
        one, other = first.number or "", last.number or ""
        if any(self.positions.get((page.number or "").lower()) != page.position for page in (first, last)):
            return False
        if one.isdecimal() and other.isdecimal():
            return int(other) - int(one) == last.position - first.position
        return not one.isdecimal() and not other.isdecimal()


def format_pages(first: object, last: object) -> str:
    return f"p. {first}" if first == last else f"pp. {first}-{last}"
