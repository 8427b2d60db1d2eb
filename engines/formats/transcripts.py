"""The reader of a transcript in plain text, as a court reporter delivers it, with page and line numbers.

The text is laid out as pages, so that it is joined and cited exactly as a printed transcript is.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from domain.documents.content import Box, DocumentText, Line, PageKind, PageReading, ReadMethod
from domain.text.normalisation import normalise
from engines.formats.legends import find_in_margin
from engines.formats.plain_text import TERMINAL_COLOUR
from engines.layout import assemble
from engines.layout.speech import TIMESTAMP, opens_turn
from engines.layout.stamps import find_page_number

_TIME = TIMESTAMP.pattern
# A line's number may follow its timestamp, or its page number as in 00041:17.
_NUMBERED_LINES = tuple(
    re.compile(rf" *{before}(?P<line>\d{{1,2}})(?= |$)")
    for before in (rf"(?P<page>)(?:{_TIME} +)?", r"(?:(?P<page>\d{1,5}):)?")
)
_LEADING_TIME = re.compile(rf"\A *+(?P<time>{_TIME})(?=  |$)")
_TRAILING_TIME = re.compile(rf"(?<=  )(?P<time>{_TIME})$")
# Text that is copied from some reporters' PDFs has raised dots for many of its spaces.
_DOTTED_LINE = re.compile(r"^[ ·]{0,20}\d{1,2}·", re.MULTILINE)
_LINE_END = re.compile(r"\r\n?|[\v\x85\u2028\u2029]")
_WIDE_SPACE = re.compile(r"[^\S\t\n\f]")
_PAGE_BREAK = "\f"
# It stands for lines that an excerpt leaves out, so that the words around them do not close up.
_OMISSION_MARK = "[…]"
_LABELLED_LINE = re.compile(
    r"^[ \t\f\d:APM]{1,40}(?:Q[.: \t]|M[RS]\. |THE [A-Z]|JUSTICE |JUDGE )", re.MULTILINE
)

_MAX_CHARS = 10_000_000
_MAX_SAMPLE_CHARS = 200_000
_MIN_TURNS = 3
_MIN_PAGE_LINES = 10
_MAX_PAGE_LINES = 60
_MIN_NUMBERED_SHARE = 0.4
_MIN_FILLED_SHARE = 0.15
# The most lines by which a whole page may be shorter than the longest.
_MAX_SHORT_PAGE_LINES = 3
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
    """For each numbered line, its row and any unnumbered rows below it. A line that is left out is empty."""
    before: list[str] = field(default_factory=list)
    """The unnumbered rows between the page before and this one."""
    number: str | None = None
    first_line: int = 1


def read_transcript(source: str) -> DocumentText | None:
    """Return the text of a transcript, or None if the source is not one.

    A transcript numbers the lines of each page from 1, and has labels for its questions or speakers.
    """
    if len(source) > _MAX_CHARS:
        return None
    if len(_LABELLED_LINE.findall(_with_plain_spaces(source[:_MAX_SAMPLE_CHARS]))) < _MIN_TURNS:
        return None
    lines = _with_plain_spaces(source).replace(_PAGE_BREAK, f"\n{_PAGE_BREAK}\n").split("\n")
    rows = [row.expandtabs().rstrip(" ") for row in lines if row.strip() or row == _PAGE_BREAK]
    *pages, end = max((_split_pages(rows, pattern) for pattern in _NUMBERED_LINES), key=_count_lines)
    count = _count_lines(pages)
    _remove_timestamps(pages)
    texts = (row.strip() for page in pages for row, *_ in page.rows)
    longest = max((len(page.rows) for page in pages), default=0)
    if (
        longest < _MIN_PAGE_LINES
        or count < _MIN_FILLED_SHARE * longest * len(pages)
        or count < _MIN_NUMBERED_SHARE * len(rows)
        or sum(map(opens_turn, texts)) < _MIN_TURNS
    ):
        return None
    outside = dict.fromkeys(row for page in (*pages, end) for row in page.before)
    legends = tuple(dict.fromkeys(legend for row in outside for legend in find_in_margin(row)))
    _number_pages([*pages, end])
    _remove_furniture([*pages, end])
    text = assemble([replace(page, number=n) for n, page in enumerate(_lay_out(pages, end.before), 1)])
    legends += tuple(
        {legend: None for marks in text.marks for legend in marks.legends if legend not in legends}
    )
    return replace(text, pages=(), lines=(), marks=(), legends=legends)


def _with_plain_spaces(source: str) -> str:
    """Return the text with one kind of line end, and an ordinary space for each character that pads it."""
    source = _WIDE_SPACE.sub(" ", _LINE_END.sub("\n", TERMINAL_COLOUR.sub("", source)))
    is_dotted = len(_DOTTED_LINE.findall(source, 0, _MAX_SAMPLE_CHARS)) >= _MIN_PAGE_LINES
    return source.replace("·", " ") if is_dotted else source


def _count_lines(pages: Sequence[_Page]) -> int:
    return sum(bool(row) for page in pages for row, *_ in page.rows)


def _split_pages(rows: Sequence[str], pattern: re.Pattern[str]) -> list[_Page]:
    """Split the rows into pages whose lines count from 1. A last, empty page has the rows after them."""
    matches = [pattern.match(row) for row in rows]
    numbers = [int(match["line"]) if match else None for match in matches]
    # A page number, or a row that starts with a number, does not stand in the column of line numbers.
    ends = Counter(match.end("line") for match in matches if match)
    column = max(ends, key=ends.__getitem__, default=0)
    numbered = [n for n, match in enumerate(matches) if match and abs(match.end("line") - column) <= 2]
    following = {n: [numbers[m] for m in numbered[at + 1 : at + 3]] for at, n in enumerate(numbered)}
    pages: list[_Page] = []
    loose: list[str] = []
    for n, (row, match) in enumerate(zip(rows, matches, strict=True)):
        count, number = len(pages[-1].rows) if pages else 0, numbers[n] or 0
        is_next = count > 0 and number == count + 1
        is_first = number == 1 and following.get(n, [1])[:1] != [1]
        # An excerpt may start in the middle of a page, and leave lines out.
        resumes = number > 1 and following.get(n) == [number + 1, number + 2]
        if (
            not match
            or n not in following
            or number > _MAX_PAGE_LINES
            or not (is_next or is_first or resumes)
        ):
            loose.append(row)
            continue
        is_same_page = is_next or (number > count > 0 and not match["page"] and not _page_numbers(loose))
        if is_same_page:
            pages[-1].rows[-1] += (each for each in loose if each != _PAGE_BREAK)
            pages[-1].rows += [] if is_next else [[" " * (match.end() + 2) + _OMISSION_MARK]]
        else:
            pages.append(_Page(before=loose, number=match["page"] or None, first_line=number))
        pages[-1].rows += ([""] for _ in range(number - 1 - len(pages[-1].rows)))
        pages[-1].rows.append([" " * match.end() + row[match.end() :]])
        loose = []
    return [*pages, _Page(before=loose)]


def _remove_timestamps(pages: Sequence[_Page]) -> None:
    """Remove the times at either end of the rows, if they stand in a column. Any other time was spoken."""
    lines = [line for page in pages for line in page.rows]
    for pattern in (_LEADING_TIME, _TRAILING_TIME):
        found = [(line, match.span("time")) for line in lines if (match := pattern.search(line[0]))]
        starts = Counter(start for _, (start, _) in found)
        for line, (start, end) in found if 2 * len(found) >= len(pages) else ():
            if starts[start] >= _MIN_TIMESTAMPS:
                line[0] = f"{line[0][:start]:{end}}{line[0][end:]}".rstrip()


def _number_pages(pages: Sequence[_Page]) -> None:
    """Set the pages' numbers from the rows between them, unless it is unclear which page each belongs to."""
    heads = [_page_numbers(_split_gap(page.before)[1])[-1:] for page in pages[:-1]]
    feet = [_page_numbers(_split_gap(page.before)[0])[:1] for page in pages[1:]]
    # A number between two pages could be either's. Those before the first and after the last show whose.
    head_fit, foot_fit = (_fit(heads[:2]) if heads[0] else 0), (_fit(feet[-2:]) if feet[-1] else 0)
    has_head, has_foot = head_fit > foot_fit, foot_fit > head_fit
    if head_fit == foot_fit > 0:
        # The first may be the foot of a cover, or the last the head of an index.
        furniture = max((len(page.before) for page in pages[1:-1]), default=1)
        has_no_cover = len(pages[0].before) <= furniture or bool(_page_numbers(pages[0].before[:1]))
        has_head = has_no_cover or heads == feet
        has_foot = bool(_page_numbers(pages[-1].before[-2:]))
    for page, found in zip(pages, heads if has_head else feet if has_foot else (), strict=False):
        page.number = page.number or next(iter(found), None)


def _split_gap(rows: Sequence[str]) -> tuple[Sequence[str], Sequence[str]]:
    """Return the rows between two pages that may be the foot of the first, and the head of the second."""
    breaks = [n for n, row in enumerate(rows) if row == _PAGE_BREAK]
    foot, head = (rows[: breaks[0]], rows[breaks[-1] + 1 :]) if breaks else (rows, rows)
    return foot[:_MAX_FURNITURE_LINES], head[-_MAX_FURNITURE_LINES:]


def _fit(neighbours: Sequence[list[str]]) -> int:
    """Rate the numbers of two neighbouring pages: 2 if they count on, 1 if they skip, and 0 if they fall."""
    values = [int(found[0]) for found in neighbours if found]
    step = values[1] - values[0] if len(values) > 1 else 1
    return 2 if step == 1 else int(step > 1)


def _remove_furniture(pages: Sequence[_Page]) -> None:
    """Remove the page numbers and the running heads and feet from the rows between the pages."""
    repeats = Counter(_without_digits(row) for page in pages for row in page.before)
    numbers = {page.number for page in pages}
    for page in pages:
        is_gap = page is not pages[0] and page is not pages[-1] and len(page.before) <= _MAX_FURNITURE_LINES
        # A head such as "Ames - Cross" may top only a few pages. A cover or an index may repeat a row too.
        least = 2 if is_gap else max(2, len(pages) // 2)
        page.before = [
            row
            for row in page.before
            if row != _PAGE_BREAK
            and not any(is_gap or number in numbers for number in _page_numbers([row]))
            and (not (words := _without_digits(row)) or repeats[words] < least)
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
    for previous, page in zip((None, *pages), pages, strict=False):
        if previous and _is_cut(previous, page, count):  # No sentence runs on past a page with a problem.
            yield replace(_reading((), ()), problem="is left out")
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


def _is_cut(page: _Page, following: _Page, count: int) -> bool:
    """Tell whether lines or pages are left out between two pages, given a full page's number of lines."""
    skips = page.number and following.number and int(following.number) != int(page.number) + 1
    return bool(skips) or following.first_line > 1 or len(page.rows) < count - _MAX_SHORT_PAGE_LINES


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
