"""Numbers the pages of a US patent from before 1946, and finds their running heads.

Its specification starts on page 1, under the masthead and with no number. Each later page has the patent's
number and its own in small bold type, which is often misread.
"""

import re
import unicodedata
from collections.abc import Container, Sequence

from domain.documents.content import Line, PageReading
from domain.text.misreadings import letters_of, starts_like

# A stamp may cover any one of the masthead's words.
_MASTHEAD = re.compile(
    r"STATES\W*PATENT\b(?!\W+(?:AND|TRIAL|APPL)|\s*&)|(?<!EUROPEAN )PATENT\W*OFFICE(?! [A-Z]{3})"
    r"|UNITED\W*STATES\W+\w+\W+OFFICE"
)
_MAX_MASTHEAD_ERRORS = 4
_MAX_MASTHEAD_LINES = 10
_MIN_TEXT_LINE_CHARS = 20
_MIN_NUMBER_DIGITS = 4
_MAX_HEAD_Y = 0.14
_MAX_MISSING_PAGES = 2


def find_early_pages(pages: Sequence[PageReading], with_line_numbers: Container[int]) -> dict[int, int]:
    """Return the printed number of each page of an early US patent, by its number in the file.

    The result is empty for any other document. It stops short where a page may be missing or added.
    """
    with_text = [page for page in pages if page.lines]
    if not with_text or not _has_masthead(with_text[0]):
        return {}
    first = with_text[0].number
    printed, is_confirmed = {first: 1}, first in with_line_numbers
    for page in with_text[1:]:
        words = " ".join(unicodedata.normalize("NFKC", line.text) for line in _head(page)).split()
        stated, expected = (
            {int(word) for word in words if re.fullmatch(r"[0-9]{1,3}", word)},
            page.number - first + 1,
        )
        has_head = sum(map(str.isdigit, "".join(words))) >= _MIN_NUMBER_DIGITS
        is_later = any(0 < each - expected <= _MAX_MISSING_PAGES for each in stated)
        is_miscounted = expected not in stated and (is_later or page.number - 1 not in printed)
        if is_miscounted or not (has_head or page.number in with_line_numbers):
            break
        printed[page.number] = expected
        # A later patent's two column numbers are no page number.
        is_confirmed |= has_head and stated == {expected}
    return printed if is_confirmed else {}


def _has_masthead(page: PageReading) -> bool:
    """Return whether a page starts with the Patent Office's name, and not a court's or another office's."""
    top = "\n".join(line.text for line in page.lines[:_MAX_MASTHEAD_LINES])
    return bool(_MASTHEAD.search(top)) or any(
        starts_like(letters_of(line), "unitedstatespatentoffice", _MAX_MASTHEAD_ERRORS)
        for line in top.splitlines()
        if "UNITED" in line or "STATES" in line
    )


def find_head_positions(page: PageReading) -> set[int]:
    """Return the indices of the lines that are the running head of an early patent's later page."""
    head = _head(page)
    return {n for n, line in enumerate(page.lines) if line in head}


def _head(page: PageReading) -> list[Line]:
    """Return the short lines above the text that have few letters."""
    top = min((line.box.y0 for line in page.lines if len(line.text) >= _MIN_TEXT_LINE_CHARS), default=0)
    return [
        line
        for line in (*page.margins, *page.lines)
        if line.box.y1 < min(top, _MAX_HEAD_Y) and 2 * sum(map(str.isalpha, line.text)) < len(line.text) + 2
    ]
