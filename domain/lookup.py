"""From a cite, as a person writes it, back to the span of text that it means."""

import re
import unicodedata
from collections.abc import Sequence
from itertools import pairwise

from domain.chunking import Span
from domain.citations import Signposts
from domain.errors import ErrorCode, Refusal

# A cited line may be blank, as the lines around a heading are.
_BLANK_LINES = 2

_N = r"(\d{1,9})"
_TO = r" ?(?:-|to|through) ?"
_COLUMN = r"col(?:umn)?s?\.? ?"
_LINE = r"(?:,? ?(?:lines?|ll?\.?) ?| ?: ?)"
_PARAGRAPH = r"(?:¶+|paras?\.?|paragraphs?)"
_PAGE = r"(?:pp?\.?|pages?|at) ?"
_PRINTED = r"(\d{1,9}|[ivxlc]+)"

_LINES = re.compile(rf"(?:{_COLUMN})?{_N}{_LINE}{_N}(?:{_TO}(?:(?:{_COLUMN})?{_N}{_LINE})?{_N})?")
_PARAGRAPHS = re.compile(rf"(?:{_PARAGRAPH} ?\[?|\[){_N}\]?(?:{_TO}(?:{_PARAGRAPH} ?)?\[?{_N}\]?)?")
_FILE_PAGES = re.compile(rf"(?:pdf|tiff|png|jpeg) {_PAGE}{_N}(?:{_TO}{_N})?")
_PRINTED_PAGES = re.compile(rf"{_PAGE}{_PRINTED}(?:{_TO}{_PRINTED})?")
_CHARACTERS = re.compile(rf"characters {_N}-{_N}")
_BATES = r"([a-z][a-z0-9 _.-]{0,40}?\d{4,})"
_BATES_PAGES = re.compile(rf"{_BATES}(?:{_TO}{_BATES})?")
_PLAIN = str.maketrans("–—‐‑−【】", "-----[]")


def span_at(cite: str, signposts: Signposts, length: int) -> Span | None:
    """None if the document has no such place, or has several. `length` is that of its text."""
    written = " ".join(unicodedata.normalize("NFKC", cite[:200]).translate(_PLAIN).lower().split()).rstrip(
        "."
    )
    if match := _LINES.fullmatch(written):
        column, line = int(match[1]), int(match[2])
        return _of_lines(signposts, (column, line), (int(match[3] or column), int(match[4] or line)))
    if match := _PARAGRAPHS.fullmatch(written):
        return _of_paragraphs(signposts, int(match[1]), int(match[2] or match[1]))
    if match := _FILE_PAGES.fullmatch(written):
        return _of_pages(signposts, int(match[1]), int(match[2] or match[1]))
    if match := _PRINTED_PAGES.fullmatch(written):
        return _of_pages(signposts, *map(signposts.printed_pages.get, (match[1], match[2] or match[1])))
    if match := _CHARACTERS.fullmatch(written):
        return (
            Span(int(match[1]) - 1, int(match[2])) if 0 < int(match[1]) <= int(match[2]) <= length else None
        )
    if match := _BATES_PAGES.fullmatch(written):
        pages = {_bare(marks.bates): marks.page for marks in signposts.marks if marks.bates}
        return _of_pages(signposts, pages.get(_bare(match[1])), pages.get(_bare(match[2] or match[1])))
    raise Refusal(
        ErrorCode.INVALID,
        "That is not a cite. Write one such as 4:12-18, [0045], ABC-0004417, p. 7 or PDF p. 7.",
    )


def _of_lines(signposts: Signposts, first: tuple[int, int], last: tuple[int, int]) -> Span | None:
    numbered = [((each.column, each.line), each) for each in signposts.lines if each.column and each.line]
    cited = [(at, line) for at, line in numbered if first <= at <= last]
    if not cited or any(later < earlier for (earlier, _), (later, _) in pairwise(cited)):
        return None  # The numbers start again: the file holds several patents.
    for (column, line), wanted in ((cited[0][0], first), (cited[-1][0], last)):
        if column != wanted[0] or abs(line - wanted[1]) > _BLANK_LINES:
            return None
    span = Span(cited[0][1].start, cited[-1][1].end)
    return (
        None
        if _holds_others([line.start for at, line in numbered if not first <= at <= last], span)
        else span
    )


def _of_paragraphs(signposts: Signposts, first: int, last: int) -> Span | None:
    numbered = [
        (int(each.number), each) for each in signposts.paragraphs if each.number and each.number.isdecimal()
    ]
    cited = [(number, each) for number, each in numbered if first <= number <= last]
    if not cited or (cited[0][0], cited[-1][0]) != (first, last):
        return None
    span = Span(cited[0][1].start, cited[-1][1].end)
    others = [each.start for number, each in numbered if not first <= number <= last]
    return None if _holds_others(others, span) else span


def _holds_others(starts: Sequence[int], span: Span) -> bool:
    return any(span.start < start < span.end for start in starts)


def _of_pages(signposts: Signposts, first: int | None, last: int | None) -> Span | None:
    if first is None or last is None:
        return None
    cited = [span for span in signposts.pages if first <= span.page <= last]
    return Span(cited[0].start, cited[-1].end) if cited else None


def _bare(bates: str) -> str:
    return re.sub(r"[\W_]", "", bates.lower())
