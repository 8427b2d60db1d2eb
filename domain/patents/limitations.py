"""Cuts a claim into limitations. That is only a first guess, which a person may change."""

import re
from collections.abc import Sequence
from itertools import pairwise
from string import ascii_lowercase

from domain.patents.claims import FoundClaim
from domain.text.spans import Span, trimmed
from domain.text.words import words as words_in

_COLON = re.compile(r"(?<!NO)(?<!\d)[:：]|(?<=\d):(?=\s)")
_TRANSITION = re.compile(r"(?i)\b(?:compris(?:ing|es)|consisting (?:essentially )?of|including),?(?=\s)")
_DEPENDENCY = re.compile(
    r"(?i)(?:claims?\s*\d[\d\s,-]*(?:(?:to|or|and) (?:claim )?\d+)?|权利要求[^，]{1,25}，),?"
)
_BREAK = re.compile(
    r"[;；](?:\s*(?:and/or|and|or|以及)(?:,|(?=\s)))?|(?<=[,，、:：])(?<!NO:)(?: and| or)?(?=\n\n)"
)
_CLAIM = re.compile(r"(?i)(?:the )?(?:preceding |previous |foregoing |above )?claim|权利要求")
_ADDS = frozenset(("a", "an", "the", "comprising", "including", "having", "using"))
_LONGEST_BACK_REFERENCE = 16
_LONGEST_PREAMBLE = 600
_LEAD_IN = 70


def limitations_of(text: str, claim: FoundClaim) -> list[Span]:
    """The first is the preamble. A canceled claim has none."""
    words = text[claim.body : claim.end]
    preamble = _end_of_preamble(words, bool(claim.depends_on))
    breaks = (
        each.end() for each in _BREAK.finditer(words, preamble) if not _in_brackets(words, each.start())
    )
    cuts = [preamble]
    for cut in breaks:
        piece = words[cuts[-1] : cut].strip()
        if not (piece.endswith((":", "：")) and len(piece) < _LEAD_IN):  # "wherein:" goes with what follows.
            cuts.append(cut)
    return between(text, claim.body, claim.end, [claim.body + cut for cut in cuts])


def between(text: str, start: int, end: int, cuts: Sequence[int]) -> list[Span]:
    """The pieces that hold a word, without their outer spaces."""
    pieces = (Span(*each) for each in pairwise([start, *cuts, end]))
    return [trimmed(text, each) for each in pieces if any(map(str.isalnum, text[each.start : each.end]))]


def only_names_a_claim(preamble: str) -> bool:
    """As "The stand of claim 1," does. "A kit having a sheath and the stand of claim 1," says more."""
    subject = words_in(_CLAIM.split(preamble)[0])[1:]
    return len(words_in(preamble)) <= _LONGEST_BACK_REFERENCE and not _ADDS.intersection(subject)


def label_of(claim: int, position: int) -> str:
    """1[pre], 1[a] … 1[z], 1[aa]."""
    rounds, letter = divmod(position - 1, len(ascii_lowercase))
    return f"{claim}[{ascii_lowercase[letter] * (rounds + 1) if position else 'pre'}]"


def _end_of_preamble(words: str, is_dependent: bool) -> int:
    colon = _COLON.search(words, 0, _LONGEST_PREAMBLE)
    dependency = _DEPENDENCY.search(words, 0, _LONGEST_PREAMBLE) if is_dependent else None
    if dependency and not (colon and colon.end() - dependency.end() < 30):
        return dependency.end()
    found = colon or _TRANSITION.search(words, 0, _LONGEST_PREAMBLE)
    return found.end() if found else 0


def _in_brackets(words: str, at: int) -> bool:
    """A lone bracket, which OCR often leaves, does not count."""
    return bool(re.search(r"\([^()]{0,150}\Z", words[:at][-151:]) and re.match(r"[^()]{0,150}\)", words[at:]))
