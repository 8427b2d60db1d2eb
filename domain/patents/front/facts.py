"""Extracts the bibliographic facts from a patent's front page. A fact that is unclear is left out."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from domain.documents.kinds import RunningHeads
from domain.patents.front.fields import Fields, split_fields
from domain.patents.front.heading import STAMP, read_heading
from domain.patents.front.identity import identify
from domain.patents.front.parties import find_assignees, find_inventors
from domain.patents.front.repeats import check_title, choose_name, choose_title
from domain.patents.record import Fact, Field
from domain.text.dates import find_dates
from domain.text.spans import Span

_MAX_FRONT_LENGTH = 30_000
_MASTHEAD_LENGTH = 1500
_MAX_TITLE_START = 3000
# How many characters after its label a date or a bulleted inventor may be found.
_MAX_DATE_DISTANCE = 1500
_MAX_BULLET_DISTANCE = 2000
_MAX_ABSTRACT_LENGTH = 2500

_ORIGINAL_APPLICATION = re.compile(r"Appl\. ?No\.:? [\d/]+(?:, ?\d{3})*")
_APPLICATION = re.compile(r"PCT/[A-Z]{2}[\d/]+|(?:[A-Z]{2}|D)?/?\d[\d/]*(?:, ?\d{3})*(?:\.\d)?")
_RELATED = re.compile(
    r"(?i)(?:provisional application|continuation(?:[- ]in[- ]part)?|division(?:al)?|reissue|substitute)"
    r"[^\d;]{0,45}No\.? ?(?:PCT/[A-Z]{2})?[\d/]+(?:, ?\d{3})*"
)
_PARAGRAPH = re.compile(r"[^\n]+(?:\n[^\n]+)*")
_AFTER_ABSTRACT = re.compile(
    r"\d+ Claims?\b|\[0*1\]|FIG|This application|Images \(|[^a-z\n]{6,}$|.{0,60}[^.。]$"
)
# A US title is in capitals, and may have been read as several paragraphs or run into the next field.
_TITLE_IN_CAPITALS = re.compile(
    r"(?m)[^a-z\n]*[A-Z]{3}[^\n]*"
    r"(?:\n\n?(?![(\[]|.*(?:\d{5}|[/-]\d{4}|\d,\d{3}|DOCUMENTS$|PUBLICATIONS$))[^a-z\n]*[A-Z]{2}[^a-z\n]*$)*"
)
_AFTER_TITLE = re.compile(r"\s+(?:(?:[\W\d]\S{1,3}\s+)?(?:[Il1]nventor|Applicant)s?\s?:|\d+ Claims?,)")
_CAPITALS_ABOVE = re.compile(
    r"(?m)^(?:[^\sA-Z]{2,4}\s|\[redacted\]\s)?(?P<title>[A-Z][^a-z\n]{3,400})\s+[^\n]{0,25}\Z"
)
_USPTO_PAGE_HEADER = re.compile(r"United States Patent[^\n]*\d\n[^\n]+\d{4}")
_TITLE_AFTER_NUMBER = re.compile(r" - (.+?)(?: - Google Patents)?$", re.MULTILINE)


class FrontPage(NamedTuple):
    """The facts on a patent's front page, and a sentence for each that the rest of the patent disputes."""

    facts: list[Fact]
    discrepancies: list[str]


def read_front_page(text: str, heads: RunningHeads = ()) -> FrontPage:
    """Read the facts on a patent's front page, such as its number, title, inventors and dates.

    `heads` are the running heads of its first pages, which are not part of the text.
    """
    front = text[:_MAX_FRONT_LENGTH]
    fields = split_fields(front)
    number, published, discrepancies = identify(front, fields, heads)
    is_foreign = bool(number and not number.value.startswith("US"))
    found = _labelled_facts(front, fields, is_foreign)
    # Far down a US patent, what looks like the title's code is a reference numeral.
    if not any(each.field is Field.TITLE and (is_foreign or each.start < _MAX_TITLE_START) for each in found):
        found = _with_unlabelled_facts(front, fields, number, found)
    facts = filter(None, [number, *found, published])
    best = [_best_reading(each, text, heads) for each in facts]
    # Only a document that was printed and scanned has running heads, and can have been misread.
    titles = (each for each in best if each.field is Field.TITLE and heads)
    return FrontPage(
        best, [*discrepancies, *(it for title in titles for it in check_title(title, text, heads))]
    )


def _with_unlabelled_facts(
    front: str, fields: Fields, number: Fact | None, labelled: list[Fact]
) -> list[Fact]:
    """Add to the labelled facts those that are known by their position, as an early patent's all are."""
    if title := _find_unlabelled_title(front, fields, number):
        return [title, *(each for each in labelled if each.field is not Field.TITLE)]
    is_coded = any(each.field is Field.INVENTOR and each.start < _MASTHEAD_LENGTH for each in labelled)
    heading = [] if is_coded else list(read_heading(front))
    if not heading:
        return labelled
    # An early heading is surer than a line that happens to start with a label such as "Filed".
    replaced = {each.field for each in heading}
    return heading + [it for it in labelled if it.field not in replaced and it.start < _MAX_TITLE_START]


def _best_reading(fact: Fact, text: str, heads: RunningHeads) -> Fact:
    if fact.field is Field.TITLE:
        return choose_title(fact, text, heads)
    return choose_name(fact, text, heads) if fact.field is Field.INVENTOR else fact


def _labelled_facts(front: str, fields: Fields, is_foreign: bool) -> list[Fact]:
    """Return the facts in the fields that have a code or a label, but for those that are voted on."""

    def first(*codes: str) -> Sequence[Span]:
        return next((fields[code][:1] for code in codes if code in fields), [])

    def every(*codes: str) -> list[Span]:
        return [span for code in codes for span in fields.get(code, ())]

    related = every("60", "61", "62", "63", "64")
    people = every("72") if front.startswith("PATN") else first("72", "75", "76")
    if is_foreign and (more := [each for each in every("72")[1:] if each.start < _MAX_TITLE_START]):
        people = [*people, *more]  # An early European patent labels each inventor.
    owners = first("73", "71") if is_foreign else first("73")
    return [
        *(_title_fact(front, span, is_foreign) for span in first("54")),
        *(
            each
            for span in people
            for each in find_inventors(front, _extend_over_bullets(front, span), is_foreign)
        ),
        *(each for span in owners for each in find_assignees(front, span)),
        *_matching_facts(Field.APPLICATION_NUMBER, _APPLICATION, front, first("21"))[:1],
        *_date_facts(Field.FILING_DATE, front, first("22"))[:1],
        *sorted(_date_facts(Field.PRIORITY_DATE, front, every("30", "32") + related))[:1],
        *(each for span in first("57") for each in _abstract_facts(front, span)),
        *_matching_facts(Field.RELATED_APPLICATION, _RELATED, front, related),
        *_matching_facts(Field.RELATED_APPLICATION, _ORIGINAL_APPLICATION, front, every("64")),
    ]


def _extend_over_bullets(front: str, span: Span) -> Span:
    """Extend a bulleted list of inventors to its last bullet.

    On a European patent the list continues in the second column, after other fields.
    """
    last = front.rfind("•", span.start, span.start + _MAX_BULLET_DISTANCE) if front[span.start] == "•" else 0
    return Span(span.start, max(span.end, last + 60)) if last else span


def _title_fact(front: str, span: Span, is_foreign: bool = False) -> Fact:
    """Return the title that starts a span, on one line. A foreign patent's translations of it may follow."""
    found = (not is_foreign and _TITLE_IN_CAPITALS.match(front, *span)) or _PARAGRAPH.search(front, *span)
    end = found.end() if found else span.end
    end = after.start() if (after := _AFTER_TITLE.search(front, span.start, end)) else end
    return Fact(Field.TITLE, " ".join(STAMP.sub("", front[span.start : end]).split()), span.start, end)


def _matching_facts(field: Field, form: re.Pattern[str], front: str, spans: Sequence[Span]) -> list[Fact]:
    found = (each for span in spans for each in form.finditer(front, *span))
    return [Fact(field, re.sub(r",\s(?=\d)", ",", " ".join(each[0].split())), *each.span()) for each in found]


def _date_facts(field: Field, front: str, spans: Sequence[Span]) -> list[Fact]:
    found = (
        each
        for start, end in spans
        for each in find_dates(front, start, min(end, start + _MAX_DATE_DISTANCE))
    )
    return [Fact(field, day.isoformat(), start, end) for day, start, end in found]


def _abstract_facts(front: str, span: Span) -> list[Fact]:
    """Return a list of the one abstract in the field at `span`, or an empty list if there is none.

    The abstract is at most the field's first three paragraphs.
    """
    paragraphs = list(_PARAGRAPH.finditer(front, *span))
    if not paragraphs or paragraphs[0][0].upper() == "CLAIM":
        return []
    end = paragraphs[0].end()
    for paragraph in paragraphs[1:3]:
        if _AFTER_ABSTRACT.match(paragraph[0]) or paragraph.end() - span.start > _MAX_ABSTRACT_LENGTH:
            break
        end = paragraph.end()
    return [Fact(Field.ABSTRACT, " ".join(front[span.start : end].split()), span.start, end)]


def _find_unlabelled_title(front: str, fields: Fields, number: Fact | None) -> Fact | None:
    """Return the title of a web page or an XML file, or of a front page whose (54) was not read."""
    paragraphs = [Span(*each.span()) for each in _PARAGRAPH.finditer(front, 0, _MASTHEAD_LENGTH)]
    if number and (titled := _TITLE_AFTER_NUMBER.match(front, number.end, _MASTHEAD_LENGTH)):
        return Fact(Field.TITLE, titled[1], *titled.span(1))
    for first, second in pairwise(paragraphs[:2]):
        if front.startswith(("Patent No", "Pub. No"), second.start):
            return _title_fact(front, first)
        if _USPTO_PAGE_HEADER.fullmatch(front, *first):
            return _title_fact(front, second)
    people = min((span.start for code in ("71", "72") for span in fields.get(code, ())), default=0)
    above = _CAPITALS_ABOVE.search(front, 0, people) if people < _MASTHEAD_LENGTH else None
    return _title_fact(front, Span(*above.span("title"))) if above else None
