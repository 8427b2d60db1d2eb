"""The facts on a patent's front page, the patent's short name, and validation of a person's corrections."""

import re
from datetime import date
from enum import StrEnum
from typing import NamedTuple

from domain.errors import ErrorCode, Refusal
from domain.text.normalisation import normalise

_PATENT_NUMBER = re.compile(r"([A-Z]{2})((?:D|RE|PP|H|S)?\d{1,13})([A-Z]\d?)?")
_INITIAL_OR_SUFFIX = re.compile(r"[JS][Rr]\.?|I{2,3}|IV|M\.?D\.?|Ph\.?D\.?|(?:\w\.-?)*|[A-Z]")
_NAME_PARTICLES = frozenset(
    ("van", "von", "de", "der", "den", "del", "della", "di", "da", "du", "la", "le", "ten")
)
_MAX_VALUE_LENGTH = 10_000
_MAX_VALUES = 200


class Field(StrEnum):
    """A kind of fact on a patent's front page."""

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
        """Whether a patent may have several values of the field."""
        return self in (Field.INVENTOR, Field.ASSIGNEE, Field.RELATED_APPLICATION)


class Fact(NamedTuple):
    """One normalised value of a field, read from `text[start:end]` or from the running head of `page`."""

    field: Field
    value: str
    start: int = 0
    end: int = 0
    page: int | None = None


def kind_code_of(number: str) -> str | None:
    """Return the kind code that ends a normalised patent number, such as B2, or None."""
    return found[3] if (found := _PATENT_NUMBER.fullmatch(number)) else None


def short_name_of(number: str | None, inventor: str | None) -> str | None:
    """Return the name that briefs use for a patent, such as Guttag '261, or else just its number."""
    ending = f"'{found[2][-3:]}" if (found := _PATENT_NUMBER.fullmatch(number or "")) else None
    family = _family_name(inventor or "")
    return f"{family} {ending}" if family and ending else number


def _family_name(inventor: str) -> str | None:
    """Return an inventor's family name, with any particle such as "van"."""
    words = [each for each in re.split(r"[\s,]+", inventor) if not _INITIAL_OR_SUFFIX.fullmatch(each)]
    # If exactly one word is in capitals, it is the family name, whatever its position.
    capitals = [at for at, each in enumerate(words) if re.sub("^Ma?c", "", each).isupper()]
    first = last = capitals[0] if len(capitals) == 1 else len(words) - 1
    while first > 1 and words[first - 1].lower() in _NAME_PARTICLES:
        first -= 1
    family = " ".join(words[first : last + 1])
    return re.sub(r"[A-ZÀ-Þ]{2,}", lambda run: run[0].capitalize(), family) or None


def check_correction(field: Field, values: list[str]) -> list[str]:
    """Validate the values that a person typed for a front-page field, and return them in normal form.

    Raise `Refusal` if they are invalid. An empty list is valid, and means that the patent has no such fact.
    """
    cleaned = [" ".join(normalise(each).split()) for each in values]
    most = _MAX_VALUES if field.repeats else 1
    if len(cleaned) > most or not all(0 < len(each) <= _MAX_VALUE_LENGTH for each in cleaned):
        count = f"{most} values" if field.repeats else "one value"
        raise Refusal(
            ErrorCode.INVALID, f"{field} takes at most {count}, of 1 to {_MAX_VALUE_LENGTH:,} characters."
        )
    if field is Field.NUMBER:
        cleaned = [re.sub(r"[\s,./-]", "", each.upper()) for each in cleaned]
        if not all(map(_PATENT_NUMBER.fullmatch, cleaned)):
            raise Refusal(
                ErrorCode.INVALID, "Give the country, the number and any kind code: US 5,333,261 A."
            )
    try:
        return [date.fromisoformat(each).isoformat() for each in cleaned] if field.is_date else cleaned
    except ValueError as error:
        raise Refusal(ErrorCode.INVALID, "Give the date as year, month and day: 1994-07-26.") from error
