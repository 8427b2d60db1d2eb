"""Parses a cite as a person writes it, and finds the span of text that it refers to."""

import re
import unicodedata
from itertools import pairwise

from domain.documents.citations import CiteMap, Paragraph, normalise_bates
from domain.documents.citations.margin_lines import MAX_BLANK_LINES, LineAddress, find_lines
from domain.errors import ErrorCode, Refusal
from domain.text.spans import Span

_NUMBER = r"(\d{1,9})"
_TO = r" ?(?:-|to|through) ?"
_COLUMN = r"col(?:umn)?s?\.? ?"
_LINE = r"(?:,? ?(?:lines?|lns?\.?|ll?\.?) ?| ?: ?)"
_PARAGRAPH = r"(?:¶+|paras?\.?|paragraphs?)"
_PAGE = r"(?:pp?\.?|pages?|at) ?"
_PRINTED = r"(\d{1,9}|[ivxlc]+)"

_LINES = re.compile(
    rf"(?:{_COLUMN})?{_NUMBER}{_LINE}{_NUMBER}(?:{_TO}(?:(?:{_COLUMN})?{_NUMBER}{_LINE})?{_NUMBER})?"
)
_PAGE_LINES = re.compile(
    rf"(?:{_PAGE})?{_NUMBER}{_LINE}{_NUMBER}(?:{_TO}(?:(?:{_PAGE})?{_NUMBER}{_LINE})?{_NUMBER})?"
)
_PAGE_COLUMN = rf"(?:,? ?{_COLUMN}([12])|,? ?(left|right)(?:-hand)? col(?:umn|\.)?)?"
_MARGIN_LINES = re.compile(
    rf"(?:{_PAGE})?{_NUMBER}{_PAGE_COLUMN}{_LINE}{_NUMBER}"
    rf"(?:{_TO}(?:(?:{_PAGE}{_NUMBER}|{_NUMBER}(?=:))?{_PAGE_COLUMN}{_LINE})?{_NUMBER})?"
)
# The words that name a transcript before its page, as in "Dep. Tr. at 41:17".
_TRANSCRIPT = re.compile(
    r"^(?:(?:tr|trans|transcript|depo?|deposition|hr['’]?g|trial|r\.?t)(?:[.,]+ ?| ))+(?=\S)"
)
_NOTE = re.compile(r"(?:(.+?),? )??(?:n\. ?|fn\.? ?|(?:foot)?note )(\d{1,4}|[ivxlc]+|[a-z]|[*†‡§]{1,3})")
_PARAGRAPHS = re.compile(rf"(?:{_PARAGRAPH} ?\[?|\[){_NUMBER}\]?(?:{_TO}(?:{_PARAGRAPH} ?)?\[?{_NUMBER}\]?)?")
_FILE_PAGES = re.compile(rf"(pdf|tiff|png|jpeg) {_PAGE}{_NUMBER}(?:{_TO}{_NUMBER})?")
_PRINTED_PAGES = re.compile(rf"{_PAGE}{_PRINTED}(?:{_TO}{_PRINTED})?")
_CLAIMS = re.compile(rf"(?:claims?|cls?\.) ?{_NUMBER}(?:{_TO}{_NUMBER})?")
_CHARACTERS = re.compile(rf"characters {_NUMBER}-{_NUMBER}")
_BATES_PREFIX = r"[a-z][a-z0-9 _.-]{0,40}?"
_BATES_PAGES = re.compile(rf"({_BATES_PREFIX}\d{{4,}})(?:{_TO}((?:{_BATES_PREFIX})?\d+))?")
_LEADING_AT = re.compile(r"^at (?!(?:\d+|[ivxlc]+)(?:-\w+)?$)")  # "at 7" is a page.
_UNIFY_PUNCTUATION = str.maketrans("–—‐‑−【】", "-----[]")


def resolve_cite(cite: str, cite_map: CiteMap, length: int) -> Span | None:
    """Return the span that a cite refers to, or None if the document has no such place or has several.

    `length` is the length of the document's text. Refuse a string that is not in the form of a cite.
    """
    plain = unicodedata.normalize("NFKC", cite[:200]).translate(_UNIFY_PUNCTUATION).lower()
    written = " ".join(plain.split()).strip("(). ")
    if (rest := _TRANSCRIPT.sub("", written)) != written and not _BATES_PAGES.fullmatch(written):
        written = f"p. {rest}" if rest[0].isdigit() else rest
    written = _LEADING_AT.sub("", written)
    if match := _NOTE.fullmatch(written):
        page = f"p. {match[1]}" if (match[1] or "").isdecimal() else match[1]
        notes = [note for note in cite_map.notes if (note.number or "").lower() == match[2]]
        if page:
            pages = _resolve_place(page, cite_map, length)
            notes = [note for note in notes if pages and _is_on_pages(note, pages, cite_map)]
        return Span(notes[0].start, notes[0].end) if len(notes) == 1 else None
    if (match := _MARGIN_LINES.fullmatch(written)) and (cite_map.margin_lines or match[2] or match[3]):
        return find_lines(cite_map.margin_lines, cite_map.pagination, *_line_addresses(match))
    return _resolve_place(written, cite_map, length)


def _resolve_place(written: str, cite_map: CiteMap, length: int) -> Span | None:
    """Return the span of a cite that names no footnote, and is in lower case with single spaces."""
    is_patent_form = cite_map.lines and _LINES.fullmatch(written)
    if not is_patent_form and (match := _PAGE_LINES.fullmatch(written)):
        page, last_page = (number.lstrip("0") for number in (match[1], match[3] or match[1]))
        return cite_map.pagination.span_of_lines(
            (page, int(match[2])), (last_page, int(match[4] or match[2]))
        )
    if match := _LINES.fullmatch(written):
        column, line = int(match[1]), int(match[2])
        return _span_of_lines(cite_map, (column, line), (int(match[3] or column), int(match[4] or line)))
    if match := _PARAGRAPHS.fullmatch(written):
        return _span_of_paragraphs(cite_map, int(match[1]), int(match[2] or match[1]))
    if match := _FILE_PAGES.fullmatch(written):
        first, last = int(match[2]), int(match[3] or match[2])
        pages = max([0, *(each.page for each in cite_map.marks), *(each.page for each in cite_map.pages)])
        is_there = match[1] == cite_map.content_type.lower() and 0 < first <= last <= pages
        return _span_of_pages(cite_map, first, last) if is_there else None
    if match := _PRINTED_PAGES.fullmatch(written):
        one, other = map(cite_map.pagination.positions.get, (match[1], match[2] or match[1]))
        return cite_map.pagination.span_of_pages(one, other) if one and other else None
    if written in ("abstract", "abst", "abs"):
        return Span(*cite_map.named.abstract) if cite_map.named.abstract else None
    if match := _CLAIMS.fullmatch(written):
        return _span_of_claims(cite_map, int(match[1]), int(match[2] or match[1]))
    if match := _CHARACTERS.fullmatch(written):
        first, last = int(match[1]), int(match[2])
        return Span(first - 1, last) if 0 < first <= last <= length else None
    if match := _BATES_PAGES.fullmatch(written):
        start, end = normalise_bates(match[1]), normalise_bates(match[2] or match[1])
        end = start[: -len(end)] + end if end.isdecimal() else end  # ABC-0004417-18
        return _span_of_pages(cite_map, cite_map.bates_pages.get(start), cite_map.bates_pages.get(end))
    raise Refusal(
        ErrorCode.INVALID,
        "That is not a cite. Write one such as 4:12-18, [0045], claim 3, ABC-0004417, p. 7 or PDF p. 7.",
    )


def _line_addresses(match: re.Match[str]) -> tuple[LineAddress, LineAddress]:
    """Return the first and last lines that a match of `_MARGIN_LINES` names."""
    columns = {"1": 1, "left": 1, "2": 2, "right": 2}
    first = LineAddress(str(int(match[1])), columns.get(match[2] or match[3]), int(match[4]))
    page, column = match[5] or match[6] or first.page, columns.get(match[7] or match[8], first.column)
    return first, LineAddress(str(int(page)), column, int(match[9] or first.line))


def _span_of_lines(cite_map: CiteMap, first: tuple[int, int], last: tuple[int, int]) -> Span | None:
    """Return the span from one (column, line) to another, or None if it is absent or ambiguous."""
    numbered = [((each.column, each.line), each) for each in cite_map.lines if each.column and each.line]
    cited = [(at, line) for at, line in numbered if first <= at <= last]
    if not cited or any(later < earlier for (earlier, _), (later, _) in pairwise(cited)):
        return None  # The numbers start again: the file holds several patents.
    for (column, line), wanted in ((cited[0][0], first), (cited[-1][0], last)):
        if column != wanted[0] or abs(line - wanted[1]) > MAX_BLANK_LINES:
            return None
    span = Span(cited[0][1].start, cited[-1][1].end)
    strays = (line for at, line in numbered if not first <= at <= last)
    return None if any(span.start < line.start < span.end for line in strays) else span


def _is_on_pages(note: Paragraph, pages: Span, cite_map: CiteMap) -> bool:
    """Return whether part of a footnote is on the pages whose text starts and ends where `pages` does.

    That span may also hold the footnotes of an earlier page.
    """
    pages_at = cite_map.pagination.pages_at
    ends = [page.position for at in (pages.start, pages.end - 1) for page in pages_at(at, at + 1)]
    return bool(ends) and any(
        min(ends) <= page.position <= max(ends) for page in pages_at(note.start, note.end)
    )


def _span_of_paragraphs(cite_map: CiteMap, first: int, last: int) -> Span | None:
    one, other = map(cite_map.numbered_paragraphs.get, (first, last))
    return Span(one[0], other[1]) if one and other and first <= last and one <= other else None


def _span_of_claims(cite_map: CiteMap, first: int, last: int) -> Span | None:
    claims = {claim.number: claim for claim in cite_map.named.claims}
    one, other = claims.get(str(first)), claims.get(str(last))
    return (
        Span(one.start, other.end) if one and other and first <= last and one.start <= other.start else None
    )


def _span_of_pages(cite_map: CiteMap, first: int | None, last: int | None) -> Span | None:
    if first is None or last is None:
        return None
    cited = [span for span in cite_map.pages if first <= span.page <= last]
    return Span(cited[0].start, cited[-1].end) if cited else None
