"""Extracts the names of inventors and assignees from front-page fields that also give their addresses."""

import re
from collections.abc import Iterator

from domain.patents.record import Fact, Field
from domain.text.misreadings import unaccented
from domain.text.spans import Span

_COMPANY_ENDING = (
    r"(?i:Inc|Incorporated|Ltd|Limited|LLC|L\.L\.C|L\.?P|Co|Corp|N\.V|S\.A|GmbH|PLC|Jr|Sr|I{2,3})\b\.?"
)
_FIRST_IN_LIST = re.compile(
    rf"(?:\A|;|\n\n(?<=\)\n\n)|(?<=\([A-Z]{{2}}\))[,:](?= [A-Z]))\s*"
    rf"(?:and\s+|\[redacted\]\s+)?(?P<name>[^,;()\[\s][^,;()\[]*(?:,\s*{_COMPANY_ENDING})*)"
)
_MAX_NAME_LENGTH = 120
_NOT_A_NAME = re.compile(r"(?:all|both|late) of\b|by |.*\d{3}|c/o|.*:")
_STRAY_DIGIT = re.compile(r" \d\b")
# The first pattern that finds anyone is used. Where one has two groups, the family name is printed first.
_INVENTOR_PATTERNS = (
    re.compile(r"NAM  (?P<family>[^;\n]+); (?P<name>[^\n]+)"),
    re.compile(r"(?:\A|(?<=\), ))(?P<family>[^\s;,()]+(?: [a-zA-Z]+)?); (?P<name>[^;,()]+?) \("),
    re.compile(
        r"(?:\A|•|(?<=\)\.))\s*(?P<family>(?:Ma?c)?[A-ZÀ-Þ][A-ZÀ-Þ' -]+), "
        r"(?P<name>[A-Z][a-zà-ÿ][\w.-]*(?:(?: [A-Z][\w.-]*){1,2}(?=;| \[))?)"
    ),
    re.compile(r"\((?P<name>[A-Z]{3,} [A-Z][a-z]+)\)"),
    re.compile(r"(?:\A|(?<=[\u4e00-\u9fff] ))(?P<name>[\u4e00-\u9fff]{2,4})(?= |\Z)"),
)
# Outside the US the family name is first even if it is not in capitals: "van der Berg, Sven Erik".
_FAMILY_NAME_FIRST = re.compile(
    r"(?:\A|•|(?<=, [A-Z]{2});)\s*(?P<family>[^\W\d](?:[^\W\d]|[' -]){1,30}), "
    r"(?P<name>[A-Z][a-z][\w-]*(?: [A-Z]\.)*)"
)
_ASSIGNEE_PATTERNS = (
    re.compile(r"NAM  (?P<name>[^\n]+)"),
    re.compile(r"(?:\A|(?<=\)\.))\s*(?P<name>[A-Z\d][^;\[()a-z]*?)\s\[[A-Z]{2}/[A-Z]{2}\]"),
    re.compile(r"\A(?P<name>[^\s(（]*?(?:公司|会社|大学))"),
    re.compile(
        r"\A(?P<name>[^,;(\n]+? (?:Corporation|Company|GmbH|AG|Ltd\.|Inc\.|B\.V\.|S\.A\.))"
        r"(?= (?!Limited|Ltd|of)\w)"
    ),
)
_EARLY_ASSIGNEE = re.compile(
    r"(?i)\bas\w{3,4}ors?\b[^.]{0,60}?\sto\s+(?:the firm (?:of )?)?"
    rf"(?P<name>[^,]+(?:, {_COMPANY_ENDING})*)"
)
_PARTICLE = r"(?:van|von|de|der|den|del|di|da|du|la|le|ten)\s"
_EARLY_INVENTOR = re.compile(
    r"(?:\A|\b(?i:and)\s+|(?<=, ))(?!OF |AND )"
    rf"(?P<name>[A-Z][\w.'-]*(?:\s+(?:{_PARTICLE})*(?!AND |OF )[A-Z][\w.'-]*){{1,4}}?(?:, [JS][Rr]\.)?)"
    r"(?=,|\.? OF |\s+(?i:and)\s)"
)
_MIDDLE_INITIAL = re.compile(r"\w+\s+[A-Z]\.\s+\w\w")
_PLACE_WORD = re.compile(
    r"(?i)\b(?:county|township|borough|parish|district|near|new|north|south|east|west|greater)\b|\.$"
)
_MORE_NAMES = re.compile(r"(?:(?! OF ).)* AND ")
_TOWN_THEN_MORE = re.compile(r"(?s), (?:OF |[A-Z][a-z][\w -]+,.*\band [A-Z])")
# From 1969 to 1971 no comma parts a name from its town, so the name ends at the word after any initial.
_NAME_BEFORE_TOWN = re.compile(
    rf"(?:\A|;)\s*(?P<name>(?:[A-Z]\. )?[A-Z][\w-]+(?: [A-Z]\.)* (?:{_PARTICLE})*[A-Z][\w'-]+(?:, [JS]r\.)?)"
)


def find_inventors(text: str, span: Span, is_foreign: bool = False) -> list[Fact]:
    if (
        re.search(r"Inventors?\s+\Z", text[max(span.start - 15, 0) : span.start])
        and "[72]" in text[: span.start]
    ):
        return _names_by_first_pattern(Field.INVENTOR, text, span, (_NAME_BEFORE_TOWN,))
    # A bulleted list may have some family names in capitals and some not.
    forms = (_FAMILY_NAME_FIRST,) if text.startswith("•", span.start) else _INVENTOR_PATTERNS
    found = _names_by_first_pattern(Field.INVENTOR, text, span, forms + (_FAMILY_NAME_FIRST,) * is_foreign)
    return [each._replace(value=_STRAY_DIGIT.sub("", each.value)) for each in found]


def find_assignees(text: str, span: Span) -> list[Fact]:
    return _names_by_first_pattern(Field.ASSIGNEE, text, span, _ASSIGNEE_PATTERNS)


def find_early_parties(text: str, span: Span) -> list[Fact]:
    """Return the inventors and the assignee in the heading of a patent from before 1970.

    An example: "Percy L. Spencer, West Newton, Mass., assignor to Raytheon Company, Newton, Mass."
    """
    owner = _EARLY_ASSIGNEE.search(unaccented(text[span.start : span.end]))
    people = Span(span.start, span.start + owner.start()) if owner else span
    inventors: list[Fact] = []
    for each in _matching_names(Field.INVENTOR, text, people, _EARLY_INVENTOR):
        between = text[inventors[-1].end if inventors else people.start : each.start]
        if not between.endswith(", ") or _is_name_after_comma(
            each.value, between, text[each.end : people.end]
        ):
            inventors.append(each)
    return [*inventors, *_matching_names(Field.ASSIGNEE, text, span, _EARLY_ASSIGNEE)]


def _is_name_after_comma(words: str, since_last_name: str, rest: str) -> bool:
    """Return whether the words after a comma are another inventor's name, and not a town's or a state's."""
    if _MIDDLE_INITIAL.match(words):
        return True
    if _PLACE_WORD.search(words):
        return False
    # In capitals, "OF" comes before each town. Otherwise a town follows each name directly.
    if since_last_name == ", ":
        return words.isupper() and bool(_MORE_NAMES.match(rest))
    return bool(_TOWN_THEN_MORE.match(rest)) and not any(map(str.isdigit, since_last_name))


def _names_by_first_pattern(
    field: Field, text: str, span: Span, forms: tuple[re.Pattern[str], ...]
) -> list[Fact]:
    """Return the names in a field, using the first pattern in `forms` that finds any.

    If none does, read the field as a list, and take the name that starts each item.
    """
    found = (list(_matching_names(field, text, span, form)) for form in (*forms, _FIRST_IN_LIST))
    return next(filter(None, found), [])


def _matching_names(field: Field, text: str, span: Span, form: re.Pattern[str]) -> Iterator[Fact]:
    field_text = text[span.start : span.end]
    for found in form.finditer(unaccented(field_text)):
        family = field_text[slice(*found.span("family"))] if "family" in form.groupindex else ""
        name = " ".join(f"{field_text[slice(*found.span('name'))]} {family}".split())
        if len(name) < _MAX_NAME_LENGTH and not _NOT_A_NAME.match(name):
            start = span.start + found.start("family" if family else "name")
            yield Fact(field, name, start, span.start + found.start("name") + len(found["name"].rstrip()))
