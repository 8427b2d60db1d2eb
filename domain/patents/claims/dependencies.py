"""Reads which claims a claim refers to, allowing for a misread word "claim" and for stray line numbers."""

import re
from typing import NamedTuple

from domain.text.misreadings import as_digits, count_edits, letters_of, unaccented

_NUMBER_SEPARATOR = r"(?:,|、|[-–~]|to|through|bis|a|(?:, )?(?:or|and(?:/or)?|oder|ou)|至|或|から|または)"
_NUMBERS = rf"\d{{1,3}}(?:\s*{_NUMBER_SEPARATOR}\s*(?:claim |請求項)?\d{{1,3}})*"
_REFERENCE = re.compile(rf"(?i)(?:\bclaims?|anspruch(?:en?)?|revendications?|权利要求|請求項)\s*({_NUMBERS})")
_RANGE = re.compile(r"(?<![a-z])(\d+)(?:\s*(?:[-–~]|to|through|bis|a(?!nd)|至|から)\D{0,6}(\d+))?")
_ALL_PRECEDING = re.compile(
    r"(?i)(?:preceding|previous|foregoing|above) claims?\b(?! ?\d)|claims above"
    r"|vor(?:her|an|steh)\w+ anspruche|revendications precedentes"
)
_ONE_PRECEDING = re.compile(
    r"(?i)(?<!any of )(?<!one of )\bthe (?:\w+ly |last )?(?:preceding|previous) claim\b"
)
_DELETED = re.compile(r"\[{1,2}(?!redacted)[^\[\]]*\]+")

_PREPOSITION = r"\b(?:of|in|to|with|by|per|under)"
# A word where "claim" would stand. OCR may have split it, or joined it to its neighbours.
_POSSIBLE_CLAIM_WORD = re.compile(
    r"(?:(?<=of)|(?<=in)|(?<=to)|\b)(?!of)(?P<word>[cCeoOd][\w|!]{1,3}?[-. ]{0,2}[a-z1|]{1,4}?)\W{0,3}?"
    r"(?P<number>[\dIl|!][\dIlOS|]{0,2}|[SB])(?![\w|])"
)
_AFTER_PREPOSITION = re.compile(rf"{_PREPOSITION}\W{{0,3}}(?:\d{{1,3}} )?\Z")
_LETTER_CONFUSIONS = (("rn", "m"), ("1", "l"), ("|", "l"), ("!", "l"), ("d", "cl"))
# A margin's line number is a multiple of five. Beside a claim's number, it is the one that is left out.
_LINE_NUMBER_FIRST = re.compile(r"(?i)(?<=\bclaim )\d?[05] (?=\d{0,2}[1-46-9]\b)")
_LINE_NUMBER_SECOND = re.compile(r"(?i)(\bclaim \d+), \d+(?! ?(?:[\d,]|or\b|and\b))")
_TWO_LINE_NUMBERS = re.compile(r"(?i)\bclaim (\d?[05]) (\d?[05])\b")
# The form of a dependent claim's opening, whatever became of the word "claim".
_BY_POSITION = re.compile(
    r"(?:The [^,;:]{3,100}? of|[^,;:]{3,120}? (?:according to|in accordance with|as in"
    r"|(?:claimed|de[fs]\w+ed|recited|set forth) (?:in|by))) ?(?!FIG|Fig|[Ff]ormula|[Ee]xample)"
    r"(?:(?:\D{1,12} )?(?P<number>\d{1,3})|\[redacted\]|(?![A-Za-z]{2,3}\b)\S{0,3})"
    r"(?: ?, ?the |[ ,]{1,3}(?:wherein|(?:and )?further|in which|including|characteri))"
)
# A patent on insurance has phrases such as "of claim data".
_WITHOUT_NUMBER = re.compile(
    rf"{_PREPOSITION} ?claim\b(?! (?!wh|with|further|having|including|comprising|charact)[a-z]{{4}})"
)
_SPLIT_NUMBER = re.compile(r"(?i)(?<=\bclaim )([1-46-9]) ([0-46-9])(?=,| wh| further)")


class Dependencies(NamedTuple):
    """The numbers of the claims that a claim refers to, and whether one such number could not be read."""

    numbers: tuple[int, ...]
    is_unread: bool = False


def read_dependencies(wording: str, own: int) -> Dependencies:
    """Return the claims that the wording of claim number `own` refers to."""
    wording = " ".join(unaccented(_DELETED.sub("", wording)).split())
    wording = _POSSIBLE_CLAIM_WORD.sub(_as_reference, wording).replace("  ", " ")
    if _ALL_PRECEDING.search(wording):
        return Dependencies(tuple(range(1, own))[-1 if _ONE_PRECEDING.search(wording) else 0 :])
    wording = _SPLIT_NUMBER.sub(r"\1\2", wording)
    wording = _LINE_NUMBER_SECOND.sub(r"\1", _LINE_NUMBER_FIRST.sub("", wording))
    wording = _TWO_LINE_NUMBERS.sub(lambda both: f"claim {min(both.groups(), key=int)}", wording)
    ranges = (each for reference in _REFERENCE.finditer(wording) for each in _RANGE.finditer(reference[1]))
    named = {number for each in ranges for number in range(int(each[1]), int(each[2] or each[1]) + 1)}
    placed = None if named else _BY_POSITION.match(wording)
    if placed and placed["number"] and int(placed["number"]) < own:
        named = {int(placed["number"])}
    numbers = tuple(sorted(named - {own, 0}))
    return Dependencies(
        numbers, not numbers and bool(named or (placed and own > 1) or _WITHOUT_NUMBER.search(wording))
    )


def _as_reference(found: re.Match[str]) -> str:
    """Return "claim 22" for a misreading such as "clain 22" or "c1aim l", and any other words unchanged."""
    word = found["word"].lower()
    for misread, meant in _LETTER_CONFUSIONS:
        word = word.replace(misread, meant)
    edits = count_edits(letters_of(word).removesuffix("s"), "claim")
    follows_preposition = _AFTER_PREPOSITION.search(found.string, max(found.start() - 15, 0), found.start())
    if edits > (1 if follows_preposition else 0):
        return found[0]
    return f" claim {as_digits(found['number'])}"
