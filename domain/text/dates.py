"""Dates, as patent offices print them."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date

_MONTHS = ("Jan.", "Feb.", "Mar.", "Apr.", "May", "June", "July", "Aug.", "Sept.", "Oct.", "Nov.", "Dec.")
_NUMBERS = {name[:3].lower(): number for number, name in enumerate(_MONTHS, 1)}
_NAME = rf"(?i:{'|'.join(_NUMBERS)})[a-zA-Z]{{0,6}}"
_YEAR = r"(?:1[789]|20)\d\d"
# Each has the year, the month and the day in the order that follows it.
_FORMS = {
    rf"\b({_NAME})[.,]? ?(\d\d?) ?[,.]? ?({_YEAR})": "mdy",
    rf"\b(\d\d?) ({_NAME})[.,]? ({_YEAR})": "dmy",
    rf"(\d\d)\.(\d\d)\.({_YEAR})": "dmy",
    rf"({_YEAR}) ?[-.年] ?(\d\d?) ?[-.月] ?(\d\d?)日?": "ymd",
    rf"(?<=[A-Z]D  )({_YEAR})(\d\d)(\d\d)": "ymd",
}
_ORDERS = list(_FORMS.values())
_DATE = re.compile(rf"(?<!\d)(?:{'|'.join(_FORMS)})(?!\d)")


def dates_in(text: str, start: int = 0, end: int | None = None) -> Iterator[tuple[date, int, int]]:
    """Each with its span. One that no calendar has was misread, and is passed over."""
    for found in _DATE.finditer(text, start, len(text) if end is None else end):
        order = _ORDERS[(found.lastindex or 3) // 3 - 1]
        parts = dict(zip(order, filter(None, found.groups()), strict=True))
        month = _NUMBERS.get(parts["m"][:3].lower()) or int(parts["m"])
        with suppress(ValueError):
            yield date(int(parts["y"]), month, int(parts["d"])), *found.span()


def as_cited(day: date) -> str:
    return f"{_MONTHS[day.month - 1]} {day.day}, {day.year}"
