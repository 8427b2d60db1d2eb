"""Splits a claim into its limitations. The split is a first guess, which a person may change."""

import re
from collections.abc import Sequence
from itertools import pairwise
from string import ascii_lowercase

from domain.patents.claims import FoundClaim
from domain.text.spans import Span, trimmed
from domain.text.words import words

_COLON = re.compile(r"(?<!NO)(?<!\d)[:：]|(?<=\d):(?=\s)")
_TRANSITION = re.compile(r"(?i)\b(?:compris(?:ing|es)|consisting (?:essentially )?of|including),?(?=\s)")
_DEPENDENCY = re.compile(
    r"(?i)(?:claims?\s*\d[\d\s,-]*(?:(?:to|or|and) (?:claim )?\d+)?|权利要求[^，]{1,25}，),?"
)
_BREAK = re.compile(
    r"[;；](?:\s*(?:and/or|and|or|以及)(?:,|(?=\s)))?|(?<=[,，、:：])(?<!NO:)(?: and| or)?(?=\n\n)"
)
_CLAIM = re.compile(r"(?i)(?:the )?(?:preceding |previous |foregoing |above )?claim|权利要求")
_WORDS_ADDING_MATTER = frozenset(("a", "an", "the", "comprising", "including", "having", "using"))
_MAX_BACK_REFERENCE_WORDS = 16
_MAX_PREAMBLE_LENGTH = 600
_MAX_LEAD_IN_LENGTH = 70
# A colon within this many characters after "claim 1" ends the preamble, as in "further comprising:".
_MAX_COLON_DISTANCE = 30


def split_claim(text: str, claim: FoundClaim) -> list[Span]:
    """Return the spans of a claim's limitations, starting with the preamble.

    A claim with no wording, such as "2. (Canceled)", has none.
    """
    wording = text[claim.body : claim.end]
    preamble = _end_of_preamble(wording, bool(claim.depends_on))
    breaks = (
        each.end() for each in _BREAK.finditer(wording, preamble) if not _in_brackets(wording, each.start())
    )
    cuts = [preamble]
    for cut in breaks:
        piece = wording[cuts[-1] : cut].strip()
        # A short lead-in such as "wherein:" stays with the limitation that follows it.
        if not (piece.endswith((":", "：")) and len(piece) < _MAX_LEAD_IN_LENGTH):
            cuts.append(cut)
    return split_at_offsets(text, claim.body, claim.end, [claim.body + cut for cut in cuts])


def split_at_offsets(text: str, start: int, end: int, cuts: Sequence[int]) -> list[Span]:
    """Split `text[start:end]` at the offsets in `cuts`, and return the trimmed spans that contain a word."""
    pieces = (Span(*each) for each in pairwise([start, *cuts, end]))
    return [trimmed(text, each) for each in pieces if any(map(str.isalnum, text[each.start : each.end]))]


def only_names_a_claim(preamble: str) -> bool:
    """Return whether a preamble only refers to another claim, as "The stand of claim 1," does.

    "A kit having a sheath and the stand of claim 1," adds something of its own.
    """
    subject = words(_CLAIM.split(preamble)[0])[1:]
    return len(words(preamble)) <= _MAX_BACK_REFERENCE_WORDS and not _WORDS_ADDING_MATTER.intersection(
        subject
    )


def limitation_label(claim: int, position: int) -> str:
    """Return a limitation's label: 1[pre] for position 0 of claim 1, then 1[a] … 1[z], 1[aa]."""
    rounds, letter = divmod(position - 1, len(ascii_lowercase))
    return f"{claim}[{ascii_lowercase[letter] * (rounds + 1) if position else 'pre'}]"


def _end_of_preamble(wording: str, is_dependent: bool) -> int:
    """Return the offset at which a claim's preamble ends, or 0 if none is found."""
    colon = _COLON.search(wording, 0, _MAX_PREAMBLE_LENGTH)
    dependency = _DEPENDENCY.search(wording, 0, _MAX_PREAMBLE_LENGTH) if is_dependent else None
    if dependency and not (colon and colon.end() - dependency.end() < _MAX_COLON_DISTANCE):
        return dependency.end()
    found = colon or _TRANSITION.search(wording, 0, _MAX_PREAMBLE_LENGTH)
    return found.end() if found else 0


def _in_brackets(wording: str, at: int) -> bool:
    """Return whether an offset is inside a pair of parentheses.

    An unpaired parenthesis, which OCR often leaves, does not count.
    """
    return bool(
        re.search(r"\([^()]{0,150}\Z", wording[:at][-151:]) and re.match(r"[^()]{0,150}\)", wording[at:])
    )
