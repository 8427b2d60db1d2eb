"""The facts on a patent's front page."""

import re
from datetime import date
from enum import StrEnum
from typing import NamedTuple

from domain.errors import ErrorCode, Refusal
from domain.text.normalisation import normalise

_NUMBER = re.compile(r"([A-Z]{2})((?:D|RE|PP|H|S)?\d{1,13})([A-Z]\d?)?")
_NO_NAME = re.compile(r"[JS][Rr]\.?|I{2,3}|IV|M\.?D\.?|Ph\.?D\.?|(?:\w\.-?)*|[A-Z]")
_PARTICLES = frozenset(
    ("van", "von", "de", "der", "den", "del", "della", "di", "da", "du", "la", "le", "ten")
)
_LONGEST = 10_000
_MOST_VALUES = 200


class Field(StrEnum):
    NUMBER = "NUMBER"
    TITLE = "TITLE"
    INVENTOR = "INVENTOR"
    ASSIGNEE = "ASSIGNEE"
    APPLICATION_NUMBER = "APPLICATION_NUMBER"
    FILING_DATE = "FILING_DATE"
    PRIORITY_DATE = "PRIORITY_DATE"
    PUBLICATION_DATE = "PUBLICATION_DATE"
    ABSTRACT = "ABSTRACT"
    RELATED_APPLICATION = "RELATED_APPLICATION"

    @property
    def is_date(self) -> bool:
        return self.endswith("_DATE")

    @property
    def repeats(self) -> bool:
        return self in (Field.INVENTOR, Field.ASSIGNEE, Field.RELATED_APPLICATION)


class Fact(NamedTuple):
    """`value` is in normal form. It was read from `text[start:end]`, or else from the head of a `page`."""

    field: Field
    value: str
    start: int = 0
    end: int = 0
    page: int | None = None


def kind_code_of(number: str) -> str | None:
    return found[3] if (found := _NUMBER.fullmatch(number)) else None


def short_name_of(number: str | None, inventor: str | None) -> str | None:
    """As briefs name a patent: Guttag '261."""
    ending = f"'{found[2][-3:]}" if (found := _NUMBER.fullmatch(number or "")) else None
    family = _family_name(inventor or "")
    return f"{family} {ending}" if family and ending else number


def _family_name(inventor: str) -> str | None:
    words = [each for each in re.split(r"[\s,]+", inventor) if not _NO_NAME.fullmatch(each)]
    # Where one name is in capitals, that is the family's, wherever it stands.
    capitals = [at for at, each in enumerate(words) if re.sub("^Ma?c", "", each).isupper()]
    first = last = capitals[0] if len(capitals) == 1 else len(words) - 1
    while first > 1 and words[first - 1].lower() in _PARTICLES:
        first -= 1
    family = " ".join(words[first : last + 1])
    return re.sub(r"[A-ZÀ-Þ]{2,}", lambda run: run[0].capitalize(), family) or None


def corrected(field: Field, values: list[str]) -> list[str]:
    """What a person typed, in normal form. None at all says that the patent has no such fact."""
    tidy = [" ".join(normalise(each).split()) for each in values]
    most = _MOST_VALUES if field.repeats else 1
    if len(tidy) > most or not all(0 < len(each) <= _LONGEST for each in tidy):
        raise Refusal(ErrorCode.INVALID, f"{field} takes at most {most}, of 1 to {_LONGEST:,} characters.")
    if field is Field.NUMBER:
        tidy = [re.sub(r"[\s,./-]", "", each.upper()) for each in tidy]
        if not all(map(_NUMBER.fullmatch, tidy)):
            raise Refusal(
                ErrorCode.INVALID, "Give the country, the number and any kind code: US 5,333,261 A."
            )
    try:
        return [date.fromisoformat(each).isoformat() for each in tidy] if field.is_date else tidy
    except ValueError as error:
        raise Refusal(ErrorCode.INVALID, "Give the date as year, month and day: 1994-07-26.") from error
