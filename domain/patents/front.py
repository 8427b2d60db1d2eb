"""Reads the facts off a front page. What is not plainly there is left out."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from domain.patents import parties
from domain.patents.fields import fields_of
from domain.patents.record import Fact, Field
from domain.text.dates import dates_in
from domain.text.spans import Span

LONGEST_FRONT = 30_000
_MASTHEAD = 1500

_KIND = r"(?: ?(?P<kind>[ABCEPSU][\dl]?)\b)?"
_US = (
    r"(?P<digits>\d{1,2}[,.] ?\d{3}[,.] ?\d{3}|(?:Des\.|D|Re\.|RE|PP|Plant) ?\d{1,3}(?:, ?\d{3}){1,2}"
    r"|20\d\d/?\d{7})"
)
_BARE_NUMBER = re.compile(rf"(?:US ?)?(?<![\d,/]){_US}(?![\d,]\d){_KIND}")
_ANY_OFFICE = re.compile(
    r"\b(?P<country>US|EP|WO|CN|JP|KR|DE|GB|FR|CA|AU|TW|IN|ES|CH) ?"
    rf"(?P<digits>(?:D|RE|PP)?\d(?:[ ,/-]?\d){{5,12}})(?!\d){_KIND}"
)
_TAGGED_NUMBER = re.compile(r"(?P<digits>(?:D|RE)?\d{6,8})\d\b")
_OFFICE = re.compile(
    r"(?im)^\W{0,2}(?:\d\d\W )?united states (?:design |plant )?patent\b(?! and trademark| no)"
)
# Until about 1930: beside the words "Letters Patent", or alone on a line.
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


def read_front(text: str, heads: Sequence[tuple[int, str]] = ()) -> list[Fact]:
    """`heads` are the lines at the top of its first pages, which are no part of the text."""
    front = text[:LONGEST_FRONT]
    fields = fields_of(front)

    def first(*codes: str) -> list[Span]:
        return next((fields[code][:1] for code in codes if code in fields), [])

    def every(*codes: str) -> list[Span]:
        return [span for code in codes for span in fields.get(code, ())]

    number = _number(front, every("10", "11"))
    is_foreign = number and not number.value.startswith("US")
    related = every("60", "61", "62", "63", "64")
    people = every("72") if front.startswith("PATN") else first("72", "75", "76")
    owners = first("73", "71") if is_foreign else first("73")
    found = [
        *([number] if number else []),
        *(_line(Field.TITLE, front, span) for span in first("54")),
        *(each for span in people for each in parties.inventors(front, _with_bullets(front, span))),
        *(each for span in owners for each in parties.companies(front, span)),
        *_matched(Field.APPLICATION_NUMBER, _APPLICATION, front, first("21"))[:1],
        *_dated(Field.FILING_DATE, front, first("22"))[:1],
        *sorted(_dated(Field.PRIORITY_DATE, front, every("30", "32") + related))[:1],
        *_dated(Field.PUBLICATION_DATE, front, first("45", "43"))[:1],
        *(each for span in first("57") for each in _abstract(front, span)),
        *_matched(Field.RELATED_APPLICATION, _RELATED, front, related),
        *_matched(Field.RELATED_APPLICATION, _ORIGINAL_APPLICATION, front, every("64")),
    ]
    have = {each.field for each in found}
    return found + [each for each in _unlabelled(front, number, heads) if each.field not in have]


def has_masthead(text: str) -> bool:
    """Whether it opens as a patent does, and does not merely speak of one."""
    opening = text[:_MASTHEAD]
    fields = fields_of(opening)
    is_numbered = _number(opening, [*fields.get("10", ()), *fields.get("11", ())]) is not None
    return bool(_OFFICE.search(opening)) or (is_numbered and bool({"21", "22", "54", "72"} & fields.keys()))


def _number(front: str, spans: Sequence[Span]) -> Fact | None:
    forms = (_TAGGED_NUMBER,) if front.startswith("PATN") else (_ANY_OFFICE, _BARE_NUMBER)
    found = [form.search(front, start, min(end, start + 80)) for start, end in spans for form in forms]
    if office := _OFFICE.search(front, 0, _MASTHEAD):
        found.append(_BARE_NUMBER.search(front, office.end(), office.end() + 80))
        found.append(_EARLIEST_NUMBER.search(front, 0, _MASTHEAD))
    if (best := next(filter(None, [*found, _ANY_OFFICE.match(front)]), None)) is None:
        return None
    parts = best.groupdict()
    digits = re.sub(r"\W", "", parts["digits"].upper().replace("DES", "D").replace("PLANT", "PP"))
    country, kind = parts.get("country") or "US", (parts.get("kind") or "").replace("l", "1")
    digits = re.sub(r"(?<![1-9\d])0+", "", digits) if country == "US" else digits
    return Fact(Field.NUMBER, country + digits + kind, *best.span())


def _with_bullets(front: str, span: Span) -> Span:
    """A European list of inventors runs on in the second column, after other fields."""
    last = front.rfind("•", span.start, span.start + 2000) if front[span.start] == "•" else 0
    return Span(span.start, max(span.end, last + 60)) if last else span


def _line(field: Field, front: str, span: Span) -> Fact:
    end = found.end() if (found := _PARAGRAPH.search(front, *span)) else span.end
    return Fact(field, " ".join(front[span.start : end].split()), span.start, end)


def _matched(field: Field, form: re.Pattern[str], front: str, spans: Sequence[Span]) -> list[Fact]:
    found = (each for span in spans for each in form.finditer(front, *span))
    return [Fact(field, re.sub(r",\s(?=\d)", ",", " ".join(each[0].split())), *each.span()) for each in found]


def _dated(field: Field, front: str, spans: Sequence[Span]) -> list[Fact]:
    found = (each for start, end in spans for each in dates_in(front, start, min(end, start + 1500)))
    return [Fact(field, day.isoformat(), start, end) for day, start, end in found]


def _abstract(front: str, span: Span) -> list[Fact]:
    paragraphs = list(_PARAGRAPH.finditer(front, *span))
    if not paragraphs or paragraphs[0][0].upper() == "CLAIM":
        return []
    end = paragraphs[0].end()
    for paragraph in paragraphs[1:3]:
        if _AFTER_ABSTRACT.match(paragraph[0]) or paragraph.end() - span.start > 2500:
            break
        end = paragraph.end()
    return [Fact(Field.ABSTRACT, " ".join(front[span.start : end].split()), span.start, end)]


def _unlabelled(front: str, number: Fact | None, heads: Sequence[tuple[int, str]]) -> Iterator[Fact]:
    """An early patent, a web page or the XML sets some facts out by their place alone."""
    if number is None:
        return
    paragraphs = [Span(*each.span()) for each in _PARAGRAPH.finditer(front, 0, _MASTHEAD)]
    own = next((at for at, each in enumerate(paragraphs) if each.end >= number.end), len(paragraphs))
    if titled := re.match(r" - (.+?)(?: - Google Patents)?$", front[number.end : _MASTHEAD], re.MULTILINE):
        yield Fact(Field.TITLE, titled[1], number.end + titled.start(1), number.end + titled.end(1))
    elif own == 1 and front[paragraphs[0].end + 2 :].startswith(("Patent No", "Pub. No")):
        yield _line(Field.TITLE, front, paragraphs[0])
    elif pair := _inventors_and_title(front, paragraphs[:6]):
        yield from (*parties.in_early_heading(front, pair[0]), _line(Field.TITLE, front, pair[1]))
    elif _OFFICE.search(front, 0, number.start) and own + 1 < len(paragraphs):
        if paragraphs[own].end - paragraphs[own].start > 200:
            return
        if (title := _line(Field.TITLE, front, paragraphs[own + 1])).end - title.start < 300:
            yield title
        yield from _under_early_title(front, paragraphs[own + 2 : own + 5])
    granted = _dated(Field.PUBLICATION_DATE, front, paragraphs[own : own + 1]) or _in_head(number, heads)
    yield from granted[:1]


def _inventors_and_title(front: str, paragraphs: Sequence[Span]) -> tuple[Span, Span] | None:
    return next((pair for pair in pairwise(paragraphs) if _EARLIEST_INVENTORS.match(front, *pair[0])), None)


def _under_early_title(front: str, paragraphs: Sequence[Span]) -> Iterator[Fact]:
    for start, end in paragraphs[1:]:
        if filed := _EARLY_FILING.match(front, start, end):
            yield from parties.in_early_heading(front, paragraphs[0])
            yield from _dated(Field.FILING_DATE, front, [Span(filed.end(), end)])[:1]
            if serial := _EARLY_SERIAL.search(front, start, end):
                yield Fact(Field.APPLICATION_NUMBER, serial[1], *serial.span(1))
            return


def _in_head(number: Fact, heads: Sequence[tuple[int, str]]) -> list[Fact]:
    """The date of the grant stands at the top of each sheet, on a line with the number."""
    digits = re.sub(r"\D", "", number.value)
    return [
        Fact(Field.PUBLICATION_DATE, day.isoformat(), page=page)
        for page, line in heads
        if line.startswith("Patented") or digits in re.sub(r"\D", "", line)
        for day, *_ in dates_in(line)
    ]
