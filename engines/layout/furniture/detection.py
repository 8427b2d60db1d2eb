"""Decides which lines of a page are furniture: running heads and feet, page and column numbers, and stamps.

Positions and distances are fractions of the page's width or height.
"""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from statistics import median

from domain.documents.content import (
    REDACTION_MARK,
    Line,
    LineRole,
    PageKind,
    PageMarks,
    PageReading,
    ReadMethod,
)
from engines.layout.column_cites.columns import find_column_heads
from engines.layout.column_cites.line_scale import find_line_scale
from engines.layout.furniture.edges import Band, Edges, edge_distance
from engines.layout.geometry import centre_x, centre_y
from engines.layout.stamps import find_bates, find_legend, find_page_number, is_court_header

_PATENT_NUMBER = re.compile(
    r"(\d{1,3} )?((US ?)?\d{1,2}[,.] ?\d{3}[,.] ?\d{3}|US ?\d{4}/\d{7}|(EP|WO|CN|JP) ?\d[\d /-]{6,14})"
    r"( ?[ABC]\d?)?( \d{1,3})?"
)
# The running head of a Chinese publication names the section, so in a short section it does not repeat.
_CHINESE_HEAD = re.compile(r"(CN\d{7,9}[A-Z]\d?)?(说明书(附图|摘要)?|权利要求书|序列表)?(第?\d+/\d+页)?")
# A line that belongs to the text, although several pages repeat it.
_REPEATED_TEXT = re.compile(r"continued|cont['’]d|:$|certificate ?of ?correction", re.IGNORECASE)
# Far enough to find a head that is printed on every other page, twice.
_NEARBY_PAGE_OFFSETS = (-4, -3, -2, -1, 1, 2, 3, 4)
# Body text is no nearer than this to the top or bottom of a page.
_MIN_BODY_EDGE_DISTANCE = 0.088

_MAX_CHINESE_HEAD_Y = 0.075
_MAX_REPEAT_Y_OFFSET = 0.015
_MAX_CENTRED_X_OFFSET = 0.05
_MAX_SHORT_DOCUMENT_PAGES = 3
_MAX_SPECK_CHARS = 2
_MIN_TITLE_LINE_HEIGHTS = 1.45
_MIN_FUZZY_KEY_CHARS = 15
_MAX_FUZZY_KEY_CHARS = 120
_MIN_FUZZY_SIMILARITY = 0.93


class FurnitureDetector:
    """A detector of the running heads, page numbers and stamps in one document.

    It compares each page with its neighbours.
    """

    def __init__(self, edges: Sequence[Edges], marks: Sequence[PageMarks]) -> None:
        self._marks = {mark.page: mark for mark in marks}
        stamps = [bates for mark in marks if (bates := find_bates(mark.bates or ""))]
        self._bates_prefixes = {bates.prefix for bates in stamps}
        self._bates_digit_counts = {len(bates.digits) for bates in stamps}
        self._keys = {
            page_edges.page.number: [
                (self._comparison_key(line, page_edges.page), centre_y(line.box))
                for line in page_edges.marginal_lines()
            ]
            for page_edges in edges
        }
        self._is_short_document = (
            sum(bool(page_edges.page.lines) for page_edges in edges) <= _MAX_SHORT_DOCUMENT_PAGES
        )

    def find_positions(self, edges: Edges) -> set[int]:
        """Return the indices of the lines to leave out of a page's text, such as running heads and stamps."""
        page = edges.page
        return {
            *self._scan_edge(page, edges.head),
            *self._scan_edge(page, edges.foot),
            *_column_and_line_number_positions(page),
        }

    def _scan_edge(self, page: PageReading, bands: Sequence[Band]) -> Iterator[int]:
        """Yield the indices of the furniture lines at the top or bottom of a page, from the edge inwards.

        A stamp is always yielded. A page number, patent number or running head is yielded only if it is
        outside the body text, with a gap between them.
        """
        pending: list[int] = []
        in_body = False
        for band in bands:
            for position in band.positions:
                line = page.lines[position]
                if self._is_stamp(line, page, band.has_gap_after and not in_body):
                    yield position
                elif _is_page_or_patent_number(line, page) or self._is_running_head(line, page):
                    pending.append(position)
                elif len(line.text) > _MAX_SPECK_CHARS:
                    in_body = True
            if band.has_gap_after and not in_body:
                yield from pending
                pending = []

    def _is_stamp(self, line: Line, page: PageReading, is_clear: bool) -> bool:
        """Return whether the line is a stamp, judging by both its text and its position.

        The stamps are a court's filing header, a confidentiality legend, a Bates number, the page's confirmed
        page number, and the running head of a Chinese publication. `is_clear` says that a gap separates the
        line from the body text.
        """
        if is_court_header(line.text):
            return is_clear or edge_distance(line) < _MIN_BODY_EDGE_DISTANCE
        if line.box.y1 < _MAX_CHINESE_HEAD_Y and page.kind is not PageKind.FRONT and _is_chinese_head(line):
            return True
        marks = self._marks[page.number]
        rest = self._without_bates(line.text)
        if (legend := find_legend(rest)) and legend in marks.legends:
            # Further from the edge, the same words may be a heading.
            return (
                edge_distance(line) < _MIN_BODY_EDGE_DISTANCE
                or rest != line.text
                or (is_clear and centre_y(line.box) > 0.5)
            )
        page_number = find_page_number(rest)
        if page_number and not page_number.rest and page_number.text == marks.printed:
            return is_clear or edge_distance(line) < _MIN_BODY_EDGE_DISTANCE
        return not rest and (
            is_clear or edge_distance(line) < _MIN_BODY_EDGE_DISTANCE or line.text == marks.bates
        )

    def _without_bates(self, text: str) -> str:
        """Return the text without a Bates number that resembles the document's confirmed ones.

        A misread stamp gives its page no number, but must still be kept out of the text.
        """
        bates = find_bates(text) if self._bates_prefixes else None
        if bates and (
            bates.prefix in self._bates_prefixes
            or (bates.is_padded and len(bates.digits) in self._bates_digit_counts)
        ):
            return text.replace(bates.text, "").strip()
        return text

    def _is_running_head(self, line: Line, page: PageReading) -> bool:
        """Return whether the line is a running head or foot, which nearby pages repeat at the same height."""
        if (
            _REPEATED_TEXT.search(line.text)
            or line.role is LineRole.FORMULA
            or line.text == REDACTION_MARK
            or _is_under_patent_head(line, page)
        ):
            return False
        if _is_title(line, page) or (
            line.role is LineRole.TABLE_ROW and edge_distance(line) > _MIN_BODY_EDGE_DISTANCE
        ):
            return False
        key, y = self._comparison_key(line, page), centre_y(line.box)
        fuzzy = page.method is ReadMethod.OCR
        repeats = sum(
            any(
                abs(y - other_y) < _MAX_REPEAT_Y_OFFSET and _keys_match(key, other, fuzzy)
                for other, other_y in self._keys.get(page.number + step, ())
            )
            for step in _NEARBY_PAGE_OFFSETS
        )
        # Two pages may start with the same line by chance, but not if it also holds their page numbers.
        has_page_number = key != _normalise(line.text)
        return bool(key) and repeats >= (1 if self._is_short_document or has_page_number else 2)

    def _comparison_key(self, line: Line, page: PageReading) -> str:
        """Return a line's text in the form in which running heads are compared across pages.

        The page number, Bates number, case, spaces and punctuation are removed. Other numbers stay, or
        headings such as "Example 1" and "Example 2" would pass for a running head.
        """
        text = self._without_bates(line.text)
        page_number, printed = find_page_number(text), self._marks[page.number].printed
        if page_number and (page_number.is_certain or page_number.text == printed or "page" in text.lower()):
            text = page_number.rest
        return _normalise(text)


def _normalise(text: str) -> str:
    """Return the text in lower case, without spaces or punctuation."""
    return re.sub(r"\W", "", text.lower())


def _keys_match(key: str, other: str, fuzzy: bool) -> bool:
    """Return whether the normalised texts of two possible running heads are the same.

    With `fuzzy`, long texts may differ slightly, because OCR seldom reads a long head the same way twice.
    """
    if (
        key == other
        or not fuzzy
        or not _MIN_FUZZY_KEY_CHARS < len(key) < _MAX_FUZZY_KEY_CHARS
        or abs(len(key) - len(other)) > 2
    ):
        return key == other
    same_numbers = re.findall(r"\d+$", key) == re.findall(r"\d+$", other)
    return same_numbers and SequenceMatcher(None, key, other).ratio() > _MIN_FUZZY_SIMILARITY


def _is_title(line: Line, page: PageReading) -> bool:
    """Return whether the line is in large type in the upper half of the page.

    Slides repeat such titles, but they are not running heads.
    """
    median_height = median(other.box.y1 - other.box.y0 for other in page.lines)
    return line.box.y1 - line.box.y0 > _MIN_TITLE_LINE_HEIGHTS * median_height and centre_y(line.box) < 0.5


def _is_chinese_head(line: Line) -> bool:
    return bool(_CHINESE_HEAD.fullmatch("".join(line.text.split())))


def _is_under_patent_head(line: Line, page: PageReading) -> bool:
    """Return whether the line is below a patent's running head, in the upper half of the page.

    A line that repeats there is the heading of a long table.
    """
    return centre_y(line.box) < 0.5 and any(
        head.box.y1 < line.box.y0 and _PATENT_NUMBER.match(head.text) for head in page.margins
    )


def _is_page_or_patent_number(line: Line, page: PageReading) -> bool:
    """Return whether the line is only a page number or a patent number."""
    if page.kind is PageKind.FRONT and centre_y(line.box) < 0.5:
        return False
    text = line.text.strip(" .,:;'")
    if _PATENT_NUMBER.fullmatch(text):
        return centre_y(line.box) < 0.5
    page_number = find_page_number(text)
    if not page_number or page_number.rest:
        return False
    is_placed = (
        edge_distance(line) < _MIN_BODY_EDGE_DISTANCE or abs(centre_x(line.box) - 0.5) < _MAX_CENTRED_X_OFFSET
    )
    return page_number.is_certain or (is_placed and page_number.text.isdigit() and len(page_number.text) < 4)


def _column_and_line_number_positions(page: PageReading) -> set[int]:
    """Return the indices of the lines that are a patent page's column numbers or gutter line numbers.

    The whole page is searched, since a title can push the column numbers well below the top.
    """
    scale = find_line_scale(page)
    if not scale and not any(_PATENT_NUMBER.match(line.text) for line in (*page.margins, *page.lines[:2])):
        return set()
    heads = find_column_heads(page, scale)
    return {
        n
        for n, line in enumerate(page.lines)
        if len(line.text) <= 5 and (line in heads or (scale and scale.is_tick(line)))
    }
