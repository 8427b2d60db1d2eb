"""Parsing of a figure label from imperfect OCR text, such as "FIG. 2A", "Fig_3" or "[図5]"."""

import re
import unicodedata
from typing import NamedTuple

from engines.ocr import Reading

_PRINTED = r"(?i:F ?[I1l|!/.]? ?[GQ](?: ?U ?R ?[EA]?)?|IGURE|IG(?=\.)|ABB(?:ILDUNG)?)"
_CJK = r"[图図圖도]|第(?=.{1,4}[图図圖])"
_PREFIX = re.compile(rf"[^\w(（]{{0,3}}(?:{_PRINTED}|{_CJK})(?P<gap>[\W_]{{0,4}}?)(?=[^\W_]|[|/!]|$)")
_NUMBER = re.compile(
    r"(?P<digits>[\dIl|/!SOo]{1,3}?|\d \d|[A-Z]\d{1,2})(?P<section>[-.]\d{1,2})?"
    r"(?: ?[-.]?(?:\( ?)?(?P<letter>[A-Za-z])(?: ?\))?"
    r"|(?P<sub>[A-Z]-?\d|(?P<twice>[A-Z])(?P=twice)))??['′]?[图図圖]?"
    r"(?:(?:[^\w(]|_)*$|[.:]? (?=\S\S)|(?=\(\w\w))"
)
_LOOKALIKE_DIGITS = str.maketrans("Il|/!SOo", "11111500", " ")
_CORRECTION_PENALTY = 0.8
"""The factor on a label's confidence when a character was corrected to a digit, such as "S" to "5"."""


class ParsedLabel(NamedTuple):
    """A figure label parsed from the start of a reading."""

    label: str
    """The figure's number without its prefix, such as "2A"."""
    confidence: float
    """The OCR confidence of the number's most doubtful character, reduced if one had to be corrected."""
    end: int
    """The offset in the text at which the label ends, and a title may start."""


def has_label_prefix(text: str) -> bool:
    """Return whether a text starts with "FIG", a translation of it or a likely misreading."""
    return bool(_PREFIX.match(text))


def is_prefix_only(text: str) -> bool:
    """Return whether a text is little more than "Fig" or "Figure", as when its number is illegible."""
    return bool(re.fullmatch(r"(?i)\W*fig(ure)?([\W_].{0,3})?", text))


def parse_label(reading: Reading) -> ParsedLabel | None:
    """Return the figure label that a reading starts with, or None."""
    text = "".join(unicodedata.normalize("NFKC", character)[:1] for character in reading.text)
    prefix = _PREFIX.match(text)
    number = _NUMBER.match(text, prefix.end()) if prefix else None
    # "FIGI" is a label, but "FIGS" is a word.
    if not prefix or not number or (number[0].startswith("S") and not prefix["gap"]):
        return None
    digits = number["digits"].translate(_LOOKALIKE_DIGITS)
    if digits.startswith("0"):
        return None
    label = digits + (number["section"] or "") + (number["letter"] or number["sub"] or "").upper()
    characters = zip(number[0], reading.certainties[number.start() :], strict=False)
    confidence = min(
        (score for character, score in characters if character.isalnum()), default=reading.confidence
    )
    is_corrected = digits != number["digits"].replace(" ", "")
    return ParsedLabel(
        label, round(confidence * (_CORRECTION_PENALTY if is_corrected else 1), 3), number.end()
    )
