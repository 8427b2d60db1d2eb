"""From a cite, as a person writes it, back to the span of text that it means."""

import re
import unicodedata
from itertools import pairwise

from domain.documents.citations import CiteMap, bare
from domain.errors import ErrorCode, Refusal
from domain.text.spans import Span

# A cited line may be blank, as the lines around a heading are.
_BLANK_LINES = 2

_N = r"(\d{1,9})"
_TO = r" ?(?:-|to|through) ?"
_COLUMN = r"col(?:umn)?s?\.? ?"
_LINE = r"(?:,? ?(?:lines?|lns?\.?|ll?\.?) ?| ?: ?)"
_PARAGRAPH = r"(?:¶+|paras?\.?|paragraphs?)"
_PAGE = r"(?:pp?\.?|pages?|at) ?"
_PRINTED = r"(\d{1,9}|[ivxlc]+)"

_LINES = re.compile(rf"(?:{_COLUMN})?{_N}{_LINE}{_N}(?:{_TO}(?:(?:{_COLUMN})?{_N}{_LINE})?{_N})?")
_PARAGRAPHS = re.compile(rf"(?:{_PARAGRAPH} ?\[?|\[){_N}\]?(?:{_TO}(?:{_PARAGRAPH} ?)?\[?{_N}\]?)?")
_FILE_PAGES = re.compile(rf"(pdf|tiff|png|jpeg) {_PAGE}{_N}(?:{_TO}{_N})?")
_PRINTED_PAGES = re.compile(rf"{_PAGE}{_PRINTED}(?:{_TO}{_PRINTED})?")
_CHARACTERS = re.compile(rf"characters {_N}-{_N}")
_PREFIX = r"[a-z][a-z0-9 _.-]{0,40}?"
_BATES_PAGES = re.compile(rf"({_PREFIX}\d{{4,}})(?:{_TO}((?:{_PREFIX})?\d+))?")
_LEAD_IN = re.compile(r"^at (?!(?:\d+|[ivxlc]+)(?:-\w+)?$)")  # "at 7" is a page.
_PLAIN = str.maketrans("–—‐‑−【】", "-----[]")


def span_at(cite: str, cite_map: CiteMap, length: int) -> Span | None:
    """None if the document has no such place, or has several. `length` is that of its text."""
    plain = unicodedata.normalize("NFKC", cite[:200]).translate(_PLAIN).lower()
    written = _LEAD_IN.sub("", " ".join(plain.split()).strip("(). "))
    if match := _LINES.fullmatch(written):
        column, line = int(match[1]), int(match[2])
        return _of_lines(cite_map, (column, line), (int(match[3] or column), int(match[4] or line)))
    if match := _PARAGRAPHS.fullmatch(written):
        return _of_paragraphs(cite_map, int(match[1]), int(match[2] or match[1]))
    if match := _FILE_PAGES.fullmatch(written):
        first, last = int(match[2]), int(match[3] or match[2])
        pages = max([0, *(each.page for each in cite_map.marks), *(each.page for each in cite_map.pages)])
        is_there = match[1] == cite_map.content_type.lower() and 0 < first <= last <= pages
        return _of_pages(cite_map, first, last) if is_there else None
    if match := _PRINTED_PAGES.fullmatch(written):
        return _of_pages(cite_map, *map(cite_map.printed_pages.get, (match[1], match[2] or match[1])))
    if match := _CHARACTERS.fullmatch(written):
        first, last = int(match[1]), int(match[2])
        return Span(first - 1, last) if 0 < first <= last <= length else None
    if match := _BATES_PAGES.fullmatch(written):
        start, end = bare(match[1]), bare(match[2] or match[1])
        end = start[: -len(end)] + end if end.isdecimal() else end  # ABC-0004417-18
        return _of_pages(cite_map, cite_map.bates_pages.get(start), cite_map.bates_pages.get(end))
    raise Refusal(
        ErrorCode.INVALID,
        "That is not a cite. Write one such as 4:12-18, [0045], ABC-0004417, p. 7 or PDF p. 7.",
    )


def _of_lines(cite_map: CiteMap, first: tuple[int, int], last: tuple[int, int]) -> Span | None:
    numbered = [((each.column, each.line), each) for each in cite_map.lines if each.column and each.line]
    cited = [(at, line) for at, line in numbered if first <= at <= last]
    if not cited or any(later < earlier for (earlier, _), (later, _) in pairwise(cited)):
        return None  # The numbers start again: the file holds several patents.
    for (column, line), wanted in ((cited[0][0], first), (cited[-1][0], last)):
        if column != wanted[0] or abs(line - wanted[1]) > _BLANK_LINES:
            return None
    span = Span(cited[0][1].start, cited[-1][1].end)
    strays = (line for at, line in numbered if not first <= at <= last)
    return None if any(span.start < line.start < span.end for line in strays) else span


def _of_paragraphs(cite_map: CiteMap, first: int, last: int) -> Span | None:
    one, other = map(cite_map.numbered_paragraphs.get, (first, last))
    return Span(one[0], other[1]) if one and other and first <= last and one <= other else None


def _of_pages(cite_map: CiteMap, first: int | None, last: int | None) -> Span | None:
    if first is None or last is None:
        return None
    cited = [span for span in cite_map.pages if first <= span.page <= last]
    return Span(cited[0].start, cited[-1].end) if cited else None
