"""Picks the names of people and companies out from among their addresses."""

import re
from collections.abc import Iterator

from domain.patents.record import Fact, Field
from domain.text.spans import Span

_COMPANY_ENDING = (
    r"(?i:Inc|Incorporated|Ltd|Limited|LLC|L\.L\.C|L\.?P|Co|Corp|N\.V|S\.A|GmbH|PLC|Jr|Sr|I{2,3})\b\.?"
)
_FIRST_IN_LIST = re.compile(
    rf"(?:\A|;|\n\n(?<=\)\n\n))\s*(?:and\s+)?(?P<name>[^,;()\[\s][^,;()\[]*(?:,\s*{_COMPANY_ENDING})*)"
)
_PLACE_ONLY = re.compile(r"(?:all|both) of\b|.*\d{3}|c/o")
# The first that finds anyone is used. Where there are two groups, the family name comes first.
_PEOPLE = (
    re.compile(r"NAM  (?P<family>[^;\n]+); (?P<name>[^\n]+)"),
    re.compile(r"(?:\A|(?<=\), ))(?P<family>[^\s;,()]+(?: [a-zA-Z]+)?); (?P<name>[^;,()]+?) \("),
    re.compile(
        r"(?:\A|•|(?<=\)\.))\s*(?P<family>(?:Ma?c)?[A-ZÀ-Þ][A-ZÀ-Þ' -]+), "
        r"(?P<name>[A-Z][a-zà-ÿ][\w.-]*(?:(?: [A-Z][\w.-]*){1,2}(?=;| \[))?)"
    ),
    re.compile(r"\((?P<name>[A-Z]{3,} [A-Z][a-z]+)\)"),
    re.compile(r"(?:\A|(?<=[\u4e00-\u9fff] ))(?P<name>[\u4e00-\u9fff]{2,4})(?= |\Z)"),
)
_COMPANIES = (
    re.compile(r"NAM  (?P<name>[^\n]+)"),
    re.compile(r"(?:\A|(?<=\)\.))\s*(?P<name>[A-Z\d][^;\[()a-z]*?)\s\[[A-Z]{2}/[A-Z]{2}\]"),
    re.compile(r"\A(?P<name>[^\s(（]*?(?:公司|会社|大学))"),
    re.compile(
        r"\A(?P<name>[^,;(\n]+? (?:Corporation|Company|GmbH|AG|Ltd\.|Inc\.|B\.V\.|S\.A\.))"
        r"(?= (?!Limited|Ltd|of)\w)"
    ),
)
_EARLY_ASSIGNEE = re.compile(rf"(?i)assignors?,?(?: by [^,]+,)? to (?P<name>[^,]+(?:, {_COMPANY_ENDING})*)")
_EARLY_INVENTOR = re.compile(
    r"(?:\A|\b(?i:and) )(?P<name>(?!OF )[A-Z][\w.'-]*(?: (?!AND )[A-Z][\w.'-]*){1,3})(?=,| (?i:and) )"
)


def inventors(text: str, span: Span) -> list[Fact]:
    return _first_of(Field.INVENTOR, text, span, _PEOPLE)


def companies(text: str, span: Span) -> list[Fact]:
    return _first_of(Field.ASSIGNEE, text, span, _COMPANIES)


def in_early_heading(text: str, span: Span) -> list[Fact]:
    """Until 1970: "Percy L. Spencer, West Newton, Mass., assignor to Raytheon Company, Newton, Mass."."""
    owner = _EARLY_ASSIGNEE.search(text[span.start : span.end])
    people = Span(span.start, span.start + owner.start()) if owner else span
    return [
        *_named(Field.INVENTOR, text, people, _EARLY_INVENTOR),
        *_named(Field.ASSIGNEE, text, span, _EARLY_ASSIGNEE),
    ]


def _first_of(field: Field, text: str, span: Span, forms: tuple[re.Pattern[str], ...]) -> list[Fact]:
    found = (list(_named(field, text, span, form)) for form in (*forms, _FIRST_IN_LIST))
    return next(filter(None, found), [])


def _named(field: Field, text: str, span: Span, form: re.Pattern[str]) -> Iterator[Fact]:
    for found in form.finditer(text[span.start : span.end]):
        family = found.groupdict().get("family")
        name = " ".join(f"{found['name']} {family or ''}".split())
        if len(name) < 120 and not _PLACE_ONLY.match(name):
            start = span.start + found.start("family" if family else "name")
            yield Fact(field, name, start, span.start + found.start("name") + len(found["name"].rstrip()))
