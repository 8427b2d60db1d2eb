"""The title and the facts that identify a patent, under the labels of its front page."""

import re
from collections.abc import Iterator

from lxml.etree import _Element as Element

from engines.formats.reading import Passage
from engines.formats.tables import Row

_MONTHS = ("Jan.", "Feb.", "Mar.", "Apr.", "May", "Jun.", "Jul.", "Aug.", "Sep.", "Oct.", "Nov.", "Dec.")
# Each fact's place in the forms in use since 2005, in grants before then, and in applications before then.
_NUMBER = ("*/publication-reference/document-id/doc-number", "SDOBI//B110", "*/document-id/doc-number")
_KIND = ("*/publication-reference/document-id/kind", "SDOBI//B130", "*/document-id/kind-code")
_DATE = ("*/publication-reference/document-id/date", "SDOBI//B140", "*/document-id/document-date")
_APPLICATION = ("*/application-reference//doc-number", "SDOBI//B210", "*/domestic-filing-data//doc-number")
_FILED = ("*/application-reference//date", "SDOBI//B220", "*/domestic-filing-data/filing-date")
_INVENTORS = (
    "*/*/inventors/inventor/addressbook",
    "*/parties/applicants/applicant[@app-type='applicant-inventor']/addressbook",
    "SDOBI//B721//NAM",
    "*/inventors/*/name",
)
_ASSIGNEES = ("*/assignees/assignee", "SDOBI//B731//NAM", "*/assignee")
_PRIORITIES = ("*/priority-claims/priority-claim", "SDOBI//B300", "*/foreign-priority-data")
_RELATIONS = ("us-provisional-application", "continuation", "continuation-in-part", "division", "reissue")
_NAME_PARTS = (
    ("orgname", "ONM", "organization-name"),
    ("first-name", "FNM", "given-name"),
    ("middle-name",),
    ("last-name", "SNM", "family-name"),
    ("suffix", "SFX", "name-suffix"),
)


def facts(root: Element, *, granted: bool) -> list[Row]:
    number = _publication_number(_first(root, _NUMBER), granted=granted)
    rows = {
        "Patent No.:" if granted else "Pub. No.:": number and f"US {number} {_first(root, _KIND)}".strip(),
        "Date of Patent:" if granted else "Pub. Date:": _date(_first(root, _DATE)),
        "Inventors:": "; ".join(_names(root, _INVENTORS)),
        "Assignee:": "; ".join(_names(root, _ASSIGNEES)),
        "Appl. No.:": _serial(_first(root, _APPLICATION)),
        "Filed:": _date(_first(root, _FILED)),
        "Foreign Application Priority Data:": "; ".join(map(_priority, _all(root, _PRIORITIES))),
        "Related U.S. Application Data:": "; ".join(_related(root)),
    }
    return [[[Passage(label)], [Passage(fact)]] for label, fact in rows.items() if fact]


def _priority(claim: Element) -> str:
    day = _date(_first(claim, ("date", "B320", "filing-date")))
    country = _first(claim, ("country", "B330", "country-code"))
    return f"{day} ({country}) {_first(claim, ('.//doc-number', 'B310'))}"


def _related(root: Element) -> Iterator[str]:
    for relation in root.iterfind("*/us-related-documents/*"):
        if relation.tag in _RELATIONS:
            kind = str(relation.tag).removeprefix("us-").removesuffix("-application").capitalize()
            number, day = (_first(relation, (f".//{name}",)) for name in ("doc-number", "date"))
            kind += "" if kind == "Provisional" else " of"
            yield f"{kind} application No. {_serial(number)}, {_date(day)}"


def _serial(number: str) -> str:
    return re.sub(r"\A(\d\d)(\d{3})(\d{3})\Z", r"\1/\2,\3", number)


def _all(root: Element, paths: tuple[str, ...]) -> list[Element]:
    return next(filter(None, map(root.findall, paths)), [])


def _first(root: Element, paths: tuple[str, ...]) -> str:
    return next(map(_words, _all(root, paths)), "")


def _words(element: Element) -> str:
    return " ".join("".join(element.itertext()).split())


def _names(root: Element, paths: tuple[str, ...]) -> Iterator[str]:
    for party in _all(root, paths):
        if name := " ".join(_words(part) for tags in _NAME_PARTS for part in party.iter(*tags)):
            yield name


def _publication_number(number: str, *, granted: bool) -> str:
    if not granted:
        return re.sub(r"\A(\d{4})(\d{7})\Z", r"\1/\2", number)
    match = re.fullmatch(r"([A-Z]*)(\d{1,9})", number)
    return f"{match[1]}{int(match[2]):,}" if match else number


def _date(digits: str) -> str:
    match = re.fullmatch(r"(\d{4})(0[1-9]|1[0-2])([0-3]\d)", digits)
    return f"{_MONTHS[int(match[2]) - 1]} {int(match[3])}, {match[1]}" if match else digits
