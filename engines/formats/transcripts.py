"""The reader of a transcript in plain text, as a court reporter delivers it, with page and line numbers.

The text is laid out as pages, so that it is joined and cited exactly as a printed transcript is.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import zip_longest

from domain.documents.content import Box, DocumentText, Line, PageKind, PageReading, ReadMethod
from domain.text.normalisation import normalise
from engines.layout import assemble
from engines.layout.speech import TIMESTAMP, opens_turn
from engines.layout.stamps import find_legend, find_page_number

_TIME = TIMESTAMP.pattern
# A line's number may follow its timestamp, or its page number as in 00041:17.
_NUMBERED_LINES = tuple(
    re.compile(rf" *{before}(?P<line>\d{{1,2}})(?: +{_TIME}(?=  |$))?(?= |$)")
    for before in (rf"(?P<page>)(?:{_TIME} +)?", r"(?:(?P<page>\d{1,5}):)?")
)
_TRAILING_TIME = re.compile(rf"(?<=  ){_TIME}$")
_LABELLED_LINE = re.compile(
    r"^[ \t\f\d:APM]{1,40}(?:Q[.: \t]|M[RS]\. |THE [A-Z]|JUSTICE |JUDGE )", re.MULTILINE
)

_MAX_CHARS = 10_000_000
_MAX_SAMPLE_CHARS = 200_000
_MIN_TURNS = 3
_MIN_PAGE_LINES = 10
_MAX_PAGE_LINES = 60
_MIN_NUMBERED_SHARE = 0.4
# The most lines that the foot of one page and the head of the next have together.
_MAX_FURNITURE_LINES = 6
_MIN_TIMESTAMPS = 5
_UNNUMBERED_PAGE_LINES = 50

# The made-up layout, in fractions of the page.
_TOP, _TEXT_HEIGHT, _LEFT, _CHAR_WIDTH = 0.15, 0.7, 0.12, 0.008


@dataclass(slots=True)
class _Page:
    """The rows of text of one page. A row keeps its indent, and has spaces in place of its number."""

    rows: list[list[str]] = field(default_factory=list)
    """For each numbered line, its row and any unnumbered rows below it."""
    before: list[str] = field(default_factory=list)
    """The unnumbered rows between the page before and this one."""
    number: str | None = None


def read_transcript(source: str) -> DocumentText | None:
    """Return the text of a transcript, or None if the source is not one.

    A transcript numbers the lines of each page from 1, and has labels for its questions or speakers.
    """
    if len(source) > _MAX_CHARS or len(_LABELLED_LINE.findall(source, 0, _MAX_SAMPLE_CHARS)) < _MIN_TURNS:
        return None
    rows = [row.expandtabs().rstrip() for row in source.splitlines() if row.strip()]
    *pages, end = max((_split_pages(rows, pattern) for pattern in _NUMBERED_LINES), key=_count_lines)
    texts = (row.strip() for page in pages for row, *_ in page.rows)
    if (
        max((len(page.rows) for page in pages), default=0) < _MIN_PAGE_LINES
        or _count_lines(pages) < _MIN_NUMBERED_SHARE * len(rows)
        or sum(map(opens_turn, texts)) < _MIN_TURNS
    ):
        return None
    outside = (row.strip() for page in (*pages, end) for row in page.before)
    legends = tuple(dict.fromkeys(filter(None, map(find_legend, outside))))
    _remove_timestamps(pages)
    _take_furniture([*pages, end])
    text = assemble([replace(page, number=n) for n, page in enumerate(_lay_out(pages, end.before), 1)])
    legends += tuple(
        {legend: None for marks in text.marks for legend in marks.legends if legend not in legends}
    )
    return replace(text, pages=(), lines=(), marks=(), legends=legends)


def _count_lines(pages: Sequence[_Page]) -> int:
    return sum(len(page.rows) for page in pages)


def _split_pages(rows: Sequence[str], pattern: re.Pattern[str]) -> list[_Page]:
    """Split the rows into pages whose lines count from 1. A last, empty page has the rows after them."""
    matches = [pattern.match(row) for row in rows]
    numbers = [int(match["line"]) if match else None for match in matches]
    # A page number, or a row that starts with a number, does not stand in the column of line numbers.
    ends = Counter(match.end("line") for match in matches if match)
    column = max(ends, key=ends.__getitem__, default=0)
    numbered = [n for n, match in enumerate(matches) if match and abs(match.end("line") - column) <= 2]
    following = dict(zip_longest(numbered, (numbers[n] for n in numbered[1:])))
    pages: list[_Page] = []
    loose: list[str] = []
    for n, (row, match) in enumerate(zip(rows, matches, strict=True)):
        count = len(pages[-1].rows) if pages else 0
        is_next = 0 < count < _MAX_PAGE_LINES and numbers[n] == count + 1
        if not match or n not in following or not (is_next or (numbers[n] == 1 and following[n] != 1)):
            loose.append(row)
            continue
        if not is_next:
            pages.append(_Page(before=loose, number=match["page"] or None))
        else:
            pages[-1].rows[-1] += loose
        pages[-1].rows.append([" " * match.end() + row[match.end() :]])
        loose = []
    return [*pages, _Page(before=loose)]


def _remove_timestamps(pages: Sequence[_Page]) -> None:
    """Remove the times at the ends of rows, if they stand in one column."""
    lines = [line for page in pages for line in page.rows]
    found = [(line, match) for line in lines if (match := _TRAILING_TIME.search(line[0], len(line[0]) - 24))]
    starts = Counter(match.start() for _, match in found)
    for line, match in found:
        if starts[match.start()] >= _MIN_TIMESTAMPS:
            line[0] = line[0][: match.start()].rstrip()


def _take_furniture(pages: Sequence[_Page]) -> None:
    """Set the pages' numbers from the rows between them, and remove those and the running heads."""
    repeats = Counter(_without_digits(row) for page in pages for row in page.before)
    heads = [_page_numbers(page.before[-_MAX_FURNITURE_LINES:])[-1:] for page in pages[:-1]]
    feet = [_page_numbers(page.before[:_MAX_FURNITURE_LINES])[:1] for page in pages[1:]]
    # Only the rows before the first page and after the last show whose number stands between two pages.
    is_clear = bool(heads[0]) != bool(feet[-1])
    numbers = heads if heads[0] else feet
    if not is_clear and not (heads[0] and heads[1:2] != heads[:1] and heads[-1] != feet[-1]):
        numbers = [[] for _ in heads]
    for page, found in zip(pages, numbers, strict=False):
        page.number = page.number or next(iter(found), None)
    for page in pages:
        is_edge = page is pages[0] or page is pages[-1] or len(page.before) > _MAX_FURNITURE_LINES
        page.before = [
            row
            for row in page.before
            if is_edge
            and not _page_numbers([row])
            and repeats[_without_digits(row)] < max(2, len(pages) // 2)
        ]


def _without_digits(row: str) -> str:
    return re.sub(r"[\d\s]", "", row)


def _page_numbers(rows: Sequence[str]) -> list[str]:
    """Return the numbers of the rows that are a page number, or that end in one after a wide gap."""
    found = (find_page_number(re.split(r" {3,}", row.strip())[-1].lstrip("0")) for row in rows)
    return [number.text for number in found if number and not number.rest and number.text.isdigit()]


def _lay_out(pages: Sequence[_Page], after: Sequence[str]) -> Iterator[PageReading]:
    """Yield a reading for each page, with made-up boxes, and readings for any text between the pages."""
    count = max(len(page.rows) for page in pages)
    pitch = _TEXT_HEIGHT / count
    for page in pages:
        yield from _unnumbered_pages(page.before)
        lines = [
            _line(row, _TOP + pitch * (n + 0.5 * m / len(rows)), pitch / 2)
            for n, rows in enumerate(page.rows)
            for m, row in enumerate(rows)
            if row.strip()
        ]
        if page.number:
            lines.insert(0, _line(f"{'':60}Page {int(page.number)}", _TOP - 1.5 * pitch, pitch / 2))
        numbers = (_line(str(n + 1), _TOP + pitch * n, pitch / 2, left=_LEFT / 2) for n in range(count))
        yield _reading(lines, tuple(numbers))
    yield from _unnumbered_pages(after)


def _unnumbered_pages(rows: Sequence[str]) -> Iterator[PageReading]:
    pitch = _TEXT_HEIGHT / _UNNUMBERED_PAGE_LINES
    for start in range(0, len(rows), _UNNUMBERED_PAGE_LINES):
        own = rows[start : start + _UNNUMBERED_PAGE_LINES]
        yield _reading([_line(row, _TOP + pitch * n, 0.8 * pitch) for n, row in enumerate(own)], ())


def _line(row: str, y: float, height: float, left: float = _LEFT) -> Line:
    x0, x1 = (left + _CHAR_WIDTH * n for n in (len(row) - len(row.lstrip()), len(row)))
    return Line(normalise(" ".join(row.split())), Box(x0, y - height / 2, x1, y + height / 2), 1.0, size=12.0)


def _reading(lines: Sequence[Line], margins: tuple[Line, ...]) -> PageReading:
    return PageReading(0, 612, 792, PageKind.TEXT, ReadMethod.TEXT_LAYER, tuple(lines), margins=margins)
