"""Extracts the bibliographic facts from a patent's front page. A fact that is unclear is left out."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from domain.patents.fields import split_fields
from domain.patents.parties import find_assignees, find_early_parties, find_inventors
from domain.patents.record import Fact, Field
from domain.text.dates import find_dates
from domain.text.spans import Span

_MAX_FRONT_LENGTH = 30_000
_MASTHEAD_LENGTH = 1500
# How many characters after its label a patent number, a date or a bulleted inventor may be found.
_MAX_NUMBER_DISTANCE = 80
_MAX_DATE_DISTANCE = 1500
_MAX_BULLET_DISTANCE = 2000
_MAX_ABSTRACT_LENGTH = 2500
_MAX_EARLY_HEADING_LENGTH = 200
_MAX_EARLY_TITLE_LENGTH = 300

_KIND_CODE = r"(?: ?(?P<kind>[ABCEPSU][\dl]?)\b)?"
_US_NUMBER = (
    r"(?P<digits>\d{1,2}[,.] ?\d{3}[,.] ?\d{3}|(?:Des\.|D|Re\.|RE|PP|Plant) ?\d{1,3}(?:, ?\d{3}){1,2}"
    r"|20\d\d/?\d{7})"
)
_BARE_NUMBER = re.compile(rf"(?:US ?)?(?<![\d,/]){_US_NUMBER}(?![\d,]\d){_KIND_CODE}")
_NUMBER_WITH_COUNTRY = re.compile(
    r"\b(?P<country>US|EP|WO|CN|JP|KR|DE|GB|FR|CA|AU|TW|IN|ES|CH) ?"
    rf"(?P<digits>(?:D|RE|PP)?\d(?:[ ,/-]?\d){{5,12}})(?!\d){_KIND_CODE}"
)
_TAGGED_NUMBER = re.compile(r"(?P<digits>(?:D|RE)?\d{6,8})\d\b")
_US_MASTHEAD = re.compile(
    r"(?im)^\W{0,2}(?:\d\d\W )?united states (?:design |plant )?patent\b(?! and trademark| no)"
)
# Until about 1930, the number follows the words "Letters Patent", or is alone on a line.
_EARLIEST_NUMBER = re.compile(
    r"(?m)(?:^|(?<=Letters Patent No\. ))(?:No\. )?(?P<digits>\d{1,3}(?:,\d{3}){1,2})"
    r"(?=\.?$|\.\s+Specification|, dated)"
)
_EARLIEST_INVENTORS = re.compile(r"[A-Z][^a-z\n]+, OF [^a-z\n]+$", re.MULTILINE)
_ORIGINAL_APPLICATION = re.compile(r"Appl\. ?No\.:? [\d/]+(?:, ?\d{3})*")
_APPLICATION = re.compile(r"PCT/[A-Z]{2}[\d/]+|(?:[A-Z]{2}|D)?/?\d[\d/]*(?:, ?\d{3})*(?:\.\d)?")
_EARLY_FILING = re.compile(r"(?:Application(?: filed)?|Filed) (?=[A-Z][a-z]+\.? \d)")
_EARLY_SERIAL = re.compile(r"Ser(?:ial|\.) No\. (\d[\d,]*\d)")
_RELATED = re.compile(
    r"(?i)(?:provisional application|continuation(?:[- ]in[- ]part)?|division(?:al)?|reissue|substitute)"
    r"[^\d;]{0,45}No\.? ?(?:PCT/[A-Z]{2})?[\d/]+(?:, ?\d{3})*"
)
_PARAGRAPH = re.compile(r"[^\n]+(?:\n[^\n]+)*")
_AFTER_ABSTRACT = re.compile(
    r"\d+ Claims?\b|\[0*1\]|FIG|This application|Images \(|[^a-z\n]{6,}$|.{0,60}[^.。]$"
)


def read_front_page(text: str, heads: Sequence[tuple[int, str]] = ()) -> list[Fact]:
    """Return the facts on a patent's front page, such as its number, title, inventors and dates.

    `heads` are the running heads of its first pages, which are not part of the text.
    """
    front = text[:_MAX_FRONT_LENGTH]
    fields = split_fields(front)

    def first(*codes: str) -> list[Span]:
        return next((fields[code][:1] for code in codes if code in fields), [])

    def every(*codes: str) -> list[Span]:
        return [span for code in codes for span in fields.get(code, ())]

    number = _patent_number(front, every("10", "11"))
    is_foreign = number and not number.value.startswith("US")
    related = every("60", "61", "62", "63", "64")
    people = every("72") if front.startswith("PATN") else first("72", "75", "76")
    owners = first("73", "71") if is_foreign else first("73")
    found = [
        *([number] if number else []),
        *(_first_paragraph_fact(Field.TITLE, front, span) for span in first("54")),
        *(each for span in people for each in find_inventors(front, _extend_over_bullets(front, span))),
        *(each for span in owners for each in find_assignees(front, span)),
        *_matching_facts(Field.APPLICATION_NUMBER, _APPLICATION, front, first("21"))[:1],
        *_date_facts(Field.FILING_DATE, front, first("22"))[:1],
        *sorted(_date_facts(Field.PRIORITY_DATE, front, every("30", "32") + related))[:1],
        *_date_facts(Field.PUBLICATION_DATE, front, first("45", "43"))[:1],
        *(each for span in first("57") for each in _abstract_facts(front, span)),
        *_matching_facts(Field.RELATED_APPLICATION, _RELATED, front, related),
        *_matching_facts(Field.RELATED_APPLICATION, _ORIGINAL_APPLICATION, front, every("64")),
    ]
    have = {each.field for each in found}
    return found + [each for each in _unlabelled_facts(front, number, heads) if each.field not in have]


def has_masthead(text: str) -> bool:
    """Return whether the text opens like a patent's front page, and does not merely mention a patent.

    It must have the heading "United States Patent", or else a patent number and another front-page field.
    """
    opening = text[:_MASTHEAD_LENGTH]
    fields = split_fields(opening)
    is_numbered = _patent_number(opening, [*fields.get("10", ()), *fields.get("11", ())]) is not None
    return bool(_US_MASTHEAD.search(opening)) or (
        is_numbered and bool({"21", "22", "54", "72"} & fields.keys())
    )


def _patent_number(front: str, spans: Sequence[Span]) -> Fact | None:
    """Return the patent's number in normal form, such as US5333261A, or None if it is not found.

    `spans` are the fields that may hold it. If they do not, it is looked for at the top of the page.
    """
    forms = (_TAGGED_NUMBER,) if front.startswith("PATN") else (_NUMBER_WITH_COUNTRY, _BARE_NUMBER)
    found = [
        form.search(front, start, min(end, start + _MAX_NUMBER_DISTANCE))
        for start, end in spans
        for form in forms
    ]
    if office := _US_MASTHEAD.search(front, 0, _MASTHEAD_LENGTH):
        found.append(_BARE_NUMBER.search(front, office.end(), office.end() + _MAX_NUMBER_DISTANCE))
        found.append(_EARLIEST_NUMBER.search(front, 0, _MASTHEAD_LENGTH))
    if (best := next(filter(None, [*found, _NUMBER_WITH_COUNTRY.match(front)]), None)) is None:
        return None
    parts = best.groupdict()
    digits = re.sub(r"\W", "", parts["digits"].upper().replace("DES", "D").replace("PLANT", "PP"))
    country, kind = parts.get("country") or "US", (parts.get("kind") or "").replace("l", "1")
    digits = re.sub(r"(?<![1-9\d])0+", "", digits) if country == "US" else digits
    return Fact(Field.NUMBER, country + digits + kind, *best.span())


def _extend_over_bullets(front: str, span: Span) -> Span:
    """Extend a bulleted list of inventors to its last bullet.

    On a European patent the list continues in the second column, after other fields.
    """
    last = front.rfind("•", span.start, span.start + _MAX_BULLET_DISTANCE) if front[span.start] == "•" else 0
    return Span(span.start, max(span.end, last + 60)) if last else span


def _first_paragraph_fact(field: Field, front: str, span: Span) -> Fact:
    """Return the first paragraph of a span as a fact, on one line."""
    end = found.end() if (found := _PARAGRAPH.search(front, *span)) else span.end
    return Fact(field, " ".join(front[span.start : end].split()), span.start, end)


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


def _unlabelled_facts(front: str, number: Fact | None, heads: Sequence[tuple[int, str]]) -> Iterator[Fact]:
    """Yield the front-page facts that have no code or label, and are recognised by their position.

    Early patents, web pages and XML give facts such as the title in this way.
    """
    if number is None:
        return
    paragraphs = [Span(*each.span()) for each in _PARAGRAPH.finditer(front, 0, _MASTHEAD_LENGTH)]
    own = next((at for at, each in enumerate(paragraphs) if each.end >= number.end), len(paragraphs))
    if titled := re.match(
        r" - (.+?)(?: - Google Patents)?$", front[number.end : _MASTHEAD_LENGTH], re.MULTILINE
    ):
        yield Fact(Field.TITLE, titled[1], number.end + titled.start(1), number.end + titled.end(1))
    elif own == 1 and front[paragraphs[0].end + 2 :].startswith(("Patent No", "Pub. No")):
        yield _first_paragraph_fact(Field.TITLE, front, paragraphs[0])
    elif pair := _inventors_and_title(front, paragraphs[:6]):
        yield from (*find_early_parties(front, pair[0]), _first_paragraph_fact(Field.TITLE, front, pair[1]))
    elif _US_MASTHEAD.search(front, 0, number.start) and own + 1 < len(paragraphs):
        if paragraphs[own].end - paragraphs[own].start > _MAX_EARLY_HEADING_LENGTH:
            return
        title = _first_paragraph_fact(Field.TITLE, front, paragraphs[own + 1])
        if title.end - title.start < _MAX_EARLY_TITLE_LENGTH:
            yield title
        yield from _facts_under_early_title(front, paragraphs[own + 2 : own + 5])
    granted = _date_facts(Field.PUBLICATION_DATE, front, paragraphs[own : own + 1]) or _grant_dates_in_heads(
        number, heads
    )
    yield from granted[:1]


def _inventors_and_title(front: str, paragraphs: Sequence[Span]) -> tuple[Span, Span] | None:
    """Return the paragraph that names the inventors of a very early patent, and the title that follows it."""
    return next((pair for pair in pairwise(paragraphs) if _EARLIEST_INVENTORS.match(front, *pair[0])), None)


def _facts_under_early_title(front: str, paragraphs: Sequence[Span]) -> Iterator[Fact]:
    """Yield the parties, filing date and serial number that an early patent prints under its title."""
    for start, end in paragraphs[1:]:
        if filed := _EARLY_FILING.match(front, start, end):
            yield from find_early_parties(front, paragraphs[0])
            yield from _date_facts(Field.FILING_DATE, front, [Span(filed.end(), end)])[:1]
            if serial := _EARLY_SERIAL.search(front, start, end):
                yield Fact(Field.APPLICATION_NUMBER, serial[1], *serial.span(1))
            return


def _grant_dates_in_heads(number: Fact, heads: Sequence[tuple[int, str]]) -> list[Fact]:
    """Return the dates in the page headers that contain the patent's number or start with "Patented"."""
    digits = re.sub(r"\D", "", number.value)
    return [
        Fact(Field.PUBLICATION_DATE, day.isoformat(), page=page)
        for page, line in heads
        if line.startswith("Patented") or digits in re.sub(r"\D", "", line)
        for day, *_ in find_dates(line)
    ]
