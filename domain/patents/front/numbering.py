"""The forms of patent numbers, and which numbers go with which dates."""

import calendar
import re
from bisect import bisect_right
from datetime import date
from typing import NamedTuple

_KIND_CODE = r"(?: ?(?P<kind>[ABCEPSUYT][\dlI]?)\b)?"
_SERIES = r"(?:(?P<series>Des[.,]|D|Re[.,]|RE|PP|Plant(?: Pat\.)?) ?)?"
# OCR often reads a comma as a full stop, and sometimes as a subscript 1.
_GROUPED = r"\d{1,3}(?:[,.₁] ?\d{3}){1,2}"
_BELOW_A_THOUSAND = r"(?<=Plant Pat\. )\d{1,3}|(?<=No\. )\d{1,3}(?=, dated)"
US_NUMBER = re.compile(
    rf"(?:US ?|(?<![\w,/])){_SERIES}(?P<digits>{_GROUPED}|{_BELOW_A_THOUSAND}|20\d\d ?/? ?\d{{7}})"
    rf"(?!\d|,\d){_KIND_CODE}"
)
"""A US number as it is printed: 5,333,261, US D456,854 S or US 2018/0061189 A1."""
FOREIGN_NUMBER = re.compile(
    r"(?<![\w/])(?:(?P<country>EP|WO|CN|JP|KR|DE|GB|FR|CA|AU|TW|IN|ES|CH|RU|AT|NL|BE|SE) ?)"
    r"(?P<digits>(?<=EP )\d ?\d{3} ?\d{3}|(?<=WO )(?:\d\d){1,2} ?/ ?\d{5,6}|\d(?:[ ,/-]?\d){5,12})"
    rf"(?!\d){_KIND_CODE}"
)
SPACED_NUMBER = re.compile(rf"(?<![\w/])(?P<digits>[012] \d{{3}} \d{{3}})(?! ?\d){_KIND_CODE}")
"""A British or an early European number, which is printed without its country: 0 123 456 A1."""
UNGROUPED_US_NUMBER = re.compile(rf"\bUS ?[O0]*{_SERIES}(?P<digits>\d{{5,11}})(?!\d){_KIND_CODE}")
"""A US number under a barcode, or on a web page: US005333261A."""
TAGGED_US_NUMBER = re.compile(r"(?P<series>D|RE)?(?P<digits>\d{6,8})\d\b")
"""A US number in the USPTO's old full-text format, where it ends in a check digit."""

_PRINTED_WITH_KIND = re.compile(r"US(?![O0]{2}\d)|D|RE|PP")
_MIN_DIGITS = {"US": 1, "EP": 7}
_SERIES_CODES = {"D": "D", "R": "RE", "P": "PP"}
# The first US utility patent of some years. Those between are near enough to a straight line.
_FIRST_US_NUMBERS = {
    1836: 1,
    1840: 1465,
    1845: 3873,
    1850: 6981,
    1855: 12_117,
    1860: 26_642,
    1865: 45_685,
    1870: 98_460,
    1875: 158_350,
    1880: 223_211,
    1885: 310_163,
    1890: 418_665,
    1895: 531_619,
    1900: 640_167,
    1905: 778_834,
    1910: 945_010,
    1915: 1_123_212,
    1920: 1_326_899,
    1925: 1_521_590,
    1930: 1_742_181,
    1935: 1_985_878,
    1940: 2_185_170,
    1945: 2_366_154,
    1950: 2_492_944,
    1955: 2_698_434,
    1960: 2_919_443,
    1965: 3_163_865,
    1970: 3_487_470,
    1975: 3_858_241,
    1980: 4_180_867,
    1985: 4_490_855,
    1990: 4_890_335,
    1995: 5_377_359,
    2000: 6_009_555,
    2005: 6_836_899,
    2010: 7_640_598,
    2015: 8_925_112,
    2020: 10_524_402,
    2025: 12_185_000,
}
_MAX_YEARS_APART = 1.5
_FIRST_YEAR_OF_TUESDAYS = 1851
_APPLICATION_DIGITS = 11
_WO_DIGITS = 10


class PatentNumber(NamedTuple):
    """A patent's number in normal form. `series` is D, RE or PP for a US design, reissue or plant patent."""

    country: str
    digits: str
    series: str = ""
    kind: str = ""

    @classmethod
    def of(cls, found: re.Match[str]) -> "PatentNumber":
        """Return the number that one of this module's patterns matched."""
        parts = found.groupdict()
        country, digits = parts.get("country") or "US", re.sub(r"[^0-9]", "", parts["digits"])
        if found.re is SPACED_NUMBER:
            country = "EP" if digits.startswith("0") else "GB"
        # A barcode pads the number with zeros.
        if country in _MIN_DIGITS:
            digits = digits.lstrip("0").zfill(_MIN_DIGITS[country])
        kind = re.sub("[lI]", "1", parts.get("kind") or "")
        # A letter after a bare number is a misread page number, and only a barcode adds A to a US number.
        if country == "US" and len(kind) == 1 and not _PRINTED_WITH_KIND.match(found[0]):
            kind = ""
        return cls(country, digits, _SERIES_CODES.get((parts.get("series") or "")[:1], ""), kind)

    def __str__(self) -> str:
        return self.country + self.series + self.digits + self.kind

    def goes_with(self, day: date) -> bool | None:
        """Return whether the number was given out at about that date, or None if that cannot be told."""
        if (self.country, len(self.digits)) in (("US", _APPLICATION_DIGITS), ("WO", _WO_DIGITS)):
            # A corrected publication keeps its number, and may come out years later.
            return self.digits.startswith(str(day.year)) if self.kind in ("", "A1", "A2") else None
        years, firsts = list(_FIRST_US_NUMBERS), list(_FIRST_US_NUMBERS.values())
        at = bisect_right(firsts, int(self.digits))
        if self.country != "US" or self.series or not 0 < at < len(firsts):
            return None
        share = (int(self.digits) - firsts[at - 1]) / (firsts[at] - firsts[at - 1])
        year = years[at - 1] + share * (years[at] - years[at - 1])
        return abs(day.year + day.month / 12 - year) <= _MAX_YEARS_APART

    def is_published_on(self, day: date) -> bool | None:
        """Return whether its office publishes on that day of the week, or None if it has no fixed day."""
        if self.country == "EP":
            return day.weekday() == calendar.WEDNESDAY
        if self.country != "US" or day.year < _FIRST_YEAR_OF_TUESDAYS:
            return None
        is_application = len(self.digits) == _APPLICATION_DIGITS
        return day.weekday() == (calendar.THURSDAY if is_application else calendar.TUESDAY)
