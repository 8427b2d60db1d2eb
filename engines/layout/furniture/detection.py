"""What stands on a page without being part of its text: running heads and feet, numbers and stamps."""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from statistics import median

from domain.content import Line, LineRole, PageKind, PageMarks, PageReading, ReadMethod
from engines.layout.column_cites.columns import column_heads
from engines.layout.column_cites.line_scale import find_ruler
from engines.layout.furniture.edges import Edges, Tier, depth
from engines.layout.geometry import centre, middle
from engines.layout.stamps import find_bates, find_folio, find_legend, is_court_header

_PATENT_NUMBER = re.compile(
    r"(\d{1,3} )?((US ?)?\d{1,2}[,.] ?\d{3}[,.] ?\d{3}|US ?\d{4}/\d{7}|(EP|WO|CN|JP) ?\d[\d /-]{6,14})"
    r"( ?[ABC]\d?)?( \d{1,3})?"
)
# A Chinese publication's head names the section, which may be too short for it to repeat.
_CHINESE_HEAD = re.compile(r"(CN\d{7,9}[A-Z]\d?)?(说明书(附图|摘要)?|权利要求书|序列表)?(第?\d+/\d+页)?")
_LEADS_IN = re.compile(r"continued|cont['’]d|:$", re.IGNORECASE)
# Far enough to find a head that is printed on every other page, twice.
_NEARBY = (-4, -3, -2, -1, 1, 2, 3, 4)
# Nearer to the edge than this, a page has no body text.
_MARGIN = 0.088


class Furniture:
    def __init__(self, edges: Sequence[Edges], marks: Sequence[PageMarks]) -> None:
        self._marks = {mark.page: mark for mark in marks}
        stamps = [bates for mark in marks if (bates := find_bates(mark.bates or ""))]
        self._prefixes = {bates.prefix for bates in stamps}
        self._widths = {len(bates.digits) for bates in stamps}
        self._keys = {
            edge.page.number: [(self._key(line, edge.page), middle(line.box)) for line in edge.outlying()]
            for edge in edges
        }
        self._is_short = sum(bool(edge.page.lines) for edge in edges) <= 3

    def positions(self, edges: Edges) -> set[int]:
        """Those of a page's lines that are furniture."""
        page = edges.page
        return {*self._peel(page, edges.head), *self._peel(page, edges.foot), *_column_numbers(page)}

    def _peel(self, page: PageReading, tiers: Sequence[Tier]) -> Iterator[int]:
        """From the edge inwards, as far as the last clear space before any of the body."""
        waiting: list[int] = []
        in_body = False
        for tier in tiers:
            for position in tier.positions:
                line = page.lines[position]
                if self._is_stamp(line, page, tier.apart and not in_body):
                    yield position
                elif _is_counter(line, page) or self._is_running(line, page):
                    waiting.append(position)
                elif len(line.text) > 2:
                    in_body = True
            if tier.apart and not in_body:
                yield from waiting
                waiting = []

    def _is_stamp(self, line: Line, page: PageReading, clear: bool) -> bool:
        if is_court_header(line.text):
            return clear or depth(line) < _MARGIN
        if line.box.y1 < 0.075 and page.kind is not PageKind.FRONT and _is_chinese_head(line):
            return True
        marks = self._marks[page.number]
        rest = self._without_bates(line.text)
        if (legend := find_legend(rest)) and legend in marks.legends:
            # Further in, the same words may be a heading.
            return depth(line) < _MARGIN or rest != line.text or (clear and middle(line.box) > 0.5)
        folio = find_folio(rest)
        if folio and not folio.rest and folio.text == marks.printed:
            return clear or depth(line) < _MARGIN
        return not rest and (clear or depth(line) < _MARGIN or line.text == marks.bates)

    def _without_bates(self, text: str) -> str:
        """A stamp that was misread is no page's number, but it is no text either."""
        bates = find_bates(text) if self._prefixes else None
        if bates and (
            bates.prefix in self._prefixes or (bates.is_padded and len(bates.digits) in self._widths)
        ):
            return text.replace(bates.text, "").strip()
        return text

    def _is_running(self, line: Line, page: PageReading) -> bool:
        if _LEADS_IN.search(line.text) or line.role is LineRole.FORMULA or _is_under_patent_head(line, page):
            return False
        if _is_title(line, page) or (line.role is LineRole.TABLE_ROW and depth(line) > _MARGIN):
            return False
        key, level = self._key(line, page), middle(line.box)
        loose = page.method is ReadMethod.OCR
        repeats = sum(
            any(
                abs(level - height) < 0.015 and _is_same(key, other, loose)
                for other, height in self._keys.get(page.number + step, ())
            )
            for step in _NEARBY
        )
        # Two pages may start alike by chance, but not with their numbers.
        is_counted = key != _letters(line.text)
        return bool(key) and repeats >= (1 if self._is_short or is_counted else 2)

    def _key(self, line: Line, page: PageReading) -> str:
        """A running head is the same on every page but for the page's number.

        Other numbers must match, or headings such as "Example 1" and "Example 2" would pass for one.
        """
        text = self._without_bates(line.text)
        folio, printed = find_folio(text), self._marks[page.number].printed
        if folio and (folio.certain or folio.text == printed or "page" in text.lower()):
            text = folio.rest
        return _letters(text)


def _letters(text: str) -> str:
    return re.sub(r"\W", "", text.lower())


def _is_same(key: str, other: str, loose: bool) -> bool:
    """OCR seldom reads a long head alike twice."""
    if key == other or not loose or not 15 < len(key) < 120 or abs(len(key) - len(other)) > 2:
        return key == other
    same_numbers = re.findall(r"\d+$", key) == re.findall(r"\d+$", other)
    return same_numbers and SequenceMatcher(None, key, other).ratio() > 0.93


def _is_title(line: Line, page: PageReading) -> bool:
    """Slides repeat their titles, in type that no running head has."""
    usual = median(other.box.y1 - other.box.y0 for other in page.lines)
    return line.box.y1 - line.box.y0 > 1.45 * usual and middle(line.box) < 0.5


def _is_chinese_head(line: Line) -> bool:
    return bool(_CHINESE_HEAD.fullmatch("".join(line.text.split())))


def _is_under_patent_head(line: Line, page: PageReading) -> bool:
    """What repeats under a patent's own head is the heading of a long table."""
    return middle(line.box) < 0.5 and any(
        head.box.y1 < line.box.y0 and _PATENT_NUMBER.match(head.text) for head in page.margins
    )


def _is_counter(line: Line, page: PageReading) -> bool:
    """A page's number or a patent's, with nothing else on the line."""
    if page.kind is PageKind.FRONT and middle(line.box) < 0.5:
        return False
    text = line.text.strip(" .,:;'")
    if _PATENT_NUMBER.fullmatch(text):
        return middle(line.box) < 0.5
    folio = find_folio(text)
    if not folio or folio.rest:
        return False
    is_placed = depth(line) < _MARGIN or abs(centre(line.box) - 0.5) < 0.05
    return folio.certain or (is_placed and folio.text.isdigit() and len(folio.text) < 4)


def _column_numbers(page: PageReading) -> set[int]:
    """The numbers at the heads of a patent's columns, however far down a title has pushed them."""
    ruler = find_ruler(page)
    if not ruler and not any(_PATENT_NUMBER.match(line.text) for line in (*page.margins, *page.lines[:2])):
        return set()
    heads = column_heads(page, ruler)
    return {
        n
        for n, line in enumerate(page.lines)
        if len(line.text) <= 5 and (line in heads or (ruler and ruler.has_mark(line)))
    }
