"""Parsing of a figure label from imperfect OCR text, such as "FIG. 2A", "Fig_3", "F19.4" or "[図5]"."""

import re
import unicodedata
from typing import NamedTuple

from engines.ocr import Reading

_PRINTED = r"(?i:F ?[I1l|!/.]? ?[GQ](?: ?U ?R ?[EA]?)?|IGURE|IG(?=\.)|ABB(?:ILDUNG)?)"
_CJK = r"[图図圖도]|第(?=.{1,4}[图図圖])"
# In hand lettering, OCR reads the g of "Fig" as 9 or 6, and the F as T, J or P. But "JIG 12" is a part.
_HANDWRITTEN = r"F[iI1l][96yC]|[EP]i[96y]|(?![JP][Ii][Gg] )[TJHEP7]{1,2}[iI1l][gGq]"
_PREFIX = re.compile(
    rf"[^\w(（]{{0,3}}(?:{_PRINTED}|{_CJK}|(?P<handwritten>{_HANDWRITTEN}))(?P<gap>[\W_]{{0,4}}?)(?=[^\W_]|[|/!]|$)"
)
_CLIPPED = re.compile(r"\W*[iIl1][gG](?:ure|URE)?(?![A-Za-z])")
_NUMBER = re.compile(
    r"(?P<digits>[\dIl|/!SOo]{1,3}?|\d \d|[A-Z]\d{1,2})(?P<section>[-.]\d{1,2})?"
    r"(?: ?[-.]?\(?(?P<letter>[A-Za-z])\)?|(?P<sub>[A-Z]-?\d|(?P<twice>[A-Z])(?P=twice)))??['′]?[图図圖]?"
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


def has_clipped_prefix(text: str) -> bool:
    """Return whether a text starts with "ig" or "igure", as when the F of "Fig" was cut off."""
    return bool(_CLIPPED.match(text))


def is_prefix_only(text: str) -> bool:
    """Return whether a text is little more than "Fig" or "Figure", as when its number is illegible."""
    return bool(re.fullmatch(r"(?i)\W*fig(ure)?([\W_].{0,3})?", text))


def parse_label(reading: Reading) -> ParsedLabel | None:
    """Return the figure label that a reading starts with, or None."""
    text = "".join(unicodedata.normalize("NFKC", character)[:1] for character in reading.text)
    prefix = _PREFIX.match(text)
    number = _NUMBER.match(text, prefix.end()) if prefix else None
    if not prefix or not number or _is_word(prefix, number):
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


def _is_word(prefix: re.Match[str], number: re.Match[str]) -> bool:
    """Return whether text that resembles a figure label is an ordinary word or a part number.

    "FIGI" is a label and "Fi93" may be one, but "FIGS" is a word and "F163" is a part.
    """
    handwritten = prefix["handwritten"]
    if prefix["gap"]:
        return False
    return number[0].startswith("S") or bool(
        handwritten and (handwritten[1] == "1" or not number["digits"].isdigit())
    )
