"""Weighs the cues that a text is a patent, and does not merely mention one."""

import re
from collections import Counter

from domain.documents.kinds import RunningHeads
from domain.patents.claims import read_printed_count
from domain.patents.front.fields import split_fields
from domain.patents.front.identity import NUMBER_CODES, identify, numbers_in_heads
from domain.text.misreadings import letters_of, starts_like

_OPENING_LENGTH = 1500
_FRONT_LENGTH = 6000
_MAX_MASTHEAD_ERRORS = 2
_MIN_INID_CODES = 4

_LINE_START = re.compile(r"^\W{0,2}(?:\d\d\W )?(?=\w)", re.MULTILINE)
_MASTHEADS = (
    *(f"unitedstates{series}patent" for series in ("", "design", "plant", "reissued")),
    *("patentapplicationpublication", "europeanpatentapplication", "europeanpatentspecification"),
)
_WHOLE_US_MASTHEAD = re.compile(
    r"(?im)^\W{0,2}(?:\d\d\W )?united\s+states\s+(?:design |plant )?patent(?: office| application)?"
    r"(?:[^\w\n]*$|[^\w\n]*(?:D|RE|PP)?\d| patented)"
)
# The office's letterhead and the citation of a patent start as its masthead does.
_NOT_MASTHEAD = re.compile(r"(?i)\w+\s+\w+\s+\w+(?:s\b|\s+(?:and|&|nos?)\b)")
_EARLY_FORMULAS = (
    re.compile(r"(?:part|\w+ion) of Letters Patent"),
    re.compile(r"Be it known that (?:I|we),"),
    re.compile(r"(?m)^(?:Application|Filed)\b.{10,40}Ser(?:ial|\.) No\. \d"),
)
_INID_CODE = re.compile(r"(?m)^[(\[（](1[0129]|2[12]|30|4[35]|5[124678]|7[1-6])[)\]）]")
_CLAIMS = re.compile(r"(?i)\b(?:what is claimed|(?:i|we) claim\b|invention claimed is)")
_INVENTION = re.compile(r"(?i)\b(?:this|my|our|the present) invention (?:relates|is directed|pertains)")
_SHEET = re.compile(r"(?i)\bsheet ?\d")


def weigh_patent_cues(text: str, heads: RunningHeads = ()) -> int:
    """Return the total weight of the cues that a text is a patent. A weight of 3 is convincing."""
    opening = text[:_OPENING_LENGTH]
    fields = split_fields(opening)
    number = identify(opening, fields, ()).number
    is_labelled = number is not None and (number.start == 0 or not fields.keys().isdisjoint(NUMBER_CODES))
    pages_by_number = Counter(each.number.digits for each in numbers_in_heads(heads))
    cues = (
        (3, _WHOLE_US_MASTHEAD.search(opening)),
        (2, _has_loose_masthead(opening)),
        (1, number),
        (2, is_labelled and not fields.keys().isdisjoint(("21", "22", "54", "72"))),
        (2, len(set(_INID_CODE.findall(text, 0, _FRONT_LENGTH))) >= _MIN_INID_CODES),
        *((1, formula.search(opening)) for formula in _EARLY_FORMULAS),
        (1, read_printed_count(text)),
        (2, max(pages_by_number.values(), default=0) > 1),
        (1, pages_by_number and any(_SHEET.search(line) for _, line in heads)),
        (1, _INVENTION.search(text, 0, _FRONT_LENGTH) and _CLAIMS.search(text)),
    )
    return sum(weight for weight, is_present in cues if is_present)


def has_coded_front_page(opening: str) -> bool:
    """Return whether a text has the code of a patent's title, and a patent's number in a field of its own."""
    fields = split_fields(opening)
    is_coded = "54" in _INID_CODE.findall(opening) and not fields.keys().isdisjoint(NUMBER_CODES)
    return is_coded and identify(opening, fields, ()).number is not None


def _has_loose_masthead(opening: str) -> bool:
    """Return whether a line starts with a masthead's words, allowing for misread letters."""
    starts = (each.end() for each in _LINE_START.finditer(opening))
    return any(
        starts_like(letters_of(opening[at : at + 50]), masthead, _MAX_MASTHEAD_ERRORS)
        for at in starts
        if opening[at].isupper() and not _NOT_MASTHEAD.match(opening, at)
        for masthead in _MASTHEADS
    )
