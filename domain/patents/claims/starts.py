"""Finds the numbers in a text that may be the starts of claims."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from domain.patents.claims.claim import ClaimStatus

_STATUSES = {
    "original": ClaimStatus.ORIGINAL,
    "withdrawn": ClaimStatus.WITHDRAWN,
    "previously": ClaimStatus.PREVIOUSLY_PRESENTED,
    "amended": ClaimStatus.CURRENTLY_AMENDED,
    "new": ClaimStatus.NEW,
    "cancel": ClaimStatus.CANCELED,
    "not entered": ClaimStatus.NOT_ENTERED,
}
# Until about 1870, claims were often numbered "First" or "2d".
_ORDINALS = ("First", "Second", "Third", "Fourth", "Fifth", "Sixth", "Seventh", "Eighth", "Ninth", "Tenth")
_FULL_STOP_WITH_OCR_NOISE = r"\.(?:-| ?['‘’`.,·_]) ?"
_LINE_NUMBER = r"[\d₀-₉⁰¹²³⁴-⁹]{0,2}[05₀₅⁰⁵°]"
_CLAIM_START = re.compile(
    rf"(?:(?P<opens>^(?:PAR  |{_LINE_NUMBER} )?[ \t'‘]{{0,8}})"
    rf"|(?<=[.:;—] )(?<!F(?i:ig)\. )(?:{_LINE_NUMBER} )?|(?<=[a-z,]—)|(?<=\t))"
    r"(?P<mark>(?P<deleted>^\[{1,2})?(?:(?i:claims?) )?"
    rf"(?:(?P<first>[\dIliSOB]{{1,3}})|(?P<ordinal>{'|'.join(_ORDINALS)}|\d\d?(?:st|d|th))(?=\.))"
    r"(?:\.? ?[-–] ?(?P<last>\d{1,3}))?"
    rf"(?: ?[.,．、:)]\s{{0,2}}|\s(?=\()|(?(opens){_FULL_STOP_WITH_OCR_NOISE}|(?!)))(?=[A-Z(\[\u3040-\u9fff])"
    r"|[【\[]請求項 ?(?P<japanese>\d{1,3}) ?[】\]]\s*)"
    rf"(?:[(\[](?P<status>(?i:[a-z –-]{{0,25}}(?:{'|'.join(_STATUSES)})[a-z –-]{{0,25}}))[)\]][.:]?[ \t]*)?",
    re.MULTILINE,
)
_LOOKALIKES = str.maketrans("IliOB", "11108")
CLAIM_OPENING = re.compile(
    r"(?:An?|The|In|As an?|Apparatus|Method|Means|Use|Device|System|Process)\b|一种|如|根据"
    r"|(?:An?|The)(?:apparatus|combination|device|method|process|system)"  # OCR lost the space.
)
"""The first word of most claims."""


class ClaimStart(NamedTuple):
    """A number in the text that may be the start of a claim."""

    first: int
    last: int
    """The last number of a range of claims that are canceled together. Otherwise equal to `first`."""
    start: int
    body: int
    status: ClaimStatus | None
    is_clear: bool
    """Whether the number starts a line and is all digits.

    A number that is not clear is accepted only where it is the next one expected.
    """


def find_claim_starts(text: str, limit: int) -> Iterator[ClaimStart]:
    """Yield every possible start of a claim before offset `limit`, allowing for digits that OCR misread."""
    for found in _CLAIM_START.finditer(text, 0, limit):
        read = found["first"] or found["japanese"] or _ordinal_digits(found["ordinal"])
        # A reissue prints the claims that it has dropped in brackets.
        status_text = "canceled" if found["deleted"] else (found["status"] or "").lower()
        status = next((status for word, status in _STATUSES.items() if word in status_text), None)
        if found["last"] and not status:
            continue
        is_clear = found["opens"] is not None and read.isdecimal() and not found["ordinal"]
        for digits in sorted({read.translate(_LOOKALIKES).replace("S", each) for each in "58"}):
            last = max(int(found["last"] or 0), int(digits))
            yield ClaimStart(int(digits), last, found.start("mark"), found.end(), status, is_clear)


def _ordinal_digits(ordinal: str) -> str:
    return str(_ORDINALS.index(ordinal) + 1) if ordinal in _ORDINALS else ordinal.rstrip("stdh")
