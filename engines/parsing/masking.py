"""Removes reference numerals and text in parentheses from a sentence before it is parsed.

Both mislead a parser that was trained on news.
"""

import re
from dataclasses import dataclass

_NUMERAL = r"[A-Z]?\d{1,4}(?:[a-zA-Z]|-\d)?['′″]*(?![\w%°/]|[.,]\d|-[a-z])"
_NUMERALS = re.compile(
    rf"(?P<before>[A-Za-z][\w-]*)(?P<numerals> {_NUMERAL}(?:(?:,? and|,? or|,| ?[-–]) ?{_NUMERAL})*)"
    r"(?= (?P<after>\w+)|\W|$)"
)
_PARENTHETICAL = re.compile(r" ?\([^()]*\)|^\[\d{4,5}\] ?")
_ONLY_NUMERALS = re.compile(rf" ?\({_NUMERAL}(?:[,;] ?{_NUMERAL})*\)")
# A number after one of these words, or before a unit, is a quantity and not a reference numeral.
_BEFORE_QUANTITY = re.compile(
    r"(?i)a|an|the|of|to|at|in|on|by|for|from|with|and|or|than|about|approximately|between|only|least|most|all|"
    r"each|every|is|are|was|were|be|has|have|over|under|within|into|as|after|first|last|these|those|"
    r"\w{3,}[^e]ed"
)
_UNIT = re.compile(
    r"(?i)[nµμmck]?(?:m|l|g|s|v|a|w|hz|mol)|percent|(?:degree|time|bit|byte|hour|minute|second|day)s?"
)


@dataclass(frozen=True, slots=True)
class MaskedSentence:
    """A sentence with parts removed, and a map from its characters back to the original."""

    text: str
    starts: list[int]
    """For each character of `text`, its offset in the original sentence."""
    ends: list[int]
    """For each character of `text`, the offset at which it ends in the original sentence.

    The last letter of a word ends after any reference numerals that were removed there, so that "valve" maps
    back to "valve 12".
    """


def mask(sentence: str) -> MaskedSentence:
    """Return the sentence without reference numerals, text in parentheses or a leading paragraph number.

    For example, "[0012] The valve 12 (not shown) opens" becomes "The valve opens".
    """
    plain = re.sub(r"\s", " ", sentence)
    hidden, numeral_ends = set[int](), {}
    for parenthetical in _PARENTHETICAL.finditer(plain):
        hidden.update(range(*parenthetical.span()))
        if _ONLY_NUMERALS.fullmatch(parenthetical[0]):
            numeral_ends[parenthetical.start() - 1] = parenthetical.end()
    for found in _NUMERALS.finditer(plain):
        is_quantity = _BEFORE_QUANTITY.fullmatch(found["before"]) or _UNIT.fullmatch(found["after"] or "")
        if not is_quantity or found["after"] in ("a", "A"):
            hidden.update(range(*found.span("numerals")))
            numeral_ends[found.end("before") - 1] = found.end("numerals")
    kept = [at for at in range(len(plain)) if at not in hidden and plain[at : at + 2] != "  "]
    return MaskedSentence(
        "".join(plain[at] for at in kept), kept, [numeral_ends.get(at, at + 1) for at in kept]
    )
