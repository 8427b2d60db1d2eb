"""Reads the heading of a US patent from before 1970, which has no codes or labels.

Until about 1933 the heading names the parties in capitals, and then gives the title:

    ADA OKAFOR, OF DAYTON, OHIO, ASSIGNOR TO PUMP WORKS, OF PLANO, TEXAS.
    LIFT PUMP.

Later the title comes first, and the parties follow in lower case. The application's details come last.
"""

import re
from collections.abc import Iterator

from domain.documents.content import REDACTION_MARK
from domain.patents.front.parties import find_early_parties
from domain.patents.record import Fact, Field
from domain.text.dates import find_dates
from domain.text.misreadings import unaccented
from domain.text.spans import Span

_MAX_HEADING_START = 3000
_HEADING_LENGTH = 2000
_MAX_TITLE_LENGTH = 400
_MAX_DETAILS_LENGTH = 500
_MIN_TITLE_LETTERS = 3
# OCR reads some small capitals as lower case.
_MIN_CAPITALS_SHARE = 0.7

# A blot is taken for a word in capitals, so that it stays in a title and can be reported.
_BLOT = "X" * len(REDACTION_MARK)
STAMP = re.compile(r"(?i)\bbest ?avai\w{3,6}(?: ?co\w{0,2})?")
"""The words that the office stamps on a poor copy, often beside the title."""
_LINE = re.compile(r"[^\n]*\S[^\n]*")
_OFFICE = re.compile(r"PATENT\s+OFFICE|^United States Patent Office", re.MULTILINE)
_DETAILS = re.compile(
    r"\b(?:Spe\w{7,12} (?:[o0]f|f\w+)|SPEC\w+ f|App\w{4,6}[o0]n\b|Fi?led [A-Z]|Ser\w{0,3}\.? No|No Drawing"
    r"|Continuation|Original |\d+ Claims?\b|To all wh|Be it kn|The Schedule)"
)
_END_OF_DETAILS = re.compile(
    r"To all wh|Be it kn|\d ?Claims?\b(?! prio)|ABSTRACT|Granted under|^(?:Th|My |Our )", re.MULTILINE
)
# The last thing above a title: the patent's number, its date or the office's name.
_ABOVE_TITLE = re.compile(
    r"\d[,.] ?\d{2,3}[,.] ?\d{2,3}\b|\d{2,3}[,.]\d{3}\b|[,.] ?1[89]\d\d\b"
    r"|(?i:patent ?off?i?ce)\b(?:\s+\d{1,3}\n)?"
)
_BELOW_TITLE = re.compile(r"(?:\bN[o0]\W{1,2})?\d{1,3}[,.] ?\d{3}\b|\bPatented\b")
_PARTIES_IN_CAPITALS = re.compile(r"[A-Z][\w.'-]*(?:,? [\w.'-]+){1,9}?[,.;] ?[O0]F[ .]")
_LOWER_CASE_WORD = re.compile(r"\S*[a-z]{3}")
_END_OF_MASTHEAD = re.compile(r"OFFICE[^A-Za-z,]+")
_NAME_UNDER_OFFICE = re.compile(r"[A-Z][\w.'-]*(?: [A-Z][\w.'-]*){1,4},")
_PARTIES_IN_LOWER_CASE = re.compile(
    r"(?<!\S)(?!Unite|State|Pat[ec]n)(?:[A-Z]\. ?)*[A-Z][a-z][^\s\d]*"
    r"(?:\s+(?![A-Z]{3,}\s)[^\s\d,]+){1,6}, ?[A-Za-z]"
)
_CONTINUES_PARTIES = re.compile(r"[,.] ?OF |ASSIGN|CORPORATION|COMPANY")
_UNFINISHED = re.compile(r"(?:[,-]|\b(?:OF|TO|AND|A|THE|NEW|[B-Z]\.(?<!\. .\.)))\s*\Z")
_STATES = (
    "ALABAMA|ARIZONA|ARKANSAS|CALIFORNIA|CAROLINA|COLORADO|COLUMBIA|CONNECTICUT|DAKOTA|DELAWARE|FLORIDA|GEORGIA"
    "|HAMPSHIRE|IDAHO|ILLINOIS|INDIANA|IOWA|JERSEY|KANSAS|KENTUCKY|LOUISIANA|MAINE|MARYLAND|MASSACHUSETTS|MEXICO"
    "|MICHIGAN|MINNESOTA|MISSISSIPPI|MISSOURI|MONTANA|NEBRASKA|NEVADA|OHIO|OKLAHOMA|OREGON|PENNSYLVANIA"
    "|RHODE ISLAND|TENNESSEE|TEXAS|UTAH|VERMONT|VIRGINIA|WASHINGTON|WISCONSIN|WYOMING|YORK"
    "|AUSTRALIA|AUSTRIA|BELGIUM|BRITAIN|CANADA|DENMARK|ENGLAND|FRANCE|GERMANY|HUNGARY|IRELAND|ITALY|JAPAN"
    "|NETHERLANDS|NORWAY|RUSSIA|SCOTLAND|SPAIN|SWEDEN|SWITZERLAND"
)
_PLACE = re.compile(rf"\b(?:{_STATES})\b\.?|\bN\. ?[YJ]\.")
# A speck may be read as a line of a letter or two, or as a lone 1, I or small letter beside the title.
_TITLE = re.compile(
    r"(?:\W*(?:\w{1,2}\n|[1Ia-z]\s))*[^\w(]*(?P<title>[\w(].*?[\w)])(?>\W*\n\W*\w{1,2}\b|\W+[1a-z]\b)*\W*",
    re.DOTALL,
)
_FILING = re.compile(r"(?i)(?P<own>this )?\b(?:app\w{4,6}[o0]n(?: \w{0,2}led)?|fi?led)\W{1,2}\Z")
_SERIAL = re.compile(r"Ser\w{0,3}\.? No\.? ?(\d{1,3}(?:,\d{3})?)")


def read_heading(front: str) -> Iterator[Fact]:
    """Yield the title, the parties and the application's details, if the text has such a heading."""
    front = STAMP.sub(lambda stamp: " " * len(stamp[0]), front[: _MAX_HEADING_START + _HEADING_LENGTH])
    plain = unaccented(front).replace(REDACTION_MARK, _BLOT)
    # Stamps, or a sheet that was read as text, may come before the masthead.
    top = office.start() if (office := _OFFICE.search(plain)) else 0
    plain = " " * top + plain[top : top + _HEADING_LENGTH]
    details = found.start() if (found := _DETAILS.search(plain)) else len(plain)
    parties, title = (
        _title_first(plain, details) or _parties_first(plain, details) or (None, _above(plain, details))
    )
    # From 1866 to 1871, the number and the date come between the parties and the title.
    below = _above(plain, details)
    if parties and title and below and below.start > parties.end and not plain[slice(*title)].strip(" .\n"):
        title = below
    if title and (found := _TITLE.fullmatch(plain, *title)) and _is_title(found["title"]):
        start, end = found.span("title")
        yield Fact(Field.TITLE, " ".join(front[start:end].split()), start, end)
    if parties:
        yield from find_early_parties(front, parties)
    yield from _application_facts(plain, details)


def _is_in_capitals(text: str) -> bool:
    letters = sum(map(str.isalpha, text))
    return letters >= _MIN_TITLE_LETTERS and sum(map(str.isupper, text)) >= _MIN_CAPITALS_SHARE * letters


def _is_title(text: str) -> bool:
    return _is_in_capitals(text) and len(text) < _MAX_TITLE_LENGTH


def _above(plain: str, end: int) -> Span | None:
    """Return the capitals that follow the last number, date or masthead before `end`."""
    start = max((each.end() for each in _ABOVE_TITLE.finditer(plain, 0, end)), default=None)
    if start is None:
        return None
    lower_case = _LOWER_CASE_WORD.search(plain, start, end)
    return Span(start, lower_case.start() if lower_case else end)


def _title_first(plain: str, details: int) -> tuple[Span, Span] | None:
    """Return the parties and the title of a heading that gives its title first."""
    for found in _PARTIES_IN_LOWER_CASE.finditer(plain, 0, details):
        above = max((each.end() for each in _ABOVE_TITLE.finditer(plain, 0, found.start())), default=0)
        if _is_in_capitals(plain[above : found.start()]) and not _is_in_capitals(
            plain[found.start() : details]
        ):
            return Span(found.start(), details), Span(above, found.start())
    return None


def _parties_first(plain: str, details: int) -> tuple[Span, Span] | None:
    """Return the parties and the title of a heading that names its parties first, in capitals."""
    below_office = _END_OF_MASTHEAD.search(plain, 0, details)
    start = below_office.end() if below_office else 0
    found = _NAME_UNDER_OFFICE.match(plain, start) or _PARTIES_IN_CAPITALS.search(plain, start, details)
    if found is None:
        return None
    end = below.start() if (below := _BELOW_TITLE.search(plain, found.end(), details)) else details
    lines = [Span(*each.span()) for each in _LINE.finditer(plain, found.start(), end)]
    lines = [each for each in lines if _is_in_capitals(plain[each.start : each.end])] or lines
    last = lines[0]
    for line in lines[1:-1]:
        if (
            _CONTINUES_PARTIES.search(plain, *line)
            or _UNFINISHED.search(plain, *last)
            or _PLACE.fullmatch(plain, *line)
        ):
            last = line
    # The title may have run into the parties' last line, which ends with a state or a country.
    is_run_in = last is lines[-1] or _CONTINUES_PARTIES.search(plain, *lines[-1])
    places = (each.end() for each in _PLACE.finditer(plain, *lines[-1]))
    cut = max(places, default=lines[-1].end) if is_run_in else last.end
    return Span(found.start(), cut), Span(cut, lines[-1].end)


def _application_facts(plain: str, start: int) -> Iterator[Fact]:
    """Yield the filing date, the serial number and any priority date in the details at `start`."""
    limit = min(start + _MAX_DETAILS_LENGTH, len(plain))
    end = found.start() if (found := _END_OF_DETAILS.search(plain, start, limit)) else limit
    dates = list(find_dates(plain, start, end))
    filings = [(each, label) for each in dates if (label := _FILING.search(plain, start, each[1]))]
    if not filings:
        return
    # A continuation names its parent first, and then "this application".
    (filed, *span), _ = next((each for each in filings if each[1]["own"]), filings[0])
    yield Fact(Field.FILING_DATE, filed.isoformat(), *span)
    if serial := _SERIAL.search(plain, span[1], end):
        yield Fact(Field.APPLICATION_NUMBER, serial[1], *serial.span(1))
    day, *span = min(dates)
    if day < filed:
        yield Fact(Field.PRIORITY_DATE, day.isoformat(), *span)
