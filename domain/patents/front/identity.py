"""Decides a patent's number and publication date, by a vote among all the places that state them.

The front page states each once or twice, and so does the head of every sheet and page.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from datetime import date
from itertools import chain, islice, product
from typing import NamedTuple, TypeVar

from domain.documents.kinds import RunningHeads
from domain.patents.front.fields import Fields
from domain.patents.front.numbering import (
    FOREIGN_NUMBER,
    SPACED_NUMBER,
    TAGGED_US_NUMBER,
    UNGROUPED_US_NUMBER,
    US_NUMBER,
    PatentNumber,
)
from domain.patents.record import Fact, Field
from domain.text.dates import find_dates, format_cite_date
from domain.text.misreadings import count_edits, letters_of, with_plain_digits
from domain.text.spans import Span

# The front page and the sheets state the number in large type, which is misread less than a running head.
_LARGE_TYPE, _SMALL_TYPE = 2, 1
# What it is worth that a number and a date go together, and that the date is a day of publication.
_AGREEMENT, _RIGHT_WEEKDAY = 4, 2
_MAX_READINGS = 10

# How many characters after its label a number or a date may be found, and how far down a masthead reaches.
_MAX_LABEL_DISTANCE = 120
_MASTHEAD_LENGTH = 1500
NUMBER_CODES = ("10", "11", "15")
_BELOW_MASTHEAD_CODES = ("21", "22", "30", "54", "56", "57", "60", "64", "72")
_BODY_START = re.compile(r"To all wh|Be it kn|^.{400}", re.MULTILINE)
_LINE = re.compile(r"[^\n]+")
# What marks a line of the masthead as one that states the patent's own number or date.
_OWN_LINE = re.compile(r"\b(?:Pat\w{2,6}|PAT\w{2,6}|Reissued|dated|Spe\w{8,12})\b(?! in )")
# What comes before the number or the date of an application, or of another patent.
_OF_ANOTHER = re.compile(
    r"(?i)(?:\bser\w{0,3}\W{0,2}(?:n\w\W{0,2})?|\b(?:appl\w*|original|now pat\w*)\W{1,2}(?:n\w\W{1,2})?"
    r"|\b\w{0,2}led\W{1,2}|\brenewed |\bin [a-z ]{4,20},? |\d{4}, no\. )\Z"
)
# How many other letters a line may have beside a number that is alone, or a date beside the inventor's name.
_MAX_STRAY_LETTERS = 4
_MAX_NAME_LETTERS = 25
_MAX_SERIES_DIGITS = 6
_MAX_MISREAD_DIGITS = 2
_DESIGN = re.compile(
    r"The ornamental design (?:for|of)|new, original,? and ornamental [Dd]esign|(?:part of|tion for) Design\b"
)
# A reissue of the 1870s states the original's number and date first.
_REISSUE_NUMBER = re.compile(r"; Reissue No")
_REISSUE = re.compile(rf"\bReissued [A-Z]|{_REISSUE_NUMBER.pattern}")
_SPACES_ITS_NUMBER = re.compile(r"EUROPEAN PATENT|UK Patent|\APATENT SPECIFICATION")

Reading = TypeVar("Reading")


class Identity(NamedTuple):
    """A patent's number and publication date, and a sentence for each way in which they are in doubt."""

    number: Fact | None
    published: Fact | None
    discrepancies: list[str]


class StatedNumber(NamedTuple):
    number: PatentNumber
    weight: int
    fact: Fact


class _StatedDate(NamedTuple):
    day: date
    weight: int
    fact: Fact


def identify(front: str, fields: Fields, heads: RunningHeads) -> Identity:
    """Return the number and the date that the front page and the running heads best agree on.

    Only a document that has running heads is checked for a date that does not go with its number, since the
    others were not printed and scanned.
    """
    front, heads = with_plain_digits(front), [(page, with_plain_digits(line)) for page, line in heads]
    stated = [*_numbers_on_front(front, fields), *numbers_in_heads(heads)]
    numbers, days = _count_numbers(front, stated), Counter[date]()
    dated = [
        *_dates_on_front(front, fields),
        *_dates_in_heads(heads, max(numbers, key=numbers.__getitem__, default=None)),
    ]
    for each in dated:
        days[each.day] += each.weight

    def score(pair: tuple[PatentNumber | None, date | None]) -> float:
        number, day = pair
        votes = (_digit_votes(number, numbers) if number else 0) + (days[day] if day else 0)
        return votes + (_fit(number, day) if number and day else 0)

    number, day = max(product(_likeliest(numbers), _likeliest(days)), key=score)
    own = (each.fact for each in stated if number and each.number[:2] == number[:2])
    return Identity(
        next((fact._replace(value=str(number)) for fact in own), None),
        next((each.fact for each in dated if each.day == day), None),
        list(_disputes(numbers, days, number, day, is_printed=bool(heads))),
    )


def _digit_votes(number: PatentNumber, votes: Counter[PatentNumber]) -> float:
    """Return a number's votes, and half of those for each reading that differs from it in one digit.

    Pages seldom misread the same digit, so the true number is the one that the others are all near to.
    """
    near = (
        count
        for other, count in votes.items()
        if len(other.digits) == len(number.digits) and count_edits(other.digits, number.digits) == 1
    )
    return votes[number] + sum(near) / 2


def _likeliest(votes: Counter[Reading]) -> Sequence[Reading | None]:
    """Return the readings that have the most votes, or just None if there are none."""
    return [each for each, _ in votes.most_common(_MAX_READINGS)] if votes else (None,)


def _fit(number: PatentNumber, day: date) -> int:
    """Return how well a number and a date go together. What cannot be told counts as half."""
    goes_with = number.goes_with(day)
    agreement = _AGREEMENT // 2 if goes_with is None else _AGREEMENT * goes_with
    return agreement + _RIGHT_WEEKDAY * (number.is_published_on(day) is not False)


def _disputes(
    numbers: Counter[PatentNumber],
    days: Counter[date],
    number: PatentNumber | None,
    day: date | None,
    is_printed: bool,
) -> Iterator[str]:
    """Yield a sentence for a rival reading with half the winner's votes, or a date that does not fit."""
    if number is None:
        return
    rivals = [each for each in numbers if each != number and 2 * numbers[each] >= numbers[number]]
    if rivals := [each for each in rivals if not day or _fit(each, day) >= _fit(number, day)]:
        yield f"The pages disagree on the patent's number: it may be {number} or {rivals[0]}."
    if day is None:
        return
    others = (each for each in days if each != day and 2 * days[each] >= days[day])
    is_confirmed = min(numbers[number], days[day]) > _LARGE_TYPE
    if other := next((each for each in others if _fit(number, each) >= _fit(number, day)), None):
        readings = " or ".join(map(format_cite_date, (day, other)))
        yield f"The pages disagree on the date: it may be {readings}."
    elif is_printed and not is_confirmed and number.goes_with(day) is False:
        yield f"The number {number} does not go with the date {format_cite_date(day)}, so one may be misread."
    elif is_printed and days[day] <= _LARGE_TYPE and number.is_published_on(day) is False:
        yield f"The date {format_cite_date(day)} is not a day of the week on which the office published."


def _count_numbers(front: str, stated: Sequence[StatedNumber]) -> Counter[PatentNumber]:
    """Return the votes for each number. A running head may leave out the series and the kind code."""
    alike = defaultdict(list)
    for each in stated:
        alike[each.number[:2]].append(each)
    votes = Counter[PatentNumber]()
    for group in alike.values():
        series = _commonest([each.number.series for each in group]) or _series_in_words(
            front, group[0].number
        )
        kind = _commonest([each.number.kind for each in group])
        votes[group[0].number._replace(series=series, kind=kind)] = sum(each.weight for each in group)
    return votes


def _commonest(values: Sequence[str]) -> str:
    return max(filter(None, values), key=lambda each: (values.count(each), len(each)), default="")


def _series_in_words(front: str, number: PatentNumber) -> str:
    """Return the series of an early design or reissue, whose number is printed without one."""
    if number.country != "US" or len(number.digits) > _MAX_SERIES_DIGITS:
        return ""
    return "D" if _DESIGN.search(front) else "RE" if _REISSUE.search(front, 0, _MASTHEAD_LENGTH) else ""


def _numbers_on_front(front: str, fields: Fields) -> Iterator[StatedNumber]:
    """Yield the number in its labelled field, and the others that the masthead and the barcode state."""
    forms = [US_NUMBER, UNGROUPED_US_NUMBER, FOREIGN_NUMBER]
    if front.startswith("PATN"):
        forms = [TAGGED_US_NUMBER]
    elif _SPACES_ITS_NUMBER.search(front, 0, _MASTHEAD_LENGTH):
        forms.append(SPACED_NUMBER)
    labelled = (
        form.search(front, start, min(end, start + _MAX_LABEL_DISTANCE))
        for start, end in sorted(span for code in NUMBER_CODES for span in fields.get(code, ()))
        for form in forms
    )
    found = list(islice(filter(None, labelled), 1))
    found += filter(None, (form.match(front) for form in (UNGROUPED_US_NUMBER, FOREIGN_NUMBER)))
    for line in _masthead_lines(front, fields):
        found += (
            each
            for form in (US_NUMBER, UNGROUPED_US_NUMBER, FOREIGN_NUMBER)
            for each in form.finditer(front, *line)
            if _is_own(front, line, Span(*each.span()))
        )
    for each in {each.start("digits"): each for each in found}.values():
        number = PatentNumber.of(each)
        yield StatedNumber(number, _LARGE_TYPE, Fact(Field.NUMBER, str(number), *each.span()))


def _dates_on_front(front: str, fields: Fields) -> Iterator[_StatedDate]:
    """Yield the date in its labelled field or else, without a label, in the masthead."""
    labelled = (
        each
        for start, end in (fields.get("45") or fields.get("43") or ())[:1]
        for each in find_dates(front, start, min(end, start + _MAX_LABEL_DISTANCE))
    )
    unlabelled = (
        each
        for line in _masthead_lines(front, fields)
        for each in find_dates(front, *line)
        if _is_own(front, line, Span(*each[1:]), _MAX_NAME_LETTERS)
    )
    for day, start, end in islice(chain(labelled, unlabelled), 1):
        yield _StatedDate(day, _LARGE_TYPE, Fact(Field.PUBLICATION_DATE, day.isoformat(), start, end))


def _masthead_lines(front: str, fields: Fields) -> list[Span]:
    """Return the lines above a front page's fields or, if it has none, above its first paragraph."""
    ends = [span.start for code in _BELOW_MASTHEAD_CODES for span in fields.get(code, ())]
    body = _BODY_START.search(front, 0, _MASTHEAD_LENGTH)
    return [
        Span(*each.span())
        for each in _LINE.finditer(
            front, 0, min(body.start() if body else _MASTHEAD_LENGTH, *ends, len(front))
        )
    ]


def _is_own(text: str, line: Span, value: Span, most_letters: int = _MAX_STRAY_LETTERS) -> bool:
    """Return whether a number or a date in a masthead's line is the patent's own.

    It is if it is almost alone on the line, or beside words such as "Patented", and is not an application's.
    """
    if _OF_ANOTHER.search(text, line.start, value.start) or _REISSUE_NUMBER.search(text, value.end, line.end):
        return False
    rest = letters_of(text[line.start : value.start] + text[value.end : line.end])
    return len(rest) <= most_letters or bool(_OWN_LINE.search(text, *line))


def numbers_in_heads(heads: RunningHeads) -> Iterator[StatedNumber]:
    """Yield each number that the head of a page or a sheet states, once for each page."""
    seen = set()
    for page, line in heads:
        for found in filter(None, (form.search(line) for form in (US_NUMBER, FOREIGN_NUMBER))):
            number = PatentNumber.of(found)
            if (page, number[:2]) not in seen and not _OF_ANOTHER.search(line, 0, found.start()):
                seen.add((page, number[:2]))
                weight = _LARGE_TYPE if any(find_dates(line)) else _SMALL_TYPE
                yield StatedNumber(number, weight, Fact(Field.NUMBER, str(number), page=page))


def _dates_in_heads(heads: RunningHeads, number: PatentNumber | None) -> Iterator[_StatedDate]:
    """Yield the dates that stand beside the patent's number in a head, but for the filing date."""
    for page, line in heads:
        if number and (found := US_NUMBER.search(line)):
            is_own = count_edits(PatentNumber.of(found).digits, number.digits) <= _MAX_MISREAD_DIGITS
        else:
            is_own = bool(_OWN_LINE.search(line))
        for day, start, end in islice(find_dates(line), 1):
            is_alone = end - start == len(line) and any(
                US_NUMBER.search(it) for at, it in heads if at == page
            )
            if (is_own or is_alone) and not _OF_ANOTHER.search(line, 0, start):
                yield _StatedDate(day, _LARGE_TYPE, Fact(Field.PUBLICATION_DATE, day.isoformat(), page=page))
