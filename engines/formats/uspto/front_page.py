"""The bibliographic data that identifies a patent, labelled much as on its front page."""

import re
from collections.abc import Iterator

from lxml.etree import _Element as Element

from engines.formats.reading import Passage
from engines.formats.tables import Cell, Row

_MONTHS = ("Jan.", "Feb.", "Mar.", "Apr.", "May", "Jun.", "Jul.", "Aug.", "Sep.", "Oct.", "Nov.", "Dec.")
# Each field's path in the forms in use since 2005, in grants before then, and in applications before then.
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


def front_page_rows(root: Element, *, granted: bool) -> list[Row]:
    """Return a table row of label and value for each front-page field that the patent has."""
    number = _format_publication_number(_first_text(root, _NUMBER), granted=granted)
    rows = {
        "Patent No.:" if granted else "Pub. No.:": number
        and f"US {number} {_first_text(root, _KIND)}".strip(),
        "Date of Patent:" if granted else "Pub. Date:": _format_date(_first_text(root, _DATE)),
        "Inventors:": "; ".join(_party_names(root, _INVENTORS)),
        "Assignee:": "; ".join(_party_names(root, _ASSIGNEES)),
        "Appl. No.:": _format_serial_number(_first_text(root, _APPLICATION)),
        "Filed:": _format_date(_first_text(root, _FILED)),
        "Foreign Application Priority Data:": "; ".join(
            map(_format_priority_claim, _find_all(root, _PRIORITIES))
        ),
        "Related U.S. Application Data:": "; ".join(_related_applications(root)),
    }
    return [Row([Cell([Passage(label)]), Cell([Passage(fact)], 1)]) for label, fact in rows.items() if fact]


def _format_priority_claim(claim: Element) -> str:
    date = _format_date(_first_text(claim, ("date", "B320", "filing-date")))
    country = _first_text(claim, ("country", "B330", "country-code"))
    return f"{date} ({country}) {_first_text(claim, ('.//doc-number', 'B310'))}"


def _related_applications(root: Element) -> Iterator[str]:
    for relation in root.iterfind("*/us-related-documents/*"):
        if relation.tag in _RELATIONS:
            kind = str(relation.tag).removeprefix("us-").removesuffix("-application").capitalize()
            number, date = (_first_text(relation, (f".//{name}",)) for name in ("doc-number", "date"))
            kind += "" if kind == "Provisional" else " of"
            yield f"{kind} application No. {_format_serial_number(number)}, {_format_date(date)}"


def _format_serial_number(number: str) -> str:
    return re.sub(r"\A(\d\d)(\d{3})(\d{3})\Z", r"\1/\2,\3", number)


def _find_all(root: Element, paths: tuple[str, ...]) -> list[Element]:
    """Try the paths in order, and return the elements of the first path that matches any."""
    return next(filter(None, map(root.findall, paths)), [])


def _first_text(root: Element, paths: tuple[str, ...]) -> str:
    return next(map(_text_of, _find_all(root, paths)), "")


def _text_of(element: Element) -> str:
    return " ".join("".join(element.itertext()).split())


def _party_names(root: Element, paths: tuple[str, ...]) -> Iterator[str]:
    for party in _find_all(root, paths):
        if name := " ".join(_text_of(part) for tags in _NAME_PARTS for part in party.iter(*tags)):
            yield name


def _format_publication_number(number: str, *, granted: bool) -> str:
    if not granted:
        return re.sub(r"\A(\d{4})(\d{7})\Z", r"\1/\2", number)
    match = re.fullmatch(r"([A-Z]*)(\d{1,9})", number)
    return f"{match[1]}{int(match[2]):,}" if match else number


def _format_date(digits: str) -> str:
    match = re.fullmatch(r"(\d{4})(0[1-9]|1[0-2])([0-3]\d)", digits)
    return f"{_MONTHS[int(match[2]) - 1]} {int(match[3])}, {match[1]}" if match else digits
