"""Finds dates in the formats that patent offices print, and formats a date for a cite."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date

_MONTHS = ("Jan.", "Feb.", "Mar.", "Apr.", "May", "June", "July", "Aug.", "Sept.", "Oct.", "Nov.", "Dec.")
_MONTH_NUMBERS = {name[:3].lower(): number for number, name in enumerate(_MONTHS, 1)}
_MONTH_NAME = rf"(?i:{'|'.join(_MONTH_NUMBERS)})[a-zA-Z]{{0,6}}"
_YEAR = r"(?:1[789]|20)\d\d"
# Each date pattern, with the order in which its groups give the year, the month and the day.
_FORMATS = {
    rf"\b({_MONTH_NAME})[.,]? ?(\d\d?) ?[,.]? ?({_YEAR})": "mdy",
    rf"\b(\d\d?) ({_MONTH_NAME})[.,]? ({_YEAR})": "dmy",
    rf"(\d\d)\.(\d\d)\.({_YEAR})": "dmy",
    # European patents gave only two digits of the year until the 1990s.
    r"(?<![\w.])(\d\d)\.(\d\d)\.(7[89]|[89]\d)(?!\.\d)": "dmy",
    rf"({_YEAR}) ?[-.年] ?(\d\d?) ?[-.月] ?(\d\d?)日?": "ymd",
    rf"(?<=[A-Z]D  )({_YEAR})(\d\d)(\d\d)": "ymd",
}
_ORDERS = list(_FORMATS.values())
_DATE = re.compile(rf"(?<!\d)(?:{'|'.join(_FORMATS)})(?!\d)")


def find_dates(text: str, start: int = 0, end: int | None = None) -> Iterator[tuple[date, int, int]]:
    """Yield each date in `text[start:end]` with its offsets, skipping impossible ones such as Feb. 30."""
    for found in _DATE.finditer(text, start, len(text) if end is None else end):
        order = _ORDERS[(found.lastindex or 3) // 3 - 1]
        parts = dict(zip(order, filter(None, found.groups()), strict=True))
        month = _MONTH_NUMBERS.get(parts["m"][:3].lower()) or int(parts["m"])
        with suppress(ValueError):
            yield date(int(f"19{parts['y']}"[-4:]), month, int(parts["d"])), *found.span()


def format_cite_date(day: date) -> str:
    """Format a date as a legal cite gives it: "Jan. 5, 1988"."""
    return f"{_MONTHS[day.month - 1]} {day.day}, {day.year}"
