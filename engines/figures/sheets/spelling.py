"""Makes out a figure's label in what OCR read: FIG. 2A, Fig_3, F19.4, [図5]."""

import re
import unicodedata
from typing import NamedTuple

from engines.ocr import Reading

_PRINTED = r"(?i:F ?[I1l|!/.]? ?[GQ](?: ?U ?R ?[EA]?)?|IGURE|IG(?=\.)|ABB(?:ILDUNG)?)"
_SIGN = r"[图図圖도]|第(?=.{1,4}[图図圖])"
# Drawn by hand, the g of Fig reads as a 9 or a 6, and the F as a T, a J or a P. But JIG 12 is a part.
_HANDWRITTEN = r"F[iI1l][96yC]|[EP]i[96y]|(?![JP][Ii][Gg] )[TJHEP7]{1,2}[iI1l][gGq]"
_PREFIX = re.compile(
    rf"[^\w(（]{{0,3}}(?:{_PRINTED}|{_SIGN}|(?P<rough>{_HANDWRITTEN}))(?P<gap>[\W_]{{0,4}}?)(?=[^\W_]|[|/!]|$)"
)
_CLIPPED = re.compile(r"\W*[iIl1][gG](?:ure|URE)?(?![A-Za-z])")
_NUMBER = re.compile(
    r"(?P<digits>[\dIl|/!SOo]{1,3}?|\d \d|[A-Z]\d{1,2})(?P<section>[-.]\d{1,2})?"
    r"(?: ?[-.]?\(?(?P<letter>[A-Za-z])\)?|(?P<sub>[A-Z]-?\d|(?P<twice>[A-Z])(?P=twice)))??['′]?[图図圖]?"
    r"(?:(?:[^\w(]|_)*$|[.:]? (?=\S\S)|(?=\(\w\w))"
)
_DIGITS = str.maketrans("Il|/!SOo", "11111500", " ")
# A digit that had to be made of a letter is less sure than the letter was.
_MENDED = 0.8


class Spelling(NamedTuple):
    label: str
    confidence: float
    """In its most doubtful character."""
    end: int
    """Where in the text the label ends, and a title may start."""


def opens_label(text: str) -> bool:
    return bool(_PREFIX.match(text))


def is_clipped(text: str) -> bool:
    """Whether it is the word Fig without its F."""
    return bool(_CLIPPED.match(text))


def is_bare(text: str) -> bool:
    """Whether it is the word Fig, with a number that could not be made out."""
    return bool(re.fullmatch(r"(?i)\W*fig(ure)?([\W_].{0,3})?", text))


def spell(reading: Reading) -> Spelling | None:
    """The label that a reading starts with."""
    text = "".join(unicodedata.normalize("NFKC", sign)[:1] for sign in reading.text)
    prefix = _PREFIX.match(text)
    number = _NUMBER.match(text, prefix.end()) if prefix else None
    if not prefix or not number or _is_word(prefix, number):
        return None
    digits = number["digits"].translate(_DIGITS)
    if digits.startswith("0"):
        return None
    label = digits + (number["section"] or "") + (number["letter"] or number["sub"] or "").upper()
    signs = zip(number[0], reading.certainties[number.start() :], strict=False)
    confidence = min((share for sign, share in signs if sign.isalnum()), default=reading.confidence)
    is_mended = digits != number["digits"].replace(" ", "")
    return Spelling(label, round(confidence * (_MENDED if is_mended else 1), 3), number.end())


def _is_word(prefix: re.Match[str], number: re.Match[str]) -> bool:
    """FIGI is a label and Fi93 may be one, but FIGS is a word and F163 a part."""
    rough = prefix["rough"]
    if prefix["gap"]:
        return False
    return number[0].startswith("S") or bool(rough and (rough[1] == "1" or not number["digits"].isdigit()))
