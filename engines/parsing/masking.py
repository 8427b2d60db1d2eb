"""Hides what misleads a parser that learned from newspapers: reference numerals, and asides in brackets."""

import re
from dataclasses import dataclass

_NUMERAL = r"[A-Z]?\d{1,4}(?:[a-zA-Z]|-\d)?['′″]*(?![\w%°/]|[.,]\d|-[a-z])"
_NUMERALS = re.compile(
    rf"(?P<before>[A-Za-z][\w-]*)(?P<numerals> {_NUMERAL}(?:(?:,? and|,? or|,| ?[-–]) ?{_NUMERAL})*)"
    r"(?= (?P<after>\w+)|\W|$)"
)
_ASIDE = re.compile(r" ?\([^()]*\)|^\[\d{4,5}\] ?")
_ONLY_NUMERALS = re.compile(rf" ?\({_NUMERAL}(?:[,;] ?{_NUMERAL})*\)")
# After one of these, or before a unit, a number counts or measures.
_LEADS_TO_AMOUNT = re.compile(
    r"(?i)a|an|the|of|to|at|in|on|by|for|from|with|and|or|than|about|approximately|between|only|least|most|all|"
    r"each|every|is|are|was|were|be|has|have|over|under|within|into|as|after|first|last|these|those|"
    r"\w{3,}[^e]ed"
)
_UNIT = re.compile(
    r"(?i)[nµμmck]?(?:m|l|g|s|v|a|w|hz|mol)|percent|(?:degree|time|bit|byte|hour|minute|second|day)s?"
)


@dataclass(frozen=True, slots=True)
class Masked:
    text: str
    starts: list[int]
    """For each of its characters: where that is in the sentence."""
    ends: list[int]
    """Where it ends there, with any numerals that follow it."""


def masked(sentence: str) -> Masked:
    plain = re.sub(r"\s", " ", sentence)
    hidden, numbered = set[int](), {}
    for aside in _ASIDE.finditer(plain):
        hidden.update(range(*aside.span()))
        if _ONLY_NUMERALS.fullmatch(aside[0]):
            numbered[aside.start() - 1] = aside.end()
    for found in _NUMERALS.finditer(plain):
        is_amount = _LEADS_TO_AMOUNT.fullmatch(found["before"]) or _UNIT.fullmatch(found["after"] or "")
        if not is_amount or found["after"] in ("a", "A"):
            hidden.update(range(*found.span("numerals")))
            numbered[found.end("before") - 1] = found.end("numerals")
    kept = [at for at in range(len(plain)) if at not in hidden and plain[at : at + 2] != "  "]
    return Masked("".join(plain[at] for at in kept), kept, [numbered.get(at, at + 1) for at in kept])
