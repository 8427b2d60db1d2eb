"""What stands on a page without being part of its text: running heads, and page and column numbers."""

import re
from collections import Counter
from collections.abc import Sequence

from domain.content import Line, PageKind, PageReading

_HEAD = 0.125
_FOOT = 0.9
_COUNTER = re.compile(r"(page )?[-–( ]*\d{1,4}[-–). ]*((of|/) ?\d{1,4})?", re.IGNORECASE)
_PATENT_NUMBER = re.compile(r"(\d{1,3} )?(US ?)?\d{1,2}[,.] ?\d{3}[,.] ?\d{3}( ?[AB]\d?)?( \d{1,3})?")


def body_lines(pages: Sequence[PageReading]) -> list[list[int]]:
    """The positions of each page's lines, without its furniture."""
    seen = Counter(
        key for page in pages for key in {_key(line) for line in _marginal(page) if _stands_apart(line, page)}
    )
    often = max(2, min(3, sum(bool(page.lines) for page in pages)))
    bodies = []
    for page in pages:
        furniture = {line for line in _marginal(page) if _is_counter(line, page) or seen[_key(line)] >= often}
        furniture |= _column_numbers(page)
        bodies.append([n for n, line in enumerate(page.lines) if line not in furniture])
    return bodies


def _column_numbers(page: PageReading) -> set[Line]:
    """Two numbers in sequence at the heads of the columns, however far down a title has pushed them."""
    numbers = [line for line in page.lines if re.fullmatch(r"[0-9]{1,3}", line.text)]
    return {
        line
        for left in numbers
        for right in numbers
        if int(right.text) == int(left.text) + 1
        and 0.2 < left.box.x0 < 0.4 < 0.6 < right.box.x1 < 0.8
        and abs(left.box.y0 - right.box.y0) < 0.01
        and page.lines[page.lines.index(right) - 1].box.y0 > right.box.y1
        for line in (left, right)
    }


def _marginal(page: PageReading) -> list[Line]:
    return [line for line in page.lines if line.box.y1 < _HEAD or line.box.y0 > _FOOT]


def _is_counter(line: Line, page: PageReading) -> bool:
    if page.kind is PageKind.FRONT and line.box.y1 < _HEAD:
        return False
    text = line.text.strip(" .,:;'")
    return bool(_COUNTER.fullmatch(text) or _PATENT_NUMBER.fullmatch(text)) and _is_outermost(line, page)


def _is_outermost(line: Line, page: PageReading) -> bool:
    """A number with more than a running head between it and the edge belongs to the text."""
    if line.box.y0 > _FOOT:
        return sum(other.box.y0 > line.box.y1 for other in page.lines) <= 1
    above = [other for other in page.lines if other.box.y1 < line.box.y0]
    return len(above) <= 2 and all(
        other.box.y1 < _HEAD * 0.7 or _PATENT_NUMBER.search(other.text) for other in above
    )


def _stands_apart(line: Line, page: PageReading) -> bool:
    _, top, _, bottom = line.box
    room = 0.6 * (bottom - top)
    others = [other.box for other in page.lines if not other.text.isdigit() and len(other.text) > 1]
    if top > _FOOT:
        return not any(top - room < box.y1 and box.y0 < top - room for box in others)
    return not any(box.y0 < bottom + room < box.y1 for box in others)


def _key(line: Line) -> tuple[str, bool]:
    """A running head is the same on every page but for the page's number.

    Other numbers must match, or headings such as "Example 1" and "Example 2" would pass for one.
    """
    text = re.sub(r"\bpage \d+|\d+ ?(/|of) ?\d+|\d{5,}$", "", line.text.lower())
    if len(text) > 24:
        text = re.sub(r"^\d+ |\b\d{1,4}\b(?= [a-z]{3}\. \d)| \d+$", "", text)
    return re.sub(r"\W", "", text), line.box.y0 > _FOOT
