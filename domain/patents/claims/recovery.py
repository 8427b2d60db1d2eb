"""Looks again for the claims that the numbering or the printed count says are missing.

Such a claim's number was misread, lost, or run into the paragraph before. The claim is known by what is left:
a trace of the number, the end of the sentence before it, and an opening like those of the other claims.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from domain.patents.claims.dependencies import read_dependencies
from domain.patents.claims.starts import CLAIM_OPENING, ClaimStart
from domain.text.misreadings import as_digits, count_edits, letters_of
from domain.text.spans import Span

_FIRST_WORD = re.compile(r"(?<![^\W\d])[A-Z](?=[a-z]| \W?[a-zA-Z])|(?<![\u4e00-\u9fff])(?:一种|如|根据)")
# What may be left of a claim's number, directly before its first word.
_NUMBER_TRACE = re.compile(r"(?<!\S)(?P<trace>\d \d|\[redacted\]|\S{1,4}?)(?P<stop>[.,:]?)[^\w\n]{0,4}\Z")
# Line numbers and specks may come between one claim and the next.
_STRAYS = r"(?:(?:\S{1,2}|[^\sa-z]{3})\s+){0,2}\Z"
_SENTENCE_END = re.compile(rf"(?<!\bFIG)(?<!\bFig)(?<!\bNo)(?:(?<!\d)[.。]|\.(?!\d))\s*{_STRAYS}")
_PARAGRAPH_END = re.compile(rf"[\n\t]{_STRAYS}")
_NAMES_A_NUMBER = re.compile(r"(?i)\b(?:claims?|fig(?:ure)?s?|no|table|example|step)\W{1,2}\Z")
_WORD_OR_STEP = re.compile(r"[a-z]{2,}|\(?[a-z]\)?|[A-Za-z]{3,}")
# A heading, or the start of a sentence about signing, however its formula was misread.
_NOT_CLAIMS = re.compile(
    r"(?m)^[^a-z\n]*[A-Z]{5}[^a-z\n]*$"
    r"|\b[A-Z][^.\n]{0,80}\b(?:whereof|hereunto|(?:my|our) (?:hand|name|sig)\w*|day of)\b"
)
# The words that end the preamble of an independent claim.
_TRANSITION = re.compile(
    r"[^.]*?\b(?:comprising|consisting (?:essentially )?of|characteri[sz]ed (?:in|by))\b"
)
_LOOKBEHIND_LENGTH = 30
# How many letters of two claims' openings are compared, and how many of them may differ.
_OPENING_LETTERS = 16
_MAX_OPENING_EDITS = 4
_MAX_OPENINGS_COMPARED = 50
_PREAMBLE_LENGTH = 160
_MIN_CLAIM_LENGTH = 5
# Each cue weighs 1 or 2, so no single one is enough.
_MIN_WEIGHT, _MAX_WEIGHT = 3, 5


class _Candidate(NamedTuple):
    """A place where a claim may start."""

    start: int
    body: int
    number: int | None
    """What the trace of its number reads as, if anything."""
    weight: int
    """The weight of its cues, apart from whether `number` is the one expected."""
    is_alike: bool
    """Whether it opens as another of the claims does, refers to a claim, or has a claim's preamble."""
    is_set_off: bool
    """Whether it starts both a sentence and a paragraph."""


def recover_claims(
    text: str, run: Sequence[ClaimStart], within: Span, count: int | None, is_closed: bool
) -> list[ClaimStart]:
    """Return a run of claim starts with the missing ones that are found `within` a span, in the text's order.

    `count` is the number of claims that the front page gives, if it gives one. `is_closed` says whether the
    span ends at something that follows the claims, such as a signature, so that it holds nothing else.
    """
    distinct = dict.fromkeys(_opening_of(text, each.body) for each in run)
    openings = [each for each in distinct if len(each) > 2 * _MAX_OPENING_EDITS][:_MAX_OPENINGS_COMPARED]
    taken = {number for each in run for number in range(each.first, each.last + 1)}

    def find_between(before: ClaimStart | None, end: int) -> list[_Candidate]:
        start = before.body + _MIN_CLAIM_LENGTH if before else within.start
        return list(_find_candidates(text, Span(start, end), openings, is_first=before is None))

    found = []
    for before, after in pairwise([None, *run]):
        assert after
        if missing := [n for n in range(before.last + 1 if before else 1, after.first) if n not in taken]:
            # Between two claims there is nothing else, so less is asked of a new sentence there.
            found += _choose(find_between(before, after.start), missing, _MIN_WEIGHT - bool(before))
    # A listing of amended claims was typed, and remarks on the claims follow it.
    if count > max(taken) if count else not any(each.status for each in run):
        after_claims = _NOT_CLAIMS.search(text, run[-1].body, within.end)
        end = after_claims.start() if after_claims else within.end
        found += _choose_last(find_between(run[-1], end), max(taken) + 1, count, is_closed)
    return sorted([*run, *found], key=lambda each: each.start)


def _opening_of(text: str, body: int) -> str:
    return letters_of(text[body : body + 3 * _OPENING_LETTERS])[:_OPENING_LETTERS]


def _find_candidates(text: str, span: Span, openings: Sequence[str], is_first: bool) -> Iterator[_Candidate]:
    """Yield the capitalised words of a span that have any cue of being a claim's first.

    `is_first` says that the span starts where the claims do.
    """
    for word in _FIRST_WORD.finditer(text, *span):
        body = word.start()
        behind = max(body - _LOOKBEHIND_LENGTH, 0)
        start, number, has_stop = _read_trace(text, behind, body)
        cues = [
            has_stop,
            *(bool(each.search(text, behind, start)) for each in (_SENTENCE_END, _PARAGRAPH_END)),
        ]
        weight = sum(cues) + 2 * (is_first and start - span.start < _MIN_CLAIM_LENGTH)
        if not weight:
            continue
        opening, is_usual = _opening_of(text, body), bool(CLAIM_OPENING.match(text, body))
        preamble = text[body : body + _PREAMBLE_LENGTH].partition("\n\n")[0]
        is_set_off, has_illegible_trace = all(cues[1:]), start < body and not number
        is_alike = (
            any(count_edits(opening, each) <= _MAX_OPENING_EDITS for each in openings)
            or ((is_usual or weight > 1) and bool(read_dependencies(preamble, 0).numbers))
            or (is_set_off and bool(_TRANSITION.match(preamble) or (is_usual and has_illegible_trace)))
        )
        yield _Candidate(start, body, number, weight + (2 if is_alike else is_usual), is_alike, is_set_off)


def _read_trace(text: str, behind: int, body: int) -> tuple[int, int | None, bool]:
    """Return the start of the trace of a number before `body`, its value, and whether a stop ends it."""
    trace = _NUMBER_TRACE.search(text, behind, body)
    if trace is None or _NAMES_A_NUMBER.search(text, behind, trace.start()):
        return body, None, False
    digits = re.sub(r"[^0-9A-Za-z]", "", as_digits(trace["trace"]))
    if digits.isdecimal():
        return trace.start(), int(digits), bool(trace["stop"])
    if _WORD_OR_STEP.fullmatch(trace["trace"]):
        return body, None, False
    return trace.start(), None, bool(trace["stop"])


def _choose(candidates: Sequence[_Candidate], missing: Sequence[int], min_weight: int) -> list[ClaimStart]:
    """Give the `missing` numbers to candidates: by their traces, and between those by their order."""
    found: list[ClaimStart] = []
    passed: list[_Candidate] = []
    for each in candidates:
        if each.number in missing and each.weight + 1 >= _MIN_WEIGHT:
            own = missing.index(each.number)
            found += (*_choose_by_order(passed, missing[:own], min_weight), _as_start(each, missing[own]))
            passed, missing = [], missing[own + 1 :]
        else:
            passed.append(each)
    return found + _choose_by_order(passed, missing, min_weight)


def _choose_by_order(
    candidates: Sequence[_Candidate], missing: Sequence[int], min_weight: int
) -> list[ClaimStart]:
    """Number the likeliest candidates in order, if some bar on their weight leaves just enough of them."""
    for bar in range(min_weight, _MAX_WEIGHT + 1):
        if len(chosen := [each for each in candidates if each.weight >= bar]) == len(missing):
            return list(map(_as_start, chosen, missing))
    return []


def _choose_last(
    candidates: Sequence[_Candidate], number: int, count: int | None, is_closed: bool
) -> list[ClaimStart]:
    """Return the claims that follow the last one found, numbered from `number`.

    Unless a count says how many there are, or the span is closed, each must have the next number or open as
    another claim does.
    """
    if count and (found := _choose(candidates, range(number, count + 1), _MIN_WEIGHT)):
        return found
    found = []
    for each, following in pairwise([*candidates, None]):
        assert each
        expected = number + len(found)
        if each.number == 1 and following and following.number == 2:  # Another set of claims starts here.
            break
        is_next = each.number == expected
        if (is_next or each.is_alike or is_closed) and each.weight + is_next >= _MIN_WEIGHT:
            found.append(_as_start(each, expected))
        elif each.is_set_off and not is_closed:  # A paragraph of something else.
            break
    return found


def _as_start(candidate: _Candidate, number: int) -> ClaimStart:
    return ClaimStart(number, number, candidate.start, candidate.body, None, is_clear=False)
